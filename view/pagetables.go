package view

import (
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

const (
	// mostOutcomes bounds the columns of the table of outcomes.
	mostOutcomes = 100
	// cellWidth is about how many characters of a value a table shows.
	cellWidth = 80
)

// pageCell is a value in a table. Brief, if set, is its text cut to the places
// where it differs from its peers.
type pageCell struct {
	Value valueRef `json:"value"`
	Brief *textRef `json:"brief,omitempty"`
}

type pageRow struct {
	Path  textRef    `json:"path"`
	Cells []pageCell `json:"cells"`
}

// pageOutcomes compares the nodes at which paths end.
type pageOutcomes struct {
	Total int           `json:"total"`
	Nodes []kcfg.NodeID `json:"nodes"`
	Rows  []pageRow     `json:"rows"`
}

func (d *pageData) tabulateCases(shown *pageArrow, source kcfg.NodeID, edge *kcfg.Edge) error {
	table, err := d.caseTable(source, edge)
	if err != nil {
		return err
	}
	from, err := d.State(source)
	if err != nil {
		return err
	}
	shown.Added = d.conjuncts(gained(from, term.CTerm{Constraints: table.always}))
	shown.Shared = d.conjuncts(table.shared)
	for i, row := range table.rows {
		shown.Cases[i].Condition, shown.Cases[i].Rest = d.conjuncts(row.condition), d.conjuncts(row.rest)
		if row.condition == nil {
			shown.Cases[i].Condition = []textRef{d.ref(notRecorded)}
		}
	}
	for j, v := range table.variables {
		shown.Variables = append(shown.Variables, [2]textRef{d.ref(v.Name), d.ref(strings.Join(v.Places, ", "))})
		whole, brief := d.column(table, j, cellWidth)
		for i, row := range table.rows {
			cell := pageCell{Value: absent}
			if row.values[j] != nil {
				cell = d.cell(d.newValue(d.term(row.values[j])), whole[i], brief[i])
			}
			shown.Cases[i].Cells = append(shown.Cases[i].Cells, cell)
		}
	}
	return nil
}

func (d *pageData) cell(value valueRef, whole, brief string) pageCell {
	if brief == whole {
		return pageCell{Value: value}
	}
	ref := d.ref(brief)
	return pageCell{value, &ref}
}

// ends returns the nodes at which paths end. An exploration's outcomes come in their own order.
func (d *pageData) ends(states map[kcfg.NodeID]term.CTerm) (ends []kcfg.NodeID) {
	if d.explored != nil {
		for _, r := range d.explored.Results {
			if r.Kind == "outcome" && r.Node != 0 {
				ends = append(ends, r.Node)
			}
		}
		return ends
	}
	for _, id := range d.graph.IDs() {
		cover, isCovered := d.graph.Successor(id).(*kcfg.Cover)
		standing := d.standings[id]
		isEnd := isCovered && cover.Target == d.proof.Target || standing != proof.NotLeaf && standing != proof.LeafTarget
		if isEnd && (d.sources[id] != nil || id == d.proof.Init) && standing != proof.LeafVacuous && !states[id].IsBottom() {
			ends = append(ends, id)
		}
	}
	return ends
}

func (d *pageData) outcomes(states map[kcfg.NodeID]term.CTerm) pageOutcomes {
	ends := d.ends(states)
	outcomes := pageOutcomes{Total: len(ends), Nodes: append([]kcfg.NodeID{}, ends[:min(len(ends), mostOutcomes)]...), Rows: []pageRow{}}
	var configs []*term.Term
	for _, id := range outcomes.Nodes {
		configs = append(configs, states[id].Config)
	}
	inHex, printer := termdiff.InHex(), term.Printer{Syntax: d.Definition, MaxLen: longestValue}
	for _, diff := range d.comparer.Compare(configs...) {
		values, whole := make([]valueRef, len(configs)), make([]string, len(configs))
		printed := map[*term.Term]string{}
		for i, t := range diff.Values {
			if values[i] = absent; t == nil {
				continue
			}
			values[i] = d.value(inHex(t))
			if _, isLeaf := d.leaf(values[i]); isLeaf && printed[t] == "" {
				printed[t] = printer.Line(termdiff.Content(inHex(t)))
			}
			whole[i] = printed[t]
		}
		row := pageRow{Path: d.ref(diff.Path.String())}
		for i, brief := range termdiff.Excerpts(cellWidth, whole...) {
			row.Cells = append(row.Cells, d.cell(values[i], whole[i], brief))
		}
		outcomes.Rows = append(outcomes.Rows, row)
	}
	return outcomes
}
