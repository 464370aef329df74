package view

import (
	"strconv"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

const (
	// longestValue bounds the text of a term, which sharing can make exponential.
	longestValue = 1 << 20
	// longToken is the length from which a token is held once, whatever terms it is in.
	longToken = 400
	// longestSpliced bounds the text of a term with its long tokens.
	longestSpliced = 16 * longestValue
	// mostRulesInOrder is the longest run of rules that is listed, and not tallied.
	mostRulesInOrder = 100
)

// pageData is what the page's script draws.
type pageData struct {
	// Texts holds a string, or a list of the earlier texts that make it up.
	Texts []any `json:"texts"`
	// Values holds a textRef, or a list of pairs of a name and a valueRef.
	Values  []any       `json:"values"`
	Proofs  []pageProof `json:"proofs"`
	Verdict *Verdict    `json:"verdict"`
	Index   string      `json:"index,omitempty"`

	*describer `json:"-"`
	origins    *origins // set for the later of two proofs
	withMarks  func(*term.Term) *term.Term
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
	Nodes       []pageNode   `json:"nodes"`
	Outcomes    pageOutcomes `json:"outcomes"`
	Exploration *explored    `json:"exploration,omitempty"`
}

type pageNode struct {
	ID          kcfg.NodeID `json:"id"`
	Marks       []string    `json:"marks"`
	Lines       []textRef   `json:"lines,omitempty"`
	Idle        bool        `json:"idle,omitempty"`
	Config      valueRef    `json:"config"`
	Constraints []textRef   `json:"constraints,omitempty"`
	Arrows      []pageArrow `json:"arrows,omitempty"`
	Notes       []string    `json:"notes,omitempty"`
	// Origins are the nodes of the earlier proof that this one stands for.
	Origins []kcfg.NodeID `json:"origins,omitempty"`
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
	Changes     []pageChange `json:"changes,omitempty"`
	Added       []textRef    `json:"added,omitempty"`
	Removed     []textRef    `json:"removed,omitempty"`
}

type pageCase struct {
	Depth     int           `json:"depth"`
	Rules     []textRef     `json:"rules,omitempty"`
	Condition []textRef     `json:"condition,omitempty"`
	Cells     []pageCell    `json:"cells,omitempty"`
	Origins   []kcfg.NodeID `json:"origins,omitempty"`
	Rest      []textRef     `json:"rest,omitempty"`
}

type pageChange struct {
	Path   textRef    `json:"path"`
	Values []valueRef `json:"values"`
}

func newPageData(verdict *Verdict, index string) *pageData {
	d := &pageData{
		Texts: []any{}, Verdict: verdict, Index: index,
		textRefs: map[string]textRef{}, termRefs: map[*term.Term]textRef{}, valueRefs: map[*term.Term]valueRef{},
	}
	d.withMarks = term.BottomUp(d.markLongToken)
	return d
}

func (d *pageData) add(p *proof.Proof, options Options) (err error) {
	if d.describer, err = newDescriber(p, options); err != nil {
		return err
	}
	d.printer.MaxLen, d.printer.MaxToken = longestValue, 0
	ids := d.startingPoints()
	states := make(map[kcfg.NodeID]term.CTerm, len(ids))
	for _, id := range ids {
		if states[id], err = d.State(id); err != nil {
			return err
		}
	}
	d.State = func(id kcfg.NodeID) (term.CTerm, error) { return states[id], nil }
	shown := pageProof{
		ID: term.Printable(p.ID), Status: p.ShownStatus(), Size: d.graph.Size(),
		Nodes: []pageNode{}, Outcomes: d.outcomes(states), Exploration: d.explored,
	}
	for _, id := range ids {
		state := states[id]
		node := pageNode{
			ID: id, Marks: d.marks(id), Lines: d.refs(d.stateLines(state, nil)), Idle: d.isIdle(state),
			Config: d.value(state.Config), Constraints: d.conjuncts(state.Constraints), Notes: printable(d.Notes[id]),
		}
		for i, a := range d.arrows(id) {
			node.Arrows = append(node.Arrows, d.arrow(a, d.graph.Successor(id), i, state, states[a.Target]))
		}
		if edge, ok := d.graph.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() {
			if err := d.tabulateCases(&node.Arrows[0], id, edge); err != nil {
				return err
			}
		}
		if d.origins != nil {
			node.Origins = d.origins.ofNode[id]
			for i, ends := range d.origins.ofCase[id] {
				node.Arrows[0].Cases[i].Origins = ends
			}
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
	}
	subst := narrowing.Subst.Trim()
	for _, name := range subst.Names() {
		shown.Subst = append(shown.Subst, [2]textRef{d.ref(term.Printable(name)), d.term(subst[name])})
	}
	shown.Constraints = d.conjuncts(narrowing.Constraints)
	if a.Kind != coverArrow {
		shown.Changes = d.pageChanges(from.Config, to.Config)
		shown.Added, shown.Removed = d.conjuncts(gained(from, to)), d.conjuncts(gained(to, from))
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

func (d *pageData) pageChanges(from, to *term.Term) []pageChange {
	var changes []pageChange
	for _, diff := range d.comparer.Compare(from, to) {
		values := []valueRef{d.value(diff.Values[0]), d.value(diff.Values[1])}
		before, isLeaf := d.leaf(values[0])
		if after, alsoLeaf := d.leaf(values[1]); isLeaf && alsoLeaf && before == after {
			for i, text := range d.comparer.Contrast(diff.Values[0], diff.Values[1]) {
				values[i] = d.newValue(d.ref(text))
			}
		}
		changes = append(changes, pageChange{d.ref(diff.Path.String()), values})
	}
	return changes
}
