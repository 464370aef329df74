package explore_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/kcfgtool/kcfgtool/explore"
)

func TestCountersOfTheVisitedSet(t *testing.T) {
	// The states are the 8 subsets of three tasks, joined by 12 steps.
	stats := search(t, tally(3), Options{}).Stats
	assert.Equal(t, 8, stats.States)
	assert.Equal(t, 5, stats.Saved[DuplicateStates])
	assert.Equal(t, 3, stats.Saved[Lineages], "three of the duplicates have one task left")
}

func TestExactMechanismsCountAndSwitchOff(t *testing.T) {
	sys := race(4)
	sys.Canonical = func(objects Objects) Objects {
		objects = maps.Clone(objects)
		objects[key("winner")] = Encode(Decode[int](objects[key("winner")]) % 2)
		return objects
	}
	all := search(t, sys, Options{})
	for mechanism, costsMore := range map[Mechanism]func(off *Result) bool{
		NoOpCache:     func(off *Result) bool { return off.Stats.Reconciles > all.Stats.Reconciles },
		SuccessorMemo: func(off *Result) bool { return off.Stats.Reconciles > all.Stats.Reconciles },
		StableReconcilers: func(off *Result) bool {
			return off.Stats.Rechecks == all.Stats.Rechecks+all.Stats.Saved[StableReconcilers]
		},
		CommutingReconcilers: func(off *Result) bool { return off.Stats.States > all.Stats.States },
		EquivalentOutcomes: func(off *Result) bool {
			return len(off.Outcomes) == len(all.Outcomes)+all.Stats.Saved[EquivalentOutcomes]
		},
	} {
		t.Run(mechanism.String(), func(t *testing.T) {
			off := search(t, sys, Options{Disable: mechanism})
			assert.Positive(t, all.Stats.Saved[mechanism])
			assert.Zero(t, off.Stats.Saved[mechanism])
			assert.True(t, costsMore(off), "%+v\n%+v", all.Stats, off.Stats)
			assert.True(t, off.Complete)
		})
	}
}

func TestKnownConvergenceIsSubsumed(t *testing.T) {
	on, off := search(t, race(4), Options{}), search(t, race(4), Options{Disable: KnownConvergence})
	assert.Zero(t, on.Stats.Saved[KnownConvergence])
	assert.Equal(t, on.String(), off.String())
}

// lateOutlier has a second outcome only if its last reconciler runs first.
func lateOutlier() System {
	sys := tally(5)
	sys.Reconcilers = append(sys.Reconcilers, loop("outlier", func(tx *Tx) {
		if get(tx, "sum") == 0 {
			put(tx, "early", 1)
		}
	}))
	return sys
}

func TestHeuristics(t *testing.T) {
	for mechanism, opts := range map[Mechanism]Options{
		AgreeingOrderings: {AgreeingOrderings: 2},
		OrderingCap:       {MaxOrderings: 1, Priority: func(t Task) int { return -len(t.Reconciler) }},
		CircuitBreaker:    {BreakAfter: 3},
	} {
		t.Run(mechanism.String()+" saves work", func(t *testing.T) {
			result := search(t, tally(10), opts)
			assert.Equal(t, []int{10}, ends(result, "sum"))
			assert.Less(t, result.Stats.States, search(t, tally(10), Options{}).Stats.States/3)
			assert.Positive(t, result.Stats.Saved[mechanism])
			assert.False(t, result.Complete)
		})
		t.Run(mechanism.String()+" misses an outcome and says so", func(t *testing.T) {
			assert.ElementsMatch(t, []int{0, 1}, ends(search(t, lateOutlier(), Options{}), "early"))
			result := search(t, lateOutlier(), opts)
			assert.Equal(t, []int{0}, ends(result, "early"))
			assert.Equal(t, []Problem{Incomplete}, result.Problems())
			assert.Contains(t, result.String(), "INCOMPLETE")
			assert.Contains(t, result.Cuts[0], mechanism.String())
		})
	}
}

func TestHeuristicThatCutsNothingIsComplete(t *testing.T) {
	result := search(t, race(3), Options{AgreeingOrderings: 3, MaxOrderings: 3, BreakAfter: 100})
	assert.True(t, result.Complete)
	assert.Len(t, result.Outcomes, 3)
}

func TestOrderingCapPrefersConflictsUnlessThereIsAPriority(t *testing.T) {
	assert.Equal(t, []int{1}, ends(search(t, lateOutlier(), Options{MaxOrderings: 1, Priority: func(t Task) int { return len(t.Reconciler) }}), "early"))

	sys := race(2)
	sys.Reconcilers = append([]Reconciler{loop("alone", func(tx *Tx) { put(tx, "other", 1) })}, sys.Reconcilers...)
	assert.ElementsMatch(t, []int{1, 2}, ends(search(t, sys, Options{MaxOrderings: 2, Disable: CommutingReconcilers}), "winner"))
}
