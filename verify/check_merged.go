package verify

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// mergeFrom returns the merged edge from a node, taken apart, or nil if it is faulty.
func (c *checker) mergeFrom(source *kcfg.Node, edge *kcfg.Edge) *merge {
	if c.merges[source.ID] == nil {
		// A node that says nothing of the cases is one in which they meet.
		delete(c.anchors, edge.Target)
		m := c.outline(source, edge)
		c.merges[source.ID], c.anchors[edge.Target] = m, m.disjuncts == nil && len(m.fresh) == 0
	}
	if m := c.merges[source.ID]; c.checkMerge(c.side, m) {
		return m
	}
	return nil
}

// isSplitOfCases reports whether a node is a merged one with a branch for each
// case, which checkMergedEdge compares with the cases themselves.
func (c *checker) isSplitOfCases(node *kcfg.Node) bool {
	for _, id := range c.sources[node.ID] {
		if edge, ok := c.Graph.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() {
			if m := c.mergeFrom(c.Graph.Node(id), edge); m != nil && c.splitOfCases(m) != nil {
				return true
			}
		}
	}
	return false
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
	if m == nil || m.cases == nil {
		return
	}
	a, id := c.argue(source.ID), m.target.ID
	if m.implications != nil && !m.exclusive {
		a.demand(id, "its cases overlap, so that its implications lose states", c.Exclusive(m.plain, m.conditions))
	}
	split := c.splitOfCases(m)
	for i, mc := range m.cases {
		for _, v := range term.FreeVars(mc.state.Config) {
			if kcfg.IsFresh(v) && !source.Vars().Has(v.Name()) {
				a.fail(smt.Refuted, id, "not every case gives a value to %s", v.Name())
			}
		}
		if split == nil {
			continue
		}
		branch, fault := split.Branches[i], fmt.Sprintf("differs from case %d of the merged node %d", i+1, id)
		end := c.Graph.Node(branch.Target)
		guard := term.Each(branch.CSubst.Condition(m.fresh), mc.values.Applier())
		a.implies(end.ID, "the condition of its branch "+fault, mc.state.Constraints, guard...)
		a.implies(end.ID, "a constraint "+fault, mc.state.Constraints, end.Constraints...)
		a.implies(end.ID, "a constraint "+fault, end.And(m.conditions[i]).Constraints, mc.state.Constraints...)
		a.sameTerms(end.ID, fault, mc.state.Constraints, "the configuration", end.Config, mc.state.Config)
	}
	a.record()
}
