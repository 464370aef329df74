package verify

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
)

// checkEnd demands that two ends of equal state go on in the same way.
func (s *simulation) checkEnd(earlier, later *position) {
	if !s.holds() {
		return
	}
	ends := pair{earlier.node.ID, later.node.ID}
	wasCut, isCut := earlier.parent != nil && s.before.anchors[ends.before], later.parent != nil && s.after.anchors[ends.after]
	if wasCut != isCut && slices.Equal(s.before.marks[ends.before], s.after.marks[ends.after]) {
		s.fail(smt.Undecided, ends.after, "the paths that meet at it do not meet at node %d of the earlier proof, or the reverse", ends.before)
	}
	if s.sameStanding(s.argument, ends); !s.holds() {
		return
	}
	if isCut {
		s.pairOnCommit(ends)
		return
	}
	switch was := s.before.Graph.Successor(ends.before).(type) {
	case *kcfg.Cover:
		is := s.after.Graph.Successor(ends.after).(*kcfg.Cover)
		s.checkCover(coverAt{earlier, was, s.before}, coverAt{later, is, s.after})
		s.pairOnCommit(pair{was.Target, is.Target})
	case *kcfg.NDBranch:
		s.checkChoice(earlier, later, was, s.after.Graph.Successor(ends.after).(*kcfg.NDBranch))
	}
}

func (s *simulation) pairOnCommit(p pair) { s.onCommit = append(s.onCommit, func() { s.pair(p) }) }

func (s *simulation) checkChoice(earlier, later *position, was, is *kcfg.NDBranch) {
	if len(was.Choices) != len(is.Choices) || !slices.Equal(was.Rules, is.Rules) {
		s.fail(smt.Refuted, later.node.ID, "its choices or their rules differ from those of node %d of the earlier proof", earlier.node.ID)
		return
	}
	choices := was.Choices
	if slices.Equal(slices.Sorted(slices.Values(was.Choices)), slices.Sorted(slices.Values(is.Choices))) &&
		!slices.ContainsFunc(choices, func(id kcfg.NodeID) bool { return !s.before.hasTwin(id, s.after) }) {
		choices = is.Choices // the same nodes, perhaps in another order
	}
	added := later.node.Vars().Minus(earlier.variables())
	for i, choice := range is.Choices {
		if clash := added.Common(s.after.Graph.Node(choice).Vars()); len(clash) > 0 {
			s.fail(smt.Refuted, later.node.ID, "it has the variable %s, which is new in its choice %d", clash[0].Name(), choice)
		}
		s.pairOnCommit(pair{choices[i], choice})
	}
}
