package verify

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// Z3 does not know a user's sorts. A fresh variable whose sort leaves out one of its
// values would lose that case, so the inclusion must be shown in another way.

// narrowFresh returns the occurrences of the fresh variables, but for those whose sort
// includes whatever may stand in their place.
func (m *merge) narrowFresh() (found []*term.Term) {
	definition, isWide := m.prover.Definition(), term.Set{}
	term.Walk(func(t *term.Term) bool {
		if t.Kind() == term.KVariable && m.fresh.Has(t.Name()) && t.Sort() != "" && t.Sort() != term.SortK {
			found = append(found, t)
		}
		return !t.IsGround()
	}, append([]*term.Term{m.target.Config}, m.target.Constraints...)...)
	term.Walk(func(t *term.Term) bool {
		for i, arg := range t.Args() {
			if arg.Kind() == term.KVariable && t.Kind() == term.KApply && m.fresh.Has(arg.Name()) {
				isWide[arg] = isWide[arg] || definition.Join(definition.ArgSort(t.Name(), i), arg.Sort()) == arg.Sort()
			}
		}
		return !t.IsGround()
	}, m.target.Config)
	return isWide.Outside(found)
}

// checkSortOfFresh demands that a fresh variable's sort includes its value in a case.
func (c *comparison) checkSortOfFresh(a *argument, s *side, node kcfg.NodeID, v, value *term.Term, number int) {
	definition := c.Definition()
	if items := value.Items(); len(items) == 1 {
		value = items[0]
	}
	switch sort := definition.SortOf(value); {
	case definition.Excludes(v.Sort(), value):
		a.fail(smt.Refuted, node, "%s has sort %s, but is %s in case %d", v.Name(), v.Sort(), value.Brief(80), number)
	case s.trusted || c.before == nil, definition.Join(sort, v.Sort()) == v.Sort(), v.Sort() == term.SortKItem:
	case value.IsCell() && isCollection(definition.Collection("."+v.Sort().Name())):
	case !c.before.showsSort(value, v.Sort()):
		a.fail(smt.Undecided, node, "%s has sort %s, and only a --definition can tell whether %s has", v.Name(), v.Sort(), value.Brief(80))
	}
}

// checkSortsOfCases demands that no case narrows a variable for the others: in one node,
// a name has every sort that is written on it.
func (c *comparison) checkSortsOfCases(a *argument, m *merge) {
	for _, name := range c.resorted() {
		inNode, inSource := m.target.Occurrences(name), m.source.Occurrences(name)
		for i := 0; i < len(m.cases) && inNode != nil && !m.fresh.Has(name); i++ {
			own := slices.Concat(inSource, m.cases[i].state.Occurrences(name))
			if at := slices.IndexFunc(inNode, func(v *term.Term) bool { return !c.isAmong(v, own) }); at >= 0 && len(own) > 0 {
				a.fail(smt.Refuted, m.target.ID, "it gives %s the sort %s in case %d too", name, inNode[at].Sort(), i+1)
			}
		}
	}
}

func isCollection(_ term.Collection, ok bool) bool { return ok }

// showsSort reports whether the proof puts a term where a variable of a sort stands.
func (s *side) showsSort(value *term.Term, sort term.Sort) bool {
	if value.Kind() == term.KVariable && slices.Equal(s.sorts()[value.Name()], []term.Sort{sort}) {
		return true
	}
	if s.instances == nil {
		s.instances = map[*term.Term][]term.Sort{}
		for _, id := range s.ids {
			var target *kcfg.Node
			var substs []term.Subst
			switch successor := s.Graph.Successor(id).(type) {
			case *kcfg.Cover:
				target, substs = s.Graph.Node(successor.Target), []term.Subst{successor.CSubst.Subst}
			case *kcfg.Edge:
				if m := s.Graph.Merge(id); m != nil {
					target = s.Graph.Node(successor.Target)
					for _, c := range m.Cases {
						substs = append(substs, c.Values)
					}
				}
			}
			for _, subst := range substs {
				for _, v := range s.varsOf(target) {
					if t := subst[v.Name()]; t != nil && !slices.Contains(s.instances[t], v.Sort()) {
						s.instances[t] = append(s.instances[t], v.Sort())
					}
				}
			}
		}
	}
	return slices.Contains(s.instances[value], sort)
}
