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
	for start > 0 && p.liftsOver(chain[start-1], chain[start], chain[len(chain)-1]) {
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

// liftsOver reports whether the merged edge from last, which could start at middle, can start at source.
func (p *pusher) liftsOver(source, middle, last *kcfg.Node) bool {
	edge := p.Graph.Successor(last.ID).(*kcfg.Edge)
	merged, conditions := p.Graph.Node(edge.Target), edge.Conditions()
	// expand makes the branches below the merged node the ends of the edge.
	ends, assumed := []kcfg.NodeID{merged.ID}, p.rules.Assumed(source.CTerm, middle.CTerm)
	if split, ok := p.Graph.Successor(merged.ID).(*kcfg.Split); ok {
		ends = append(ends, split.Targets()...)
	}
	forgets := func(end kcfg.NodeID) bool {
		return p.rules.Forgets(source.CTerm, middle.CTerm, p.Graph.Node(end).CTerm, assumed) != ""
	}
	return p.rules.WhyNot(source.CTerm, middle.CTerm, conditions) == "" &&
		!slices.ContainsFunc(ends, forgets) &&
		lifting.Captures(source.CTerm, middle.CTerm, merged.CTerm) == "" &&
		p.Prover.Exhaustive(source.Constraints, conditions).Verdict == smt.Proved &&
		p.staysDefined(source, last)
}

// staysDefined reports whether source makes defined what is under the merged node's guards.
func (p *pusher) staysDefined(source, last *kcfg.Node) bool {
	m := p.Graph.Merge(last.ID)
	if m == nil {
		return true
	}
	merged := p.Graph.Node(p.Graph.Targets(last.ID)[0])
	return p.Prover.DefinedIn(source.And(m.Shared...)).Has(term.SetOf(m.Shared).Outside(merged.Constraints)...)
}
