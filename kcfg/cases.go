package kcfg

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Outcome is what a merged node says of one of its cases.
type Outcome struct {
	// Condition is the case's condition as the node spells it.
	Condition *term.Term
	// Values gives the value of each fresh variable.
	Values term.Subst
	// Rest holds the constraints that this case does not share with the others.
	Rest []*term.Term
}

// ReadCases takes apart the merged node at the end of an edge of n cases. It
// returns nil outcomes for a node that this project did not write.
func ReadCases(source, merged term.CTerm, n int) (shared []*term.Term, outcomes []Outcome) {
	disjunction, disjuncts := CaseDisjunction(source, merged, n)
	if disjunction == nil {
		return nil, nil
	}
	isCase, guarded := term.SetOf(disjuncts), map[*term.Term][]*term.Term{}
	for _, c := range merged.Constraints {
		if c.Is("#Implies", 2) && isCase[c.Args()[0]] {
			guarded[c.Args()[0]] = append(guarded[c.Args()[0]], c.Args()[1])
		} else if c != disjunction {
			shared = append(shared, c)
		}
	}
	fresh := slices.DeleteFunc(term.FreeVars(merged.Config).Minus(source.Vars()), func(v *term.Term) bool { return !IsFresh(v) })
	for _, disjunct := range disjuncts {
		condition, hasOutcome := conditionOf(disjunct)
		said := guarded[disjunct]
		if hasOutcome {
			said = append(slices.Clip(said), disjunct.Args()[1])
		}
		outcome := Outcome{Condition: condition, Values: term.Subst{}}
		for _, c := range term.Conjuncts(said...) {
			if v := boundIn(c); v != nil && fresh.Has(v.Name()) && outcome.Values[v.Name()] == nil {
				outcome.Values[v.Name()] = c.Args()[1]
			} else {
				outcome.Rest = append(outcome.Rest, c)
			}
		}
		outcomes = append(outcomes, outcome)
	}
	return shared, outcomes
}

func boundIn(constraint *term.Term) *term.Term {
	if constraint.Is("#Equals", 2) && constraint.Args()[0].Kind() == term.KVariable {
		return constraint.Args()[0]
	}
	return nil
}
