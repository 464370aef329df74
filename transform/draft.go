package transform

import (
	"maps"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/verify"
)

// Draft is a graph that is being rewritten, and is not yet proved.
type Draft struct {
	Graph  *kcfg.Graph
	Prover *smt.Prover

	original     *kcfg.Graph
	pinned       map[kcfg.NodeID]bool
	open         resumption
	held         map[kcfg.NodeID]string
	steps        map[kcfg.NodeID][]*step
	apart        map[kcfg.NodeID]string
	assumedTotal map[string]bool
}

// step is one change, known by the nodes that must be left alone to undo it.
type step struct{ involved []kcfg.NodeID }

func newDraft(p *proof.Proof, prover *smt.Prover, held map[kcfg.NodeID]string) *Draft {
	return &Draft{
		open:  resumptionOf(p),
		Graph: p.Graph.Clone(), Prover: prover, original: p.Graph, pinned: pinnedNodes(p), held: held,
		steps: map[kcfg.NodeID][]*step{}, apart: maps.Clone(held), assumedTotal: map[string]bool{},
	}
}

func pinnedNodes(p *proof.Proof) map[kcfg.NodeID]bool {
	g, pinned := p.Graph, map[kcfg.NodeID]bool{p.Init: true, p.Target: true}
	for _, id := range p.Bounded {
		pinned[id] = true
	}
	for id := range p.Refutations {
		pinned[id] = true
	}
	for _, id := range g.Aliases {
		pinned[id] = true
	}
	sources := g.Predecessors()
	for _, id := range g.IDs() {
		if node := g.Node(id); len(sources[id]) != 1 || node.Stuck || node.Vacuous || node.Other != nil {
			pinned[id] = true
		}
		switch successor := g.Successor(id).(type) {
		case *kcfg.Cover, *kcfg.NDBranch:
			for _, target := range successor.Targets() {
				pinned[target] = true
			}
		}
	}
	return pinned
}

// IsPinned reports whether a node must stay: it is init, the target, a root, a
// join, a cover's or a choice's target, it is aliased, marked or held, or pyk may
// count it as a loop head.
func (d *Draft) IsPinned(id kcfg.NodeID) bool { return d.isRoot(id) || d.IsHeld(id) }

func (d *Draft) isRoot(id kcfg.NodeID) bool { return d.pinned[id] || d.open.history[id] }

// Pin makes a node stay, once a rewrite has made a join of it.
func (d *Draft) Pin(id kcfg.NodeID) { d.pinned[id] = true }

// IsNew reports whether a rewrite has added the node.
func (d *Draft) IsNew(id kcfg.NodeID) bool { return d.original.Node(id) == nil }

// IsHeld reports whether a step that involved the node could not be proved.
func (d *Draft) IsHeld(id kcfg.NodeID) bool { return d.held[id] != "" }

// Roots returns, in order, nodes from which all that can be rewritten is reached.
func (d *Draft) Roots() []kcfg.NodeID {
	var roots []kcfg.NodeID
	for _, id := range d.Graph.IDs() {
		if d.isRoot(id) {
			roots = append(roots, id)
		}
	}
	return roots
}

// Record notes a step. If verify finds fault with a touched node, the involved
// nodes are held in the next draft.
func (d *Draft) Record(touched, involved []kcfg.NodeID) {
	s := &step{involved}
	for _, id := range touched {
		d.steps[id] = append(d.steps[id], s)
	}
}

// Explain tells the user why a node was left as it is. An empty reason takes that back.
func (d *Draft) Explain(id kcfg.NodeID, reason string) {
	if !d.IsHeld(id) {
		d.apart[id] = reason
	}
}

// AssumeTotal tells the user that a label was taken as total without a definition.
func (d *Draft) AssumeTotal(label string) { d.assumedTotal[label] = true }

// holdBack holds the last step at each finding, and reports whether there was any.
func (d *Draft) holdBack(findings []verify.Finding) bool {
	known, undone := len(d.held), map[*step]bool{}
	for _, f := range findings {
		_ = d.holdLast(d.steps[f.Node], f, undone) || d.holdLast(d.steps[f.From], f, undone)
	}
	if len(d.held) == known {
		for _, id := range d.Graph.IDs() {
			d.holdLast(d.steps[id], findings[0], undone)
		}
	}
	return len(d.held) > known
}

func (d *Draft) holdLast(steps []*step, f verify.Finding, undone map[*step]bool) bool {
	for i := len(steps) - 1; i >= 0; i-- {
		if undone[steps[i]] {
			return true
		}
		for _, id := range steps[i].involved {
			if !d.IsHeld(id) && d.original.Node(id) != nil {
				d.held[id], undone[steps[i]] = "a step was left out, because verify did not prove it: "+f.Message, true
			}
		}
		if undone[steps[i]] {
			return true
		}
	}
	return false
}
