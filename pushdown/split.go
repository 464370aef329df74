package pushdown

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// site is a split at which branches are being merged.
type site struct {
	*pusher
	source       *kcfg.Node
	vars         term.Vars
	isMergedNode bool
	// given are the source's constraints, or those that all its cases share.
	given []*term.Term
	// arms has the branches, with those of nested splits in their place.
	arms   []arm
	nested []kcfg.NodeID
	// merged has, for the first arm of each merged group, the arm that replaces them.
	merged map[int]arm
	isGone map[int]bool
}

// pushSplit merges what it can below a node, and reports whether there was any.
func (p *pusher) pushSplit(source, from *kcfg.Node) bool {
	split, ok := p.Graph.Successor(source.ID).(*kcfg.Split)
	if !ok {
		return false
	}
	s := &site{pusher: p, source: source, vars: source.Vars(), given: source.Constraints, merged: map[int]arm{}, isGone: map[int]bool{}}
	inherited, ok := s.inheritedConditions(split, from)
	if !ok {
		return false
	}
	s.isMergedNode = inherited != nil
	var caseOf []int
	for i, branch := range split.Branches {
		a := p.branchArm(s.vars, branch)
		if inherited != nil {
			a.condition = term.Conjuncts(inherited[i])
		}
		s.addArm(a)
		caseOf = append(caseOf, slices.Repeat([]int{i}, len(s.arms)-len(caseOf))...)
	}
	groups := s.groups()
	// Such groups are merged further down, where their conditions are shorter.
	if !slices.ContainsFunc(groups, func(group []int) bool { return caseOf[group[0]] != caseOf[group[len(group)-1]] }) {
		return false
	}
	if s.isMergedNode && !s.tellsCases(inherited, caseOf) {
		p.Explain(source.ID, "no state takes one of its branches, whose case could not be told after another merge")
		return false
	}
	for _, group := range groups {
		s.mergeGroup(group)
	}
	if len(s.merged) == 0 {
		return false
	}
	var arms []arm
	for i, a := range s.arms {
		if replacement, ok := s.merged[i]; ok {
			arms = append(arms, replacement)
		} else if !s.isGone[i] {
			arms = append(arms, a)
		}
	}
	p.remove(s.nested)
	if len(arms) == 1 {
		p.Explain(source.ID, "")
	}
	p.Record(append(p.attach(source, arms), source.ID), s.mergedEnds())
	return true
}

func (s *site) mergedEnds() []kcfg.NodeID {
	var ends []kcfg.NodeID
	for i, a := range s.arms {
		if s.isGone[i] {
			ends = append(ends, a.edge.Target)
		}
	}
	return ends
}

// inheritedConditions returns, for the split below a merged node, the conditions of
// the cases above it: unlike the branches' own, they are free of fresh variables.
// It fails for a split that must keep one branch for each case.
func (s *site) inheritedConditions(split *kcfg.Split, from *kcfg.Node) (conditions []*term.Term, ok bool) {
	if from == nil {
		return nil, true
	}
	edge, isEdge := s.Graph.Successor(from.ID).(*kcfg.Edge)
	if !isEdge || !edge.IsMerged() {
		return nil, true
	}
	m := s.Graph.Merge(from.ID)
	if m == nil || m.Form == kcfg.BySplit || edge.Conditions() == nil {
		return nil, false
	}
	conditions = term.Each(edge.Conditions(), unguarderOfAll())
	conjuncts := make([][]*term.Term, len(conditions))
	for i, condition := range conditions {
		conjuncts[i] = term.Conjuncts(condition)
	}
	s.given = m.Shared
	return conditions, s.isAligned(split, conjuncts) && s.Prover.Exclusive(m.Shared, edge.Conditions()).Verdict == smt.Proved
}

// tellsCases reports whether the arms below a merged node would still show which case
// each continues. One that contradicts itself may look like several, or like none.
func (s *site) tellsCases(conditions []*term.Term, caseOf []int) bool {
	cases := make([][]*term.Term, len(conditions))
	for i := range cases {
		cases[i] = conditions[i : i+1]
	}
	index := s.indexCases(cases)
	for i, a := range s.arms {
		spellings := [][]*term.Term{a.condition, a.csubst.Condition(s.vars)}
		if a.edge != nil && a.edge.IsMerged() {
			for _, condition := range a.edge.Conditions() {
				spellings = append(spellings, append(slices.Clip(a.condition), condition))
			}
		}
		for _, guard := range spellings {
			if owner, ok := s.caseOf(index, guard); ok && owner != caseOf[i] || !ok && s.Prover.Contradictory(slices.Concat(s.source.Constraints, guard)) {
				return false
			}
		}
	}
	return true
}

func (s *site) addArm(a arm) {
	head := s.Graph.Node(a.head)
	inner, isSplit := s.Graph.Successor(a.head).(*kcfg.Split)
	if !isSplit || s.IsPinned(a.head) || !s.isCondition(a) || !s.rules.Flattens(head, inner) ||
		s.IsLastSplit(a.head) && a.csubst.Subst.Trim() != nil {
		s.arms = append(s.arms, a)
		return
	}
	s.nested = append(s.nested, a.head)
	for _, branch := range inner.Branches {
		s.addArm(a.then(s.branchArm(s.vars, branch)))
	}
}
