package model

import (
	"slices"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A Description spells out a state but for its objects.
type Description struct {
	Pending  []string
	Now      time.Duration
	Advances int
	// Other holds each timer, budget and cache that is not as it was at the start.
	Other map[string]any
}

// Describe gives different states different descriptions, unless their objects differ.
func (m *Model) Describe(s state.Row) Description {
	s = m.Layout.Pad(s)
	now := m.clock.instants.Values[m.clock.variable.In(s)]
	d := Description{Now: now.time, Advances: now.advances, Other: map[string]any{}}
	for id := range m.Layout.PendingIn(s).All() {
		if !m.Standing.Has(id) {
			d.Pending = append(d.Pending, m.Tasks[id].Name.String())
		}
	}
	slices.Sort(d.Pending)
	for _, l := range m.hooks.labels {
		if value := l.variable.In(s); value != 0 && (l.variable != m.delays.spent || int(value) <= m.delays.limit) {
			d.Other[l.name] = l.show(value)
		}
	}
	return d
}

// A history is a variable that holds old versions of objects, and so their counters.
type history struct {
	variable *state.Variable
	// shape is what is left of a value without those.
	shape func(uint32) int
}

// SameShape reports whether two states of full width differ in the counters of objects, and in nothing else.
func (m *Model) SameShape(a, b state.Row) bool {
	for _, word := range m.Layout.Pending {
		if a[word] != b[word] {
			return false
		}
	}
	var differences state.Patches
	for _, s := range m.Store.Slots {
		x, y := s.Var.In(a), s.Var.In(b)
		if s.Shape(x) != s.Shape(y) {
			return false
		}
		if x != y {
			m.Layout.Assign(&differences, s.Var, y)
		}
	}
	if len(differences) == 0 {
		return false
	}
	for _, h := range m.hooks.histories {
		if h.shape(h.variable.In(a)) != h.shape(h.variable.In(b)) {
			return false
		}
		m.Layout.Assign(&differences, h.variable, h.variable.In(b))
	}
	return slices.Equal(m.Layout.After(a, differences), b)
}
