package pushdown

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// fuse joins a plain edge with the merged edge below it, where the split that was
// merged could have been lifted:
//
//	A --d--> B ==[(d1, PC1), …]==> M      becomes      A ==[(d+d1, PC1), …]==> M
func (p *pusher) fuse(source *kcfg.Node) bool {
	upper, ok := p.Graph.Successor(source.ID).(*kcfg.Edge)
	if !ok || upper.IsMerged() || p.IsPinned(upper.Target) {
		return false
	}
	lower, ok := p.Graph.Successor(upper.Target).(*kcfg.Edge)
	if !ok || !lower.IsMerged() || lower.Conditions() == nil {
		return false
	}
	middle, merged := p.Graph.Node(upper.Target), p.Graph.Node(lower.Target)
	if minimize.WhyNotLifted(p.Prover, source.CTerm, middle.CTerm, lower.Conditions()) != "" ||
		minimize.Captures(source.CTerm, middle.CTerm, merged.CTerm) != "" ||
		p.Prover.Exhaustive(source.Constraints, lower.Conditions()).Verdict != smt.Proved ||
		!p.staysDefined(source, merged, middle) {
		return false
	}
	first, fused := upper.Cases[0], &kcfg.Edge{Target: lower.Target}
	for _, c := range lower.Cases {
		if first.Depth+c.Depth > kcfg.MaxDepth {
			return false
		}
		fused.Cases = append(fused.Cases, kcfg.Case{Depth: first.Depth + c.Depth, Rules: slices.Concat(first.Rules, c.Rules), Condition: c.Condition})
	}
	p.Graph.Remove(middle.ID)
	p.Graph.Link(source.ID, fused)
	p.Record([]kcfg.NodeID{source.ID, merged.ID}, []kcfg.NodeID{middle.ID})
	return true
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
