package model

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A Transition is all that a task can do in any state that agrees on Reads.
type Transition struct {
	// Plain is the move with no delay or fault. It is nil if the task has none.
	Plain       *Move
	Disturbed   []*Move
	Class       Class
	HasFindings bool
	// Idle is set if all that the task can do is to leave the queue.
	Idle bool

	// dependents are the tasks that do not commute with it, as of a version of the footprints.
	dependents state.Set
	version    int

	Reads []*state.Variable
	Moves []*Move
}

// A Class says which memo a transition stands for.
type Class uint8

// A reconcile is a NoOp or Writing, and any other task Other.
const (
	NoOp Class = iota
	Writing
	Other
)

// Transition returns what t can do in s, and works it out if need be.
func (m *Model) Transition(t *Task, s state.Row) (*Transition, error) {
	if tr := t.Known(m.Layout.Pad(s)); tr != nil {
		return tr, nil
	}
	var runs, ways int
	if r := t.owner; r != nil {
		runs, ways = r.sampler.Runs, r.sampler.Ways()
	}
	d, err := m.draft(t, s)
	if err != nil {
		return nil, err
	}
	for _, q := range d.queries {
		q.Users.Add(t.ID)
		for _, slot := range q.Slots { // the step itself may have added some
			d.read(slot.Var)
		}
	}

	tr := &Transition{Reads: d.reads, Moves: d.moves, Class: Other}
	for _, mv := range d.moves {
		if mv.Disturbed {
			tr.Disturbed = append(tr.Disturbed, mv)
		} else {
			tr.Plain = mv
		}
		tr.HasFindings = tr.HasFindings || len(mv.Findings) > 0
	}
	if r := t.owner; r != nil && tr.Plain != nil {
		if tr.Class = NoOp; len(tr.Plain.Writes) > 0 {
			tr.Class = Writing
		}
		if r.sampler.Runs > runs {
			m.Computed[tr.Class]++
		}
		if t.Kind == ReconcileTask && r.sampler.Ways() > ways {
			r.witnesses = append(r.witnesses, witness{t, slices.Clone(s)})
		}
	}
	m.learn(t, tr, d.wiped)
	m.learnTrigger(t, tr)
	t.insert(m.Layout.Pad(s), tr)
	return tr, nil
}

// draft works out t's moves. If that adds a task or variable which its earlier moves had to touch, it starts again.
func (m *Model) draft(t *Task, row state.Row) (*drafts, error) {
	for again := false; ; again = true {
		if again {
			defer m.Memo.Trust()()
		}
		s, forgotten := m.newStep(t, row), m.forgotten
		if err := t.run(s); err != nil || m.forgotten == forgotten {
			return s.shared, err
		}
	}
}
