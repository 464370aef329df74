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
	for rest := constraints; len(rest) > 0; {
		bearing, _ := bearingOnLast(rest)
		slices.Sort(bearing)
		group := make([]*term.Term, len(bearing))
		for i, at := range bearing {
			group[i] = rest[at]
		}
		if p.isUnsat(term.Each(firstCase(group), p.linearize)) && p.isUnsat(group) {
			return true
		}
		rest = term.SetOf(group).Outside(rest)
	}
	return false
}

func (p *Prover) isUnsat(constraints []*term.Term) bool {
	// An opaque goal spares the reading of a model.
	result, _ := p.decide(constraints, []*term.Term{term.Holds(term.Apply("unsatisfiable"))})
	return result.Verdict == Proved
}

func linearize(t *term.Term) *term.Term {
	op, isBuiltin := builtinOperator(t)
	isLiteral := func(i int) bool { _, ok := intValue(t.Args()[i]); return ok }
	if t.Is("_*Int_", 2) && !isLiteral(0) && !isLiteral(1) || isBuiltin && op.domain == nonZeroDivisor && !isLiteral(1) {
		return term.Apply("nonlinear"+t.Name(), t.Args()...)
	}
	return t
}
