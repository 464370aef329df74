package model

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A cache promises no order. A delay gives the lists of a process another one
// from some list on. If it gave only one list another, a reconcile that copies
// the order would wake itself and hide what it did.
var listOrders = []struct {
	name  string
	apply func([]store.Item)
}{
	{"sorted", func([]store.Item) {}},
	{"reversed", slices.Reverse[[]store.Item]},
	{"rotated", func(items []store.Item) {
		first := items[0]
		copy(items, items[1:])
		items[len(items)-1] = first
	}},
}

func (m *Model) addListOrders() {
	orders := map[*process]*state.Variable{}
	for _, p := range m.processes {
		if m.delayed(p) {
			orders[p] = m.newSharedVariable(p.name+" lists", func(order uint32) any { return listOrders[order].name })
		}
	}
	if len(orders) == 0 {
		return
	}
	m.hooks.reorder = func(s *step, p *process, items []store.Item) {
		if len(items) > 1 && orders[p] != nil {
			listOrders[s.get(orders[p])].apply(items)
		}
	}
	m.hooks.forks = append(m.hooks.forks, func(s *step, p point) error {
		if r := s.task.owner; r != nil && !r.spec.NoDelays && p.next().Kind == memo.List && !p.next().Live {
			return s.reorderLists(p, orders[r.process])
		}
		return nil
	})
}

func (s *step) reorderLists(p point, order *state.Variable) error {
	// Two items have only two orders.
	length := len(s.m.Store.Items(p.rest[0].Answer))
	if length < 2 || s.left(s.m.delays) == 0 {
		return nil
	}
	for id, other := range listOrders[:min(length, len(listOrders))] {
		if uint32(id) == s.get(order) {
			continue
		}
		f := s.spend(s.m.delays)
		if f.set(order, uint32(id)); !f.note("lists are %s from call %d", other.name, p.rest[0].Calls) {
			continue
		}
		same, err := f.goesOnAsBefore(p)
		if err == nil && !same {
			err = f.proceed(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// goesOnAsBefore reports whether the order makes no difference to this run. The
// delay is then better kept for a later list. That cannot be told if anything
// else can still change the run's answers.
func (s *step) goesOnAsBefore(p point) (bool, error) {
	r := s.task.owner
	if s.m.replaying != "" || s.left(s.m.delays) > 0 || r.spec.Interleavings+r.spec.APIErrors+len(r.stale) > 0 {
		return false, nil
	}
	end, err := s.m.Memo.Complete(s.task.program, p.past(), view{s, r})
	if err != nil {
		return false, err
	}
	return end.Result.Equal(p.end().Result) && slices.EqualFunc(end.Since(p.past()), p.rest, func(a, b *memo.Trace) bool { return a.Op == b.Op }), nil
}
