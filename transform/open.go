package transform

import (
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

// A leaf is open if a prover may yet go on from it or refute it: any but the target
// and a vacuous one. No prover resumes a bare graph, so that has none.

// resumption is what a prover that resumes a proof needs of its graph.
type resumption struct {
	leaves []kcfg.NodeID
	// history holds the nodes that pyk may count as earlier loop heads of a pending leaf,
	// if loops are bounded. Only the semantics knows which of them are.
	history map[kcfg.NodeID]bool
	// lastSplits holds the source of the last split above each leaf, and what lies between.
	lastSplits map[kcfg.NodeID]bool
}

func resumptionOf(p *proof.Proof) (r resumption) {
	if p.IsBare() {
		return r
	}
	var counting []kcfg.NodeID
	for id, standing := range p.Standings() {
		if standing != proof.LeafTarget && standing != proof.LeafVacuous {
			r.leaves = append(r.leaves, id)
		}
		if standing == proof.LeafPending && p.BMCDepth != nil {
			counting = append(counting, id)
		}
	}
	r.history = ancestors(p.Graph, counting, func(kcfg.NodeID) bool { return true })
	for _, id := range p.Graph.IDs() {
		// A merge made these, or has already cut the path that pyk counts along.
		if edge, ok := p.Graph.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() {
			delete(r.history, id)
			delete(r.history, edge.Target)
		}
	}
	r.lastSplits = ancestors(p.Graph, r.leaves, func(id kcfg.NodeID) bool {
		_, isSplit := p.Graph.Successor(id).(*kcfg.Split)
		return !isSplit
	})
	return r
}

// DisregardOpenLeaves lets the rewrites treat the proof as one that nobody resumes.
func (d *Draft) DisregardOpenLeaves() { d.open = resumption{} }

// AboveOpenLeaves returns the open leaves, and the nodes that lead to one without a cover.
func (d *Draft) AboveOpenLeaves() map[kcfg.NodeID]bool {
	return ancestors(d.Graph, d.open.leaves, func(kcfg.NodeID) bool { return true })
}

// IsLastSplit reports whether a node's split is the last above an open leaf. pyk
// refutes such a leaf by its branch's condition and the constraints of that node.
func (d *Draft) IsLastSplit(id kcfg.NodeID) bool { return d.open.lastSplits[id] }

// ancestors returns the leaves and the nodes above them, as far up as goesOn allows.
func ancestors(g *kcfg.Graph, leaves []kcfg.NodeID, goesOn func(kcfg.NodeID) bool) map[kcfg.NodeID]bool {
	found := map[kcfg.NodeID]bool{}
	if len(leaves) == 0 {
		return found
	}
	sources := g.Predecessors()
	for queue := append([]kcfg.NodeID(nil), leaves...); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if _, isCovered := g.Successor(id).(*kcfg.Cover); !found[id] && !isCovered {
			if found[id] = true; goesOn(id) {
				queue = append(queue, sources[id]...)
			}
		}
	}
	return found
}
