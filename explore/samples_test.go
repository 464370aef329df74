package explore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/internal/exploration"
)

func TestSamplesAreComparedAndReportedLikeASearch(t *testing.T) {
	write := func(name string, value int) Step {
		return Step{Name: name, Task: Task{Reconciler: name}, Changes: []Change{{Key: key("x"), New: Encode(value)}}}
	}
	end := func(value int, steps ...Step) Outcome {
		return Outcome{Objects: Objects{key("x"): Encode(value)}, Schedule: steps}
	}
	stuck := end(2, write("b", 2))
	stuck.Stuck = []Step{{Name: "a", Task: Task{Reconciler: "a"}, Failed: true, Error: "no", Terminal: true}}
	samples := Samples{Runs: 3, Why: []string{"it has memory"}, Outcomes: []Outcome{end(1, write("b", 2), write("a", 1)), stuck, end(1, write("a", 1))}}

	result := samples.Result()
	assert.Equal(t, []Problem{OrderSensitive, GaveUp, Sampled}, result.Problems())
	assert.Equal(t, []string{"a"}, result.Outcomes[0].Schedule.Names())
	assert.Contains(t, result.String(), "2 outcomes, 1 finding; the schedules are SAMPLED (3 runs)\n  not searched in full: it has memory\n")
	require.Len(t, result.Differences, 1)

	graph := saved(t, result.Graph)
	assert.Equal(t, graph.Aliases["outcome-2"], graph.Aliases["finding-1"])
	record, err := exploration.Of(graph)
	require.NoError(t, err)
	assert.Equal(t, "sampled", record.Coverage)
	assert.Equal(t, []exploration.Finding{{Alias: "finding-1", Problem: "gave up", Message: "a is not retried: no", Schedule: []string{"b"}}}, record.Findings)

	samples.Cuts = []string{"time is up"}
	assert.Subset(t, samples.Result().Problems(), []Problem{Sampled, Incomplete})
}
