package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// interruptions let other steps run between two calls of a reconciler's
// reconciles. Each uses its own budget while that lasts, and then a delay.
type interruptions struct {
	of      *reconciler
	budgets []budget
	paused  *state.Variable
	pauses  state.Domain[string, []pause]
	resumes map[*Task]*Task
}

// A pause is the point at which a reconcile was interrupted.
type pause struct {
	task *Task
	at   *memo.Trace
}

func (m *Model) addInterruptions() {
	all := map[*reconciler]*interruptions{}
	for _, r := range m.reconcilers {
		in, name := &interruptions{of: r, resumes: map[*Task]*Task{}}, r.spec.Name+" waits at point"
		in.budgets = []budget{m.newBudget(r.spec.Name+" interruptions", r.spec.Interleavings)}
		if !r.spec.NoDelays {
			in.budgets = append(in.budgets, m.delays)
		}
		switch {
		case r.spec.Interleavings > 0:
			in.paused = m.newVariable(name, nil)
			m.hooks.underWay = append(m.hooks.underWay, func(s state.Row) bool { return in.paused.In(s) != 0 })
		case !r.spec.NoDelays && m.delays.limit > 0:
			in.paused = m.newTransient(name, nil)
		default:
			continue
		}
		all[r], r.interrupted = in, func(s *step) bool { return len(in.load(s)) > 0 }
		in.pauses.Intern("", nil)
		m.hooks.retained = append(m.hooks.retained, in.retained)
	}
	if len(all) == 0 {
		return
	}
	m.hooks.forks = append(m.hooks.forks, func(s *step, p point) error { return all[s.task.owner].interrupt(s, p) })
	m.hooks.blocks = append(m.hooks.blocks, func(s *step) bool { return all[s.task.owner].busy(s) })
	m.hooks.onCrash = append(m.hooks.onCrash, func(s *step, p *process) {
		for _, r := range p.reconcilers {
			if in := all[r]; in != nil {
				s.set(in.paused, 0)
			}
		}
	})
}

func (in *interruptions) interrupt(s *step, p point) error {
	if in == nil || !p.next().StartsCall || p.past().Calls == 0 {
		return nil
	}
	i := slices.IndexFunc(in.budgets, func(b budget) bool { return s.left(b) > 0 })
	if i < 0 {
		return nil
	}
	if s = s.spend(in.budgets[i]); !s.note("interrupted after call %d", p.past().Calls) {
		return nil
	}
	t := s.task.queued
	if in.resumes[t] == nil {
		in.resumes[t] = s.m.newTask(&Task{Name: Name{t.Name.Reconciler, strings.TrimSpace(t.Name.Key + " (resumed)")},
			Kind: ResumeTask, program: t.program, owner: t.owner, queued: t, run: func(s *step) error { return in.resume(s, p.hook) }})
	}
	in.store(s, append(slices.Clone(in.load(s)), pause{t, p.past()}))
	s.enqueue(in.resumes[t])
	return s.finish()
}

func (in *interruptions) resume(s *step, hook int) error {
	if s.blocked() {
		return nil
	}
	pauses := slices.Clone(in.load(s))
	i := slices.IndexFunc(pauses, func(p pause) bool { return p.task == s.task.queued })
	at := pauses[i].at
	in.store(s, slices.Delete(pauses, i, i+1))
	return s.walk(at, hook+1)
}

// busy reports whether an interrupted reconcile keeps another from starting.
func (in *interruptions) busy(s *step) bool {
	return in != nil && s.task.Kind == ReconcileTask &&
		slices.ContainsFunc(in.load(s), func(p pause) bool { return p.task == s.task || !in.of.spec.Concurrent })
}

func (in *interruptions) load(s *step) []pause { return in.pauses.Values[s.get(in.paused)] }

func (in *interruptions) store(s *step, pauses []pause) {
	slices.SortFunc(pauses, func(a, b pause) int { return a.task.ID - b.task.ID })
	var key []byte
	for _, p := range pauses {
		key = fmt.Appendf(key, "%p", p.at)
	}
	id, _ := in.pauses.Intern(string(key), pauses)
	s.set(in.paused, id)
}

// retained returns what the interrupted reconciles have read or written.
func (in *interruptions) retained(s *step) (items []store.Item) {
	for _, p := range in.load(s) {
		for t := p.at; t.Parent != nil; t = t.Parent {
			switch t.Op.Kind {
			case memo.Get:
				items = append(items, store.Item{Slot: t.Op.Slot, Value: uint32(t.Answer)})
			case memo.Put:
				items = append(items, store.Item{Slot: t.Op.Slot, Value: t.Op.Value})
			case memo.List:
				items = append(items, s.m.Store.Items(t.Answer)...)
			}
		}
	}
	return items
}
