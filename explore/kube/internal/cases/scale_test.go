package cases

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// BenchmarkOperator searches a correct operator, and fails on any problem. Only the last three
// sizes may be sampled.
func BenchmarkOperator(b *testing.B) {
	listsPods := []kube.Invariant{{Name: "lists Pods", Check: func(ctx Ctx, r client.Reader) error { pods(ctx, r); return nil }}}
	for _, size := range []struct {
		apps, pods int
		extra      string
		allowed    explore.Problem
	}{
		{1, 3, "", ""}, {10, 3, "", ""}, {100, 3, "", ""}, {10, 3, "crash", ""},
		{1, 8, "", explore.Sampled}, {1, 50, "", explore.Sampled}, {3, 3, "invariant", explore.Sampled},
	} {
		b.Run(fmt.Sprintf("%dx%d%s", size.apps, size.pods, size.extra), func(b *testing.B) {
			c := operator(size.apps, size.pods)
			switch size.extra {
			case "crash":
				c.Faults = []kube.Faults{{Controller: "app", Crashes: 1}, {Controller: "set", Crashes: 1}, {Controller: "members", Crashes: 1}}
			case "invariant":
				c.Invariants = listsPods
			}
			for b.Loop() {
				r, err := kube.Explore(b.Context(), withWidgets(c))
				if err != nil || slices.ContainsFunc(r.Problems(), func(p explore.Problem) bool { return p != size.allowed }) {
					b.Fatal(verdict(r, err))
				}
				b.ReportMetric(float64(r.Stats.States), "states")
				b.ReportMetric(float64(r.Stats.Reconciles), "reconciles")
			}
		})
	}
}

func TestIndependentAppsAreSearchedOneAtATime(t *testing.T) {
	search := func(apps int) explore.Stats {
		c := operator(apps, 1)
		c.Faults = []kube.Faults{{Crashes: 1}}
		r := searched(t, c)
		assert.Empty(t, r.Problems())
		return r.Stats
	}
	one, five := search(1), search(5)
	assert.Less(t, five.Reconciles, 6*one.Reconciles)
	// After each crash the other apps are reconciled again.
	assert.Less(t, five.States, 2*5*one.States)
}
