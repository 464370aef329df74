package search

import (
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// An expander computes successors from the decision trees. It only reads the
// model, so several run at once; what it finds missing it reports as a gap.
type expander struct {
	m      *model.Model
	reduce func(*expander)
	focus  *focus
	// If runsIdle is set, triggered holds the level-triggered tasks of the focus, as of so many changes.
	runsIdle       bool
	triggered      state.Set
	triggerChanges int
	// trustTriggers is for a test, which shows that they must be checked.
	trustTriggers bool

	// About the current state:
	pending   state.Set // tasks to evaluate now
	waiting   state.Set // pending actions that wait for rest
	evaluated state.Set // tasks whose transition is in at
	active    state.Set // tasks that change the state with no delay or fault
	enabled   state.Set // tasks that change it in any way
	chosen    state.Set
	plainOnly bool
	at        []*model.Transition
	rest      *model.Rest
	flags     state.Flags

	closure, tried state.Set
	work           []int

	outsiders state.Set
	tally     tally
}

// A gap is what the model lacks for a state: a transition, fresh dependents, or else what time does.
type gap struct {
	task *model.Task
	// edgeTriggered is set if the task has work, and is not pending.
	edgeTriggered bool
	stale         bool
}

type tally struct {
	hits            [3]int
	commuted, idled int
	// timed is set if the clock has had to move.
	timed bool
}

// fit sizes the buffers for the tasks that exist now.
func (x *expander) fit() {
	x.refreshTriggered()
	if len(x.at) == len(x.m.Tasks) && x.chosen != nil {
		return
	}
	// The spare capacity keeps the sets of two workers on different cache lines.
	sets := []*state.Set{&x.pending, &x.evaluated, &x.waiting, &x.active, &x.enabled, &x.chosen, &x.closure, &x.tried}
	words := len(x.m.Layout.Pending)
	all := make(state.Set, len(sets)*words, len(sets)*words+16)
	for i, set := range sets {
		*set = all[i*words : (i+1)*words]
	}
	x.at = make([]*model.Transition, len(x.m.Tasks), len(x.m.Tasks)+16)
}

// plan decides which tasks to try in s. If full is set it takes no stubborn set.
func (x *expander) plan(s state.Row, full bool) (gap, bool) {
	x.rest, x.plainOnly, x.flags = nil, false, state.Expanded|state.FullyExpanded
	for i, word := range x.m.Layout.Pending {
		atRest := x.m.AtRest.Word(i)
		x.pending[i], x.waiting[i] = s[word]&^atRest, s[word]&atRest
		x.evaluated[i], x.active[i], x.enabled[i] = 0, 0, 0
	}
	if !full && x.triggered != nil {
		if g, ok, chose := x.planIdle(s); !ok || chose {
			return g, ok
		}
		if g, ok := x.checkTriggers(s); !ok && !x.trustTriggers {
			return g, false
		}
	}
	if g, ok := x.evaluateAll(s, x.pending); !ok || x.plainOnly {
		return g, ok
	}
	if !x.busy() {
		return x.planRest(s)
	}
	copy(x.chosen, x.enabled)
	if full || x.reduce == nil || !x.m.Settled(s) {
		return gap{}, true
	}
	for id := range x.evaluated.All() {
		if _, fresh := x.m.Dependents(x.at[id]); !fresh {
			return gap{stale: true}, false
		}
	}
	x.reduce(x)
	if left := x.enabled.Len() - x.chosen.Len(); left > 0 {
		x.tally.commuted += left
		x.flags &^= state.FullyExpanded
	}
	return gap{}, true
}

// busy reports whether a task has work that time waits for.
func (x *expander) busy() bool {
	for i, word := range x.active {
		if word&^x.m.Patient.Word(i) != 0 {
			return true
		}
	}
	return false
}

func (x *expander) evaluateAll(s state.Row, tasks state.Set) (gap, bool) {
	if x.focus != nil {
		if g, ok, chose := x.planOutsiders(s, tasks); !ok || chose {
			return g, ok
		}
	}
	for id := range tasks.All() {
		if t := x.m.Tasks[id]; !x.evaluate(t, s) {
			return gap{task: t}, false
		}
	}
	return gap{}, true
}

func (x *expander) evaluate(t *model.Task, s state.Row) bool {
	tr := t.Known(s)
	if tr == nil {
		return false
	}
	x.at[t.ID] = tr
	x.tally.hits[tr.Class]++
	word, bit := t.ID>>6, uint64(1)<<(t.ID&63)
	x.evaluated[word] |= bit
	if tr.Plain != nil && tr.Plain.Patches.Change(s) {
		x.active[word] |= bit
		x.enabled[word] |= bit
	} else if len(tr.Disturbed) > 0 {
		x.enabled[word] |= bit
	}
	if tr.HasFindings {
		x.flags |= state.WithFindings
	}
	return true
}

// planRest handles a state in which no reconciler has work: time can pass, and
// actions can run. If neither changes anything, it is an outcome. Delays and
// faults can strike in any case.
func (x *expander) planRest(s state.Row) (gap, bool) {
	if x.active.First() < 0 {
		if g, ok := x.evaluateAll(s, x.waiting); !ok || x.plainOnly {
			return g, ok
		}
	}
	copy(x.chosen, x.enabled)
	switch x.rest = x.m.KnownRest(s); {
	case x.rest == nil:
		return gap{}, false
	case x.rest.OutOfTime != nil:
		x.flags |= state.OutOfTime
		x.tally.timed = true
	case x.rest.Tick != nil:
		x.tally.timed = true
	case x.active.First() < 0:
		x.flags |= state.Converged
	}
	return gap{}, true
}

// moves appends the moves that the last plan chose.
func (x *expander) moves(moves []*model.Move) []*model.Move {
	if x.rest != nil && x.rest.Tick != nil {
		moves = append(moves, x.rest.Tick)
	}
	for id := range x.chosen.All() {
		if x.active.Has(id) {
			moves = append(moves, x.at[id].Plain)
		}
	}
	if x.plainOnly {
		return moves
	}
	for id := range x.chosen.All() {
		for _, mv := range x.at[id].Disturbed {
			if x.focus == nil || mv.Subject == nil || x.focus.holds(mv.Subject) {
				moves = append(moves, mv)
			}
		}
	}
	return moves
}

// prepare is plan for the one goroutine that may change the model: it fills
// every gap. It returns s at the width that the layout then has.
func (x *expander) prepare(s state.Row, full bool) (state.Row, error) {
	counted := x.tally
	for {
		x.fit()
		s, x.tally = x.m.Layout.Pad(s), counted
		g, ok := x.plan(s, full)
		var err error
		switch {
		case ok:
			return s, nil
		case g.edgeTriggered:
			x.m.NoteEdgeTriggered(g.task)
		case g.task != nil:
			_, err = x.m.Transition(g.task, s)
		case g.stale:
			for id := range x.evaluated.All() {
				x.m.Refresh(x.m.Tasks[id], x.at[id])
			}
		default:
			_, err = x.m.Rest(s)
		}
		if err != nil {
			return nil, err
		}
	}
}
