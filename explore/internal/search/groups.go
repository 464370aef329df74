package search

import (
	"errors"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// While a delay or crash is left, any step can matter to any other, and the
// states of independent apps would multiply. So each group of tasks that shares
// nothing with the rest gets a pass of its own, with all the budgets, in which
// the other tasks run first and in one order:
//
//	pass 1:  b c, then every order and disturbance of a
//	pass 2:  a c, then those of b
//
// Whatever a group can do among the others it can do in its pass. So if all
// passes end in one and the same outcome, the system has no other. If they do
// not, or if groups can meet through the clock, all are searched together.

var errSearchTogether = errors.New("the groups cannot be searched one at a time")

// A focus is the group that a pass searches.
type focus struct {
	// member is any task of the group. With none, the pass is one undisturbed schedule.
	member *model.Task
	// outsiders are the tasks that the pass has treated as not in the group.
	outsiders state.Set
}

func (f *focus) holds(t *model.Task) bool {
	return f.member != nil && (t.Kind == model.GlobalTask || t.InGroupOf(f.member))
}

// covers reports whether the pass has searched t's group, as that is now known.
func (f *focus) covers(m *model.Model, t *model.Task) bool {
	if !f.holds(t) {
		return false
	}
	for id := range f.outsiders.All() {
		if f.holds(m.Tasks[id]) {
			return false
		}
	}
	return true
}

func (s *searcher) searchGroups() (p *pass, err error) {
	if s.reduce == nil || s.opts.heuristic() || s.m.Settled(s.m.Layout.Pad(s.first)) {
		return nil, errSearchTogether
	}
	s.round++
	for searched, f := []*focus(nil), new(focus); ; {
		p = s.newPass(s.first, nil, f)
		if err := p.searchFocus(); errors.Is(err, errSearchAgain) {
			f = &focus{member: f.member}
			continue
		} else if err != nil {
			return p, err
		}
		groups, writing := s.m.Groups()
		if writing < 2 {
			return p, errSearchTogether
		}
		searched = append(searched, f)
		next := slices.IndexFunc(groups, func(t *model.Task) bool {
			return !slices.ContainsFunc(searched, func(f *focus) bool { return f.covers(s.m, t) })
		})
		if s.groups = len(groups); next < 0 {
			return p, nil
		}
		if s.earlier.add(p.measure()); f.member != nil {
			s.m.ForgetGroup(f.member)
		}
		f = &focus{member: groups[next]}
		s.limits.earlierReconciles, _ = s.m.Reconciles()
	}
}

func (p *pass) searchFocus() error {
	err := p.exhaust()
	if err != nil && !errors.Is(err, errSearchTogether) {
		return err
	}
	if err := p.keepDiscoveries(keepAll); err != nil {
		return err
	}
	if err != nil || len(p.s.found.endings) != 1 || len(p.divergences) > 0 {
		return errSearchTogether
	}
	if err := p.graph.Components(func(members []uint32) error {
		if len(members) > 1 && !p.m.UnderWay(p.graph.Row(members[0])) {
			return errSearchTogether
		}
		return nil
	}); err != nil {
		return err
	}
	return p.examineOutcomes()
}

// planOutsiders chooses the first of the given tasks that is outside the focus
// and changes the state, if there is one. It takes the others out of the set.
func (x *expander) planOutsiders(s state.Row, tasks state.Set) (g gap, ok, chose bool) {
	for id := range tasks.All() {
		t := x.m.Tasks[id]
		if x.focus.holds(t) {
			continue
		}
		tasks.Remove(id)
		if t.Kind == model.GlobalTask {
			continue
		}
		if x.outsiders.Add(id); !x.evaluate(t, s) {
			return gap{task: t}, false, false
		}
		if x.active.Has(id) {
			clear(x.chosen)
			x.chosen.Add(id)
			x.plainOnly = true
			return gap{}, true, true
		}
		x.enabled.Remove(id)
	}
	return gap{}, true, false
}
