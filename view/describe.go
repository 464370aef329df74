package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// Options says how states are shown. The zero value is ready.
type Options struct {
	// Definition, if set, gives terms their own syntax.
	Definition *kdef.Definition
	// Cells names the cells to show on each node, such as "k" or "<pc>". The
	// default is those of <k>, <pc>, <callDepth> and <statusCode> that exist.
	Cells []string
	// Full turns off all cutting of long tokens and lines.
	Full bool
	// Notes are lines that a page shows for some nodes, such as why a leaf fails. On a
	// page of two proofs they are the later one's.
	Notes map[kcfg.NodeID][]string
	// Index is the address of a page of all proofs, to which a page links back.
	Index string
	// State reads a node's state, as proof.Outline.State does. Nil takes it from the graph.
	State func(kcfg.NodeID) (term.CTerm, error)
}

var defaultCells = []string{"<k>", "<pc>", "<callDepth>", "<statusCode>"}

// The longest that a cell's value and a condition are shown beside a node.
const (
	briefValue     = 100
	briefCondition = 1000
)

// mostChanges is how many changes are listed beside a node.
const mostChanges = 6

// describer puts the parts of one proof into words, for every format.
type describer struct {
	Options
	proof *proof.Proof
	graph *kcfg.Graph

	printer   term.Printer
	comparer  *termdiff.Comparer
	cells     []string
	explored  *explored
	standings map[kcfg.NodeID]proof.Standing
	aliases   map[kcfg.NodeID][]string
	sources   map[kcfg.NodeID][]kcfg.NodeID
}

func newDescriber(p *proof.Proof, options Options) (*describer, error) {
	if p.Graph == nil {
		return nil, fmt.Errorf("%q is not a reachability proof, so it has no graph", p.ID)
	}
	d := &describer{
		Options: options, proof: p, graph: p.Graph, cells: defaultCells, standings: p.Standings(),
		aliases: map[kcfg.NodeID][]string{}, sources: p.Graph.Predecessors(),
	}
	var err error
	if d.explored, err = explorationOf(p.Graph); err != nil {
		return nil, err
	}
	d.printer.Syntax = options.Definition
	if !options.Full {
		d.printer.MaxToken = term.LongToken
	}
	d.comparer = termdiff.New(options.Definition)
	d.comparer.Printer.MaxToken = d.printer.MaxToken
	if d.State == nil {
		d.State = func(id kcfg.NodeID) (term.CTerm, error) { return p.Graph.Node(id).CTerm, nil }
	}
	for _, alias := range slices.Sorted(maps.Keys(p.Graph.Aliases)) {
		id := p.Graph.Aliases[alias]
		d.aliases[id] = append(d.aliases[id], "@"+term.Printable(alias))
	}
	if len(options.Cells) > 0 {
		d.cells = nil
	}
	for _, name := range options.Cells {
		label := "<" + strings.Trim(name, "<> ") + ">"
		if err := d.requireCell(label); err != nil {
			return nil, err
		}
		d.cells = append(d.cells, label)
	}
	return d, nil
}

func (d *describer) requireCell(label string) error {
	for _, id := range d.graph.IDs() {
		if state, err := d.State(id); err != nil || len(state.Cells(label)) > 0 {
			return err
		}
	}
	return fmt.Errorf("no node of %q has a cell %s", d.proof.ID, label)
}

// text prints a term on one line, of at most maxLen characters unless that is 0.
func (d *describer) text(t *term.Term, maxLen int) string {
	printer := &d.printer
	if !d.Full && maxLen > 0 {
		defer func(usual int) { printer.MaxLen = usual }(printer.MaxLen)
		printer.MaxLen = maxLen
	}
	return printer.Line(t)
}

// briefConjuncts returns texts that can be joined by #And.
func (d *describer) briefConjuncts(terms []*term.Term) (texts []string) {
	for _, t := range terms {
		text := d.text(t, briefCondition)
		if needsParentheses(t) {
			text = "(" + text + ")"
		}
		texts = append(texts, text)
	}
	return texts
}

// meaningful leaves out the constraint that only numbers a merged node's cases.
func (d *describer) meaningful(constraints []*term.Term) []*term.Term {
	if d.Full {
		return constraints
	}
	return slices.DeleteFunc(slices.Clone(constraints), kcfg.IsNumbering)
}

func needsParentheses(conjunct *term.Term) bool {
	return conjunct.Is("#Or", 2) || conjunct.Is("#Implies", 2) || conjunct.IsQuantifier()
}

