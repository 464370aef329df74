package summary

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// checkDefined sees that side conditions say what the constraints say of definedness.
//
// A #Ceil may have no Bool form, and then the rest of the rule must imply it. And K is
// strict: `A impliesBool B` has no value if B has none, though `A #Implies B` holds if A
// fails. That only narrows a requires, but an ensures would lose states.
func (b *builder) checkDefined(from, to term.CTerm, requires, ensures []*term.Term) error {
	before := term.Conjuncts(from.Constraints...)
	after := term.SetOf(before).Outside(term.Conjuncts(to.Constraints...))
	left := term.CTerm{Config: from.Config, Constraints: term.Each(requires, term.Holds)}
	right := term.CTerm{Config: to.Config, Constraints: append(slices.Clip(left.Constraints), term.Ceil(from.Config))}
	var connectives []*term.Term
	for _, c := range after {
		if isConnective(c) {
			connectives = append(connectives, b.asBool(c))
		}
	}
	for _, check := range []struct {
		terms   []*term.Term
		in      term.CTerm
		problem string
	}{
		{underCeil(before), left, "no Bool condition says that %s is defined"},
		{underCeil(after), right.And(term.Each(ensures, term.Holds)...), "no Bool condition says that %s is defined"},
		{connectives, right.And(after...), "as an ensures, a constraint would lose the states in which %s is undefined"},
	} {
		if len(b.prover.Domain(check.terms...)) == 0 {
			continue
		}
		if doubt := b.prover.DefinedIn(check.in).Doubt(check.terms...); doubt != nil {
			problem := fmt.Sprintf(check.problem, doubt.Brief(200))
			if advice := smt.Advice(b.definition, doubt); advice != "" {
				problem += " (" + advice + ")"
			}
			return errors.New(problem)
		}
	}
	return nil
}

func underCeil(constraints []*term.Term) (terms []*term.Term) {
	for _, c := range constraints {
		if c.Is("#Ceil", 1) {
			terms = append(terms, c.Args()[0])
		}
	}
	return terms
}
