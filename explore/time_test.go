package explore_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
)

// expiring deletes x after an hour, and polls until then.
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

func TestPollsThatChangeNothingUseNoAdvances(t *testing.T) {
	for poll, want := range map[time.Duration]string{time.Hour: "1h0m0s", time.Second: "1h0m0s", 7 * time.Minute: "1h3m0s"} {
		result := search(t, expiring(poll), Options{TimeAdvances: 1})
		require.Empty(t, result.Problems())
		assert.Equal(t, []int{0}, ends(result, "x"))
		assert.Equal(t, []string{"ttl", "time passes: " + want, "ttl"}, result.Outcomes[0].Schedule.Names())
		assertReplays(t, expiring(poll), result.Outcomes[0])
	}
}

func TestTheLongestHorizonAndTimerDoNotOverflow(t *testing.T) {
	assert.Equal(t, []int{0}, ends(search(t, expiring(time.Hour), Options{Horizon: math.MaxInt64}), "x"))
	assert.Equal(t, []int{0}, ends(search(t, expiring(math.MaxInt64), Options{}), "x"))
}

func TestAnIdlePollerConverges(t *testing.T) {
	result := search(t, system(retrying("poll", func(*Tx) (Requeue, error) { return Requeue{After: time.Minute}, nil })), Options{})
	assert.Empty(t, result.Problems())
	assert.Equal(t, []Task{{Reconciler: "poll"}}, result.Outcomes[0].Polling)
}

func TestAnErrorIsRetriedAsTimePasses(t *testing.T) {
	result := search(t, system(retrying("r", func(tx *Tx) (Requeue, error) {
		if tx.Now() < 90*time.Second {
			return Requeue{}, errors.New("too soon")
		}
		put(tx, "x", 1)
		return Requeue{}, nil
	})), Options{})
	require.Empty(t, result.Problems())
	assert.Equal(t, []string{"time passes: 1m30s", "r"}, result.Outcomes[0].Schedule.Names())
}

func TestAPeriodicWriterIsIncompleteWithoutAHorizon(t *testing.T) {
	sys := system(retrying("cron", func(tx *Tx) (Requeue, error) {
		put(tx, "runs", get(tx, "runs")+1)
		return Requeue{After: time.Minute}, nil
	}))
	result := search(t, sys, Options{})
	assert.Equal(t, []Problem{Incomplete}, result.Problems())
	assert.Contains(t, result.Cuts[0], "cron would go on if more time passed")
	assert.Empty(t, result.Outcomes, "where the clock was stopped is no outcome")

	result = search(t, sys, Options{Horizon: time.Hour})
	assert.Empty(t, result.Problems())
	assert.Equal(t, []int{61}, ends(result, "runs"))
}

func TestAnActionComesBeforeOrAfterATimer(t *testing.T) {
	for _, atRest := range []bool{false, true} {
		sys := expiring(time.Hour)
		sys.Actions = []Action{{Name: "copy", AtRest: atRest, Do: func(tx *Tx) error { put(tx, "copy", get(tx, "x")); return nil }}}
		assert.ElementsMatch(t, []int{0, 1}, ends(search(t, sys, Options{}), "copy"))
	}
}

func TestAnEarlierRunClearsADelayedRequest(t *testing.T) {
	r := Reconciler{Name: "r",
		Reconcile: func(tx *Tx, _ string) (Requeue, error) {
			put(tx, "at", 1+int(tx.Now()/time.Hour))
			return Requeue{}, nil
		},
		Watch: func(tx *Tx, c Change) []string {
			if c.Initial {
				tx.EnqueueAfter("", time.Hour)
			}
			return nil
		}}
	sys := System{Objects: Objects{key("x"): Encode(1)}, Reconcilers: []Reconciler{r}}
	assert.Equal(t, []int{2}, ends(search(t, sys, Options{}), "at"))
	sys.Reconcilers[0].Pending = []string{""}
	assert.Equal(t, []int{1}, ends(search(t, sys, Options{}), "at"))
}

func TestAStampIsAFindingOnlyIfItWakesItsAuthor(t *testing.T) {
	stamp := func(tx *Tx) { put(tx, "x", 1+int(tx.Now()/time.Second)) }
	assert.Equal(t, []Problem{AlwaysWrites}, search(t, system(loop("stamp", stamp, "x")), Options{}).Problems())
	assert.Empty(t, search(t, system(loop("stamp", stamp)), Options{}).Problems())
}
