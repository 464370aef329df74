package pushdown

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
)

// editor changes a draft in the ways that merging and expanding share.
type editor struct{ *transform.Draft }

// arm is one way out of a node: a branch, with or without the edge below it.
type arm struct {
	csubst term.CSubst
	// condition is all that the branch says of the source, as conjuncts.
	condition []*term.Term
	// head is the branch's node, or 0 if there is none yet.
	head kcfg.NodeID
	// edge is what follows head, if it is an edge.
	edge *kcfg.Edge
}

func conditionArm(condition []*term.Term, edge *kcfg.Edge) arm {
	return arm{csubst: term.CSubst{Constraints: condition}, condition: condition, edge: edge}
}

func (e editor) branchArm(source term.Vars, branch kcfg.Branch) arm {
	edge, _ := e.Graph.Successor(branch.Target).(*kcfg.Edge)
	return arm{branch.CSubst, branch.CSubst.Condition(source), branch.Target, edge}
}

// then returns the arm that takes a, and then next from its head.
func (a arm) then(next arm) arm {
	next.csubst, next.condition = a.csubst.Then(next.csubst), term.Conjuncts(slices.Concat(a.condition, next.condition)...)
	return next
}

// attach makes the arms the successor of source, and returns their heads. A single
// arm has no head, and its condition must hold wherever source does.
func (e editor) attach(source *kcfg.Node, arms []arm) []kcfg.NodeID {
	if len(arms) == 1 {
		e.Graph.Link(source.ID, arms[0].edge)
		return nil
	}
	split := &kcfg.Split{}
	for _, a := range arms {
		if a.head == 0 {
			a.head = e.Graph.Add(a.csubst.Apply(source.CTerm))
			e.Graph.Link(a.head, a.edge)
		}
		split.Branches = append(split.Branches, kcfg.Branch{Target: a.head, CSubst: a.csubst})
	}
	e.Graph.Link(source.ID, split)
	return split.Targets()
}

func (e editor) remove(ids []kcfg.NodeID) {
	for _, id := range ids {
		e.Graph.Remove(id)
	}
}

// indexCases prepares caseOf for the conditions of a merged edge.
func (e editor) indexCases(conditions [][]*term.Term) *term.SubsetIndex {
	index := &term.SubsetIndex{}
	for i, condition := range conditions {
		index.Add(e.Prover.Literals(condition...), i)
	}
	return index
}

// caseOf returns a case whose condition is spelled out among the conjuncts.
func (e editor) caseOf(index *term.SubsetIndex, conjuncts []*term.Term) (int, bool) {
	return index.Within(term.Conjuncts(e.Prover.Literals(conjuncts...)...))
}
