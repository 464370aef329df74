package minimize

import (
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
}

func (r run) along(edge *kcfg.Edge) run {
	r.depth, r.rules = r.depth+edge.Cases[0].Depth, append(r.rules, edge.Cases[0].Rules...)
	return r
}

func (r run) narrowed(by term.CSubst) run {
	csubst := then(r.csubst, by)
	r.start, r.csubst = by.Apply(r.start), &csubst
	return r
}

// follow takes a run that has come to a node as far as it can go.
func (r *region) follow(current run, at kcfg.NodeID) {
	for !r.IsPinned(at) {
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
		if reason := lifting.Captures(current.start, node.CTerm, r.Graph.Node(edge.Target).CTerm); reason != "" {
			r.Explain(at, reason)
			break
		}
		r.removed = append(r.removed, at)
		current, at = current.along(edge), edge.Target
	}
	r.arms = append(r.arms, arm{
		csubst: then(current.csubst, term.CSubst{}), state: current.start,
		edge: kcfg.NewEdge(at, current.depth, slices.Clone(current.rules)...),
	})
}

func (r *region) lifts(current run, node *kcfg.Node, split *kcfg.Split) bool {
	reason := "the split introduces or renames variables"
	if slices.ContainsFunc(split.Branches, r.isPartialMerge) {
		reason = "the split is what a merge left, and stays with its merged edge"
	} else if lifting.Flattens(r.Graph, node, split) {
		reason = lifting.WhyNot(r.Prover, current.start, node.CTerm, split.Conditions(node.Vars()))
	}
	r.Explain(node.ID, reason)
	return reason == ""
}

// isPartialMerge finds a branch that stands for several. Lifted, it would be at the end
// of an edge that verify cannot compare with any of the unmerged proof.
func (r *region) isPartialMerge(branch kcfg.Branch) bool {
	edge, ok := r.Graph.Successor(branch.Target).(*kcfg.Edge)
	return ok && edge.IsMerged() && slices.ContainsFunc(branch.CSubst.Constraints, func(c *term.Term) bool { return c.Is("#Or", 2) })
}
