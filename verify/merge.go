package verify

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// merge is a merged edge, with its target M taken apart into one state for each case:
//
//	M  =  E ∧ shared ∧ own  =  (E ∧ shared ∧ PC1 ∧ SUBST1 ∧ REST1) ∨ (E ∧ shared ∧ PC2 ∧ SUBST2 ∧ REST2)
//
// kcfg's reading of M is only a guess. The obligations make the equation true.
type merge struct {
	prover         *smt.Prover
	source, target *kcfg.Node
	conditions     []*term.Term
	guess          *kcfg.Merge
	// guards has, for each case, what M asks before it gives that case's values.
	guards []*term.Term
	// shared and own are M's constraints, in two parts.
	shared, own []*term.Term
	// fresh are the variables that only stand for the cases' values.
	fresh term.Vars

	checked, sound bool
	// exclusive is set once the conditions are proved to exclude each other.
	exclusive bool
	// spelledExclusive is set once they are proved to, as the implications of M spell them.
	spelledExclusive bool
	cases            []mergeCase
	routes           map[kcfg.NodeID]*routing
	covers           map[kcfg.NodeID]*byCase
}

// mergeCase is M in one case, with the fresh variables replaced by their values.
type mergeCase struct {
	state  term.CTerm
	values term.Subst
}

// outlineMerges reads the merged nodes of both sides, and picks their fresh
// variables: those that every case binds, unless the other side uses them freely.
func (c *comparison) outlineMerges() {
	before, after := c.before, c.after
	candidates := map[*side]map[string]bool{before: {}, after: {}}
	for _, s := range []*side{before, after} {
		for _, id := range s.ids {
			if edge, ok := s.Graph.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() && !s.kept[id] {
				s.merges[id] = c.outline(s, s.Graph.Node(id), edge)
				for _, v := range s.merges[id].fresh {
					candidates[s][v.Name()] = true
				}
			}
		}
	}
	for s, other := range map[*side]*side{before: after, after: before} {
		if len(candidates[s]) == 0 {
			continue
		}
		for _, m := range s.merges {
			m.fresh = slices.DeleteFunc(m.fresh, func(v *term.Term) bool {
				_, isUsed := other.sorts()[v.Name()]
				return isUsed && !candidates[other][v.Name()]
			})
		}
	}
}

func (c *comparison) outline(s *side, source *kcfg.Node, edge *kcfg.Edge) *merge {
	m := &merge{
		prover: c.Prover, source: source, target: s.Graph.Node(edge.Target), conditions: edge.Conditions(),
		routes: map[kcfg.NodeID]*routing{}, covers: map[kcfg.NodeID]*byCase{},
	}
	if m.conditions == nil || s.anchors[edge.Target] {
		return m
	}
	if m.guess = s.Graph.Merge(source.ID); m.guess == nil {
		m.guess = &kcfg.Merge{Form: kcfg.BySplit, Shared: m.target.Constraints}
		for _, condition := range m.conditions {
			m.guess.Cases = append(m.guess.Cases, kcfg.MergeCase{Condition: condition})
		}
	}
	m.guards = m.guess.Guards()
	isShared := term.SetOf(m.guess.Shared)
	m.shared, m.own = isShared.Inside(m.target.Constraints), isShared.Outside(m.target.Constraints)
	m.fresh = slices.Clone(term.FreeVars(m.guess.Variables...).Minus(source.Vars()))
	return m
}

// outcome returns SUBST and REST of one case.
func (m *merge) outcome(i int) []*term.Term {
	return term.Conjuncts(append(m.guess.Bindings(i), m.guess.Cases[i].Rest...)...)
}

// says returns the conjuncts that hold in one case alone.
func (m *merge) says(i int) []*term.Term {
	return term.Conjuncts(append([]*term.Term{m.conditions[i]}, m.outcome(i)...)...)
}

// bindings returns the conjuncts V = t for which V is one of vars, and is not in t.
func bindings(conjuncts []*term.Term, vars term.Vars) []*term.Term {
	return slices.DeleteFunc(slices.Clone(conjuncts), func(c *term.Term) bool {
		return !c.Is("#Equals", 2) || c.Args()[0].Kind() != term.KVariable ||
			!vars.Has(c.Args()[0].Name()) || term.FreeVars(c.Args()[1]).Has(c.Args()[0].Name())
	})
}

