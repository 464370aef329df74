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

// constraints leaves out what the cover says under the conditions of other cases.
func (c coverAt) constraints() []*term.Term {
	m := c.merge
	if m == nil {
		return c.CSubst.Constraints
	}
	if m.covers[c.node.ID] == nil {
		m.covers[c.node.ID] = m.byCase(c.CSubst.Constraints, false)
	}
	return m.covers[c.node.ID].inCase(c.mergeCase)
}
