package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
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

// coverAt is a cover as one case of its source sees it.
type coverAt struct {
	*position
	*kcfg.Cover
	side *side
}

// readings returns two ways to put a case's values in a cover. A cover that matches
// speaks of the source's variables. One that unifies may rename them, values included.
func (c coverAt) readings() (matching, unifying func(*term.Term) *term.Term) {
	if len(c.values) == 0 {
		return c.values.Applier(), c.values.Applier()
	}
	rename, renamed := renamingOf(c.Cover, c.side.Graph.Node(c.Target)).Applier(), term.Subst{}
	for name, value := range c.values {
		renamed[name] = rename(value)
	}
	return c.values.Applier(), renamed.Applier()
}

// renamingOf returns what a cover does to the variables that only its source has.
func renamingOf(cover *kcfg.Cover, target *kcfg.Node) term.Subst {
	renaming := maps.Clone(cover.CSubst.Subst)
	for _, v := range target.Vars() {
		delete(renaming, v.Name())
	}
	return renaming
}

func (s *simulation) checkCover(was, is coverAt) {
	if was.merge == nil && is.merge == nil && was.CSubst.Equal(is.CSubst) {
		return
	}
	id, fault := is.node.ID, fmt.Sprintf("differs from the cover of node %d of the earlier proof", was.node.ID)
	wasMatching, wasUnifying := was.readings()
	isMatching, isUnifying := is.readings()
	same := s.Normalizer().Same
	keys := slices.AppendSeq(was.CSubst.Subst.Names(), maps.Keys(is.CSubst.Subst))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		earlier, later := was.valueOf(key), is.valueOf(key)
		if !same(wasUnifying(earlier), isUnifying(later)) {
			s.sameTerms(id, fault, is.state.Constraints, "its cover's value for "+key, isMatching(later), wasMatching(earlier))
		}
	}
	earlier, later := term.Each(was.constraints(), wasMatching), term.Each(is.constraints(), isMatching)
	conditions := slices.Concat(was.condition(), is.condition())
	s.implies(id, "a constraint of its cover "+fault, slices.Concat(conditions, earlier), later...)
	s.implies(id, "a constraint of its cover "+fault, slices.Concat(conditions, later), earlier...)
}

func (c coverAt) valueOf(key string) *term.Term {
	if value := c.CSubst.Subst[key]; value != nil && (value.Kind() != term.KVariable || value.Name() != key) {
		return value
	}
	if v := c.variables().Get(key); v != nil {
		return v
	}
	return term.Var(key, "")
}

func (c coverAt) condition() []*term.Term {
	if c.merge == nil {
		return nil
	}
	return term.Conjuncts(c.merge.conditions[c.mergeCase])
}

// caseConstraints are a cover's constraints, sorted by the case that they are for.
type caseConstraints struct {
	common []*term.Term
	under  map[*term.Term][]*term.Term
}

// constraints leaves out what the cover says under the conditions of other cases.
func (c coverAt) constraints() []*term.Term {
	m := c.merge
	if m == nil || !m.exclusive || m.disjuncts == nil {
		return c.CSubst.Constraints
	}
	sorted := m.covers[c.node.ID]
	if sorted == nil {
		sorted = &caseConstraints{under: map[*term.Term][]*term.Term{}}
		isCondition := term.SetOf(m.disjuncts)
		for _, constraint := range c.CSubst.Constraints {
			if args := constraint.Args(); constraint.Is("#Implies", 2) && isCondition[args[0]] {
				sorted.under[args[0]] = append(sorted.under[args[0]], args[1])
			} else {
				sorted.common = append(sorted.common, constraint)
			}
		}
		m.covers[c.node.ID] = sorted
	}
	return term.Conjuncts(slices.Concat(sorted.common, sorted.under[m.disjuncts[c.mergeCase]])...)
}
