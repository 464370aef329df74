package kcfg

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Successor is what follows a node: an *Edge, *Cover, *Split or *NDBranch.
type Successor interface {
	// Targets returns the nodes that it leads to, in order.
	Targets() []NodeID
}

// Edge says that its source rewrites to its target. A plain edge has one case,
// whose condition is #Top; any other is a merged edge.
type Edge struct {
	Target NodeID
	Cases  []Case
}

// Case is one way along an edge.
type Case struct {
	Depth int
	Rules []string
	// Condition is a predicate on the source's variables. It is nil if a file
	// did not record it and it could not be recovered.
	Condition *term.Term
}

// NewEdge returns a plain edge.
func NewEdge(target NodeID, depth int, rules ...string) *Edge {
	return &Edge{target, []Case{{depth, rules, term.Top}}}
}

// Targets implements Successor.
func (e *Edge) Targets() []NodeID { return []NodeID{e.Target} }

// IsMerged reports whether the edge is not a plain one.
func (e *Edge) IsMerged() bool {
	return len(e.Cases) != 1 || e.Cases[0].Condition == nil || !e.Cases[0].Condition.IsTop()
}

// Conditions returns the condition of each case, or nil if any is not known.
func (e *Edge) Conditions() []*term.Term {
	conditions := make([]*term.Term, len(e.Cases))
	for i, c := range e.Cases {
		conditions[i] = c.Condition
	}
	if slices.Contains(conditions, nil) {
		return nil
	}
	return conditions
}

// Cover says that its source is an instance of its target.
type Cover struct {
	Target NodeID
	CSubst term.CSubst
}

// Targets implements Successor.
func (c *Cover) Targets() []NodeID { return []NodeID{c.Target} }

// Split is a case analysis of its source, which takes no step.
type Split struct {
	Branches []Branch
}

// Branch is one case of a split: CSubst narrows the split's source to Target.
type Branch struct {
	Target NodeID
	CSubst term.CSubst
}

// Targets implements Successor.
func (s *Split) Targets() []NodeID {
	targets := make([]NodeID, len(s.Branches))
	for i, branch := range s.Branches {
		targets[i] = branch.Target
	}
	return targets
}

// Conditions returns the whole condition of each branch, its substitution
// included, given the variables of the split's source.
func (s *Split) Conditions(source term.Vars) []*term.Term {
	conditions := make([]*term.Term, len(s.Branches))
	for i, branch := range s.Branches {
		conditions[i] = term.And(branch.CSubst.Condition(source)...)
	}
	return conditions
}

// NDBranch is one step that may lead to any of several nodes.
type NDBranch struct {
	Choices []NodeID
	Rules   []string
}

// Targets implements Successor.
func (b *NDBranch) Targets() []NodeID { return b.Choices }
