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
	if t.Is("_==Int_", 2) || t.Is("_==K_", 2) {
		literals = p.equality(args[0], args[1])
	} else if t.Is("_=/=Int_", 2) || t.Is("_=/=K_", 2) {
		literals = negated(p.equality(args[0], args[1]))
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
		if !f.known[literal] && (!literal.Is("#Or", 2) || !f.includeDisjunct(literal)) {
			return false
		}
	}
	return true
}

func (f Facts) includeDisjunct(disjunction *term.Term) bool {
	_, found := f.prover.indexOf(disjunction).Within(slices.Collect(maps.Keys(f.known)))
	return found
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
