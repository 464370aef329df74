package explore

import "slices"

// A transition is all that a task can do in any state that agrees on reads.
type transition struct {
	// plain is the move without faults. It is nil if the task cannot run.
	plain  *move
	faulty []*move
	// class indexes the counters of memo hits.
	class       hitClass
	hasFindings bool

	// dependents are the tasks that do not commute with it, as of a version of the footprints.
	dependents taskSet
	version    int

	reads []*variable
	moves []*move
}

type hitClass uint8

const (
	noOpHit hitClass = iota
	writingHit
	otherHit
)

// A decision is a node of the tree that leads from a state to a task's
// transition, by testing one variable at each level. It is all that the inner
// loop of the search needs, and is rebuilt from the memo when it is dropped.
type decision struct {
	variable   *variable // nil at a leaf
	transition *transition
	small      []*decision
	large      map[uint32]*decision
}

const smallValues = 32

func (d *decision) child(value uint32) *decision {
	if int(value) < len(d.small) {
		return d.small[value]
	}
	return d.large[value]
}

func (d *decision) setChild(value uint32, child *decision) {
	if value >= smallValues {
		if d.large == nil {
			d.large = map[uint32]*decision{}
		}
		d.large[value] = child
		return
	}
	for len(d.small) <= int(value) {
		d.small = append(d.small, nil)
	}
	d.small[value] = child
}

func (d *decision) find(s state) *transition {
	for ; d != nil; d = d.child(d.variable.in(s)) {
		if d.variable == nil {
			return d.transition
		}
	}
	return nil
}

// insert adds the transition of a state that find misses. The tree may test
// more variables than tr read, which costs hits but is never wrong.
func (t *task) insert(s state, tr *transition) {
	var last *decision
	tested := map[*variable]bool{}
	for d := t.decisions; d != nil; d = d.child(d.variable.in(s)) {
		last, tested[d.variable] = d, true
	}
	below := &decision{transition: tr}
	for _, v := range slices.Backward(tr.reads) {
		if !tested[v] {
			d := &decision{variable: v}
			d.setChild(v.in(s), below)
			below = d
		}
	}
	if last == nil {
		t.decisions = below
	} else {
		last.setChild(last.variable.in(s), below)
	}
}

// transition returns what t can do in s, and works it out if need be.
func (m *model) transition(t *task, s state) (*transition, error) {
	if tr := t.decisions.find(m.pad(s)); tr != nil {
		return tr, nil
	}
	runs, ways := m.reconciles(), 0
	if t.owner != nil {
		ways = len(t.owner.sampler.ways)
	}
	w, step := m.newWorld(s), stepper{task: t}
	if err := step.run(w); err != nil {
		return nil, err
	}
	for _, q := range w.reads.queries {
		q.users.add(t.id)
		for _, slot := range q.slots { // the step itself may have added some
			w.reads.add(slot.variable)
		}
	}

	tr := &transition{reads: w.reads.variables, moves: step.moves, class: otherHit}
	for _, mv := range step.moves {
		if mv.fault {
			tr.faulty = append(tr.faulty, mv)
		} else {
			tr.plain = mv
		}
		tr.hasFindings = tr.hasFindings || len(mv.findings) > 0
	}
	if r := t.owner; r != nil && tr.plain != nil {
		tr.class = noOpHit
		if len(tr.plain.step.Changes) > 0 {
			tr.class = writingHit
		}
		if m.reconciles() > runs {
			m.computed[tr.class]++
		}
		if t.kind == reconcileTask && len(r.sampler.ways) > ways {
			r.witnesses = append(r.witnesses, witness{t, slices.Clone(s)})
		}
	}
	m.learn(t, tr)
	t.insert(m.pad(s), tr)
	return tr, nil
}

// reconciles counts the runs of Reconcile functions.
func (m *model) reconciles() (n int) {
	for _, r := range m.reconcilers {
		n += r.sampler.runs
	}
	return n
}

// forgetTransitions makes the next state ask the memo, and so obey its switches.
func (m *model) forgetTransitions() {
	for _, t := range m.tasks {
		if t.owner != nil || m.replaying != "" {
			t.decisions = nil
		}
	}
}
