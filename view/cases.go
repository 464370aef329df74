package view

import (
	"maps"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// tabulateCases gives each case of a merged edge its condition, and the value that
// each fresh variable of the merged node has under it.
func (d *pageData) tabulateCases(shown *pageArrow, edge *kcfg.Edge, source, merged term.CTerm) {
	var outcomes []kcfg.MergeCase
	if m := kcfg.ReadMerge(source, edge, merged, d.graph.Successor(edge.Target)); m != nil {
		outcomes = m.Cases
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
