package explore_test

import (
	"errors"
	"runtime"
	"testing"
	"time"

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

func TestWritesBeforeAnErrorStayAndOnlyATerminalErrorIsDropped(t *testing.T) {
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

	assert.Empty(t, search(t, failing(Terminal(errors.New("no quota"))), Options{}).Problems())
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

func expiring(poll time.Duration) System {
	sys := system(retrying("ttl", func(tx *Tx) (Requeue, error) {
		if tx.Now() < time.Hour {
			return Requeue{After: poll}, nil
		}
		put(tx, "x", 0)
		return Requeue{}, nil
	}))
	sys.Objects = Objects{key("x"): Encode(1)}
	return sys
}

func TestTimePassesAtRest(t *testing.T) {
	result := search(t, expiring(time.Hour), Options{})
	assert.Empty(t, result.Problems())
	assert.Equal(t, []int{0}, ends(result, "x"))
	assert.Equal(t, []string{"time passes: 1h0m0s", "ttl"}, result.Outcomes[0].Schedule.Names())
}

func TestTooLittleTimeIsIncomplete(t *testing.T) {
	result := search(t, expiring(time.Minute), Options{})
	assert.Equal(t, []string{"ttl would write again if more time passed (Options.TimeAdvances lets the clock advance 8 times)"}, result.Cuts)
	assert.Equal(t, []Task{{Reconciler: "ttl"}}, result.Outcomes[0].Polling)

	result = search(t, expiring(time.Minute), Options{TimeAdvances: 60})
	assert.True(t, result.Complete)
	assert.Equal(t, []int{0}, ends(result, "x"))
}

func TestAnIdlePollerConverges(t *testing.T) {
	result := search(t, system(retrying("poll", func(tx *Tx) (Requeue, error) { return Requeue{After: time.Minute}, nil })), Options{})
	assert.Empty(t, result.Problems())
	assert.Empty(t, result.Outcomes[0].Schedule)
}

func TestStampingTheTimeIsFound(t *testing.T) {
	result := search(t, system(loop("stamp", func(tx *Tx) { put(tx, "x", 1+int(tx.Now()/time.Second)) }, "x")), Options{})
	assert.Equal(t, []Problem{AlwaysWrites}, result.Problems())
}

func TestAStampHidesNoTimer(t *testing.T) {
	heartbeat := func(expiry time.Duration) System {
		return system(retrying("beat", func(tx *Tx) (Requeue, error) {
			put(tx, "seen", 1+int(tx.Now()/time.Second))
			if tx.Now() >= expiry {
				put(tx, "expired", 1)
			}
			return Requeue{After: time.Minute}, nil
		}))
	}
	assert.Equal(t, []Problem{AlwaysWrites}, search(t, heartbeat(time.Minute), Options{}).Problems())
	assert.Equal(t, []Problem{AlwaysWrites, Incomplete}, search(t, heartbeat(time.Hour), Options{}).Problems())
}

func TestARetryThatWaitsForTheClockIsIncomplete(t *testing.T) {
	result := search(t, system(retrying("wait", func(tx *Tx) (Requeue, error) {
		put(tx, "late", int(min(tx.Now()/time.Hour, 1)))
		return Requeue{Again: true}, nil
	})), Options{})
	require.Len(t, result.Cuts, 1)
	assert.Contains(t, result.Cuts[0], "only RequeueAfter moves the clock")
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
