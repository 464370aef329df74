package explore_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
)

func assertReplays(t *testing.T, sys System, o Outcome) {
	t.Helper()
	var got Objects
	for frame, err := range Replay(t.Context(), sys, o.Schedule.Names()) {
		require.NoError(t, err)
		got = frame.Objects
	}
	assert.Equal(t, o.Objects, got)
}

// assertAddsAnOutcome checks that a system sets "odd" only once it is disturbed, and by the given step.
func assertAddsAnOutcome(t *testing.T, calm *Result, sys System, opts Options, step string) {
	t.Helper()
	assert.Equal(t, []int{0}, ends(calm, "odd"))
	result := search(t, sys, opts)
	require.True(t, result.Complete)
	for _, o := range result.Outcomes {
		if o.Objects[key("odd")] != nil {
			assert.Contains(t, o.Schedule.Names(), step)
			assertReplays(t, sys, o)
			return
		}
	}
	t.Error("no outcome is odd:", result)
}

func oddIf(tx *Tx, condition bool) {
	if condition {
		put(tx, "odd", 1)
	}
}

func TestEachDelayAddsAnOutcome(t *testing.T) {
	for step, reconcilers := range map[string][]Reconciler{
		"r [the Int cache of r lags from write 1]": {loop("r", func(tx *Tx) {
			put(tx, "x", 1)
			oddIf(tx, get(tx, "x") == 0)
		})},
		"r [interrupted after call 1]": {
			loop("r", func(tx *Tx) {
				first := get(tx.Live(), "x")
				oddIf(tx, get(tx.Live(), "x") != first)
			}),
			loop("other", func(tx *Tx) { put(tx, "x", 1) })},
		"r [lists are reversed from call 1]": {loop("r", func(tx *Tx) { oddIf(tx, tx.List(Selector{})[0].Key == key("c")) })},
		"r [lists are rotated from call 1]":  {loop("r", func(tx *Tx) { oddIf(tx, tx.List(Selector{})[0].Key == key("b")) })},
		"a second passes":                    {loop("r", func(tx *Tx) { oddIf(tx, tx.Now() > 0) })},
		"the timer of r fires early": {retrying("r", func(tx *Tx) (Requeue, error) {
			if get(tx.Live(), "x") == 0 {
				put(tx, "x", 1)
				return Requeue{After: time.Hour}, nil
			}
			oddIf(tx, tx.Now() < time.Minute)
			return Requeue{}, nil
		})},
	} {
		t.Run(step, func(t *testing.T) {
			sys := System{Reconcilers: reconcilers, Objects: Objects{key("a"): Encode(1), key("b"): Encode(1), key("c"): Encode(1)}}
			assertAddsAnOutcome(t, search(t, sys, Options{}), sys, Options{Delays: 1}, step)
			for i := range reconcilers {
				reconcilers[i].NoDelays = true
			}
			assert.Equal(t, []int{0}, ends(search(t, sys, Options{Delays: 1}), "odd"))
		})
	}
}

func TestDelaysAreCounted(t *testing.T) {
	sys := system(loop("r", func(tx *Tx) { put(tx, "x", 1+int(tx.Now()/time.Second)) }))
	assert.Equal(t, []int{1, 2, 3, 4}, ends(search(t, sys, Options{Delays: 3}), "x"))
}

