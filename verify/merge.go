package verify

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// merge is a merged edge, with its target taken apart into one state for each case:
//
//	M  =  E ∧ plain ∧ (D1 ∨ D2) ∧ (D1 ⇒ B1) ∧ (D2 ⇒ B2)
//	   =  (E ∧ plain ∧ D1 ∧ B1) ∨ (E ∧ plain ∧ D2 ∧ B2)     if D1 and D2 exclude each other
//
// How M is read is only a guess. The obligations make the equation true.
type merge struct {
	source, target *kcfg.Node
	conditions     []*term.Term

	plain, implications []*term.Term
	disjuncts           []*term.Term // nil if M has no disjunction of its cases
	bodies              [][]*term.Term
	// claimed holds, for a node without disjuncts, the bindings of the split below it.
	claimed [][]*term.Term
	// fresh are the variables that only stand for the cases' values.
	fresh term.Vars

	checked, sound bool
	exclusive      bool
	cases          []mergeCase
	routes         map[kcfg.NodeID]*routing
	covers         map[kcfg.NodeID]*caseConstraints
	guards         map[*term.Term][]*term.Term
}

// mergeCase is M in one case, with the fresh variables replaced by their values.
type mergeCase struct {
	state  term.CTerm
	values term.Subst
}

// outlineMerges reads the merged nodes of both sides, and picks their fresh
// variables: those that every case binds, unless the other side uses them freely.
func outlineMerges(before, after *side) {
	candidates := map[*side]map[string]bool{before: {}, after: {}}
	for _, s := range []*side{before, after} {
		for _, id := range s.ids {
			if edge, ok := s.Graph.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() && !s.kept[id] {
				s.merges[id] = s.outline(s.Graph.Node(id), edge)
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
		used := other.Graph.VariableNames()
		for _, m := range s.merges {
			m.fresh = slices.DeleteFunc(m.fresh, func(v *term.Term) bool { return used[v.Name()] && !candidates[other][v.Name()] })
		}
	}
}

func (s *side) outline(source *kcfg.Node, edge *kcfg.Edge) *merge {
	n := len(edge.Cases)
	m := &merge{
		source: source, target: s.Graph.Node(edge.Target), conditions: edge.Conditions(),
		bodies: make([][]*term.Term, n), claimed: make([][]*term.Term, n),
		routes: map[kcfg.NodeID]*routing{}, covers: map[kcfg.NodeID]*caseConstraints{}, guards: map[*term.Term][]*term.Term{},
	}
	if m.conditions == nil || s.anchors[edge.Target] {
		return m
	}
	var disjunction *term.Term
	disjunction, m.disjuncts = kcfg.CaseDisjunction(source.CTerm, m.target.CTerm, n)
	caseOf := map[*term.Term]int{}
	for i, disjunct := range m.disjuncts {
		caseOf[disjunct] = i + 1
	}
	for _, c := range m.target.Constraints {
		if c.Is("#Implies", 2) && caseOf[c.Args()[0]] > 0 {
			i := caseOf[c.Args()[0]] - 1
			m.implications, m.bodies[i] = append(m.implications, c), append(m.bodies[i], c.Args()[1])
		} else if c != disjunction {
			m.plain = append(m.plain, c)
		}
	}
	m.fresh = term.FreeVars(m.target.Config).Minus(source.Vars())
	split, _ := s.Graph.Successor(edge.Target).(*kcfg.Split)
	for i := range n {
		if m.disjuncts == nil && split != nil && len(split.Branches) == n {
			m.claimed[i] = bindings(term.CSubst{Subst: split.Branches[i].CSubst.Subst}.Condition(m.fresh), m.fresh)
		}
		var bound term.Vars
		for _, binding := range bindings(slices.Concat(m.own(i), m.claimed[i]), m.fresh) {
			bound = bound.Union(term.Vars{binding.Args()[0]})
		}
		m.fresh = m.fresh.Common(bound)
	}
	return m
}

// own returns the conjuncts that hold in one case alone.
func (m *merge) own(i int) []*term.Term {
	if m.disjuncts == nil {
		return term.Conjuncts(m.conditions[i])
	}
	return term.Conjuncts(append([]*term.Term{m.disjuncts[i]}, m.bodies[i]...)...)
}

// disjunctsOf takes a guard apart into one disjunct for each case, or returns nil. It
// remembers, since every case of a merged node further up asks.
func (m *merge) disjunctsOf(guard *term.Term) []*term.Term {
	if _, ok := m.guards[guard]; !ok {
		m.guards[guard] = term.Disjuncts(guard, len(m.conditions))
	}
	return m.guards[guard]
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
	if a.holds() && !s.anchors[id] {
		m.takeApart(a, s)
	}
	if f := a.failure; f != nil && s.trusted {
		f.Verdict, f.Node, f.Message = smt.Undecided, 0, fmt.Sprintf("in %s, node %d: %s", s.name, id, f.Message)
	}
	m.checked, m.sound = true, a.record()
	return m.sound
}

func (m *merge) takeApart(a *argument, s *side) {
	id, shared := m.target.ID, m.plain
	exclusion := a.Exclusive(m.plain, m.conditions)
	if m.exclusive = exclusion.Verdict == smt.Proved; m.exclusive || m.disjuncts == nil {
		a.demand(id, "its cases overlap, and it does not keep them apart", exclusion)
	} else {
		shared = slices.Concat(shared, m.implications)
	}
	if m.disjuncts == nil && !s.trusted {
		a.demand(id, "it holds states that belong to none of its cases", a.Exhaustive(m.plain, m.conditions))
	}
	occurrences := m.occurrencesOfFresh()
	for i, condition := range m.conditions {
		if m.disjuncts != nil {
			a.implies(id, fmt.Sprintf("its disjunct %d does not imply the condition of case %d", i+1, i+1),
				append(slices.Clip(m.plain), m.disjuncts[i]), condition)
		}
		own := m.own(i)
		a.implies(id, fmt.Sprintf("the condition of case %d does not imply its substitution", i+1), slices.Concat(shared, own), m.claimed[i]...)
		if !a.holds() {
			return
		}
		own = slices.Concat(a.dropDivisorGuards(id, shared, own), m.claimed[i], term.Conjuncts(condition))
		values := m.values(own)
		for _, v := range occurrences {
			if value := values[v.Name()]; value != nil && a.Definition().Excludes(v.Sort(), value) {
				a.fail(smt.Refuted, id, "%s has sort %s, but is %s in case %d", v.Name(), v.Sort(), value.Brief(80), i+1)
			}
		}
		state := term.CTerm{Config: m.target.Config, Constraints: slices.Concat(shared, own)}
		m.cases = append(m.cases, mergeCase{state.Map(values.Applier()), values})
	}
}

func (m *merge) occurrencesOfFresh() []*term.Term {
	var found []*term.Term
	term.Walk(func(t *term.Term) bool {
		if t.Kind() == term.KVariable && m.fresh.Has(t.Name()) {
			found = append(found, t)
		}
		return !t.IsGround()
	}, append([]*term.Term{m.target.Config}, m.target.Constraints...)...)
	return found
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
