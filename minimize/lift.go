package minimize

import (
	"cmp"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/lifting"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// run is an edge in the making. It grows by the edges that it meets,
//
//	A --m--> B --n--> C      becomes      A --m+n--> C
//
// and forks at the splits, whose conditions narrow its start:
//
//	A --m--> B --c--> C      becomes      A --c--> A∧c --m--> C
type run struct {
	start term.CTerm
	// csubst leads from the region's top to start.
	csubst *term.CSubst
	depth  int
	// rules shares its array with the run's forks, which are followed one at a time.
	rules []string
	// assumed holds the constraints that its edges added, and shares its array likewise.
	assumed []*term.Term
}

func (r *region) along(current run, source *kcfg.Node, edge *kcfg.Edge) run {
	current.depth, current.rules = current.depth+edge.Cases[0].Depth, append(current.rules, edge.Cases[0].Rules...)
	current.assumed = append(current.assumed, r.rules.Assumed(source.CTerm, r.Graph.Node(edge.Target).CTerm)...)
	return current
}

func (r run) narrowed(by term.CSubst) run {
	csubst := then(r.csubst, by)
	r.start, r.csubst = by.Apply(r.start), &csubst
	if subst := by.Subst.Trim(); subst != nil {
		r.assumed = term.Each(r.assumed, subst.Applier())
	}
	return r
}

// follow takes a run that has come to a node as far as it can go.
func (r *region) follow(current run, at kcfg.NodeID) {
	for !r.IsPinned(at) && !r.ends[at] {
		node := r.Graph.Node(at)
		if split, ok := r.Graph.Successor(at).(*kcfg.Split); ok && r.lifts(current, node, split) {
			r.removed = append(r.removed, at)
			for _, branch := range split.Branches {
				r.follow(current.narrowed(branch.CSubst), branch.Target)
			}
			return
		}
		edge, ok := r.Graph.Successor(at).(*kcfg.Edge)
		if !ok || edge.IsMerged() || current.depth+edge.Cases[0].Depth > kcfg.MaxDepth {
			break
		}
		if reason := r.whyEdgeStays(current, node, edge); reason != "" {
			r.Explain(at, reason)
			break
		}
		r.removed = append(r.removed, at)
		current, at = r.along(current, node, edge), edge.Target
	}
	r.arms = append(r.arms, arm{
		csubst: then(current.csubst, term.CSubst{}), state: current.start,
		edge: kcfg.NewEdge(at, current.depth, slices.Clone(current.rules)...),
	})
}

func (r *region) whyEdgeStays(current run, node *kcfg.Node, edge *kcfg.Edge) string {
	next := r.Graph.Node(edge.Target).CTerm
	return cmp.Or(lifting.Captures(current.start, node.CTerm, next), r.rules.Forgets(current.start, node.CTerm, next, current.assumed))
}

func (r *region) lifts(current run, node *kcfg.Node, split *kcfg.Split) bool {
	reason := r.whySplitStays(current, node, split)
	r.Explain(node.ID, reason)
	return reason == ""
}

func (r *region) whySplitStays(current run, node *kcfg.Node, split *kcfg.Split) string {
	if slices.ContainsFunc(split.Branches, r.isPartialMerge) {
		return "the split is what a merge left, and stays with its merged edge"
	}
	if !r.rules.Flattens(node, split) {
		return "the split introduces or renames variables, or narrows their sorts"
	}
	if reason := r.rules.WhyNot(current.start, node.CTerm, split.Conditions(node.Vars())); reason != "" {
		return reason
	}
	if r.IsLastSplit(node.ID) && (substitutes(current.csubst) || !r.Prover.Proves(r.Prover.Premises(current.start), current.assumed...)) {
		return "the split stays, so that pyk can still refute the leaves below it"
	}
	for _, branch := range split.Branches {
		if current.assumed == nil && !r.IsNew(branch.Target) {
			continue
		}
		lifted, head := current.narrowed(branch.CSubst), r.Graph.Node(branch.Target)
		reason := r.rules.Forgets(lifted.start, branch.CSubst.Apply(node.CTerm), head.CTerm, lifted.assumed)
		// No edge may end at a branch that an expansion made: the input has no such node.
		if edge, ok := r.Graph.Successor(head.ID).(*kcfg.Edge); ok && r.IsNew(head.ID) {
			reason = cmp.Or(reason, r.whyEdgeStays(lifted, head, edge))
		}
		if reason != "" {
			return reason
		}
	}
	return ""
}

// isPartialMerge finds a branch that stands for several. Lifted, it would be at the end
// of an edge that verify cannot compare with any of the unmerged proof.
func (r *region) isPartialMerge(branch kcfg.Branch) bool {
	edge, ok := r.Graph.Successor(branch.Target).(*kcfg.Edge)
	return ok && edge.IsMerged() && slices.ContainsFunc(branch.CSubst.Constraints, func(c *term.Term) bool { return c.Is("#Or", 2) })
}
