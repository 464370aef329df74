package model

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A decision is a node of the tree that leads from a state to a task's
// transition, by testing one variable at each level. It is all that the inner
// loop of the search needs, and is rebuilt from the memo when it is dropped.
type decision struct {
	variable   *state.Variable // nil at a leaf
	transition *Transition
	// A lone child is common, and needs no table.
	firstValue uint32
	first      *decision
	small      []*decision
	large      map[uint32]*decision
}

const smallValues = 32

func (d *decision) child(value uint32) *decision {
	if value == d.firstValue {
		return d.first
	}
	if int(value) < len(d.small) {
		return d.small[value]
	}
	return d.large[value]
}

func (d *decision) addChild(value uint32, child *decision) {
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

// Known returns what t can do in a state of full width, or nil if that has not been worked out.
func (t *Task) Known(s state.Row) *Transition {
	for d := t.decisions; d != nil; d = d.child(d.variable.In(s)) {
		if d.variable == nil {
			return d.transition
		}
	}
	return nil
}

// insert adds the transition of a state that Known misses. The tree may test
// more variables than tr read, which costs hits but is never wrong.
func (t *Task) insert(s state.Row, tr *Transition) {
	var last *decision
	var tested state.Set
	for d := t.decisions; d != nil; d = d.child(d.variable.In(s)) {
		last = d
		tested.Add(d.variable.ID)
	}
	below := &decision{transition: tr}
	for _, v := range slices.Backward(tr.Reads) {
		if !tested.Has(v.ID) {
			below = &decision{variable: v, firstValue: v.In(s), first: below}
		}
	}
	if last == nil {
		t.decisions = below
	} else {
		last.addChild(last.variable.In(s), below)
	}
}

// forget drops the transitions of some tasks.
func (m *Model) forget(outdated func(*Task) bool) {
	m.forgotten++
	for _, t := range m.Tasks {
		if outdated(t) {
			t.decisions = nil
		}
	}
}

// ForgetReconciles makes the next state ask the memo, and so obey its switches.
func (m *Model) ForgetReconciles() { m.forget(func(t *Task) bool { return t.owner != nil }) }
