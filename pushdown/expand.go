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
		e, seen := editor{d}, map[kcfg.NodeID]bool{}
		for queue := d.Roots(); len(queue) > 0 && d.Prover.Err() == nil; queue = queue[1:] {
			if id := queue[0]; !seen[id] {
				seen[id] = true
				e.expandAt(d.Graph.Node(id))
				queue = append(queue, d.Graph.Targets(id)...)
			}
		}
		return d.Prover.Err()
	})
}

// expandAt expands the merged edge from a node, or those from the branches of its split.
func (e editor) expandAt(source *kcfg.Node) {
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
		if successor.IsMerged() && !e.IsHeld(source.ID) {
			try(source.ID, func(x *expansion) ([]arm, error) { return x.edge(source, successor) })
		}
	case *kcfg.Split:
		vars := source.Vars()
		for _, branch := range successor.Branches {
			a := e.branchArm(vars, branch)
			if e.IsPinned(a.head) || !isPartialMerge(a) || !try(a.head, func(x *expansion) ([]arm, error) { return x.branch(a) }) {
				arms = append(arms, a)
			}
		}
	}
	if involved != nil {
		e.Record(slices.Concat(e.attach(source, arms), []kcfg.NodeID{source.ID}), involved)
	}
}
