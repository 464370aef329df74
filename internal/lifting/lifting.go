// Package lifting says when a split or an edge may start further up. minimize and
// pushdown share these rules, and verify has its own.
package lifting

import (
	"fmt"
	"slices"
	"sync"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// Rules answers for one graph. A method that returns a string says why something
// cannot be done, or returns "" if it can.
type Rules struct {
	prover *smt.Prover
	graph  *kcfg.Graph
	// resorted returns the names of the variables that occur at several sorts.
	resorted func() []string
}

// New returns the rules for a graph.
func New(prover *smt.Prover, g *kcfg.Graph) *Rules {
	return &Rules{prover, g, sync.OnceValue(func() (names []string) {
		for name, sorts := range g.VariableSorts() {
			if len(sorts) > 1 {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return names
	})}
}

// WhyNot says why conditions that split the target of an edge cannot split its source instead.
func (r *Rules) WhyNot(source, target term.CTerm, conditions []*term.Term) string {
	if introduced := target.Vars().Minus(source.Vars()); len(introduced) > 0 {
		return fmt.Sprintf("the split stays below the edge that introduces %s", introduced[0].Name())
	}
	if v := r.Narrowed(source, target); v != nil {
		return fmt.Sprintf("the split stays below the edge that takes %s to have sort %s", v.Name(), v.Sort())
	}
	assumed := r.Assumed(source, target)
	if assumed == nil {
		return ""
	}
	given := r.prover.Premises(source)
	coverage := r.prover.Exhaustive(given, conditions)
	switch {
	case coverage.Verdict == smt.Proved || r.prover.Proves(given, assumed...):
		return ""
	case coverage.Verdict == smt.Refuted:
		return "the split stays below the edge whose assumptions it needs to cover its source"
	}
	return fmt.Sprintf("the split stays below an edge whose assumptions it may need to cover its source (%s)", coverage.Reason)
}

// Assumed returns what an edge assumes: the constraints that it adds, and that the
// partial functions which it puts into the configuration are defined.
func (r *Rules) Assumed(source, target term.CTerm) []*term.Term {
	was, is := r.prover.Premises(source), r.prover.Premises(target)
	if slices.Equal(was, is) {
		return nil
	}
	stated := term.SetOf(target.Constraints)
	return slices.DeleteFunc(r.prover.Facts(was...).Unsettled(is), func(c *term.Term) bool {
		return !stated[c] && r.prover.IsCeilOfUnknown(c)
	})
}

// Forgets says why an edge from start cannot pass over middle, where it has assumed
// some constraints, and end at end: its rule would no longer ensure them.
func (r *Rules) Forgets(start, middle, end term.CTerm, assumed []*term.Term) string {
	if v := r.Narrowed(start, middle); v != nil && !r.hasSort(end, v) {
		return fmt.Sprintf("an edge takes %s to have sort %s, and the next node does not say so", v.Name(), v.Sort())
	}
	if len(assumed) == 0 {
		return ""
	}
	known := r.prover.Premises(end)
	if slices.Equal(r.prover.Premises(middle), known) {
		return ""
	}
	known = append(known, r.prover.Premises(start)...)
	for _, c := range r.prover.Facts(known...).Unsettled(assumed) {
		if !r.prover.Proves(known, c) {
			return fmt.Sprintf("an edge assumes %s, and the next node does not say so", c.Brief(80))
		}
	}
	return ""
}

// Captures says why the edge from source to target cannot begin at start instead: a
// new variable would become an old one.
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

// IsCondition reports whether a branch only puts constraints and equalities on the
// variables of its source: it introduces none, renames none, and narrows no sort.
func (r *Rules) IsCondition(source *kcfg.Node, branch kcfg.Branch) bool {
	vars, target := source.Vars(), r.graph.Node(branch.Target)
	used := target.Vars().Union(term.FreeVars(branch.CSubst.Condition(vars)...))
	return branch.CSubst.IsCondition() && len(used.Minus(vars)) == 0 && r.Narrowed(source.CTerm, target.CTerm) == nil
}

// Flattens reports whether a node's split can become part of a split above it.
func (r *Rules) Flattens(node *kcfg.Node, split *kcfg.Split) bool {
	return !slices.ContainsFunc(split.Branches, func(b kcfg.Branch) bool { return !r.IsCondition(node, b) })
}

// Narrowed returns a variable of from that to has at a sort which from does not imply.
func (r *Rules) Narrowed(from, to term.CTerm) *term.Term {
	for _, name := range r.resorted() {
		for _, v := range to.Occurrences(name) {
			if len(from.Occurrences(name)) > 0 && !r.hasSort(from, v) {
				return v
			}
		}
	}
	return nil
}

// hasSort reports whether a state has a variable at its sort, or at a subsort.
func (r *Rules) hasSort(state term.CTerm, v *term.Term) bool {
	return v.Sort() == "" || v.Sort() == term.SortK || slices.ContainsFunc(state.Occurrences(v.Name()), func(own *term.Term) bool {
		return r.prover.Definition().Join(own.Sort(), v.Sort()) == v.Sort()
	})
}
