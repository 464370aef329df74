package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// addDisturbances lists the delays and faults. Where several strike before one
// operation, they do so in this order.
func (m *Model) addDisturbances() {
	if slices.ContainsFunc(m.reconcilers, func(r *reconciler) bool { return !r.spec.NoDelays }) {
		m.delays = m.newGlobalBudget("delays", m.spec.Delays)
	}
	m.addCrashes()
	m.addInterruptions()
	m.addAPIErrors()
	m.addListOrders()
	m.addLags()
	m.addStaleCaches()
	m.addStalls()
	m.addClockDelays()
}

// hooks are the ways in which a delay or fault takes part in the steps of other tasks.
type hooks struct {
	// forks are asked before each operation of a run. They may add moves, made from copies of the step.
	forks []func(*step, point) error
	// blocks say whether the step's reconcile must wait.
	blocks []func(*step) bool
	// afterStep is called when a step has made all its writes.
	afterStep []func(*step)
	// onCrash drops what a process held in memory.
	onCrash []func(*step, *process)
	// retained return old versions of objects that something still holds.
	retained []func(*step) []store.Item
	// reorder puts a cached list in order.
	reorder func(*step, *process, []store.Item)
	// underWay say whether something has begun that must come to an end.
	underWay []func(state.Row) bool
	// settled holds what some variables must reach before nothing global can happen: a budget its limit, any other zero.
	settled   []assignment
	labels    []label
	histories []history
}

// A label shows a variable in a graph.
type label struct {
	variable *state.Variable
	name     string
	show     func(uint32) any
}

// newVariable returns a variable that footprints hold. show may be nil.
func (m *Model) newVariable(name string, show func(uint32) any) *state.Variable {
	v := m.Layout.NewVariable()
	if show == nil {
		show = func(value uint32) any { return int(value) }
	}
	m.hooks.labels = append(m.hooks.labels, label{v, name, show})
	return v
}

// newSharedVariable returns a variable that makes no two tasks conflict. That is
// right if it is a budget, or changes only at rest or in states that are not Settled.
func (m *Model) newSharedVariable(name string, show func(uint32) any) *state.Variable {
	v := m.newVariable(name, show)
	m.footprints.ignored.Add(v.ID)
	return v
}

// newTransient returns a shared variable that is zero unless its disturbance is under way.
func (m *Model) newTransient(name string, show func(uint32) any) *state.Variable {
	v := m.newSharedVariable(name, show)
	m.hooks.settled = append(m.hooks.settled, assignment{v, 0})
	m.hooks.underWay = append(m.hooks.underWay, func(s state.Row) bool { return v.In(s) != 0 })
	return v
}

// Settled reports whether nothing can happen, from s on, that touches tasks
// outside its footprint. Only then may a search leave orders out.
func (m *Model) Settled(s state.Row) bool {
	for _, want := range m.hooks.settled {
		if value := want.variable.In(s); value < want.value || want.value == 0 && value != 0 {
			return false
		}
	}
	return true
}

// UnderWay reports whether a cache is behind in s, or a reconciler interrupted,
// stalled or down. That always ends, so a cycle that needs it not to is no finding.
func (m *Model) UnderWay(s state.Row) bool {
	s = m.Layout.Pad(s)
	return slices.ContainsFunc(m.hooks.underWay, func(underWay func(state.Row) bool) bool { return underWay(s) })
}

// A budget counts how often a disturbance has struck. Spending it makes no two
// tasks conflict: they can spend in either order, and neither has to.
type budget struct {
	spent *state.Variable
	limit int
}

func (m *Model) newBudget(name string, limit int) budget {
	if limit == 0 {
		return budget{}
	}
	return budget{m.newSharedVariable(name, nil), limit}
}

// newGlobalBudget is for a disturbance that can touch every task.
func (m *Model) newGlobalBudget(name string, limit int) budget {
	b := m.newBudget(name, limit)
	if limit > 0 {
		m.hooks.settled = append(m.hooks.settled, assignment{b.spent, uint32(limit)})
	}
	return b
}

func (s *step) left(b budget) int {
	if b.limit == 0 {
		return 0
	}
	return max(0, b.limit-int(s.get(b.spent)))
}

// spend returns a copy of the step that has used b once more.
func (s *step) spend(b budget) *step {
	f := s.fork()
	f.set(b.spent, f.get(b.spent)+1)
	f.disturbed = true
	return f
}

// note says in the step's name what disturbed it. It reports whether the step is wanted.
func (s *step) note(format string, args ...any) bool {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
	return s.m.replaying == "" || strings.Contains(s.m.replaying, "["+strings.Join(s.notes, "; "))
}

// WithoutDelays returns the first state with its delays ruled out, unless it has none.
func (m *Model) WithoutDelays(first state.Row) (state.Row, bool) {
	if m.delays.limit == 0 {
		return nil, false
	}
	// One more than can be spent, so that Describe can show this state as the first.
	var patches state.Patches
	m.Layout.Assign(&patches, m.delays.spent, uint32(m.delays.limit)+1)
	return m.Layout.After(first, patches), true
}

// delayed reports whether delays strike the process.
func (m *Model) delayed(p *process) bool {
	return m.delays.limit > 0 && slices.ContainsFunc(p.reconcilers, func(r *reconciler) bool { return !r.spec.NoDelays })
}
