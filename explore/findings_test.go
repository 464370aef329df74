package explore_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/term"
)

func TestLivelock(t *testing.T) {
	result := search(t, fight(), Options{})
	require.Equal(t, []Problem{Livelock}, result.Problems())
	assert.Empty(t, result.Outcomes)
	assert.Equal(t, "one, two change Int x for ever", result.Findings[0].Message)
	assert.ElementsMatch(t, []string{"one", "two"}, result.Findings[0].Cycle.Names())
}

func TestCycleWithAWayOut(t *testing.T) {
	sys := system(
		loop("one", func(tx *Tx) { put(tx, "x", 1) }, "x"),
		loop("two", func(tx *Tx) { put(tx, "x", 2-get(tx, "truce")) }, "x"),
		loop("judge", func(tx *Tx) { put(tx, "truce", 1) }))
	result := search(t, sys, Options{})
	assert.Equal(t, []Problem{MayNotConverge}, result.Problems())
	assert.Equal(t, []int{1}, ends(result, "x"))
}

func TestDivergence(t *testing.T) {
	// The tens count the writes, as a generation does.
	writer := func(name string, digit int) Reconciler {
		return loop(name, func(tx *Tx) {
			if x := get(tx, "x"); x%10 != digit {
				put(tx, "x", x/10*10+10+digit)
			}
		}, "x")
	}
	sys := system(writer("one", 1), writer("two", 2))
	sys.Shape = func(value *term.Term) *term.Term { return Encode(Decode[int](value) % 10) }
	result := search(t, sys, Options{})
	require.Equal(t, []Problem{Divergence, Incomplete}, result.Problems())
	assert.Len(t, result.Findings, 1)
	assert.Len(t, result.Findings[0].Cycle, 2)
}

func TestWritesBeforeAnErrorStay(t *testing.T) {
	failing := func(err error) System {
		return system(retrying("r", func(tx *Tx) (Requeue, error) {
			put(tx, "x", 1)
			return Requeue{}, err
		}))
	}
	result := search(t, failing(errors.New("no quota")), Options{})
	require.Equal(t, []Problem{Stuck}, result.Problems())
	assert.Equal(t, "r fails for ever: no quota", result.Findings[0].Message)
	assert.Equal(t, []int{1}, ends(result, "x"))

	result = search(t, failing(Terminal(errors.New("no quota"))), Options{})
	require.Equal(t, []Problem{GaveUp}, result.Problems())
	assert.Equal(t, "r is not retried: no quota", result.Findings[0].Message)
}

func TestATerminalErrorIsNoFindingIfTheKeyRunsAgain(t *testing.T) {
	needs := func(watched ...string) System {
		return system(loop("provider", func(tx *Tx) { put(tx, "x", 1) }), retrying("r", func(tx *Tx) (Requeue, error) {
			return Requeue{}, map[int]error{0: Terminal(errors.New("no x"))}[get(tx, "x")]
		}, watched...))
	}
	assert.Empty(t, search(t, needs("x"), Options{}).Problems())
	assert.Equal(t, []Problem{OrderSensitive, GaveUp}, search(t, needs(), Options{}).Problems())
}

func TestWritesThatCancelOutAreALivelockOnlyIfTheyWakeTheirAuthor(t *testing.T) {
	flip := func(tx *Tx) {
		put(tx, "x", 2)
		put(tx, "x", 1)
	}
	assert.Empty(t, search(t, system(loop("r", flip)), Options{}).Problems())
	result := search(t, system(loop("r", flip, "x")), Options{})
	require.Equal(t, []Problem{Livelock}, result.Problems())
	assert.Equal(t, []string{"r"}, result.Findings[0].Cycle.Names())
}

