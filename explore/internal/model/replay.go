package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// Replay returns the move of s that has the given name. It runs that move's code and no other reconcile, except pollers before a tick.
func (m *Model) Replay(row state.Row, name string) (*Move, error) {
	m.replaying = name
	m.forget(func(*Task) bool { return true })
	if text, ok := strings.CutPrefix(name, TickPrefix); ok {
		if by, err := time.ParseDuration(text); err == nil && by > 0 {
			s := m.newStep(nil, row)
			pollers, err := s.sleepers(s.now() + by)
			return s.tick(s.now()+by, pollers), err
		}
	}
	var possible []string
	for id := range m.Layout.PendingIn(row).All() {
		t := m.Tasks[id]
		if plain := t.Name.String(); t.Kind != GlobalTask && name != plain && !strings.HasPrefix(name, plain+" [") {
			if t.Kind != InvariantTask {
				possible = append(possible, plain)
			}
			continue
		}
		tr, err := m.Transition(t, row)
		if err != nil {
			return nil, err
		}
		for _, mv := range tr.Moves {
			if mv.Name == name {
				return mv, nil
			}
			if !mv.Disturbed || t.Kind != GlobalTask {
				possible = append(possible, mv.Name)
			}
		}
	}
	return nil, fmt.Errorf("%q cannot run here; pending are %q", name, possible)
}

// Between returns a move from one state to another that a search reached from it.
func (m *Model) Between(from, to state.Row) (*Move, error) {
	var next state.Row
	leads := func(mv *Move) bool {
		from, to = m.Layout.Pad(from), m.Layout.Pad(to)
		next = append(next[:0], from...)
		mv.Patches.Apply(next)
		return slices.Equal(next, to)
	}
	if rest := m.clock.rests[restKey(from)]; rest != nil && rest.Tick != nil && leads(rest.Tick) {
		return rest.Tick, nil
	}
	// The search may not have asked every task, and may be unable to run more code.
	failure := errors.New("internal error: a step of the search cannot be repeated")
	for _, known := range []bool{true, false} {
		for id := range m.Layout.PendingIn(from).All() {
			if t := m.Tasks[id]; known == (t.Known(m.Layout.Pad(from)) != nil && !t.AtRest) {
				tr, err := m.Transition(t, from)
				if err != nil {
					failure = err
				} else if i := slices.IndexFunc(tr.Moves, leads); i >= 0 {
					return tr.Moves[i], nil
				}
			}
		}
	}
	return nil, failure
}
