package model

import (
	"encoding/binary"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// LagSteps bounds a lag: it ends once so many steps have written to the kind, or
// have written anything while they read through the lagging cache.
const LagSteps = 5

// A lag is the cache that the reconcilers of a process share. A delay freezes it
// for one kind, at some write, and it later catches up all at once.
type lag struct {
	process  *process
	variable *state.Variable
	backlogs state.Domain[string, backlog]
	catchUp  map[string]*Task
}

type backlog struct {
	// writes is sorted by object, since they all arrive together.
	writes []store.Write
	steps  int
}

func (b backlog) holds(kind string) bool {
	return slices.ContainsFunc(b.writes, func(w store.Write) bool { return w.Slot.Key.Kind == kind })
}

func (m *Model) addLags() {
	for _, p := range m.processes {
		if !m.delayed(p) {
			continue
		}
		l := &lag{process: p, variable: m.newTransient(p.name+" has the backlog", nil), catchUp: map[string]*Task{}}
		l.backlogs.Intern("", backlog{})
		p.cache = l
		m.hooks.forks = append(m.hooks.forks, l.fallBehind)
		m.hooks.afterStep = append(m.hooks.afterStep, l.age)
		m.hooks.retained = append(m.hooks.retained, func(s *step) []store.Item { return olds(l.unseen(s)) })
		m.hooks.onCrash = append(m.hooks.onCrash, func(s *step, crashed *process) {
			if crashed == p {
				l.release(s, "")
			}
		})
	}
}

func (l *lag) load(s *step) backlog { return l.backlogs.Values[s.get(l.variable)] }

func (l *lag) store(s *step, b backlog) {
	var key []byte
	for _, w := range b.writes {
		for _, n := range [...]int{w.Slot.Var.ID, int(w.Old), int(w.New), b.steps} {
			key = binary.AppendUvarint(key, uint64(n))
		}
	}
	id, _ := l.backlogs.Intern(string(key), b)
	s.set(l.variable, id)
}

func (l *lag) unseen(s *step) []store.Write { return l.load(s).writes }

func (l *lag) fallBehind(s *step, p point) error {
	if !s.takesEffect(p.next()) || s.left(s.m.delays) == 0 {
		return nil
	}
	kind := p.next().Slot.Key.Kind
	if l.load(s).holds(kind) || s.isDown(l.process) {
		return nil
	}
	if s = s.spend(s.m.delays); !s.note("the %s cache of %s lags from write %d", kind, l.process.name, p.rest[0].Puts) {
		return nil
	}
	if l.catchUp[kind] == nil {
		l.catchUp[kind] = s.m.newTask(&Task{Name: Name{l.process.name, "catches up on " + kind}, Kind: GlobalTask, run: func(s *step) error {
			l.release(s, kind)
			return s.finish()
		}})
	}
	s.enqueue(l.catchUp[kind])
	s.lagging = append(s.lagging, l)
	return s.proceed(p)
}

func (l *lag) record(s *step, w store.Write) {
	b := l.load(s)
	if !b.holds(w.Slot.Key.Kind) && !slices.Contains(s.lagging, cache(l)) {
		l.deliver(s, w)
		return
	}
	b.writes = append(slices.Clone(b.writes), w)
	slices.SortStableFunc(b.writes, func(a, b store.Write) int { return a.Slot.Var.ID - b.Slot.Var.ID })
	l.store(s, b)
}

func (l *lag) deliver(s *step, w store.Write) {
	for _, r := range l.process.reconcilers {
		if r.stale[w.Slot.Key.Kind] == nil {
			s.notify(r, w)
		}
	}
}

// release delivers the late writes of a kind, or of all if it is empty.
func (l *lag) release(s *step, kind string) {
	b := l.load(s)
	var kept []store.Write
	for _, w := range b.writes {
		if kind != "" && kind != w.Slot.Key.Kind {
			kept = append(kept, w)
			continue
		}
		l.deliver(s, w)
		s.drop(l.catchUp[w.Slot.Key.Kind])
	}
	l.store(s, backlog{kept, b.steps})
}

func (l *lag) age(s *step) {
	if len(s.writes) == 0 {
		return
	}
	b, own := l.load(s), s.task.owner != nil && s.task.owner.process == l.process
	if len(b.writes) == 0 || !own && !slices.ContainsFunc(s.writes, func(w store.Write) bool { return b.holds(w.Slot.Key.Kind) }) {
		return
	}
	if b.steps++; b.steps < LagSteps {
		l.store(s, b)
	} else {
		l.release(s, "")
	}
}
