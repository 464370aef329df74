package pushdown

import (
	"context"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

// Expand returns the proof with a branch and a plain edge for each case of its
// merged edges, verified. It restores the meaning of the branches, not their ids,
// and leaves p as it is.
func Expand(ctx context.Context, p *proof.Proof, options verify.Options) (*transform.Result, error) {
	return transform.Run(ctx, p, options, func(d *transform.Draft) error {
		d.DisregardOpenLeaves() // it removes only nodes that a merge made
		return editor{d}.expandAll(func(*kcfg.Merge) bool { return true })
	})
}

// expandAll expands the merged edges whose ends qualify. A nil end is one in which the cases meet.
func (e editor) expandAll(qualifies func(*kcfg.Merge) bool) error {
	seen := map[kcfg.NodeID]bool{}
	for queue := e.Roots(); len(queue) > 0 && e.Prover.Err() == nil; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			seen[id] = true
			e.expandAt(e.Graph.Node(id), qualifies)
			queue = append(queue, e.Graph.Targets(id)...)
		}
	}
	return e.Prover.Err()
}

// expandAt expands the merged edge from a node, or those from the branches of its split.
func (e editor) expandAt(source *kcfg.Node, qualifies func(*kcfg.Merge) bool) {
	var arms []arm
	var involved []kcfg.NodeID
	try := func(id kcfg.NodeID, expand func(*expansion) ([]arm, error)) bool {
		x := &expansion{editor: e}
		expanded, err := expand(x)
		if err != nil {
			e.remove(x.created)
			e.Explain(id, "its merged edge stays, because "+err.Error())
			return false
		}
		e.remove(x.obsolete)
		e.Record(x.created, []kcfg.NodeID{id})
		arms, involved = append(arms, expanded...), append(involved, id)
		return true
	}
	switch successor := e.Graph.Successor(source.ID).(type) {
	case *kcfg.Edge:
		if successor.IsMerged() && !e.IsHeld(source.ID) && qualifies(e.Graph.Merge(source.ID)) {
			try(source.ID, func(x *expansion) ([]arm, error) { return x.edge(source, successor) })
		}
	case *kcfg.Split:
		if !slices.ContainsFunc(successor.Targets(), e.hasMergedEdge) {
			return
		}
		vars := source.Vars()
		for _, branch := range successor.Branches {
			a := e.branchArm(vars, branch)
			if !e.isPartialMerge(source, a) || !qualifies(e.Graph.Merge(a.head)) ||
				!try(a.head, func(x *expansion) ([]arm, error) { return x.branch(a) }) {
				arms = append(arms, a)
			}
		}
	}
	if involved != nil {
		e.Record(slices.Concat(e.attach(source, arms), []kcfg.NodeID{source.ID}), involved)
	}
}

func (e editor) hasMergedEdge(id kcfg.NodeID) bool {
	edge, ok := e.Graph.Successor(id).(*kcfg.Edge)
	return ok && edge.IsMerged()
}
