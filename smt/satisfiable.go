package smt

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Contradictory reports whether the constraints are proved to have no solution.
//
// Solving real nonlinear constraints takes seconds each, so it looks only for
// contradictions that hold whatever products and quotients of variables are.
func (p *Prover) Contradictory(constraints []*term.Term) bool {
	if p.Facts(constraints...).contradictory() {
		return true
	}
	// The constraints fall into groups without a common variable, which nodes share.
	groups := slices.DeleteFunc(independent(constraints), func(group []*term.Term) bool { return p.solvable[term.And(group...)] })
	const groupsInAQuery = 128
	for batch := range slices.Chunk(groups, groupsInAQuery) {
		var all, narrowed []*term.Term
		for _, group := range batch {
			all, narrowed = append(all, group...), append(narrowed, firstCase(group)...)
		}
		if !p.isUnsat(narrowed) {
			for _, group := range batch {
				p.solvable[term.And(group...)] = true
			}
		} else if p.isUnsat(all) {
			return true
		}
	}
	return false
}

func (p *Prover) isUnsat(constraints []*term.Term) bool {
	return p.ask(constraints, []*term.Term{term.Bottom}, true).Verdict == Proved
}

// independent sorts predicates into groups that have no variable in common, and keeps their order.
func independent(preds []*term.Term) [][]*term.Term {
	parent := make([]int, len(preds))
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	first := map[string]int{}
	for i, pred := range preds {
		parent[i] = i
		for _, v := range term.FreeVars(pred) {
			if j, ok := first[v.Name()]; ok {
				a, b := root(i), root(j)
				parent[max(a, b)] = min(a, b)
			} else {
				first[v.Name()] = i
			}
		}
	}
	groups := make([][]*term.Term, len(preds))
	for i, pred := range preds {
		groups[root(i)] = append(groups[root(i)], pred)
	}
	return slices.DeleteFunc(groups, func(group []*term.Term) bool { return group == nil })
}
