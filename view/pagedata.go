package view

import (
	"strconv"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

const (
	// longestValue bounds the text of a term, which sharing can make exponential.
	longestValue = 1 << 20
	// longestToken is where the page cuts a token inside a larger term.
	longestToken = 400
	// mostOutcomes bounds the columns of the table of outcomes.
	mostOutcomes = 100
	// mostRulesInOrder is the longest run of rules that is listed, and not tallied.
	mostRulesInOrder = 100
)

// pageData is what the page's script draws.
type pageData struct {
	Texts []string `json:"texts"`
	// Values holds a textRef, or a list of pairs of a name and a valueRef.
	Values  []any       `json:"values"`
	Proofs  []pageProof `json:"proofs"`
	Verdict *Verdict    `json:"verdict"`

	*describer `json:"-"`
	textRefs   map[string]textRef
	termRefs   map[*term.Term]textRef
	valueRefs  map[*term.Term]valueRef
}

type pageProof struct {
	ID string `json:"id"`
	// Status is empty for a graph that has no target to prove.
	Status proof.Status `json:"status"`
	Size   kcfg.Size    `json:"size"`
	// Nodes are in the order of startingPoints.
	Nodes    []pageNode   `json:"nodes"`
	Outcomes pageOutcomes `json:"outcomes"`
}

type pageNode struct {
	ID          kcfg.NodeID `json:"id"`
	Marks       []string    `json:"marks"`
	Lines       []textRef   `json:"lines,omitempty"`
	Idle        bool        `json:"idle,omitempty"`
	Config      valueRef    `json:"config"`
	Constraints []textRef   `json:"constraints,omitempty"`
	Arrows      []pageArrow `json:"arrows,omitempty"`
}

type pageArrow struct {
	Kind   string      `json:"kind"`
	Target kcfg.NodeID `json:"target"`
	Label  []textRef   `json:"label,omitempty"`
	Cases  []pageCase  `json:"cases,omitempty"`
	// Variables pairs each fresh variable of a merged node with the places where it stands.
	Variables [][2]textRef `json:"variables,omitempty"`
	// Shared holds the conjuncts that the conditions of all cases have.
	Shared      []textRef    `json:"shared,omitempty"`
	Subst       [][2]textRef `json:"subst,omitempty"`
	Constraints []textRef    `json:"constraints,omitempty"`
	Changes     []pageRow    `json:"changes,omitempty"`
	Added       []textRef    `json:"added,omitempty"`
	Removed     []textRef    `json:"removed,omitempty"`
}

type pageCase struct {
	Depth     int        `json:"depth"`
	Rules     []textRef  `json:"rules,omitempty"`
	Condition []textRef  `json:"condition,omitempty"`
	Values    []valueRef `json:"values,omitempty"`
	Rest      []textRef  `json:"rest,omitempty"`
}

type pageRow struct {
	Path   textRef    `json:"path"`
	Values []valueRef `json:"values"`
}

// pageOutcomes compares the nodes at which paths end.
type pageOutcomes struct {
	Total int           `json:"total"`
	Nodes []kcfg.NodeID `json:"nodes"`
	Rows  []pageRow     `json:"rows"`
}

func newPageData(verdict *Verdict) *pageData {
	return &pageData{
		Verdict: verdict, textRefs: map[string]textRef{}, termRefs: map[*term.Term]textRef{}, valueRefs: map[*term.Term]valueRef{},
	}
}

func (d *pageData) add(p *proof.Proof, options Options) (err error) {
	if d.describer, err = newDescriber(p, options); err != nil {
		return err
	}
	d.printer.MaxLen = longestValue
	if !d.Full {
		d.printer.MaxToken = longestToken
	}
	ids := d.startingPoints()
	states := make(map[kcfg.NodeID]term.CTerm, len(ids))
	for _, id := range ids {
		if states[id], err = d.State(id); err != nil {
			return err
		}
	}
	shown := pageProof{ID: term.Printable(p.ID), Status: p.ShownStatus(), Size: d.graph.Size(), Nodes: []pageNode{}, Outcomes: d.outcomes(states)}
	for _, id := range ids {
		state := states[id]
		node := pageNode{
			ID: id, Marks: d.marks(id), Lines: d.refs(d.stateLines(state, nil)), Idle: d.isIdle(state),
			Config: d.value(state.Config), Constraints: d.terms(state.Constraints),
		}
		for i, a := range d.arrows(id) {
			node.Arrows = append(node.Arrows, d.arrow(a, d.graph.Successor(id), i, state, states[a.Target]))
		}
		shown.Nodes = append(shown.Nodes, node)
	}
	d.Proofs = append(d.Proofs, shown)
	return nil
}

func (d *pageData) arrow(a arrow, successor kcfg.Successor, branch int, from, to term.CTerm) pageArrow {
	shown := pageArrow{Kind: a.Kind, Target: a.Target, Label: d.refs(a.label())}
	for _, c := range a.Cases {
		shown.Cases = append(shown.Cases, pageCase{Depth: c.Depth, Rules: d.rules(c.rules)})
	}
	var narrowing term.CSubst
	switch s := successor.(type) {
	case *kcfg.Cover:
		narrowing = s.CSubst
	case *kcfg.Split:
		narrowing = s.Branches[branch].CSubst
	case *kcfg.Edge:
		if s.IsMerged() {
			d.tabulateCases(&shown, s, from, to)
		}
	}
	subst := narrowing.Subst.Trim()
	for _, name := range subst.Names() {
		shown.Subst = append(shown.Subst, [2]textRef{d.ref(term.Printable(name)), d.term(subst[name])})
	}
	shown.Constraints = d.terms(narrowing.Constraints)
	if a.Kind != coverArrow {
		shown.Changes = d.rows(from.Config, to.Config)
		shown.Added, shown.Removed = d.terms(gained(from, to)), d.terms(gained(to, from))
	}
	return shown
}

func (d *pageData) rules(rules []string) []textRef {
	var refs []textRef
	uses := map[string]int{}
	if len(rules) > mostRulesInOrder {
		for _, rule := range rules {
			uses[rule]++
		}
	}
	for _, rule := range rules {
		if len(uses) == 0 {
			refs = append(refs, d.ref(ruleName(rule)))
		} else if n := uses[rule]; n > 0 {
			refs, uses[rule] = append(refs, d.ref(strconv.Itoa(n)+" × "+ruleName(rule))), 0
		}
	}
	return refs
}

func (d *pageData) outcomes(states map[kcfg.NodeID]term.CTerm) pageOutcomes {
	outcomes := pageOutcomes{Nodes: []kcfg.NodeID{}}
	var configs []*term.Term
	for _, id := range d.graph.IDs() {
		cover, isCovered := d.graph.Successor(id).(*kcfg.Cover)
		standing := d.standings[id]
		isEnd := isCovered && cover.Target == d.proof.Target || standing != proof.NotLeaf && standing != proof.LeafTarget
		if !isEnd || d.sources[id] == nil && id != d.proof.Init || standing == proof.LeafVacuous || states[id].IsBottom() {
			continue
		}
		if outcomes.Total++; outcomes.Total <= mostOutcomes {
			outcomes.Nodes, configs = append(outcomes.Nodes, id), append(configs, states[id].Config)
		}
	}
	outcomes.Rows = d.rows(configs...)
	return outcomes
}

func (d *pageData) rows(configs ...*term.Term) []pageRow {
	rows := []pageRow{}
	for _, diff := range d.comparer.Compare(configs...) {
		row := pageRow{Path: d.ref(diff.Path.String())}
		for _, t := range diff.Values {
			row.Values = append(row.Values, d.value(t))
		}
		if len(configs) == 2 && d.lookAlike(row.Values[0], row.Values[1]) {
			texts := termdiff.Excerpts(briefValue, d.comparer.Contrast(diff.Values[0], diff.Values[1])...)
			row.Values = []valueRef{d.newValue(d.ref(texts[0])), d.newValue(d.ref(texts[1]))}
		}
		rows = append(rows, row)
	}
	return rows
}
