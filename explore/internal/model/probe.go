package model

import (
	"slices"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// probe runs t plainly, pending or not. The move is nil if it cannot run.
func (m *Model) probe(t *Task, s state.Row) (state.Row, *Move, error) {
	tr, err := m.Transition(t, s)
	if err != nil || tr.Plain == nil {
		return s, nil, err
	}
	return m.Layout.After(s, tr.Plain.Patches), tr.Plain, nil
}

func (m *Model) secondLater(row state.Row) state.Row {
	s := m.newStep(nil, row)
	now := s.instant()
	now.time += time.Second
	s.setInstant(now)
	return m.Layout.After(row, s.compile().Patches)
}

// Stamps looks for what a clock that seldom moves hides: t writes a second after
// s, is then content, and writes again after another second. It returns those
// writes if they wake t itself.
func (m *Model) Stamps(t *Task, s state.Row) ([]store.Write, error) {
	at := m.newStep(nil, s)
	if b, err := at.behaviourAt(t, at.now()+time.Second); b.writes == 0 {
		return nil, err
	}
	s, first, err := m.probe(t, m.secondLater(s))
	if first == nil || !first.Woken {
		return nil, err
	}
	if _, again, err := m.probe(t, s); again == nil || len(again.Writes) > 0 {
		return nil, err
	}
	_, stamp, err := m.probe(t, m.secondLater(s))
	if stamp == nil || !stamp.Woken {
		return nil, err
	}
	return stamp.Writes, nil
}

// A witness is a state in which a reconcile took a new way.
type witness struct {
	task  *Task
	state state.Row
}

// Audit repeats the witnessed runs now that all others have happened, which
// exposes private memory. It returns the reconcilers whose witnessed writes left
// nothing for an immediate second run to write.
func (m *Model) Audit() (idempotent []string, err error) {
	for _, r := range m.reconcilers {
		content := len(r.witnesses) > 0
		for _, seen := range slices.Clone(r.witnesses) {
			if err := m.Memo.Audit(seen.task.program, view{&step{m: m, task: seen.task, base: seen.state}, r}); err != nil {
				return nil, err
			}
			next, mv, err := m.probe(seen.task, seen.state)
			if mv != nil && len(mv.Writes) > 0 {
				_, mv, err = m.probe(seen.task, next)
			}
			if err != nil {
				return nil, err
			}
			content = content && (mv == nil || len(mv.Writes) == 0 || m.UnderWay(seen.state))
		}
		if content {
			idempotent = append(idempotent, r.spec.Name)
		}
	}
	return idempotent, nil
}