// startingPoints lists all nodes, in the order in which to start walks: init,
// other roots, the rest, and last the roots that lead nowhere.
func (d *describer) startingPoints() []kcfg.NodeID {
	rank := func(id kcfg.NodeID) int {
		switch {
		case id == d.proof.Init:
			return 0
		case d.graph.Successor(id) == nil:
			return 3
		case d.sources[id] != nil:
			return 2
		}
		return 1
	}
	ids := d.graph.IDs()
	slices.SortStableFunc(ids, func(a, b kcfg.NodeID) int { return cmp.Compare(rank(a), rank(b)) })
	return ids
}

// marks returns the words that pyk puts after a node's id, and its standing.
func (d *describer) marks(id kcfg.NodeID) []string {
	node, standing := d.graph.Node(id), d.standings[id]
	_, isSplit := d.graph.Successor(id).(*kcfg.Split)
	_, isRefuted := d.proof.Refutations[id]
	marks := []string{}
	mark := func(word string, holds bool) {
		if holds {
			marks = append(marks, word)
		}
	}
	mark("root", d.sources[id] == nil)
	mark("stuck", node.Stuck && !node.Terminal && standing != proof.LeafBounded)
	mark("vacuous", node.Vacuous)
	mark("leaf", standing != proof.NotLeaf)
	mark("split", isSplit)
	marks = append(marks, d.aliases[id]...)
	mark("init", id == d.proof.Init)
	mark("target", id == d.proof.Target)
	mark("pending", standing == proof.LeafPending)
	mark("refuted", isRefuted)
	mark("terminal", node.Terminal)
	mark("bounded", standing == proof.LeafBounded)
	// With no target to reach, as in an exploration, an end is not a failure.
	mark("failing", standing == proof.LeafFailing && d.proof.Target != 0)
	for _, other := range node.Other {
		marks = append(marks, term.Printable(other))
	}
	return marks
}

func (d *describer) heading(id kcfg.NodeID) string {
	heading := strconv.Itoa(int(id))
	if marks := d.marks(id); len(marks) > 0 {
		heading += " (" + strings.Join(marks, ", ") + ")"
	}
	return heading
}

// binding is a cell or a variable, with its value.
type binding struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (d *describer) pickedCells(state term.CTerm) []binding {
	picked := []binding{}
	for _, label := range d.cells {
		for _, cell := range state.Cells(label) {
			picked = append(picked, binding{termdiff.CellName(label), d.text(termdiff.Content(cell), briefValue)})
		}
	}
	return picked
}

// isIdle reports whether the usual cells say nothing of a state, as in an
// exploration. Such a state is described by what changed in it.
func (d *describer) isIdle(state term.CTerm) bool {
	for _, label := range d.cells {
		if slices.ContainsFunc(state.Cells(label), func(cell *term.Term) bool { return len(termdiff.Content(cell).Items()) > 0 }) {
			return false
		}
	}
	return len(d.Cells) == 0 && state.Config.IsCell()
}

// stateLines returns the picked cells and, for an idle state, what else differs
// from its parent, which may be nil.
func (d *describer) stateLines(state term.CTerm, parent *term.CTerm) []string {
	if !state.Config.IsCell() {
		return []string{d.text(state.Config, briefValue)}
	}
	var lines []string
	for _, cell := range d.pickedCells(state) {
		lines = append(lines, cell.Name+": "+cell.Value)
	}
	if parent == nil || !d.isIdle(state) {
		return lines
	}
	var changed []string
	for _, c := range d.changes(*parent, state, briefValue) {
		if !slices.Contains(d.cells, "<"+c.Path+">") {
			changed = append(changed, c.String())
		}
	}
	return append(lines, d.firstOf(changed, mostChanges)...)
}

func (d *describer) firstOf(lines []string, most int) []string {
	if d.Full || len(lines) <= most {
		return lines
	}
	return append(lines[:most-1], fmt.Sprintf("… and %d more", len(lines)-most+1))
}

func (d *describer) changes(before, after term.CTerm, maxLen int) []termdiff.Change {
	changes := []termdiff.Change{}
	comparer := d.comparer.Fresh() // `show` holds on to no state that it has printed
	for _, diff := range comparer.Compare(before.Config, after.Config) {
		changes = append(changes, comparer.Describe(diff, func(t *term.Term) string { return d.text(t, maxLen) }))
	}
	return changes
}

func cut(text string, maxLen int) string {
	if utf8.RuneCountInString(text) <= maxLen {
		return text
	}
	return string([]rune(text)[:maxLen-1]) + "…"
}
