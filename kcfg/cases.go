package kcfg

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// freshPrefix starts the name of every variable that a merge introduces.
const freshPrefix = "MERGED_"

// VariableNames returns the name of every variable in the graph, bound ones too.
func (g *Graph) VariableNames() map[string]bool {
	names := map[string]bool{}
	var roots []*term.Term
	addCSubst := func(s term.CSubst) {
		for name, value := range s.Subst {
			names[name], roots = true, append(roots, value)
		}
		roots = append(roots, s.Constraints...)
	}
	for id, node := range g.nodes {
		roots = append(append(roots, node.Config), node.Constraints...)
		switch s := g.successors[id].(type) {
		case *Cover:
			addCSubst(s.CSubst)
		case *Split:
			for _, branch := range s.Branches {
				addCSubst(branch.CSubst)
			}
		case *Edge:
			roots = append(roots, s.Conditions()...)
		}
	}
	term.Walk(func(t *term.Term) bool {
		if t.Kind() == term.KVariable {
			names[t.Name()] = true
		}
		return !t.IsGround()
	}, roots...)
	return names
}

// FreshVariables returns a source of variables for merged nodes, each new to the graph.
func (g *Graph) FreshVariables() func(term.Sort) *term.Term {
	taken, count := g.VariableNames(), 0
	return func(sort term.Sort) *term.Term {
		for {
			count++
			if name := freshPrefix + strconv.Itoa(count); !taken[name] {
				return term.Var(name, sort)
			}
		}
	}
}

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
	fresh := slices.DeleteFunc(term.FreeVars(merged.Config).Minus(source.Vars()), func(v *term.Term) bool {
		return !strings.HasPrefix(v.Name(), freshPrefix)
	})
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
