package model

import (
	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// footprints hold all that each task has been seen to read, write and enqueue.
type footprints struct {
	// uses is indexed by variable.
	uses    []*uses
	ignored state.Set
	// queryGroups holds the groups whose late events have asked a query.
	queryGroups map[*store.Query][]*group
	// grouped holds the runs of watches that groupEvent has seen.
	grouped map[*memo.Trace]bool
	// version changes whenever anything derived from the footprints is out of date.
	version, componentsVersion int
	growths                    int
}

type uses struct {
	readers, writers state.Set
	// group holds the writers, and the readers too once there is a writer.
	group   *group
	written bool
	readBy  []*group
}

func (f *footprints) of(v *state.Variable) *uses {
	for len(f.uses) <= v.ID {
		f.uses = append(f.uses, &uses{group: &group{size: 1}})
	}
	return f.uses[v.ID]
}

// Growths counts the additions to the footprints. A search that rests on them is exact only if it saw none.
func (m *Model) Growths() int { return m.footprints.growths }

// Readers returns the tasks that conflict with one that writes v.
func (m *Model) Readers(v *state.Variable) state.Set { return m.footprints.of(v).readers }

// Writers returns the tasks that conflict with one that reads v.
func (m *Model) Writers(v *state.Variable) state.Set { return m.footprints.of(v).writers }

// note adds t to a set of readers, writers or enqueuers. An action that waits
// for rest cannot come between other steps, so it conflicts with nothing.
func (f *footprints) note(t *Task, set *state.Set) {
	if !t.AtRest && set.Add(t.ID) {
		f.version++
		f.growths++
	}
}

// unlearned tasks have no moves between the steps that a search may reorder.
func (t *Task) unlearned() bool { return t.Kind == GlobalTask || t.Kind == FinalTask }

func (f *footprints) noteRead(t *Task, v *state.Variable) {
	if u := f.of(v); !t.unlearned() && !f.ignored.Has(v.ID) && !u.readers.Has(t.ID) {
		f.note(t, &u.readers)
		u.read(t.group)
	}
}

// learn leaves out what was read only to be wiped by a crash.
func (m *Model) learn(t *Task, tr *Transition, wiped state.Set) {
	if t.unlearned() {
		return
	}
	f := &m.footprints
	for _, v := range tr.Reads {
		if !wiped.Has(v.ID) {
			f.noteRead(t, v)
		}
	}
	for _, mv := range tr.Moves {
		for _, v := range mv.Sets {
			if !f.ignored.Has(v.ID) && !wiped.Has(v.ID) {
				f.note(t, &f.of(v).writers)
				f.of(v).write(t.group)
			}
		}
		for id := range mv.Enqueues.All() {
			if u := m.Tasks[id]; u.Kind != GlobalTask {
				f.note(t, &u.enqueuers)
				t.group.join(u.group)
			}
		}
	}
}

// queryWidened makes the users of a query read a further slot.
func (m *Model) queryWidened(q *store.Query, slot *store.Slot) {
	for id := range q.Users.All() {
		m.Tasks[id].decisions = nil
		m.footprints.noteRead(m.Tasks[id], slot.Var)
	}
	for _, g := range m.footprints.queryGroups[q] {
		m.footprints.of(slot.Var).read(g)
	}
}

// Dependents returns the tasks that do not commute with a transition. It reports false if Refresh is due.
func (m *Model) Dependents(tr *Transition) (state.Set, bool) {
	f := &m.footprints
	return tr.dependents, tr.version == f.version && f.componentsVersion == f.version
}

// Refresh brings the dependents of t's transition up to date, and the components
// of all tasks. Whatever is written is also read, which covers two writes.
func (m *Model) Refresh(t *Task, tr *Transition) {
	m.refreshComponents()
	if tr.version == m.footprints.version {
		return
	}
	tr.version, tr.dependents = m.footprints.version, tr.dependents[:0]
	if t.Kind == GlobalTask {
		return
	}
	tr.dependents.AddAll(t.enqueuers)
	for _, v := range tr.Reads {
		tr.dependents.AddAll(m.Writers(v))
	}
	for _, mv := range tr.Moves {
		tr.dependents.AddAll(mv.Enqueues)
		for _, v := range mv.Sets {
			tr.dependents.AddAll(m.Readers(v))
		}
	}
}

func (m *Model) refreshComponents() {
	f := &m.footprints
	if f.componentsVersion == f.version {
		return
	}
	f.componentsVersion = f.version
	for _, t := range m.Tasks {
		t.component = t.ID
	}
	root := func(id int) int {
		for t := m.Tasks[id]; t.component != id; t = m.Tasks[id] {
			t.component = m.Tasks[t.component].component
			id = t.component
		}
		return id
	}
	join := func(id int, others state.Set) {
		for other := range others.All() {
			a, b := root(id), root(other)
			m.Tasks[max(a, b)].component = min(a, b)
		}
	}
	for _, t := range m.Tasks {
		join(t.ID, t.enqueuers)
	}
	for _, u := range f.uses {
		if writer := u.writers.First(); writer >= 0 {
			join(writer, u.readers)
		}
	}
	for _, t := range m.Tasks {
		t.component = root(t.ID)
	}
}
