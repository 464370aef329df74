package pushdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// heuristic says which nodes are worth merging.
type heuristic struct {
	Options
	cells      []string
	normalizer *term.Normalizer
	outliner   *outliner // nil unless the default applies
	answers    map[[2]*kcfg.Node]bool
	err        error
}

func newHeuristic(p *proof.Proof, options Options) (*heuristic, error) {
	definition := options.Definition.For(p.InitialConfig())
	h := &heuristic{Options: options, normalizer: term.NewNormalizer(definition), answers: map[[2]*kcfg.Node]bool{}}
	for _, name := range options.MergeOn {
		label := "<" + strings.Trim(name, "<> ") + ">"
		has := func(id kcfg.NodeID) bool {
			return p.Graph.Node(id).Config != nil && p.Graph.Node(id).Cells(label) != nil
		}
		if p.Graph != nil && !slices.ContainsFunc(p.Graph.IDs(), has) {
			return nil, fmt.Errorf("cannot merge on %s: %w", term.Printable(label), ErrNoSuchCell)
		}
		h.cells = append(h.cells, label)
	}
	if h.cells == nil && !h.asks() {
		h.outliner = newOutliner(p, definition, h.normalizer)
	}
	return h, nil
}

func (h *heuristic) asks() bool { return h.Mergeable != nil || h.MergeableNodes != nil }

// key is equal for nodes that may merge, as far as that can be told of each alone.
func (h *heuristic) key(node *kcfg.Node) *term.Term {
	if h.outliner != nil {
		return h.outliner.outline(node.CTerm)
	}
	var cells []*term.Term
	for _, label := range h.cells {
		cells = append(cells, term.Each(node.Cells(label), h.normalizer.Normal)...)
	}
	return term.Apply("key", cells...)
}

// describe completes "no other branch ends in a node …". others are the ends of those branches.
func (h *heuristic) describe(node *kcfg.Node, others []*kcfg.Node) string {
	if h.outliner != nil {
		var advice string
		for _, other := range others {
			if advice == "" && other != node && h.outliner.place(other.CTerm) == h.outliner.place(node.CTerm) {
				advice = h.outliner.advice(node.CTerm, other.CTerm)
			}
		}
		return "that differs from it only in numbers, or in what a caller discards; " + cmp.Or(advice, "--merge-on merges more")
	}
	present := slices.DeleteFunc(slices.Clone(h.cells), func(label string) bool { return node.Cells(label) == nil })
	if h.asks() || len(present) == 0 {
		return "that the heuristic would merge with it"
	}
	return "with the same " + strings.Join(present, ", ")
}

// admits asks whether a node may join a group. Asking about every member would
// take quadratic time, so in a large group it asks about the first few and the last.
func (h *heuristic) admits(size int, member func(int) *kcfg.Node, node *kcfg.Node) bool {
	const firstFew = 7
	for i := 0; i < size && h.asks(); i++ {
		if i == firstFew {
			i = size - 1
		}
		if !h.ask(member(i), node) {
			return false
		}
	}
	return true
}

func (h *heuristic) ask(a, b *kcfg.Node) bool {
	if a.ID > b.ID {
		a, b = b, a
	}
	answer, ok := h.answers[[2]*kcfg.Node{a, b}]
	if !ok && h.err == nil {
		answer = h.Mergeable == nil || h.Mergeable(a.CTerm, b.CTerm)
		if answer && h.MergeableNodes != nil {
			answer, h.err = h.MergeableNodes(a, b)
		}
		h.answers[[2]*kcfg.Node{a, b}] = answer
	}
	return answer && h.err == nil
}
