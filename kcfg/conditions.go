package kcfg

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// pyk drops the conditions of a merged edge when it saves a proof, and reorders
// constraints, so a merged node itself says which case is which: case i is
// disjunct i of one of its constraints.

// CaseDisjunct returns the disjunct for a case that may overlap with others. It
// ends in #Top, which no plain condition does, to show where the condition stops.
func CaseDisjunct(condition, outcome *term.Term) *term.Term {
	return term.And(condition, outcome, term.Top)
}

// conditionOf returns the condition in a disjunct, and whether more follows it.
func conditionOf(disjunct *term.Term) (condition *term.Term, hasOutcome bool) {
	if disjunct.Is("#And", 2) {
		if rest := disjunct.Args()[1]; rest.Is("#And", 2) && rest.Args()[1].IsTop() {
			return disjunct.Args()[0], true
		}
	}
	return disjunct, false
}

// CaseDisjunction finds the constraint of a merged node that has one disjunct for
// each of n cases. It returns nil if there is none, or no telling which it is.
func CaseDisjunction(source, merged term.CTerm, n int) (disjunction *term.Term, disjuncts []*term.Term) {
	if n < 2 {
		return nil, nil
	}
	guards, inherited := term.Set{}, term.SetOf(source.Constraints)
	for _, constraint := range merged.Constraints {
		if constraint.Is("#Implies", 2) {
			guards[constraint.Args()[0]] = true
		}
	}
	best, tied := -1, false
	for _, constraint := range merged.Constraints {
		parts := term.Disjuncts(constraint, n)
		if parts == nil {
			continue
		}
		evidence := 0
		if !inherited[constraint] {
			evidence++
		}
		for _, part := range parts {
			if _, hasOutcome := conditionOf(part); hasOutcome || guards[part] {
				evidence += 2
			}
		}
		if evidence > best {
			best, tied, disjunction, disjuncts = evidence, false, constraint, parts
		} else if evidence == best {
			tied = true
		}
	}
	if tied {
		return nil, nil
	}
	return disjunction, disjuncts
}

// RecoverConditions returns the conditions of a merged edge of n cases from the
// nodes at its ends, or nil if they do not tell.
func RecoverConditions(source, merged term.CTerm, n int) []*term.Term {
	_, disjuncts := CaseDisjunction(source, merged, n)
	if disjuncts == nil {
		return nil
	}
	return term.Each(disjuncts, func(disjunct *term.Term) *term.Term {
		condition, _ := conditionOf(disjunct)
		return condition
	})
}

// recoverConditions fills in the conditions that a file left out. In pyk's own
// merged edges, innerSources names the branch that each case started from.
func (g *Graph) recoverConditions(source NodeID, edge *Edge, innerSources []NodeID) {
	from := g.nodes[source].CTerm
	var recovered []*term.Term
	if !slices.ContainsFunc(innerSources, func(id NodeID) bool { return id != source }) {
		recovered = RecoverConditions(from, g.nodes[edge.Target].CTerm, len(edge.Cases))
	}
	for i := range edge.Cases {
		c := &edge.Cases[i]
		switch {
		case c.Condition != nil:
		case recovered != nil:
			c.Condition = recovered[i]
		case innerSources[i] != source:
			if narrowing, ok := from.Match(g.nodes[innerSources[i]].CTerm); ok && narrowing.IsCondition() {
				c.Condition = term.And(narrowing.Condition(from.Vars())...)
			}
		}
	}
}
