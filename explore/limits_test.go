package explore_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

func TestLimitsKeepWhatWasFound(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for cause, opts := range map[string]Options{
		"limit on states": {MaxStates: 5000},
		"memory limit":    {MaxMemory: 32 << 20}, // well above what the first outcomes take
		"context canceled": {ProgressInterval: time.Nanosecond, Progress: func(p Progress) {
			if p.States > 5000 {
				cancel()
			}
		}},
	} {
		t.Run(cause, func(t *testing.T) {
			own := t.Context()
			opts.Delays = -1
			if opts.Progress != nil {
				own = ctx
			}
			result, err := Search(own, race(30), opts)
			require.NoError(t, err)
			assert.False(t, result.Complete)
			assert.Contains(t, result.Cuts[0], cause)
			require.Greater(t, len(result.Outcomes), 1)
			assert.Len(t, result.Outcomes[0].Schedule, 60)
			_, err = result.Graph()
			assert.NoError(t, err)
		})
	}
}

func TestTheLimitOnReconciles(t *testing.T) {
	result := search(t, tally(30), Options{MaxReconciles: 100})
	assert.Equal(t, []string{"the limit on reconciles was reached"}, result.Cuts)
	assert.Less(t, result.Stats.Reconciles, 400)
}

func TestTheStateLimitIsExact(t *testing.T) {
	assert.True(t, search(t, tally(3), Options{MaxStates: 8}).Complete)
	cut := search(t, tally(3), Options{MaxStates: 7})
	assert.False(t, cut.Complete)
	assert.Equal(t, 7, cut.Stats.States)
}

// Wherever a search is stopped, it must give a result that claims no more than is true.
func TestCancellationAtEveryRun(t *testing.T) {
	for limit := 0; ; limit++ {
		ctx, cancel := context.WithCancel(t.Context())
		runs, sys := 0, race(3)
		sys.Reconcilers[0].Faults = Faults{Crashes: 1}
		sys.Invariants = []Invariant{{Name: "count", Check: func(tx *Tx) error {
			if runs++; runs > limit {
				cancel()
			}
			return map[int]error{2: errors.New("two")}[get(tx, "winner")+get(tx, "r0")]
		}}}
		result, err := Search(ctx, sys, Options{})
		stopped := ctx.Err() != nil
		cancel()
		require.NoError(t, err)
		require.Equal(t, !stopped, result.Complete)
		_, err = result.FullGraph()
		require.NoError(t, err)
		if !stopped {
			assert.Greater(t, limit, 5)
			return
		}
	}
}

func TestTheTimeLimitStopsCodeThatHangs(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	sys := system(loop("hang", func(tx *Tx) {
		<-release
		put(tx, "x", 1)
	}))
	result := search(t, sys, Options{MaxTime: 20 * time.Millisecond})
	assert.Contains(t, result.Cuts[0], "the time limit of 20ms was reached")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := Search(ctx, sys, Options{ProgressInterval: time.Nanosecond, Progress: func(p Progress) {
		if strings.HasSuffix(p.String(), "waiting for reconciler hang") {
			cancel()
		}
	}})
	require.NoError(t, err)
	assert.Equal(t, []string{"context canceled while waiting for reconciler hang"}, result.Cuts)
}

func TestManyValuesAndManyTasks(t *testing.T) {
	var sys System
	for i := range 150 {
		name := fmt.Sprint("r", i)
		sys.Reconcilers = append(sys.Reconcilers, loop(name, func(tx *Tx) {
			if get(tx, "turn") == i {
				put(tx, name, 1)
				put(tx, "turn", i+1)
			}
		}, fmt.Sprint("r", i-1)))
		if i > 0 {
			sys.Reconcilers[i].Pending = nil
		}
	}
	result := search(t, sys, Options{})
	assert.Equal(t, []int{150}, ends(result, "turn"))
	assert.Equal(t, 151, result.Stats.States)
}

