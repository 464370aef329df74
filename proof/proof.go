package proof

import "github.com/kcfgtool/kcfgtool/kcfg"

// Proof is a graph with what a prover recorded about it.
type Proof struct {
	ID string
	// Graph is nil for a proof that is not a reachability proof, such as a refutation.
	Graph *kcfg.Graph
	// Target is 0 if a bare graph has no node that looks like one.
	Init, Target kcfg.NodeID
	Bounded      []kcfg.NodeID
	// Refutations names, for each refuted node, the subproof that refutes it.
	Refutations map[kcfg.NodeID]string
	Subproofs   []*Proof
	Circularity bool
	Admitted    bool
	// BMCDepth is nil unless loops were bounded.
	BMCDepth *int
}

// WithGraph returns a copy of the proof that has another graph.
func (p *Proof) WithGraph(g *kcfg.Graph) *Proof {
	changed := *p
	changed.Graph = g
	return &changed
}
