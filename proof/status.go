package proof

import (
	"cmp"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
)

// Status is how far a proof has come, in pyk's words.
type Status string

// The statuses of a proof.
const (
	Passed  Status = "PASSED"
	Pending Status = "PENDING"
	Failed  Status = "FAILED"
)

// Standing is what a leaf means for its proof.
type Standing string

// The standings of a leaf. Where several hold, the first of them counts.
const (
	NotLeaf     Standing = ""
	LeafTarget  Standing = "target"
	LeafRefuted Standing = "refuted"
	LeafVacuous Standing = "vacuous"
	LeafBounded Standing = "bounded"
	LeafFailing Standing = "failing" // terminal or stuck
	LeafPending Standing = "pending"
)

// Standing returns the standing of one node. Use Standings for many.
func (p *Proof) Standing(id kcfg.NodeID) Standing {
	return p.standing(id, slices.Contains(p.Bounded, id))
}

// Standings returns the standing of every leaf, reachable or not.
func (p *Proof) Standings() map[kcfg.NodeID]Standing {
	if p.Graph == nil {
		return nil
	}
	bounded := map[kcfg.NodeID]bool{}
	for _, id := range p.Bounded {
		bounded[id] = true
	}
	standings := map[kcfg.NodeID]Standing{}
	for _, id := range p.Graph.IDs() {
		if standing := p.standing(id, bounded[id]); standing != NotLeaf {
			standings[id] = standing
		}
	}
	return standings
}

func (p *Proof) standing(id kcfg.NodeID, bounded bool) Standing {
	if p.Graph == nil || p.Graph.Node(id) == nil || p.Graph.Successor(id) != nil {
		return NotLeaf
	}
	_, refuted := p.Refutations[id]
	switch node := p.Graph.Node(id); {
	case id == p.Target:
		return LeafTarget
	case refuted:
		return LeafRefuted
	case node.Vacuous:
		return LeafVacuous
	case bounded:
		return LeafBounded
	case node.Terminal || node.Stuck:
		return LeafFailing
	}
	return LeafPending
}

// Status returns the status that pyk gives: an admitted proof has passed, and any
// other is as bad as its worst leaf or subproof.
func (p *Proof) Status() Status { return p.status(map[*Proof]Status{}) }

// status adds the subproofs' statuses to those that are known.
func (p *Proof) status(known map[*Proof]Status) Status {
	if p.Admitted {
		return Passed
	}
	status := p.OwnStatus()
	for _, sub := range p.Subproofs {
		if sub != nil && known[sub] == "" {
			known[sub] = Passed // ends a cycle, which Validate reports
			known[sub] = sub.status(known)
		}
		status = worse(status, cmp.Or(known[sub], Passed))
	}
	return status
}

// ShownStatus is Status, but "" for a graph with no target to reach, such as an
// exploration: its ends are not failures.
func (p *Proof) ShownStatus() Status {
	if p.Graph != nil && p.Target == 0 {
		return ""
	}
	return p.Status()
}

// OwnStatus is the status that the proof would have with no subproofs, and not admitted.
func (p *Proof) OwnStatus() Status {
	if p.Graph == nil {
		return p.implicationStatus()
	}
	status := Passed
	for _, standing := range p.Standings() {
		switch standing {
		case LeafFailing:
			return Failed
		case LeafPending:
			status = Pending
		}
	}
	return status
}

// A prover that has tried an implication records both sides simplified, and a
// substitution if it holds.
func (p *Proof) implicationStatus() Status {
	switch {
	case p.carried["simplified_antecedent"] == nil || p.carried["simplified_consequent"] == nil:
		return Pending
	case p.carried["csubst"] == nil:
		return Failed
	}
	return Passed
}

func worse(a, b Status) Status {
	if a == Failed || b == Passed {
		return a
	}
	return b
}
