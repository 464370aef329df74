package search

import "github.com/kcfgtool/kcfgtool/explore/internal/state"

// Each pending task that has nothing to do doubles the states. Running it at
// once would in general lose the schedules in which it waits until it has. For a
// level-triggered task it loses none, since it is then enqueued again.
//
// So the search runs those at once, and checks in every other state that they
// are level-triggered. If one is not, the pass is repeated without that trust.

func (x *expander) refreshTriggered() {
	if !x.runsIdle || x.triggerChanges == x.m.TriggerChanges {
		return
	}
	x.triggered, x.triggerChanges = nil, x.m.TriggerChanges
	for id := range x.m.LevelTriggered.All() {
		if x.focus == nil || x.focus.holds(x.m.Tasks[id]) {
			x.triggered.Add(id)
		}
	}
}

// planIdle chooses a level-triggered task that is pending and has nothing to do, if there is one.
func (x *expander) planIdle(s state.Row) (g gap, ok, chose bool) {
	for id := range x.triggered.All() {
		if !x.pending.Has(id) {
			continue
		}
		t := x.m.Tasks[id]
		if tr := t.Known(s); tr == nil {
			return gap{task: t}, false, false
		} else if tr.Idle {
			x.evaluate(t, s)
			copy(x.chosen, x.evaluated)
			x.flags &^= state.FullyExpanded
			x.tally.idled++
			return gap{}, true, true
		}
	}
	return gap{}, true, false
}

// checkTriggers looks at the level-triggered tasks that are not pending. It counts
// them as evaluated, so that stubborn sets keep each order that could expose one.
func (x *expander) checkTriggers(s state.Row) (gap, bool) {
	for id := range x.triggered.All() {
		if x.pending.Has(id) {
			continue
		}
		t := x.m.Tasks[id]
		tr := t.Known(s)
		if tr == nil || !tr.Idle {
			return gap{task: t, edgeTriggered: tr != nil}, false
		}
		x.at[id] = tr
		x.evaluated.Add(id)
	}
	return gap{}, true
}
