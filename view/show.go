package view

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// Details says what to show after the tree.
type Details struct {
	// Nodes are printed whole.
	Nodes []kcfg.NodeID
	// Deltas are pairs of nodes, of which the differences are printed.
	Deltas [][2]kcfg.NodeID
}

// write checks all that was asked for before it writes anything.
func (details Details) write(w io.Writer, p *proof.Proof, options Options, format func(*describer, *lineWriter, Details)) error {
	d, err := newDescriber(p, options)
	if err != nil {
		return err
	}
	ids := slices.Clone(details.Nodes)
	for _, pair := range details.Deltas {
		ids = append(ids, pair[:]...)
	}
	for _, id := range ids {
		if p.Graph.Node(id) == nil {
			return fmt.Errorf("%q has no node %d", p.ID, id)
		}
	}
	out := newLineWriter(w)
	format(d, out, details)
	return out.finish()
}

// Text writes a proof as a tree, and then the details. It writes as it goes, and
// holds only the states of the branch points above the node that it is at.
func Text(w io.Writer, p *proof.Proof, details Details, options Options) error {
	return details.write(w, p, options, (*describer).writeText)
}

func (d *describer) writeText(out *lineWriter, details Details) {
	if d.explored != nil {
		out.line(strings.Join(d.explored.lines(), "\n"))
	}
	d.writeTree(out)
	for _, id := range details.Nodes {
		state := readOr(out, d.state, id)
		out.line("\nNode ", strconv.Itoa(int(id)), ":\n")
		for _, line := range state.Config {
			out.line(line)
		}
		for _, constraint := range state.Constraints {
			out.line("#And ", constraint)
		}
	}
	for _, pair := range details.Deltas {
		delta := readOr(out, d.delta, pair)
		out.line(fmt.Sprintf("\nState Delta %d => %d:\n", pair[0], pair[1]))
		delta.write(out)
	}
}

// readOr returns what read gives, and leaves an error with the writer.
func readOr[K, V any](out *lineWriter, read func(K) (V, error), key K) (value V) {
	if out.err == nil {
		value, out.err = read(key)
	}
	return value
}

type shownState struct {
	Node        kcfg.NodeID `json:"node"`
	Config      []string    `json:"config"`
	Constraints []string    `json:"constraints"`
}

func (d *describer) state(id kcfg.NodeID) (shownState, error) {
	state, err := d.State(id)
	if err != nil {
		return shownState{}, err
	}
	return shownState{id, slices.Collect(d.printer.Lines(state.Config)), d.conjuncts(state.Constraints)}, nil
}

func (d *describer) conjuncts(constraints []*term.Term) []string {
	constraints = d.meaningful(constraints)
	texts := make([]string, len(constraints))
	for i, constraint := range constraints {
		texts[i] = d.printer.Conjunct(constraint)
	}
	return texts
}

type shownDelta struct {
	From    kcfg.NodeID       `json:"from"`
	To      kcfg.NodeID       `json:"to"`
	Changes []termdiff.Change `json:"changes"`
	Added   []string          `json:"added_constraints"`
	Removed []string          `json:"removed_constraints"`
}

func (d *describer) delta(pair [2]kcfg.NodeID) (shownDelta, error) {
	from, err := d.State(pair[0])
	if err != nil {
		return shownDelta{}, err
	}
	to, err := d.State(pair[1])
	if err != nil {
		return shownDelta{}, err
	}
	return shownDelta{pair[0], pair[1], d.changes(from, to, 0), d.conjuncts(gained(from, to)), d.conjuncts(gained(to, from))}, nil
}

// gained returns the constraints of the second state that the first lacks.
func gained(from, to term.CTerm) []*term.Term {
	return term.SetOf(from.Constraints).Outside(to.Constraints)
}

func (delta shownDelta) write(out *lineWriter) {
	for _, c := range delta.Changes {
		if line := c.String(); len(line) <= briefValue || c.Before == "" || c.After == "" {
			out.line(line)
		} else {
			out.line(c.Path, ":\n     ", c.Before, "\n  => ", c.After)
		}
	}
	for _, constraint := range delta.Removed {
		out.line("constraint removed: ", constraint)
	}
	for _, constraint := range delta.Added {
		out.line("constraint added: ", constraint)
	}
	if len(delta.Changes)+len(delta.Removed)+len(delta.Added) == 0 {
		out.line("(no difference)")
	}
}

type shownNode struct {
	ID     kcfg.NodeID `json:"id"`
	Marks  []string    `json:"marks"`
	Cells  []binding   `json:"cells"`
	Arrows []arrow     `json:"arrows"`
}

func (d *describer) node(id kcfg.NodeID) (shownNode, error) {
	state, err := d.State(id)
	if err != nil {
		return shownNode{}, err
	}
	node := shownNode{id, d.marks(id), d.pickedCells(state), d.arrows(id)}
	if len(node.Arrows) == 1 {
		err = d.tabulate(&node.Arrows[0], id)
	}
	return node, err
}

// JSON writes what Text does as one JSON object, with terms as K text.
func JSON(w io.Writer, p *proof.Proof, details Details, options Options) error {
	return details.write(w, p, options, (*describer).writeJSON)
}

func (d *describer) writeJSON(out *lineWriter, details Details) {
	p := d.proof
	var explored string
	if d.explored != nil {
		explored = `, "exploration": ` + jsonText(out, d.explored)
	}
	out.line(`{"id": `, jsonText(out, p.ID), `, "status": `, jsonText(out, p.ShownStatus()), explored, `, "nodes": [`)
	writeJSONItems(out, d.graph.IDs(), d.node)
	out.line(`], "states": [`)
	writeJSONItems(out, details.Nodes, d.state)
	out.line(`], "deltas": [`)
	writeJSONItems(out, details.Deltas, d.delta)
	out.line(`]}`)
}

func writeJSONItems[K, V any](out *lineWriter, keys []K, read func(K) (V, error)) {
	for i, key := range keys {
		text := jsonText(out, readOr(out, read, key))
		if i < len(keys)-1 {
			text += ","
		}
		out.line("  ", text)
	}
}

func jsonText(out *lineWriter, value any) string { return string(readOr(out, json.Marshal, value)) }
