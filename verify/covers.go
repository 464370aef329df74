package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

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

// sortByCase does not call smt.Guarded, as expand does: a fault in it would then pass unseen.
func sortByCase(disjuncts, constraints []*term.Term) *caseConstraints {
	sorted, isCase := &caseConstraints{under: map[*term.Term][]*term.Term{}}, term.SetOf(disjuncts)
	for _, constraint := range constraints {
		if args := constraint.Args(); constraint.Is("#Implies", 2) && isCase[args[0]] {
			sorted.under[args[0]] = append(sorted.under[args[0]], args[1])
		} else {
			sorted.common = append(sorted.common, constraint)
		}
	}
	return sorted
}

// constraints leaves out what the cover says under the conditions of other cases.
func (c coverAt) constraints() []*term.Term {
	m := c.merge
	if m == nil || !m.exclusive || m.disjuncts == nil {
		return c.CSubst.Constraints
	}
	sorted := m.covers[c.node.ID]
	if sorted == nil {
		sorted = sortByCase(m.disjuncts, c.CSubst.Constraints)
		m.covers[c.node.ID] = sorted
	}
	return term.Conjuncts(slices.Concat(sorted.common, sorted.under[m.disjuncts[c.mergeCase]])...)
}
