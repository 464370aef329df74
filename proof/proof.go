package proof

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// Proof is a graph with what a prover recorded about it.
type Proof struct {
	// ID is the name of the proof's directory, as in pyk.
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

	kind    string            // pyk's "type"
	carried map[string][]byte // the JSON of the keys that are written back as they came
	bare    bool              // made from a graph alone
	origin  *origin
}

// WithGraph returns a copy of the proof that has another graph.
func (p *Proof) WithGraph(g *kcfg.Graph) *Proof {
	changed := *p
	changed.Graph = g
	return &changed
}

// Without returns a copy of the proof that lacks some of its direct subproofs.
// Those without a graph stay, since refuted nodes name them.
func (p *Proof) Without(drop func(subproof *Proof) bool) *Proof {
	changed := *p
	changed.Subproofs = slices.DeleteFunc(slices.Clone(p.Subproofs), func(sub *Proof) bool { return sub.Graph != nil && drop(sub) })
	return &changed
}

// IsBare reports whether the proof was made from a graph alone, so that no prover can resume it.
func (p *Proof) IsBare() bool { return p.bare }

// FromGraph makes a proof of a bare graph. Init is the lowest node that only
// covers lead to, if anything does, or else the lowest node. Target is the lowest
// other such node that is a leaf, or 0.
func FromGraph(g *kcfg.Graph) *Proof {
	ids := g.IDs()
	entered := map[kcfg.NodeID]bool{}
	for _, id := range ids {
		if _, isCover := g.Successor(id).(*kcfg.Cover); !isCover {
			for _, target := range g.Targets(id) {
				entered[target] = true
			}
		}
	}
	p := &Proof{Graph: g, bare: true}
	for _, id := range ids {
		switch {
		case entered[id]:
		case p.Init == 0:
			p.Init = id
		case p.Target == 0 && g.Successor(id) == nil:
			p.Target = id
		}
	}
	if p.Init == 0 && len(ids) > 0 {
		p.Init = ids[0]
	}
	return p
}

// Dependencies returns the subproofs, and theirs in turn, each once and after
// those that it depends on.
func (p *Proof) Dependencies() []*Proof { return p.DependenciesExcept(nil) }

// DependenciesExcept is Dependencies without the subproofs that skip names, and
// those that only they lead to.
func (p *Proof) DependenciesExcept(skip func(id string) bool) []*Proof {
	var order []*Proof
	seen := map[*Proof]bool{}
	var visit func(*Proof)
	visit = func(q *Proof) {
		if q == nil || seen[q] {
			return
		}
		seen[q] = true
		if q != p && skip != nil && skip(q.ID) {
			return
		}
		for _, sub := range q.Subproofs {
			visit(sub)
		}
		order = append(order, q)
	}
	visit(p)
	return slices.Clip(order[:len(order)-1])
}

// InitialConfig returns the configuration of the init node, or #Top if there is none.
func (p *Proof) InitialConfig() *term.Term {
	if p == nil || p.Graph == nil || p.Graph.Node(p.Init) == nil {
		return term.Top
	}
	return p.Graph.Node(p.Init).Config
}
