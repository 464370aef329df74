package transform

import (
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

// A leaf is open if a prover may yet go on from it or refute it: any but the target
// and a vacuous one. No prover resumes a bare graph, so that has none.

func openLeaves(p *proof.Proof) []kcfg.NodeID {
	if p.IsBare() {
		return nil
	}
	var leaves []kcfg.NodeID
	for id, standing := range p.Standings() {
		if standing != proof.LeafTarget && standing != proof.LeafVacuous {
			leaves = append(leaves, id)
		}
	}
	return leaves
}

// AboveOpenLeaves returns the open leaves, and the nodes that lead to one without a cover.
func (d *Draft) AboveOpenLeaves() map[kcfg.NodeID]bool {
	return ancestors(d.Graph, d.open, func(kcfg.NodeID) bool { return true })
}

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

// loopHistory returns the nodes that pyk may count as earlier loop heads of a pending
// leaf, if loops are bounded. Only the semantics knows which of them are.
func loopHistory(p *proof.Proof) map[kcfg.NodeID]bool {
	var pending []kcfg.NodeID
	for id, standing := range p.Standings() {
		if standing == proof.LeafPending && p.BMCDepth != nil {
			pending = append(pending, id)
		}
	}
	return ancestors(p.Graph, pending, func(kcfg.NodeID) bool { return true })
}

// lastSplits returns the source of the last split above each open leaf, and what lies between.
func lastSplits(g *kcfg.Graph, leaves []kcfg.NodeID) map[kcfg.NodeID]bool {
	return ancestors(g, leaves, func(id kcfg.NodeID) bool {
		_, isSplit := g.Successor(id).(*kcfg.Split)
		return !isSplit
	})
}

// IsLastSplit reports whether a node's split is the last above an open leaf. pyk
// refutes such a leaf by its branch's condition and the constraints of that node.
func (d *Draft) IsLastSplit(id kcfg.NodeID) bool { return d.lastSplits[id] }
