package pushdown

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/lifting"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// whyApart says why an arm can be in no group, and of which node, or returns "".
func (s *site) whyApart(a arm) (kcfg.NodeID, string) {
	head := s.Graph.Node(a.head)
	switch {
	case head.Vacuous || head.IsBottom():
		return a.head, "vacuous"
	case a.edge == nil:
		return a.head, "a branch without an edge"
	case s.IsPinned(a.head):
		return a.head, "a branch that something else names"
	case !s.isCondition(a):
		return a.head, "a branch that introduces or renames variables, or narrows their sorts"
	}
	end := s.Graph.Node(a.edge.Target)
	switch {
	case end.Vacuous || end.IsBottom():
		return end.ID, "vacuous"
	case s.IsHeld(end.ID) || !end.Config.IsCell():
		return end.ID, "not a configuration"
	case s.rules.Narrowed(head.CTerm, end.CTerm) != nil:
		return end.ID, "its edge narrows the sort of a variable, which a merged node would do for every case"
	case s.isOpen[end.ID]:
		return end.ID, "a prover can go on from a leaf of this branch, or refute it; --merge-open merges it all the same"
	case !s.Implications && !a.edge.IsMerged() && definesNewVariable(head.CTerm, end.CTerm):
		return end.ID, "pyk substitutes a new variable of this branch, and would not under a guard"
	}
	return a.head, lifting.Captures(s.source.CTerm, head.CTerm, end.CTerm)
}

func (s *site) isCondition(a arm) bool {
	return s.rules.IsCondition(s.source, kcfg.Branch{Target: a.head, CSubst: a.csubst})
}

// definesNewVariable reports whether the end of an edge has V ==K t for a V that its source lacks.
func definesNewVariable(source, end term.CTerm) bool {
	introduced := end.Vars().Minus(source.Vars())
	return len(introduced) > 0 && slices.ContainsFunc(end.Constraints, func(c *term.Term) bool {
		equation := term.AsBool(c)
		return equation != nil && equation.Is("_==K_", 2) && equation.Args()[0].Kind() == term.KVariable && introduced.Has(equation.Args()[0].Name())
	})
}

// groupKey is what the members of a group must agree on.
type groupKey struct {
	// end is set for arms that meet in one node.
	end       kcfg.NodeID
	coveredBy kcfg.NodeID
	cells     *term.Term
}

// groups returns the sets of two arms or more that are worth merging, by index.
func (s *site) groups() [][]int {
	var eligible []int
	arrivals := map[kcfg.NodeID]int{}
	for i, a := range s.arms {
		switch node, reason := s.whyApart(a); {
		case reason == "":
			eligible = append(eligible, i)
			arrivals[a.edge.Target]++
		case a.edge != nil || !s.isMergedNode: // else it is the end of a merged case
			s.Explain(node, reason)
		}
	}
	var groups [][]int
	byKey := map[groupKey][]int{}
	for _, i := range eligible {
		end := s.end(i)
		key := groupKey{end: end.ID}
		if arrivals[end.ID] == 1 {
			key = groupKey{coveredBy: s.coveredBy(s.arms[i]), cells: s.heuristic.key(end)}
		}
		at := slices.IndexFunc(byKey[key], func(g int) bool {
			return key.end != 0 || s.heuristic.admits(len(groups[g]), func(m int) *kcfg.Node { return s.end(groups[g][m]) }, end)
		})
		if at < 0 {
			at, byKey[key], groups = len(byKey[key]), append(byKey[key], len(groups)), append(groups, nil)
		}
		groups[byKey[key][at]] = append(groups[byKey[key][at]], i)
	}
	var firstFew []*kcfg.Node
	for _, group := range groups[:min(len(groups), 4)] {
		firstFew = append(firstFew, s.end(group[0]))
	}
	return slices.DeleteFunc(groups, func(group []int) bool {
		if a := s.arms[group[0]]; len(group) == 1 && !a.edge.IsMerged() {
			kind := "uncovered branch"
			if cover := s.coveredBy(a); cover != 0 {
				kind = fmt.Sprintf("branch that node %d covers", cover)
			}
			s.Explain(a.edge.Target, fmt.Sprintf("no other %s ends in a node %s", kind, s.heuristic.describe(s.end(group[0]), firstFew)))
		}
		return len(group) == 1
	})
}

func (s *site) end(arm int) *kcfg.Node { return s.Graph.Node(s.arms[arm].edge.Target) }

// coveredBy returns the node that covers the end of an arm, or the branches that it stands for.
func (s *site) coveredBy(a arm) kcfg.NodeID {
	end := a.edge.Target
	if split, ok := s.Graph.Successor(end).(*kcfg.Split); ok && a.edge.IsMerged() {
		end = split.Branches[0].Target
	}
	if cover, ok := s.Graph.Successor(end).(*kcfg.Cover); ok {
		return cover.Target
	}
	return 0
}
