package verify

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// mergeFrom returns the merged edge from a node, taken apart, or nil if it is faulty.
func (c *checker) mergeFrom(source *kcfg.Node, edge *kcfg.Edge) *merge {
	if c.merges[source.ID] == nil {
		c.anchors[edge.Target] = c.casesMeet(source.ID, edge)
		c.merges[source.ID] = c.outline(c.side, source, edge)
	}
	if m := c.merges[source.ID]; c.checkMerge(c.side, m) {
		return m
	}
	return nil
}

// mergeAt returns the sound merge whose merged node this is, or nil.
func (c *checker) mergeAt(node *kcfg.Node) *merge {
	for _, id := range c.sources[node.ID] {
		if edge, ok := c.Graph.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() {
			if m := c.mergeFrom(c.Graph.Node(id), edge); m != nil && m.cases != nil {
				return m
			}
		}
	}
	return nil
}

// isSplitOfCases reports whether a node is a merged one with a branch for each
// case, which checkMergedEdge compares with the cases themselves.
func (c *checker) isSplitOfCases(node *kcfg.Node) bool {
	m := c.mergeAt(node)
	return m != nil && c.splitOfCases(m) != nil
}

// withBindingsLast lets the conditions below a merged node start with the tests that they share.
func (c *checker) withBindingsLast(source *kcfg.Node, conditions []*term.Term) []*term.Term {
	m := c.mergeAt(source)
	if m == nil {
		return conditions
	}
	return term.Each(conditions, func(condition *term.Term) *term.Term {
		conjuncts := term.Conjuncts(condition)
		last := bindings(conjuncts, m.fresh)
		return term.And(append(term.SetOf(last).Outside(conjuncts), last...)...)
	})
}

func (c *checker) splitOfCases(m *merge) *kcfg.Split {
	split, ok := c.Graph.Successor(m.target.ID).(*kcfg.Split)
	if !ok || len(split.Branches) != len(m.cases) {
		return nil
	}
	for _, branch := range split.Branches {
		if edge, ok := c.Graph.Successor(branch.Target).(*kcfg.Edge); ok && edge.IsMerged() && len(branch.CSubst.Subst) == 0 {
			return nil // a later round merged some of the branches
		}
	}
	return split
}

func (c *checker) checkMergedEdge(source *kcfg.Node, edge *kcfg.Edge) {
	m := c.mergeFrom(source, edge)
	if m == nil || m.cases == nil || c.splitOfCases(m) == nil {
		return
	}
	a, id := c.argue(source.ID), m.target.ID
	split := c.splitOfCases(m)
	for i, mc := range m.cases {
		branch, fault := split.Branches[i], fmt.Sprintf("differs from case %d of the merged node %d", i+1, id)
		end := c.Graph.Node(branch.Target)
		guard := term.Each(branch.CSubst.Condition(m.fresh), mc.values.Applier())
		a.implies(end.ID, "the condition of its branch "+fault, mc.state.Constraints, guard...)
		a.implies(end.ID, "a constraint "+fault, mc.state.Constraints, end.Constraints...)
		a.implies(end.ID, "a constraint "+fault, end.And(source.Constraints...).And(m.conditions[i]).Constraints, mc.state.Constraints...)
		a.sameTerms(end.ID, fault, mc.state.Constraints, "the configuration", end.Config, mc.state.Config)
	}
	a.record()
}
