package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// tabulateCases gives each case of a merged edge its condition, and the value that
// each fresh variable of the merged node has under it.
func (d *pageData) tabulateCases(shown *pageArrow, edge *kcfg.Edge, source, merged term.CTerm) {
	_, outcomes := kcfg.ReadCases(source, merged, len(edge.Cases))
	if outcomes == nil {
		outcomes = d.outcomesInSplit(edge)
	}
	all := term.Subst{}
	for _, outcome := range outcomes {
		maps.Copy(all, outcome.Values)
	}
	names := all.Names()
	places := map[string][]string{}
	for _, diff := range d.comparer.Compare(merged.Config, all.Apply(merged.Config)) {
		if diff.Values[0] != nil {
			for _, v := range term.FreeVars(diff.Values[0]) {
				places[v.Name()] = append(places[v.Name()], diff.Path.String())
			}
		}
	}
	for _, name := range names {
		shown.Variables = append(shown.Variables, [2]textRef{d.ref(term.Printable(name)), d.ref(strings.Join(places[name], ", "))})
	}
	shared := sharedConjuncts(edge.Conditions())
	shown.Shared = d.terms(shared)
	isShared := term.SetOf(shared)
	for i, c := range edge.Cases {
		row := &shown.Cases[i]
		row.Condition = []textRef{d.ref(notRecorded)}
		if c.Condition != nil {
			row.Condition = d.terms(isShared.Outside(term.Conjuncts(c.Condition)))
		}
		if outcomes == nil {
			continue
		}
		for _, name := range names {
			row.Values = append(row.Values, d.value(outcomes[i].Values[name]))
		}
		row.Rest = d.terms(outcomes[i].Rest)
	}
}

func sharedConjuncts(conditions []*term.Term) []*term.Term {
	if len(conditions) < 2 {
		return nil
	}
	shared := term.Conjuncts(conditions[0])
	for _, condition := range conditions[1:] {
		shared = term.SetOf(term.Conjuncts(condition)).Inside(shared)
	}
	return shared
}

// outcomesInSplit reads the values off the split below a node that pyk merged, if
// its branches have the conditions of the edge's cases, in order.
func (d *pageData) outcomesInSplit(edge *kcfg.Edge) []kcfg.Outcome {
	split, ok := d.graph.Successor(edge.Target).(*kcfg.Split)
	if !ok || !slices.EqualFunc(split.Branches, edge.Cases, func(b kcfg.Branch, c kcfg.Case) bool {
		return c.Condition != nil && len(term.SetOf(b.CSubst.Constraints).Outside(term.Conjuncts(c.Condition))) == 0
	}) {
		return nil
	}
	outcomes := make([]kcfg.Outcome, len(split.Branches))
	for i, branch := range split.Branches {
		outcomes[i].Values = branch.CSubst.Subst.Trim()
	}
	return outcomes
}
