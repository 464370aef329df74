package smt

import (
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Literals returns conjuncts that together mean the same as the predicates, and
// that spell each fact in one way: X ==Int 0 as #Equals(X, 0), for example.
func (p *Prover) Literals(preds ...*term.Term) []*term.Term {
	all := make([]*term.Term, 0, len(preds))
	for _, pred := range preds {
		literals, ok := p.literals[pred]
		if !ok {
			literals = p.literalsOf(pred)
			p.literals[pred] = literals
		}
		all = append(all, literals...)
	}
	return all
}

func (p *Prover) literalsOf(pred *term.Term) []*term.Term {
	args := pred.Args()
	switch {
	case pred.IsTop():
		return nil
	case pred.IsBottom():
		return []*term.Term{term.Bottom}
	case pred.Is("#And", 2):
		return p.Literals(args...)
	case pred.Is("#Or", 2):
		return []*term.Term{term.Or(term.And(p.Literals(args[0])...), term.And(p.Literals(args[1])...))}
	case pred.Is("#Not", 1):
		return negated(p.Literals(args[0]))
	case !pred.Is("#Equals", 2):
		return []*term.Term{pred}
	}
	a, b := args[0], args[1]
	if b == term.True || b == term.False {
		a, b = b, a
	}
	if (a == term.True || a == term.False) && (p.definition.SortOf(b) == term.SortBool || slices.Equal(pred.Params()[:min(1, len(pred.Params()))], []term.Sort{term.SortBool})) {
		return p.truth(b, a == term.True)
	}
	return p.equality(a, b)
}

// truth returns the literals that say a Bool term has a value.
func (p *Prover) truth(t *term.Term, value bool) []*term.Term {
	args := t.Args()
	switch {
	case t == term.True || t == term.False:
		if (t == term.True) == value {
			return nil
		}
		return []*term.Term{term.Bottom}
	case t.Is("notBool_", 1):
		return p.truth(args[0], !value)
	case value && t.Is("_andBool_", 2), !value && t.Is("_orBool_", 2):
		return append(p.truth(args[0], value), p.truth(args[1], value)...)
	case !p.isTotal(t) && !value:
		return []*term.Term{term.Equals(term.False, t)} // not the negation: both fail where t is undefined
	case !p.isTotal(t):
		return []*term.Term{term.Holds(t)}
	}
	literals := []*term.Term{term.Holds(t)}
	switch {
	case t.Is("_==Int_", 2), t.Is("_==K_", 2):
		literals = p.equality(args[0], args[1])
	case t.Is("_=/=Int_", 2), t.Is("_=/=K_", 2):
		literals = negated(p.equality(args[0], args[1]))
	case t.Is("_<=Int_", 2): // K's backends write every comparison with this or with <Int
		literals = negated([]*term.Term{term.Holds(term.Apply("_<Int_", args[1], args[0]))})
	case t.Is("_andBool_", 2):
		literals = p.truth(t, true)
	case t.Is("_orBool_", 2):
		literals = []*term.Term{term.Or(term.And(p.truth(args[0], true)...), term.And(p.truth(args[1], true)...))}
	}
	if !value {
		return negated(literals)
	}
	return literals
}

func (p *Prover) equality(a, b *term.Term) []*term.Term {
	a, b = p.normalizer.Normal(a), p.normalizer.Normal(b)
	if a == b {
		return nil
	}
	if a.Hash() > b.Hash() {
		a, b = b, a
	}
	return []*term.Term{Equal(a, b)}
}

// Equal returns the predicate that two terms are equal, whatever their sorts.
func Equal(a, b *term.Term) *term.Term {
	return term.ApplyAt("#Equals", []term.Sort{term.SortK, term.SortTop}, a, b)
}

func negated(literals []*term.Term) []*term.Term {
	switch {
	case len(literals) == 0:
		return []*term.Term{term.Bottom}
	case slices.Contains(literals, term.Bottom):
		return nil
	case len(literals) == 1 && literals[0].Is("#Not", 1):
		return term.Conjuncts(literals[0].Args()[0])
	}
	return []*term.Term{term.Not(term.And(literals...))}
}

func areOpposite(a, b *term.Term) bool {
	return a.Is("#Not", 1) && a.Args()[0] == b || b.Is("#Not", 1) && b.Args()[0] == a
}

// Facts is what syntax alone tells of some premises.
type Facts struct {
	prover *Prover
	known  term.Set
}

// Facts indexes the premises.
func (p *Prover) Facts(premises ...*term.Term) Facts {
	return Facts{p, term.SetOf(p.Literals(premises...))}
}

// Unsettled returns the goals that are not among the facts, in any spelling.
func (f Facts) Unsettled(goals []*term.Term) []*term.Term {
	var open []*term.Term
	for _, goal := range goals {
		if !f.settle(goal) {
			open = append(open, goal)
		}
	}
	return open
}

func (f Facts) settle(goal *term.Term) bool {
	for _, literal := range f.prover.Literals(goal) {
		switch {
		case f.known[literal], literal.Is("#Or", 2) && f.includeDisjunct(literal):
		case literal.Is("#Not", 1) && f.refute(literal.Args()[0]):
		default:
			return false
		}
	}
	return true
}

// refute reports whether the facts contradict one of a predicate's literals.
func (f Facts) refute(pred *term.Term) bool {
	return slices.ContainsFunc(f.prover.Literals(pred), func(literal *term.Term) bool {
		switch args := literal.Args(); {
		case literal.Is("#Not", 1):
			return f.settle(args[0])
		case literal.Is("#Or", 2) && f.refute(args[0]) && f.refute(args[1]):
			return true
		}
		return f.known[term.Not(literal)]
	})
}

func (f Facts) includeDisjunct(disjunction *term.Term) bool {
	if isWide(disjunction) {
		if _, found := f.prover.indexOf(disjunction).Within(slices.Collect(maps.Keys(f.known))); found {
			return true
		}
	}
	return f.settleEither(disjunction)
}

func (f Facts) settleEither(t *term.Term) bool {
	if t.Is("#Or", 2) {
		return f.known[t] || slices.ContainsFunc(t.Args(), f.settleEither)
	}
	return f.settle(t)
}

// isWide reports whether a balanced disjunction has too many disjuncts to try each.
func isWide(t *term.Term) bool {
	for n := 1; n < manyCases; n *= 2 {
		if !t.Is("#Or", 2) {
			return false
		}
		t = t.Args()[0]
	}
	return true
}

// indexOf numbers the disjuncts by their literals, because each of n cases meets their disjunction.
func (p *Prover) indexOf(disjunction *term.Term) *term.SubsetIndex {
	index := p.disjuncts[disjunction]
	if index == nil {
		index = &term.SubsetIndex{}
		for i, disjunct := range allDisjuncts(nil, disjunction.Args()) {
			index.Add(p.Literals(disjunct), i)
		}
		p.disjuncts[disjunction] = index
	}
	return index
}

func (f Facts) contradictory() bool {
	for literal := range f.known {
		if literal == term.Bottom || literal.Is("#Not", 1) && f.known[literal.Args()[0]] {
			return true
		}
	}
	return false
}
