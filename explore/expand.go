package explore

import (
	"slices"
	"time"
)

// An expander computes successors from the decision trees. It only reads the
// model, so several run at once; what it finds missing it reports as a gap.
type expander struct {
	*model
	// reduce narrows chosen. It is nil for a search that tries every task.
	reduce      func(*expander)
	maxAdvances int

	// About the current state:
	evaluated taskSet // pending tasks whose transition is in at
	waiting   taskSet // pending actions that wait for rest
	active    taskSet // tasks that change the state without a fault
	enabled   taskSet // tasks that change it, with a fault or without
	chosen    taskSet
	at        []*transition
	tick      *move
	flags     stateFlags

	closure, tried taskSet
	work           []int

	counts counts
}

// A gap is what the model lacks for a state: a transition, a tick, or fresh dependents.
type gap struct {
	task  *task
	tick  tick
	stale bool
}

type counts struct {
	hits     [3]int
	commuted int
}

// fit sizes the buffers for the tasks that exist now.
func (x *expander) fit() {
	if len(x.at) == len(x.tasks) && x.chosen != nil {
		return
	}
	// The spare capacity keeps the sets of two workers on different cache lines.
	words := len(x.pending)
	all := make(taskSet, 7*words, 7*words+16)
	for i, set := range []*taskSet{&x.evaluated, &x.waiting, &x.active, &x.enabled, &x.chosen, &x.closure, &x.tried} {
		*set = all[i*words : (i+1)*words]
	}
	x.at = make([]*transition, len(x.tasks), len(x.tasks)+16)
}

// plan decides which tasks to try in s: all of them if full is set.
func (x *expander) plan(s state, full bool) (gap, bool) {
	x.tick, x.flags = nil, expanded|fullyExpanded
	for i, word := range x.pending {
		x.evaluated[i], x.waiting[i], x.active[i], x.enabled[i] = s[word], 0, 0, 0
	}
	for id := range x.evaluated.all() {
		if t := x.tasks[id]; t.atRest {
			x.waiting.add(id)
			x.evaluated[id>>6] &^= 1 << (id & 63)
		} else if !x.evaluate(t, s) {
			return gap{task: t}, false
		}
	}
	if x.active.first() < 0 {
		return x.planRest(s)
	}
	copy(x.chosen, x.enabled)
	if full || x.reduce == nil {
		return gap{}, true
	}
	for id := range x.evaluated.all() {
		if x.at[id].version != x.version || x.componentsVersion != x.version {
			return gap{stale: true}, false
		}
	}
	x.reduce(x)
	if left := x.enabled.len() - x.chosen.len(); left > 0 {
		x.counts.commuted += left
		x.flags &^= fullyExpanded
	}
	return gap{}, true
}

func (x *expander) evaluate(t *task, s state) bool {
	tr := t.decisions.find(s)
	if tr == nil {
		return false
	}
	x.at[t.id] = tr
	x.counts.hits[tr.class]++
	word, bit := t.id>>6, uint64(1)<<(t.id&63)
	if tr.plain != nil && tr.plain.patches.change(s) {
		x.active[word] |= bit
		x.enabled[word] |= bit
	} else if len(tr.faulty) > 0 {
		x.enabled[word] |= bit
	}
	if tr.hasFindings {
		x.flags |= withFindings
	}
	return true
}

// planRest handles a state that no reconcile changes: a waiting action runs,
// or else time passes, or else it is an outcome. Faults can strike in any case.
func (x *expander) planRest(s state) (gap, bool) {
	for id := range x.waiting.all() {
		if !x.evaluate(x.tasks[id], s) {
			return gap{task: x.tasks[id]}, false
		}
		x.evaluated.add(id)
	}
	copy(x.chosen, x.enabled)
	if x.active.first() >= 0 {
		return gap{}, true
	}
	var earliest time.Duration
	for id := range x.evaluated.all() {
		if mv := x.at[id].plain; mv != nil && mv.wait > 0 && (earliest == 0 || mv.wait < earliest) {
			earliest = mv.wait
		}
	}
	next := tick{x.clock.in(s), earliest}
	if earliest == 0 || x.times.values[next.from].advances >= x.maxAdvances {
		x.flags |= converged
		return gap{}, true
	}
	x.tick = x.ticks[next]
	return gap{tick: next}, x.tick != nil
}

// moves appends the moves that the last plan chose.
func (x *expander) moves(moves []*move) []*move {
	if x.tick != nil {
		moves = append(moves, x.tick)
	}
	for id := range x.chosen.all() {
		tr := x.at[id]
		if x.active.has(id) {
			moves = append(moves, tr.plain)
		}
		if len(tr.faulty) > 0 {
			moves = append(moves, tr.faulty...)
		}
	}
	return moves
}

// prepare is plan for the one goroutine that may change the model: it fills
// every gap. It returns s at the width that the layout then has.
func (x *expander) prepare(s state, full bool) (state, error) {
	counted := x.counts
	for {
		x.fit()
		s, x.counts = x.pad(s), counted
		g, ok := x.plan(s, full)
		switch {
		case ok:
			return s, nil
		case g.task != nil:
			if _, err := x.transition(g.task, s); err != nil {
				return nil, err
			}
		case g.stale:
			x.refreshComponents()
			for id := range x.evaluated.all() {
				x.refresh(x.tasks[id], x.at[id])
			}
		default:
			x.tickMove(g.tick)
		}
	}
}

// An arrow is a move with the state that it leads to.
type arrow struct {
	*move
	to state
}

// arrows returns every step that can be taken from s.
func (x *expander) arrows(s state) ([]arrow, error) {
	s, err := x.prepare(s, true)
	if err != nil {
		return nil, err
	}
	var arrows []arrow
	for _, mv := range x.moves(nil) {
		arrows = append(arrows, arrow{mv, x.after(s, mv.patches)})
	}
	return arrows, nil
}

// between returns a move from one state to the other, which must follow it.
func (x *expander) between(from, to state) (*move, error) {
	arrows, err := x.arrows(from)
	for _, a := range arrows {
		if slices.Equal(x.pad(a.to), x.pad(to)) {
			return a.move, nil
		}
	}
	if err == nil {
		err = errLostStep
	}
	return nil, err
}