func TestEachFaultAddsAnOutcome(t *testing.T) {
	for step, c := range map[string]struct {
		faults Faults
		body   func(*Tx)
	}{
		"r [crashes after write 1]": {Faults{Crashes: 1}, func(tx *Tx) {
			oddIf(tx, get(tx, "x") != get(tx, "y"))
			put(tx, "x", 1)
			put(tx, "y", 1)
		}},
		"r crashes": {Faults{Crashes: 1}, func(tx *Tx) {
			oddIf(tx, get(tx, "x") == 1)
			put(tx, "x", 1)
		}},
		"r [call 1 fails]": {Faults{APIErrors: 1}, func(tx *Tx) {
			oddIf(tx, errors.Is(tx.Request(func(tx *Tx) { put(tx, "x", 1) }), ErrRefused) && get(tx, "x") == 0)
		}},
		"r [call 1 takes effect and times out]": {Faults{APIErrors: 1}, func(tx *Tx) {
			oddIf(tx, errors.Is(tx.Request(func(tx *Tx) { put(tx, "x", 1) }), ErrTimedOut) && get(tx, "x") == 1)
		}},
		"r stalls": {Faults{Stalls: 1}, func(tx *Tx) { oddIf(tx, tx.Now() > time.Hour) }},
	} {
		t.Run(step, func(t *testing.T) {
			sys := system(loop("r", c.body))
			calm := search(t, sys, Options{})
			sys.Reconcilers[0].Faults = c.faults
			assertAddsAnOutcome(t, calm, sys, Options{}, step)
		})
	}
}

func TestACrashLosesTheQueuesOfItsWholeProcess(t *testing.T) {
	cleaner := loop("cleaner", func(tx *Tx) { put(tx, "child", 0) }, "owner")
	cleaner.Pending, cleaner.Watch = nil, func(_ *Tx, c Change) []string { return map[bool][]string{true: {""}}[c.New == nil] }
	crasher := loop("crasher", func(*Tx) {})
	crasher.Faults.Crashes = 1
	sys := System{Objects: Objects{key("owner"): Encode(1), key("child"): Encode(1)}, Reconcilers: []Reconciler{cleaner, crasher},
		Actions: []Action{{Name: "delete", Do: func(tx *Tx) error { put(tx, "owner", 0); return nil }}}}
	assert.Equal(t, []int{0}, ends(search(t, sys, Options{}), "child"))
	sys.Reconcilers[0].Process = "crasher"
	assert.ElementsMatch(t, []int{0, 1}, ends(search(t, sys, Options{}), "child"))
}

// apps is a process with a key for each app, which makes two objects.
func apps(n int, faults Faults) System {
	r := Reconciler{Name: "app", Faults: faults,
		Reconcile: func(tx *Tx, name string) (Requeue, error) {
			if get(tx, name+"1") == 0 {
				return Requeue{}, tx.Request(func(tx *Tx) { put(tx, name+"1", 1) })
			}
			put(tx, name+"2", 1)
			return Requeue{}, nil
		},
		Watch: func(_ *Tx, c Change) []string { return []string{c.Key.Name[:len(c.Key.Name)-1]} }}
	for i := range n {
		r.Pending = append(r.Pending, fmt.Sprint("app", i, "-"))
	}
	return system(r)
}

func TestBudgetsDoNotMultiplyTheStatesOfIndependentApps(t *testing.T) {
	for name, c := range map[string]struct {
		faults Faults
		delays int
	}{"a delay": {Faults{}, 1}, "a crash": {Faults{Crashes: 1}, -1}, "an error": {Faults{APIErrors: 1}, -1}, "all": {Faults{Crashes: 1, APIErrors: 1}, 1}} {
		t.Run(name, func(t *testing.T) {
			one, ten := search(t, apps(1, c.faults), Options{Delays: c.delays}), search(t, apps(10, c.faults), Options{Delays: c.delays})
			assert.Empty(t, ten.Problems())
			// Each app's pass also takes the others through their few steps.
			assert.Less(t, ten.Stats.States, 10*10*one.Stats.States)
			t.Log(one.Stats.States, ten.Stats.States)
		})
	}
}

func TestOutcomesOfSeveralAppsAreCombined(t *testing.T) {
	late := func(name string) Reconciler {
		return loop(name, func(tx *Tx) { put(tx, name, 1+int(tx.Now()/time.Second)) })
	}
	assert.Len(t, search(t, system(late("a"), late("b")), Options{Delays: 1}).Outcomes, 4)
}
