package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// caseTable presents a merged edge, whatever the form of the node at its end: under
// the condition of each row, the node's variables have that row's values.
type caseTable struct {
	variables []caseVariable
	// shared holds the conjuncts that the conditions of all rows have.
	shared []*term.Term
	rows   []caseRow
	// always holds the node's constraints, but for those that the rows stand for.
	always []*term.Term
}

type caseVariable struct {
	Name string `json:"name"`
	// Places are the cells and entries of the merged node that hold the variable.
	Places []string `json:"places"`
}

type caseRow struct {
	// condition leaves out what is shared. It is nil if it was not recorded.
	condition []*term.Term
	// values has one for each variable, with bytes in hex, or nil if the node does not tell.
	values []*term.Term
	// rest holds the constraints that only some cases have.
	rest []*term.Term
}

func (d *describer) caseTable(source kcfg.NodeID, edge *kcfg.Edge) (*caseTable, error) {
	from, fromErr := d.State(source)
	merged, err := d.State(edge.Target)
	if err := cmp.Or(fromErr, err); err != nil {
		return nil, err
	}
	table := &caseTable{shared: sharedConjuncts(edge.Conditions()), rows: make([]caseRow, len(edge.Cases)), always: merged.Constraints}
	var cases []kcfg.MergeCase
	if m := kcfg.ReadMerge(from, edge, merged, d.graph.Successor(edge.Target)); m != nil {
		cases, table.always = m.Cases, m.Shared
	}
	config, all := merged.Config, term.Subst{}
	for _, c := range cases {
		maps.Copy(all, c.Values)
	}
	places := map[string][]string{}
	for _, diff := range d.comparer.Fresh().Compare(config, all.Apply(config)) {
		if diff.Values[0] != nil {
			for _, v := range term.FreeVars(diff.Values[0]) {
				places[v.Name()] = append(places[v.Name()], diff.Path.String())
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(all), byNumber)
	for _, name := range names {
		table.variables = append(table.variables, caseVariable{term.Printable(name), places[name]})
	}
	isShared, inHex := term.SetOf(table.shared), termdiff.InHex()
	for i, c := range edge.Cases {
		row := &table.rows[i]
		if c.Condition != nil {
			row.condition = append([]*term.Term{}, isShared.Outside(term.Conjuncts(c.Condition))...)
		}
		if cases == nil {
			continue
		}
		row.values, row.rest = make([]*term.Term, len(names)), cases[i].Rest
		for j, name := range names {
			if value := cases[i].Values[name]; value != nil {
				row.values[j] = inHex(value)
			}
		}
	}
	return table, nil
}

// byNumber puts V2 before V10.
func byNumber(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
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

// column returns the values of one variable as text, whole and cut to the places
// where they differ. A value that is not known is "".
func (d *describer) column(table *caseTable, variable, width int) (whole, brief []string) {
	printer := term.Printer{Syntax: d.Definition, MaxLen: longestValue}
	printed := map[*term.Term]string{nil: ""}
	for _, row := range table.rows {
		value := row.values[variable]
		if _, known := printed[value]; !known {
			printed[value] = printer.Line(value)
		}
		whole = append(whole, printed[value])
	}
	if d.Full {
		return whole, whole
	}
	return whole, termdiff.Excerpts(width, whole...)
}
