package verify

import (
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// hasTwin reports whether the other side has the same state under the same id.
func (s *side) hasTwin(id kcfg.NodeID, other *side) bool {
	twin := other.Graph.Node(id)
	return twin != nil && twin.CTerm.Equal(s.Graph.Node(id).CTerm)
}

// alignAnchors makes both sides cut at the same nodes, as far as their ids show.
// Any choice of anchors is sound: it only decides what can be proved.
func alignAnchors(before, after *side) {
	for _, id := range before.ids {
		edge, ok := before.Graph.Successor(id).(*kcfg.Edge)
		switch {
		case !ok || !edge.IsMerged() || !before.hasTwin(edge.Target, after):
		case sameSuccessor(edge, after.Graph.Successor(id)) && before.hasTwin(id, after):
			before.kept[id], after.kept[id] = true, true
			before.anchors[id], before.anchors[edge.Target] = true, true
		case before.casesMeet(id, edge):
			before.anchors[edge.Target] = true
		}
	}
	for _, id := range before.ids {
		if before.anchors[id] != after.anchors[id] && before.hasTwin(id, after) {
			before.anchors[id], after.anchors[id] = true, true
		}
	}
}

// casesMeet reports whether the target of a merged edge is a join, which says nothing of the cases.
func (s *side) casesMeet(source kcfg.NodeID, edge *kcfg.Edge) bool {
	return s.Graph.Merge(source) == nil && len(term.FreeVars(s.Graph.Node(edge.Target).Config).Minus(s.Graph.Node(source).Vars())) == 0
}

// isUnchanged reports whether the sides are the same, id for id. Paths that no state
// takes can look so alike that comparing them would not show it.
func isUnchanged(before, after *side) bool {
	return slices.Equal(before.ids, after.ids) && !slices.ContainsFunc(before.ids, func(id kcfg.NodeID) bool {
		return !before.Graph.Node(id).Equal(*after.Graph.Node(id)) || !slices.Equal(before.marks[id], after.marks[id]) ||
			!sameSuccessor(before.Graph.Successor(id), after.Graph.Successor(id))
	})
}

func sameSuccessor(a, b kcfg.Successor) bool {
	switch a := a.(type) {
	case *kcfg.Edge:
		b, ok := b.(*kcfg.Edge)
		return ok && a.Target == b.Target && slices.EqualFunc(a.Cases, b.Cases, func(a, b kcfg.Case) bool {
			return a.Depth == b.Depth && a.Condition == b.Condition && slices.Equal(a.Rules, b.Rules)
		})
	case *kcfg.Split:
		b, ok := b.(*kcfg.Split)
		return ok && slices.EqualFunc(a.Branches, b.Branches, func(a, b kcfg.Branch) bool {
			return a.Target == b.Target && a.CSubst.Equal(b.CSubst) && maps.Equal(a.CSubst.Subst, b.CSubst.Subst)
		})
	case *kcfg.Cover:
		b, ok := b.(*kcfg.Cover)
		return ok && a.Target == b.Target && a.CSubst.Equal(b.CSubst)
	case *kcfg.NDBranch:
		b, ok := b.(*kcfg.NDBranch)
		return ok && slices.Equal(a.Choices, b.Choices) && slices.Equal(a.Rules, b.Rules)
	}
	return b == nil
}