// checkMerge proves that the cases of a merged edge add up to its source and its target.
func (c *comparison) checkMerge(s *side, m *merge) bool {
	if m.checked {
		return m.sound
	}
	a, id := c.argue(m.source.ID), m.target.ID
	switch {
	case m.conditions == nil:
		a.fail(smt.Undecided, id, "the conditions of the merged edge from node %d are not recorded, and its nodes do not tell them", m.source.ID)
	case len(term.FreeVars(m.conditions...).Minus(m.source.Vars())) > 0:
		a.fail(smt.Refuted, id, "a condition of the merged edge from node %d speaks of a variable that its source does not have", m.source.ID)
	case !s.trusted:
		a.demand(id, "the conditions of the merged edge to it leave out states of its source", c.Exhaustive(m.source.Constraints, m.conditions))
	}
	if a.holds() && m.guess != nil {
		c.takeApart(a, s, m)
	}
	if f := a.failure; f != nil && s.trusted {
		f.Verdict, f.Node, f.Message = smt.Undecided, 0, fmt.Sprintf("in %s, node %d: %s", s.name, id, f.Message)
	}
	m.checked, m.sound = true, a.record()
	return m.sound
}

func (c *comparison) takeApart(a *argument, s *side, m *merge) {
	id, overlaps := m.target.ID, m.guess.Form == kcfg.Overlapping
	exclusion := a.Exclusive(m.shared, m.conditions)
	if m.exclusive = exclusion.Verdict == smt.Proved; m.exclusive || !overlaps {
		a.demand(id, "its cases overlap, and it does not keep them apart", exclusion)
	}
	if m.exclusive && m.guess.Form == kcfg.Implications {
		exclusion = a.Exclusive(m.shared, m.guards)
		a.demand(id, "the premises of its implications overlap", exclusion)
		m.spelledExclusive = exclusion.Verdict == smt.Proved
	}
	selectors := m.conditions
	if overlaps {
		selectors = make([]*term.Term, len(m.conditions))
		for i := range selectors {
			selectors[i] = term.And(m.says(i)...)
		}
	}
	if a.holds() && !s.trusted {
		disjunctions := slices.DeleteFunc(slices.Clone(m.own), func(c *term.Term) bool { return !c.Is("#Or", 2) })
		a.demand(id, "it holds states that belong to none of its cases", a.Exhaustive(slices.Concat(m.shared, disjunctions), selectors))
	}
	if a.holds() && !s.trusted {
		a.demandDefined(id, term.CTerm{Config: m.source.Config, Constraints: slices.Concat(m.source.Constraints, m.shared)}, m.own)
	}
	own, occurrences := m.byCase(m.own, true), m.narrowFresh()
	for i := 0; i < len(m.conditions) && a.holds(); i++ {
		m.checkCase(a, i, selectors[i], own)
		says := a.dropDivisorGuards(id, m.shared, m.says(i))
		values := m.values(says)
		for _, v := range occurrences {
			if value := values[v.Name()]; value != nil {
				c.checkSortOfFresh(a, s, id, v, value, i+1)
			}
		}
		// A disjunction of all cases is large, and says nothing more in one of them.
		state := term.CTerm{Config: m.target.Config, Constraints: slices.Concat(a.Facts(m.conditions[i]).Unsettled(m.shared), says)}
		m.cases = append(m.cases, mergeCase{state.Map(values.Applier()), values})
	}
	if a.holds() && !s.trusted && c.before != nil {
		c.checkSortsOfCases(a, m)
	}
}

// checkCase proves PC #Implies SUBST from the node, and the node from PC and SUBST.
func (m *merge) checkCase(a *argument, i int, selector *term.Term, own *byCase) {
	id, spelled := m.target.ID, m.guards[i]
	premises := append(a.Facts(selector).Unsettled(m.shared), selector)
	a.implies(id, fmt.Sprintf("the condition of case %d does not select that case of it", i+1), premises, spelled)
	premises = append(premises, spelled)
	said, outcome := own.inCase(i), m.outcome(i)
	a.implies(id, fmt.Sprintf("the condition of case %d does not imply its substitution", i+1), slices.Concat(premises, said), outcome...)
	a.implies(id, fmt.Sprintf("it lacks states of case %d", i+1), slices.Concat(premises, outcome), said...)
}

// values solves a case's bindings for the fresh variables.
func (m *merge) values(conjuncts []*term.Term) term.Subst {
	values := term.Subst{}
	var mentioned term.Vars
	for _, binding := range bindings(conjuncts, m.fresh) {
		name, value := binding.Args()[0].Name(), binding.Args()[1]
		if len(term.FreeVars(value).Common(m.fresh)) > 0 {
			value = values.Apply(value)
		}
		if values[name] != nil || term.FreeVars(value).Has(name) {
			continue
		}
		if mentioned.Has(name) {
			for other, earlier := range values {
				values[other] = term.Subst{name: value}.Apply(earlier)
			}
		}
		values[name], mentioned = value, mentioned.Union(term.FreeVars(value))
	}
	return values
}