func TestInvalidInput(t *testing.T) {
	ok := loop("r", func(*Tx) {})
	faulty := func(f Faults) System { return system(Reconciler{Name: "r", Reconcile: ok.Reconcile, Faults: f}) }
	writes := func(tx *Tx) error { put(tx, "x", 1); return nil }
	for message, sys := range map[string]System{
		"no reconcilers":            {},
		"needs a Name":              system(Reconciler{}),
		`two reconcilers are named`: system(ok, ok),
		"negative":                  faulty(Faults{Crashes: -1}),
		"needs Lags or Restarts":    faulty(Faults{StaleCaches: []StaleCache{{Kind: "Int"}}}),
		"not an earlier action":     {Reconcilers: []Reconciler{ok}, Actions: []Action{{Name: "a", Do: writes, After: "b"}}},
		"invariant i: it may only read, but wrote Int x": {Reconcilers: []Reconciler{ok}, Invariants: []Invariant{{Name: "i", Check: writes}}},
		"reconciler r: gave up":                          system(loop("r", func(tx *Tx) { tx.Abort(errors.New("gave up")) })),
		"both Match and ID":                              system(loop("r", func(tx *Tx) { tx.List(Selector{ID: "x"}) })),
		"as if it waited for something": system(loop("r", func(tx *Tx) {
			for tx.Get(key("x")) == nil {
				runtime.Gosched()
			}
		})),
		"panic in a Selector": system(loop("r", func(tx *Tx) {
			tx.List(Selector{ID: "x", Match: func(Key, *term.Term) bool { panic("no") }})
			put(tx, "x", 1)
		})),
	} {
		_, err := Search(t.Context(), sys, Options{})
		assert.ErrorContains(t, err, message)
	}
	_, err := Search(t.Context(), system(ok), Options{Disable: DuplicateStates})
	assert.ErrorContains(t, err, "cannot switch off: duplicate states")
}

func TestASystemThatGrowsForEverIsStopped(t *testing.T) {
	sys := system(retrying("spawn", func(tx *Tx) (Requeue, error) {
		n := len(tx.List(Selector{}))
		put(tx, fmt.Sprint("job", n), 1)
		return Requeue{Again: n != 60}, nil
	}))
	sys.Invariants = []Invariant{{Name: "one job", Check: func(tx *Tx) error {
		if n := len(tx.List(Selector{})); n > 1 {
			return fmt.Errorf("there are %d", n)
		}
		return nil
	}}}
	result := search(t, sys, Options{MaxNovelWrites: 50})
	require.Equal(t, []Problem{Divergence, Violation, Incomplete}, result.Problems())
	assert.Equal(t, "spawn has written something new 50 times in one schedule", result.Findings[0].Message)
	assert.Len(t, result.Findings[1].Schedule, 2)
	assert.Equal(t, 1, strings.Count(result.String(), "violation: one job"))
	assert.Contains(t, result.String(), "  after 44 steps:\n  45. spawn\n")
	_, err := result.Graph()
	require.NoError(t, err)

	assert.Equal(t, []Problem{Violation}, search(t, sys, Options{}).Problems())
}

func TestObjectsThatEachCreateAnotherAreStopped(t *testing.T) {
	result := search(t, system(Reconciler{
		Name: "copy", Pending: []string{"x"},
		Reconcile: func(tx *Tx, name string) (Requeue, error) { put(tx, name+"x", 1); return Requeue{}, nil },
		Watch:     func(_ *Tx, c Change) []string { return []string{c.Key.Name} },
	}), Options{MaxNovelWrites: 3})
	require.Equal(t, []Problem{Divergence, Incomplete}, result.Problems())
	assert.Equal(t, "copy xxxx ends a chain of 3 reconciles, each of which created the next one's object", result.Findings[0].Message)
}

func TestAWordFindsValuesStoredBeforeAndAfterItIsAsked(t *testing.T) {
	sys := system(loop("look", func(tx *Tx) { put(tx, "seen", 2*len(tx.List(Selector{Word: "odd"}))) }), loop("add", func(tx *Tx) { put(tx, "b", 3) }))
	sys.Objects = Objects{key("a"): Encode(1), key("c"): Encode(2)}
	sys.Words = func(value *term.Term) []string { return []string{"even", "odd"}[Decode[int](value)%2:][:1] }
	assert.ElementsMatch(t, []int{2, 4}, ends(search(t, sys, Options{}), "seen"))
}

func TestASearchThatIsCutShortKeepsWhatNeedsNoDelay(t *testing.T) {
	sys := race(4)
	// They fight only if the first racer comes last.
	for i := range 2 {
		sys.Reconcilers = append(sys.Reconcilers, loop(fmt.Sprint("fighter", i), func(tx *Tx) {
			if get(tx, "winner") == 1 && get(tx, "r1")+get(tx, "r2")+get(tx, "r3") == 3 {
				put(tx, "x", 1+i)
			}
		}, "x", "winner"))
	}
	undelayed := search(t, sys, Options{})
	result := search(t, sys, Options{Delays: 1, MaxStates: undelayed.Stats.States})
	assert.Equal(t, []string{"the limit on states was reached, after every schedule with no delay had been searched"}, result.Cuts)
	assert.Subset(t, ends(result, "winner"), []int{2, 3, 4})
	assert.Contains(t, result.Problems(), Livelock)
	assertReplays(t, sys, result.Outcomes[0])
	graph := saved(t, result.Graph)
	assert.IsType(t, new(kcfg.NDBranch), graph.Successor(graph.Aliases["init"]), "the schedules start at init")
}
