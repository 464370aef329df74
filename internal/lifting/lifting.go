// Package lifting says when a split or an edge may start further up. minimize and
// pushdown share these rules, and verify has its own.
package lifting

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// WhyNot says why conditions that split the target of an edge cannot split
// its source instead, or returns "" if they can.
func WhyNot(prover *smt.Prover, source, target term.CTerm, conditions []*term.Term) string {
	if introduced := target.Vars().Minus(source.Vars()); len(introduced) > 0 {
		return fmt.Sprintf("the split stays below the edge that introduces %s", introduced[0].Name())
	}
	assumed := prover.Facts(source.Constraints...).Unsettled(target.Constraints)
	if assumed == nil {
		return ""
	}
	coverage := prover.Exhaustive(source.Constraints, conditions)
	switch {
	case coverage.Verdict == smt.Proved || prover.Proves(source.Constraints, assumed...):
		return ""
	case coverage.Verdict == smt.Refuted:
		return "the split stays below the edge whose assumptions it needs to cover its source"
	}
	return fmt.Sprintf("the split stays below an edge whose assumptions it may need to cover its source (%s)", coverage.Reason)
}

// Captures says why the edge from source to target cannot begin at start instead,
// or returns "" if it can: a new variable would become an old one.
func Captures(start, source, target term.CTerm) string {
	introduced := target.Vars().Minus(source.Vars())
	if len(introduced) == 0 {
		return ""
	}
	if again := introduced.Common(start.Vars()); len(again) > 0 {
		return fmt.Sprintf("the next edge introduces a variable %s, and an earlier node has another of that name", again[0].Name())
	}
	return ""
}

// Flattens reports whether a node's split can become part of a split above it:
// its branches only put conditions on the node's own variables.
func Flattens(g *kcfg.Graph, node *kcfg.Node, split *kcfg.Split) bool {
	vars := node.Vars()
	return !slices.ContainsFunc(split.Branches, func(b kcfg.Branch) bool {
		used := g.Node(b.Target).Vars().Union(term.FreeVars(b.CSubst.Condition(vars)...))
		return !b.CSubst.IsCondition() || len(used.Minus(vars)) > 0
	})
}