func TestInvariantsHoldAfterEveryWrite(t *testing.T) {
	replace := func(tx *Tx) {
		put(tx, "old", 0)
		put(tx, "new", 1)
	}
	sys := system(loop("r", replace))
	sys.Objects = Objects{key("old"): Encode(1)}
	sys.Invariants = []Invariant{{Name: "one", Check: func(tx *Tx) error {
		return map[int]error{0: errors.New("none")}[len(tx.List(Selector{}))]
	}}}
	assert.Equal(t, []Problem{Violation}, search(t, sys, Options{}).Problems())

	sys.Reconcilers[0] = loop("r", func(tx *Tx) { tx.Atomically(replace) })
	assert.Empty(t, search(t, sys, Options{}).Problems())

	sys.Invariants = []Invariant{{Name: "keep", CheckWrite: func(by Task, c Change) error {
		if c.New == nil {
			return fmt.Errorf("%s deletes %s", by, c.Key)
		}
		return nil
	}}}
	assert.Equal(t, "keep: r deletes Int old", search(t, sys, Options{}).Findings[0].Message)
}

func TestPanics(t *testing.T) {
	for message, body := range map[string]func(){"boom": func() { panic("boom") }, "Goexit": runtime.Goexit} {
		result := search(t, system(loop("a", func(tx *Tx) { put(tx, "x", 1) }), loop("b", func(tx *Tx) {
			if get(tx, "x") == 0 {
				body()
			}
		})), Options{})
		require.Equal(t, []Problem{Panic}, result.Problems())
		assert.Contains(t, result.Findings[0].Message, message)
		assert.Equal(t, []string{"b"}, result.Findings[0].Schedule.Names())
	}

	watcher := loop("w", func(tx *Tx) { put(tx, "x", 1) })
	watcher.Watch = func(*Tx, Change) []string { panic("in a watch") }
	result := search(t, system(watcher), Options{})
	require.Equal(t, []Problem{Panic}, result.Problems())
	assert.Contains(t, result.Findings[0].Stack, "findings_test.go")
}

func TestViolationLeavesOutUnrelatedSteps(t *testing.T) {
	sys := race(3)
	sys.Reconcilers = append(sys.Reconcilers, loop("a", func(tx *Tx) { put(tx, "a", 1) }), loop("b", func(tx *Tx) { put(tx, "b", 1) }))
	sys.Invariants = []Invariant{{Name: "a before b", Check: func(tx *Tx) error {
		if get(tx, "b") > get(tx, "a") {
			return errors.New("b is first")
		}
		return nil
	}}}
	result := search(t, sys, Options{})
	require.Len(t, result.Findings, 1)
	assert.Equal(t, "a before b: b is first", result.Findings[0].Message)
	assert.Equal(t, []string{"b"}, result.Findings[0].Schedule.Names())

	sys.Invariants[0].Final = true
	assert.Empty(t, search(t, sys, Options{}).Findings)
}

func TestOnlyConcurrentReconcilersOverlapWithThemselves(t *testing.T) {
	r := loop("add", func(tx *Tx) { put(tx, "sum", get(tx, "sum")+1) })
	r.Pending, r.Faults = []string{"a", "b"}, Faults{Interleavings: 2}
	assert.Equal(t, []int{2}, ends(search(t, system(r), Options{}), "sum"))
	r.Concurrent = true
	assert.Equal(t, []int{2, 1}, ends(search(t, system(r), Options{}), "sum"))
}

type recorder struct{ failure string }

func (*recorder) Helper()             {}
func (r *recorder) Fatal(args ...any) { r.failure = args[0].(*Result).String() }

func TestRequire(t *testing.T) {
	failure := func(r *Result, allowed ...Problem) string {
		var t recorder
		r.Require(&t, allowed...)
		return t.failure
	}
	assert.Empty(t, failure(search(t, tally(3), Options{})))
	assert.Contains(t, failure(search(t, race(2), Options{})), "2 outcomes")
	assert.Empty(t, failure(search(t, race(2), Options{}), OrderSensitive))
	cut := search(t, tally(5), Options{MaxOrderings: 1})
	assert.Contains(t, failure(cut, OrderSensitive), "INCOMPLETE")
	assert.Empty(t, failure(cut, Incomplete))
}
