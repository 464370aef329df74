package pushdown

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/lifting"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// fuse joins the plain edges below a node with the merged edge that they lead to, as
// far up as the split that was merged could have been lifted:
//
//	A --d--> B ==[(d1, PC1), …]==> M      becomes      A ==[(d+d1, PC1), …]==> M
//
// It reports whether the node itself now has the merged edge.
func (p *pusher) fuse(top *kcfg.Node) bool {
	chain := []*kcfg.Node{top}
	edge, _ := p.Graph.Successor(top.ID).(*kcfg.Edge)
	for edge != nil && !edge.IsMerged() && !p.IsPinned(edge.Target) {
		chain = append(chain, p.Graph.Node(edge.Target))
		edge, _ = p.Graph.Successor(edge.Target).(*kcfg.Edge)
	}
	if edge == nil || !edge.IsMerged() || edge.Conditions() == nil {
		return false
	}
	start := len(chain) - 1
	for start > 0 && p.liftsOver(chain[start-1], chain[start], edge) {
		start--
	}
	var depth int
	var rules []string
	var passed []kcfg.NodeID
	for i := start; i+1 < len(chain); i++ {
		step := p.Graph.Successor(chain[i].ID).(*kcfg.Edge).Cases[0]
		depth, rules, passed = depth+step.Depth, append(rules, step.Rules...), append(passed, chain[i+1].ID)
	}
	fused := &kcfg.Edge{Target: edge.Target}
	for _, c := range edge.Cases {
		fused.Cases = append(fused.Cases, kcfg.Case{Depth: depth + c.Depth, Rules: slices.Concat(rules, c.Rules), Condition: c.Condition})
	}
	if passed == nil || slices.ContainsFunc(fused.Cases, func(c kcfg.Case) bool { return c.Depth > kcfg.MaxDepth }) {
		return false
	}
	p.remove(passed)
	p.Graph.Link(chain[start].ID, fused)
	p.Record([]kcfg.NodeID{chain[start].ID, edge.Target}, passed)
	return start == 0
}

// liftsOver reports whether a merged edge that could start at middle can start at source.
func (p *pusher) liftsOver(source, middle *kcfg.Node, edge *kcfg.Edge) bool {
	merged, conditions := p.Graph.Node(edge.Target), edge.Conditions()
	return lifting.WhyNot(p.Prover, source.CTerm, middle.CTerm, conditions) == "" &&
		lifting.Captures(source.CTerm, middle.CTerm, merged.CTerm) == "" &&
		p.Prover.Exhaustive(source.Constraints, conditions).Verdict == smt.Proved &&
		p.staysDefined(source, merged, middle)
}

// staysDefined reports whether source makes defined all that middle did of the merged node's constraints.
func (p *pusher) staysDefined(source, merged, middle *kcfg.Node) bool {
	defined := true
	term.Walk(func(t *term.Term) bool {
		if smt.TotalityOf(p.Prover.Definition(), t) >= smt.Division && p.Prover.Proves(middle.Constraints, term.Ceil(t)) {
			defined = defined && p.Prover.Proves(source.Constraints, term.Ceil(t))
		}
		return defined
	}, merged.Constraints...)
	return defined
}
