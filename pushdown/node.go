package pushdown

import (
	"cmp"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// merger builds one merged node.
type merger struct {
	*site
	members    []member
	conditions []*term.Term

	config    *term.Term
	variables []freshVariable
	shared    []*term.Term
	rests     [][]*term.Term

	// guarded has each case as the merged node spells it.
	guarded      []guardedCase
	assumedTotal map[string]bool
}

// freshVariable stands for one value in each case.
type freshVariable struct {
	variable *term.Term
	values   []*term.Term
}

func (s *site) newMerger(members []member, conditions []*term.Term) *merger {
	m := &merger{
		site: s, members: members, conditions: conditions, shared: members[0].end.Constraints,
		rests: make([][]*term.Term, len(members)), assumedTotal: map[string]bool{},
	}
	for _, other := range members[1:] {
		m.shared = term.SetOf(other.end.Constraints).Inside(m.shared)
	}
	isShared := term.SetOf(m.shared)
	for i, own := range members {
		m.rests[i] = s.Prover.Facts(own.condition...).Unsettled(isShared.Outside(own.end.Constraints))
	}
	return m
}

// tuple identifies values, one from each case, up to their normal form.
func (m *merger) tuple(values []*term.Term) *term.Term {
	return term.Apply("tuple", term.Each(values, m.Prover.Normalizer().Normal)...)
}

// antiUnify generalizes the members' configurations, and reports whether that leaves a cell.
func (m *merger) antiUnify() bool {
	configs := make([]*term.Term, len(m.members))
	for i, own := range m.members {
		configs[i] = own.end.Config
	}
	if m.fresh == nil {
		m.fresh = m.Graph.FreshVariables()
	}
	known, sortsInCover := map[*term.Term]*term.Term{}, m.sortsInCover()
	m.config = m.Prover.Normalizer().AntiUnify(configs, func(values []*term.Term, sort term.Sort) *term.Term {
		tuple := m.tuple(values)
		if known[tuple] == nil {
			if sort == "" || sort == term.SortKItem && !m.Prover.Definition().IsLoaded() {
				sort = cmp.Or(sortsInCover[tuple], sort)
			}
			if sort == "" && m.Prover.Definition().IsLoaded() {
				sort = term.SortK
			}
			known[tuple] = m.fresh(sort)
			m.variables = append(m.variables, freshVariable{known[tuple], values})
		}
		return known[tuple]
	})
	return m.config.IsCell()
}

func (m *merger) bindings(i int) []*term.Term {
	bindings := make([]*term.Term, len(m.variables))
	for j, v := range m.variables {
		bindings[j] = term.Equals(v.variable, v.values[i])
	}
	return bindings
}

func (m *merger) guardedConditions() []*term.Term {
	conditions := make([]*term.Term, len(m.guarded))
	for i, c := range m.guarded {
		conditions[i] = c.condition
	}
	return conditions
}

// addMergedNode adds the node, with a cover or a split below it.
func (m *merger) addMergedNode() kcfg.NodeID {
	exclusive := m.Prover.Exclusive(m.shared, m.conditions).Verdict == smt.Proved
	id := m.Graph.Add(term.CTerm{Config: m.config, Constraints: term.Conjuncts(slices.Concat(m.shared, m.caseConstraints(exclusive))...)})
	for _, own := range m.members {
		m.Explain(own.end.ID, "")
	}
	if m.keepSplits || !m.pushThroughCovers(id, exclusive) {
		m.Graph.Link(id, m.splitIntoCases())
	}
	return id
}

// caseConstraints says which values go with which case. Implications are exact only
// for conditions that exclude each other. The disjunction always is.
func (m *merger) caseConstraints(exclusive bool) []*term.Term {
	if !exclusive {
		disjuncts := make([]*term.Term, len(m.guarded))
		for i, c := range m.guarded {
			disjuncts[i] = kcfg.CaseDisjunct(c.condition, term.And(c.outcome...))
		}
		return []*term.Term{term.Or(disjuncts...)}
	}
	// An empty implication only serves to tell the cases' disjunction from another.
	hasRival := slices.ContainsFunc(m.shared, func(c *term.Term) bool { return term.Disjuncts(c, len(m.members)) != nil })
	constraints := []*term.Term{term.Or(m.guardedConditions()...)}
	for _, c := range m.guarded {
		if len(c.outcome) > 0 || hasRival {
			constraints = append(constraints, term.Implies(c.condition, term.And(c.outcome...)))
		}
	}
	return constraints
}

func (m *merger) splitIntoCases() *kcfg.Split {
	split := &kcfg.Split{}
	for i, own := range m.members {
		subst := term.Subst{}
		for _, v := range m.variables {
			subst[v.variable.Name()] = v.values[i]
		}
		csubst := term.CSubst{Subst: subst, Constraints: slices.Concat(own.condition, m.rests[i])}
		split.Branches = append(split.Branches, kcfg.Branch{Target: own.end.ID, CSubst: csubst})
	}
	return split
}
