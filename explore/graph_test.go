package explore_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/internal/exploration"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/view"
)

// saved takes a graph through its JSON.
func saved(t *testing.T, build func() (*kcfg.Graph, error)) *kcfg.Graph {
	t.Helper()
	graph, err := build()
	require.NoError(t, err)
	data, err := graph.MarshalJSON()
	require.NoError(t, err)
	graph, err = kcfg.Parse(data)
	require.NoError(t, err)
	return graph
}

func TestGraphFollowsTheSchedules(t *testing.T) {
	result := search(t, race(2), Options{})
	graph := saved(t, result.Graph)
	branch, ok := graph.Successor(graph.Aliases["init"]).(*kcfg.NDBranch)
	require.True(t, ok)
	for i, alias := range []string{"outcome-1", "outcome-2"} {
		var rules []string
		at := branch.Choices[i]
		for graph.Successor(at) != nil {
			edge := graph.Successor(at).(*kcfg.Edge)
			rules, at = append(rules, edge.Cases[0].Rules...), edge.Target
		}
		assert.Equal(t, result.Outcomes[i].Schedule.Names(), rules)
		assert.Equal(t, graph.Aliases[alias], at)
		assert.True(t, graph.Node(at).Terminal)
	}
}

func TestFullGraphHasANodeForEachState(t *testing.T) {
	sys := race(2)
	sys.Reconcilers[0].Faults = Faults{Crashes: 1, Interleavings: 1, StaleCaches: []StaleCache{{Kind: "Int", Lags: 1, Restarts: 1, Depth: 2}}}
	result := search(t, sys, Options{})
	graph, err := result.FullGraph()
	require.NoError(t, err)
	require.NoError(t, graph.Validate())
	states := graph.Len()
	for _, id := range graph.IDs() {
		if branch, ok := graph.Successor(id).(*kcfg.NDBranch); ok {
			states -= len(branch.Choices)
		}
	}
	assert.Equal(t, result.Stats.States, states)

	_, err = search(t, race(30), Options{MaxStates: MaxGraphStates + 1}).FullGraph()
	assert.ErrorContains(t, err, "too many")
}

func TestTheProofToolsWorkOnAResult(t *testing.T) {
	stuck := race(2)
	stuck.Reconcilers = append(stuck.Reconcilers, retrying("picky", func(tx *Tx) (Requeue, error) {
		return Requeue{}, map[int]error{1: errors.New("not that one")}[get(tx, "winner")]
	}, "winner"))
	for name, sys := range map[string]System{"race": race(3), "livelock": fight(), "stuck": stuck} {
		result := search(t, sys, Options{})
		for size, build := range map[string]func() (*kcfg.Graph, error){"schedules": result.Graph, "full": result.FullGraph} {
			t.Run(name+"/"+size, func(t *testing.T) {
				before := proof.FromGraph(saved(t, build))
				minimized, err := minimize.Run(t.Context(), before, minimize.Options{})
				require.NoError(t, err)
				after := minimized.Proof
				assert.Less(t, after.Graph.Len(), before.Graph.Len())
				assert.Equal(t, before.Graph.Aliases, after.Graph.Aliases)
				record, err := exploration.Of(after.Graph)
				require.NoError(t, err)
				assert.Len(t, record.Findings, len(result.Findings), "the verdict is kept")

				for _, p := range []*proof.Proof{before, after} {
					var text, dot, page strings.Builder
					require.NoError(t, errors.Join(view.Text(&text, p, view.Details{}, view.Options{}), view.DOT(&dot, p, view.Options{}), view.Page(&page, p, view.Options{})))
					for _, output := range []string{text.String(), dot.String(), page.String()} {
						assert.Contains(t, output, map[bool]string{true: "outcome-2", false: "finding-1"}[len(result.Outcomes) > 0])
					}
				}
			})
		}
	}
}

func TestAnExplorationOfVersion1StillOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/race-version1.json")
	require.NoError(t, err)
	old, err := kcfg.Parse(data)
	require.NoError(t, err)
	record, err := exploration.Of(old)
	require.NoError(t, err)
	assert.Nil(t, record)

	now := saved(t, search(t, race(2), Options{}).Graph)
	require.Equal(t, now.Aliases, old.Aliases)
	for _, id := range now.IDs() {
		assert.Same(t, now.Node(id).Config, old.Node(id).Config)
	}
	assert.NoError(t, view.Page(io.Discard, proof.FromGraph(old), view.Options{}))
}
