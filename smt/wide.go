package smt

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// A merged node is as large as its cases are many, so a query for each case must not
// repeat the node.

// manyCases is the number above which a disjunction is too slow to ask about as a whole.
const manyCases = 16

// wideCases finds a constraint with many disjuncts. For each it returns the disjunct
// with what follows from it and the other constraints, and leaves out other implications.
func wideCases(constraints []*term.Term) (disjunction *term.Term, cases [][]*term.Term) {
	var disjuncts []*term.Term
	for _, c := range constraints {
		if own := allDisjuncts(nil, []*term.Term{c}); len(own) > manyCases {
			disjunction, disjuncts = c, own
		}
	}
	if disjunction == nil {
		return nil, nil
	}
	var shared []*term.Term
	implied := map[*term.Term][]*term.Term{}
	for _, c := range constraints {
		if args := c.Args(); c.Is("#Implies", 2) {
			implied[args[0]] = append(implied[args[0]], args[1])
		} else if c != disjunction {
			shared = append(shared, c)
		}
	}
	for _, disjunct := range disjuncts {
		cases = append(cases, slices.Concat(shared, []*term.Term{disjunct}, implied[disjunct]))
	}
	return disjunction, cases
}

// coverEachCase reports whether, in each case of a wide merged node, the conditions
// that repeat the case's own are exhaustive.
func (p *Prover) coverEachCase(premises, conditions []*term.Term) bool {
	disjunction, cases := wideCases(premises)
	if cases == nil {
		return false
	}
	groups := make([][]*term.Term, len(cases))
	for _, condition := range allDisjuncts(nil, conditions) {
		if i, ok := p.indexOf(disjunction).Within(term.Conjuncts(p.Literals(condition)...)); ok {
			groups[i] = append(groups[i], condition)
		}
	}
	var claims []*term.Term
	roots := make([]*fork, len(cases))
	for i, group := range groups {
		if group == nil {
			return false
		}
		roots[i] = newFork(p.paths(cases[i], group), 0, atLeastOne, &claims)
	}
	p.proveValid(claims)
	for i, root := range roots {
		if !p.forkHolds(root, cases[i], atLeastOne) {
			return false
		}
	}
	return true
}

// firstCase narrows the constraints of a large merged node to its first case. If
// that has a solution, the node has.
func firstCase(constraints []*term.Term) []*term.Term {
	if _, cases := wideCases(constraints); cases != nil {
		return cases[0]
	}
	return constraints
}
