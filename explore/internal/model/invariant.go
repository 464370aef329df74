package model

import (
	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

type invariants struct {
	always  []*Task
	ofWrite []*writeInvariant
}

type writeInvariant struct {
	spec     Invariant
	sampler  *memo.Sampler
	programs map[authoredWrite]*memo.Program
}

type authoredWrite struct {
	by    *Task
	write store.Write
}

func (m *Model) addInvariants() {
	for _, inv := range m.spec.Invariants {
		if inv.CheckWrite != nil {
			m.invariants.ofWrite = append(m.invariants.ofWrite, &writeInvariant{inv, memo.NewSampler(1, 64), map[authoredWrite]*memo.Program{}})
		}
		if inv.Check == nil {
			continue
		}
		program := &memo.Program{Name: "invariant " + inv.Name, ReadOnly: true, Sampler: memo.NewSampler(1, 64), Code: inv.Check}
		t := m.newStandingTask(Name{"invariant:", inv.Name}, InvariantTask, func(s *step) error {
			if err := s.check(inv.Name, program); err != nil {
				return err
			}
			return s.finish()
		})
		if t.program = program; inv.Final {
			t.Kind = FinalTask
			m.Standing.Remove(t.ID)
			m.Finals = append(m.Finals, t)
		} else {
			m.invariants.always = append(m.invariants.always, t)
		}
	}
}

func (s *step) check(name string, p *memo.Program) error {
	end, err := view{step: s}.observe(p)
	if err == nil && end.Result.Failed && !end.Result.Panicked {
		s.findings = append(s.findings, Finding{Problem: Violation, Message: name + ": " + end.Result.Message})
	}
	return err
}

// checkBetweenWrites is called before each write. It looks at the store that
// the earlier calls of the step left, which is in no state of the search.
func (s *step) checkBetweenWrites() error {
	if s.checked == len(s.writes) || s.beforeCall != len(s.writes) {
		return nil
	}
	s.checked = len(s.writes)
	for _, t := range s.m.invariants.always {
		if err := s.check(t.Name.Key, t.program); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) checkWrites() error {
	for _, inv := range s.m.invariants.ofWrite {
		for _, w := range s.writes {
			if err := s.check(inv.spec.Name, inv.program(authoredWrite{s.task.queued, w})); err != nil {
				return err
			}
		}
	}
	return nil
}

func (inv *writeInvariant) program(w authoredWrite) *memo.Program {
	p := inv.programs[w]
	if p == nil {
		change := w.write.Change()
		p = &memo.Program{Name: "invariant " + inv.spec.Name, ReadOnly: true, Sampler: inv.sampler,
			Code: func(*memo.Run) memo.Result { return inv.spec.CheckWrite(w.by.Name, change) }}
		inv.programs[w] = p
	}
	return p
}
