package explore_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
)

func TestNondeterminismIsNamed(t *testing.T) {
	runs := 0
	count := func() int { runs++; return runs }
	remembered := false
	moody := loop("moody", func(tx *Tx) { put(tx, "x", 1) })
	moody.Watch = func(*Tx, Change) []string { return make([]string, count()%2) }
	for name, c := range map[string]struct {
		sys  System
		want string
	}{
		"a value":  {system(loop("r", func(tx *Tx) { put(tx, "x", count()) })), "reconciler r: not deterministic: given the same objects and time, first it wrote [Int x], then it wrote [Int x]; the writes differ in Int x: 1 -> 2"},
		"a result": {system(retrying("r", func(*Tx) (Requeue, error) { return Requeue{Again: count() > 1}, nil })), "reconciler r"},
		"a watch":  {system(moody), "the watch of moody"},
		"memory that changes later": {system(
			loop("forgetful", func(tx *Tx) {
				if remembered {
					put(tx, "x", 1)
				}
			}),
			loop("other", func(*Tx) { remembered = true })), "reconciler forgetful"},
	} {
		t.Run(name, func(t *testing.T) {
			runs = 0
			_, err := Search(t.Context(), c.sys, Options{})
			require.ErrorIs(t, err, ErrNondeterministic)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestTheOrderOfCallsMattersOnlyUnderFaults(t *testing.T) {
	names := []string{"a", "b", "c"}
	sys := race(3)
	sys.Reconcilers = append(sys.Reconcilers, loop("shuffle", func(tx *Tx) {
		names = append(names[1:], names[0])
		for _, name := range names {
			put(tx, name, get(tx, "winner"))
		}
	}))
	assert.Len(t, search(t, sys, Options{}).Outcomes, 3*4)

	sys.Reconcilers[3].Faults.Crashes = 1
	_, err := Search(t.Context(), sys, Options{})
	assert.ErrorIs(t, err, ErrNondeterministic)
}

func TestConcurrentCalls(t *testing.T) {
	result := search(t, system(loop("fan out", func(tx *Tx) {
		var wg sync.WaitGroup
		for _, name := range []string{"a", "b", "c", "d"} {
			wg.Go(func() { put(tx, name, 1+get(tx, name)/2) })
		}
		wg.Wait()
	}, "a")), Options{})
	assert.Empty(t, result.Problems())
	assert.Len(t, result.Outcomes[0].Objects, 4)
}

func TestIdempotence(t *testing.T) {
	sys := system(loop("set", func(tx *Tx) { put(tx, "x", 1) }), loop("add", func(tx *Tx) { put(tx, "y", get(tx, "y")+1) }))
	assert.Equal(t, []string{"set"}, search(t, sys, Options{}).Idempotent)
}

func TestTheResultDoesNotDependOnWorkers(t *testing.T) {
	for _, opts := range []Options{{}, {Disable: NoPruning}, {Disable: NoPruning, MaxStates: 20_000}} {
		opts.Workers = 1
		want := search(t, race(8), opts)
		for _, opts.Workers = range []int{2, 7} {
			got := search(t, race(8), opts)
			got.Stats.Elapsed = want.Stats.Elapsed
			assert.Equal(t, want.Stats, got.Stats)
			assert.Equal(t, want.String(), got.String())
		}
	}
}
