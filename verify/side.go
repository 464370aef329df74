package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// side is one of the two proofs.
type side struct {
	*proof.Proof
	name string
	// trusted is set for the earlier proof.
	trusted bool
	ids     []kcfg.NodeID
	sources map[kcfg.NodeID][]kcfg.NodeID
	marks   map[kcfg.NodeID][]string
	// anchors are the nodes at which the graph is cut into trees. Each must have
	// an equal twin on the other side.
	anchors map[kcfg.NodeID]bool
	// kept holds the sources of merged edges that both sides have, unchanged.
	kept    map[kcfg.NodeID]bool
	merges  map[kcfg.NodeID]*merge
	reached map[kcfg.NodeID]bool
	// A merged node is large, and is met once for each case.
	narrowed map[kcfg.NodeID]bool
	vars     map[*kcfg.Node]term.Vars
	// instances has the sorts of the variables for which covers and merges put each term.
	instances map[*term.Term][]term.Sort
	sorts     func() map[string][]term.Sort
}

func newSide(p *proof.Proof, name string, trusted bool) *side {
	s := &side{
		Proof: p, name: name, trusted: trusted,
		ids: p.Graph.IDs(), sources: p.Graph.Predecessors(), marks: marksOf(p),
		anchors: map[kcfg.NodeID]bool{}, kept: map[kcfg.NodeID]bool{},
		merges: map[kcfg.NodeID]*merge{}, reached: map[kcfg.NodeID]bool{},
		narrowed: map[kcfg.NodeID]bool{}, vars: map[*kcfg.Node]term.Vars{}, sorts: sync.OnceValue(p.Graph.VariableSorts),
	}
	for _, id := range s.ids {
		if len(s.sources[id]) != 1 || s.marks[id] != nil {
			s.anchors[id] = true
		}
		switch successor := p.Graph.Successor(id).(type) {
		case *kcfg.Cover, *kcfg.NDBranch:
			for _, target := range successor.Targets() {
				s.anchors[target] = true
			}
		case *kcfg.Split:
			// Below X := X + 1, what the path says of X speaks of another variable.
			for _, branch := range successor.Branches {
				if !branch.CSubst.IsCondition() {
					s.anchors[branch.Target] = true
				}
			}
		}
	}
	return s
}

// marksOf lists all that the proof says of each node, but for "terminal", which
// means something only on a leaf.
func marksOf(p *proof.Proof) map[kcfg.NodeID][]string {
	marks := map[kcfg.NodeID][]string{p.Init: {"init"}}
	mark := func(id kcfg.NodeID, format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(marks[id], text) {
			marks[id] = append(marks[id], text)
		}
	}
	mark(p.Target, "target")
	for _, id := range p.Bounded {
		mark(id, "bounded")
	}
	for id, refutation := range p.Refutations {
		mark(id, "refuted by %q", refutation)
	}
	for _, alias := range slices.Sorted(maps.Keys(p.Graph.Aliases)) {
		mark(p.Graph.Aliases[alias], "alias %q", alias)
	}
	for _, id := range p.Graph.IDs() {
		node := p.Graph.Node(id)
		if node.Stuck {
			mark(id, "stuck")
		}
		if node.Vacuous {
			mark(id, "vacuous")
		}
		for _, other := range node.Other {
			mark(id, "marked %q", other)
		}
	}
	return marks
}

// standing describes a node's marks, and how it goes on if it ends a tree.
func (s *side) standing(id kcfg.NodeID) string {
	words := slices.Clone(s.marks[id])
	switch s.Graph.Successor(id).(type) {
	case nil:
		if s.Graph.Node(id).Terminal {
			words = append(words, "a terminal leaf")
		} else {
			words = append(words, "a leaf")
		}
	case *kcfg.Cover:
		words = append(words, "covered")
	case *kcfg.NDBranch:
		words = append(words, "a nondeterministic choice")
	default:
		words = append(words, "an inner node")
	}
	return strings.Join(words, ", ")
}

func (s *side) varsOf(node *kcfg.Node) term.Vars {
	if s.vars[node] == nil {
		s.vars[node] = node.Vars()
	}
	return s.vars[node]
}
