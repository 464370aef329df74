package minimize

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/lifting"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
)

// region is all that lies between one node that stays and the next ones. It
// becomes at most one split, and one edge below each branch:
//
//	    A                      A
//	    |                 c1 / | \ c2 ∧ c4
//	    B                  A1  A2  A3
//	c1 / \ c2              |   |   |
//	  C   D      becomes   C   E   F
//	  c3 / \ c4
//	    E   F
type region struct {
	*transform.Draft
	rules   *lifting.Rules
	top     *kcfg.Node
	ends    map[kcfg.NodeID]bool
	arms    []arm
	removed []kcfg.NodeID
}

// arm is one path through a region.
type arm struct {
	csubst term.CSubst
	// head is the branch of the new split, or 0 for a new node with this state.
	head  kcfg.NodeID
	state term.CTerm
	edge  *kcfg.Edge // nil if the path ends at head
}

// Regions returns a function that minimizes what lies between one node of a draft and
// the next that must stay, or are among ends. It returns the nodes at which it stopped.
func Regions(d *transform.Draft) func(top kcfg.NodeID, ends map[kcfg.NodeID]bool) []kcfg.NodeID {
	rules := lifting.New(d.Prover, d.Graph)
	return func(top kcfg.NodeID, ends map[kcfg.NodeID]bool) []kcfg.NodeID {
		return (&region{Draft: d, rules: rules, top: d.Graph.Node(top), ends: ends}).rebuild()
	}
}

func (r *region) rebuild() []kcfg.NodeID {
	top := r.top.ID
	if r.descend(r.top, nil); len(r.arms) == 1 && r.arms[0].edge == nil {
		return r.Graph.Targets(top)
	}
	var ends []kcfg.NodeID
	for _, a := range r.arms {
		if a.edge != nil {
			ends = append(ends, a.edge.Target)
		} else {
			ends = append(ends, a.head)
		}
	}
	if len(r.removed) > 0 {
		r.Record(slices.Concat(r.replace(), ends, []kcfg.NodeID{top}), r.removed)
	}
	return ends
}

// replace puts the arms in the region's place, and returns their heads.
func (r *region) replace() []kcfg.NodeID {
	for _, id := range r.removed {
		r.Graph.Remove(id)
	}
	split, known := &kcfg.Split{}, term.SetOf(r.top.Constraints)
	for _, a := range r.arms {
		if a.head == 0 {
			a.head = r.Graph.Add(a.state)
		}
		if a.edge != nil {
			r.Graph.Link(a.head, a.edge)
		}
		if a.csubst.IsCondition() {
			a.csubst.Constraints = known.Outside(a.csubst.Constraints)
		}
		split.Branches = append(split.Branches, kcfg.Branch{Target: a.head, CSubst: a.csubst})
	}
	if len(r.arms) > 1 {
		r.Graph.Link(r.top.ID, split)
	}
	return split.Targets()
}

// descend goes through a node that splits alone lead to, by way of csubst.
func (r *region) descend(node *kcfg.Node, csubst *term.CSubst) {
	found := len(r.arms)
	switch successor := r.Graph.Successor(node.ID).(type) {
	case *kcfg.Split:
		if node != r.top && (!r.rules.Flattens(node, successor) || r.IsLastSplit(node.ID) && substitutes(csubst)) {
			break
		}
		for _, branch := range successor.Branches {
			child, through := r.Graph.Node(branch.Target), then(csubst, branch.CSubst)
			if r.IsPinned(child.ID) || !r.rules.IsCondition(node, branch) {
				r.arms = append(r.arms, arm{csubst: through, head: child.ID})
			} else {
				r.descend(child, &through)
			}
		}
	case *kcfg.Edge:
		if !successor.IsMerged() {
			r.follow(r.along(run{start: node.CTerm, csubst: csubst}, node, successor), successor.Target)
		}
	}
	switch added := r.arms[found:]; {
	case len(added) == 0:
		r.arms = append(r.arms, arm{csubst: then(csubst, term.CSubst{}), head: node.ID})
	case len(added) == 1:
		added[0].head = node.ID
	case node != r.top:
		r.removed = append(r.removed, node.ID)
	}
}

func then(first *term.CSubst, second term.CSubst) term.CSubst {
	if first == nil {
		return second
	}
	return first.Then(second)
}

func substitutes(csubst *term.CSubst) bool { return csubst != nil && csubst.Subst.Trim() != nil }
