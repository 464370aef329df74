package model

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
)

// A group holds tasks that can affect each other, however indirectly, other than
// through a global task or the clock. Groups only ever merge.
type group struct {
	parent *group
	size   int
	writes bool
}

func (g *group) root() *group {
	for g.parent != nil {
		g = g.parent
	}
	return g
}

func (g *group) join(other *group) {
	a, b := g.root(), other.root()
	if a.size < b.size {
		a, b = b, a
	}
	if a != b {
		b.parent, a.size, a.writes = a, a.size+b.size, a.writes || b.writes
	}
}

func (u *uses) read(by *group) {
	if u.written {
		u.group.join(by)
	} else if !slices.Contains(u.readBy, by) {
		u.readBy = append(u.readBy, by)
	}
}

func (u *uses) write(by *group) {
	u.group.join(by)
	for _, reader := range u.readBy {
		u.group.join(reader)
	}
	u.written, u.readBy, u.group.root().writes = true, nil, true
}

// groupEvent is for a watch that a global task runs, as after a lag or a restart.
// It ties the event's object to what the watch reads and enqueues.
func (m *Model) groupEvent(n notice, end *memo.Trace) {
	f := &m.footprints
	if f.grouped[end] {
		return
	}
	f.grouped[end] = true
	g := f.of(n.event.write.Slot.Var).group
	for t := end; t.Parent != nil; t = t.Parent {
		if t.Op.Slot != nil {
			f.of(t.Op.Slot.Var).read(g)
		} else if q := t.Op.Query; q != nil && !slices.Contains(f.queryGroups[q], g) {
			f.queryGroups[q] = append(f.queryGroups[q], g)
			for _, slot := range q.Slots {
				f.of(slot.Var).read(g)
			}
		}
	}
	for _, e := range end.Result.Keys {
		g.join(m.reconcileTask(n.to, e.Key).group)
	}
}

// InGroupOf reports whether t and u are in one group.
func (t *Task) InGroupOf(u *Task) bool { return t.group.root() == u.group.root() }

// ForgetGroup drops the transitions of a group that has been searched, which take more memory than all else.
func (m *Model) ForgetGroup(member *Task) {
	m.forget(func(t *Task) bool { return t.Kind == GlobalTask || t.InGroupOf(member) })
}

// Groups returns the first task of each group, and how many of the groups write anything.
func (m *Model) Groups() (firsts []*Task, writing int) {
	seen := map[*group]bool{}
	for _, t := range m.Tasks {
		if g := t.group.root(); !t.unlearned() && t.Kind != InvariantTask && !seen[g] {
			seen[g], firsts = true, append(firsts, t)
			if g.writes {
				writing++
			}
		}
	}
	return firsts, writing
}
