package verify

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// An edge of the later proof may pass over nodes of the earlier one. Its rule must
// lose nothing that they said: a new variable, an assumption, a sort or a split.

// checkSkipped looks at the earlier nodes that the edge from source passes over, and
// returns the variables that they introduce.
func (s *simulation) checkSkipped(source *position) (all term.Vars) {
	starts := s.earlier.beforeFirstStep()
	given := source.variables()
	if source.merge != nil {
		given = given.Union(s.after.varsOf(source.node))
	}
	for i := len(starts); i < len(s.earlier) && s.holds(); i++ {
		p := s.earlier[i]
		if tested := term.FreeVars(p.guard...).Common(all); len(tested) > 0 {
			s.fail(smt.Refuted, source.node.ID, "the earlier proof decides on %s at node %d, below the edge that introduces it", tested[0].Name(), p.parent.node.ID)
		}
		introduced := s.introducedAt(p)
		all = all.Union(introduced)
		for _, v := range introduced.Common(given) {
			if s.isUnused(p, v.Name()) {
				continue
			}
			verdict := smt.Refuted
			if !s.later.last().variables().Has(v.Name()) {
				verdict = smt.Undecided // the edge's end does not show the capture
			}
			s.fail(verdict, source.node.ID, "it has the variable %s, which is new in node %d of the earlier proof", v.Name(), p.node.ID)
		}
		if i+1 < len(s.earlier) && !p.liftChecked && (len(p.children) > 1 || len(p.children[0].guard) > 0) {
			s.checkLifted(starts, s.earlier[:i+1])
		}
	}
	return all
}

// introducedAt returns the variables that the arrow to an earlier position brings in.
func (s *simulation) introducedAt(p *position) term.Vars {
	introduced := p.variables().Union(term.FreeVars(p.guard...)).Minus(p.parent.variables())
	if p.parent.merge != nil { // one case need not show all the variables of its node
		return introduced.Minus(s.before.varsOf(p.parent.node).Common(s.before.varsOf(p.parent.merge.source)))
	}
	return introduced
}

// isUnused reports whether nothing depends on a variable from a position on: every path
// overwrites it before it ends, and no condition or constraint speaks of it. Taking it
// for an older variable of its name then changes no outcome.
func (t *trees) isUnused(p *position, name string) bool {
	key := variableAt{p, name}
	unused, known := t.unused[key]
	if !known {
		has := func(terms []*term.Term) bool { return term.FreeVars(terms...).Has(name) }
		unused = !has(p.guard) && (!p.variables().Has(name) || p.isEnd && p.node.Vacuous || !p.isEnd && !has(t.holdsAt(p)) &&
			!slices.Contains(t.resorted(), name) &&
			!slices.ContainsFunc(p.children, func(child *position) bool { return !t.isUnused(child, name) }))
		t.unused[key] = unused
	}
	return unused
}

type variableAt struct {
	*position
	name string
}

// checkLifted demands that a split still covers its source once it is lifted above
// the edges before it, whose assumptions it may have needed.
func (s *simulation) checkLifted(starts, to path) {
	split, premises := to.last(), to.guards()
	for _, p := range starts {
		premises = append(premises, s.Premises(p.state)...)
	}
	premises = term.Conjuncts(premises...)
	given := s.holdsAt(split)
	result := smt.Result{Verdict: smt.Proved, Premises: premises, Goals: given}
	if s.Facts(premises...).Unsettled(given) != nil {
		var conditions []*term.Term
		for _, child := range split.children {
			conditions = append(conditions, term.And(child.guard...))
		}
		if result = s.Exhaustive(premises, conditions); result.Verdict != smt.Proved {
			if assumed := s.Implies(premises, given...); assumed.Verdict != smt.Refuted {
				result = assumed
			}
		}
	}
	s.demand(s.from, fmt.Sprintf("the split of the earlier node %d, once lifted, leaves out states", split.node.ID), result)
	s.onCommit = append(s.onCommit, func() { split.liftChecked = true })
}

// checkAssumptions demands that the edge's rule still ensures what the earlier edges
// assumed. It returns what of that holds at the end of the earlier path.
func (s *simulation) checkAssumptions(start []*term.Term, exit *position) (holding []*term.Term) {
	var assumed []*term.Term
	for _, p := range s.earlier[1:] {
		if len(p.substituted) > 0 && assumed != nil {
			apply := p.substituted.Applier()
			assumed, holding = term.Each(assumed, apply), term.Each(holding, apply)
		}
		if holding != nil {
			// A name that comes back is another variable.
			introduced := s.introducedAt(p)
			holding = slices.DeleteFunc(holding, func(c *term.Term) bool { return len(introduced) > 0 && len(term.FreeVars(c).Common(introduced)) > 0 })
		}
		if p != s.earlier.last() {
			assumed, holding = append(assumed, s.assumedAt(p)...), append(holding, s.assumedAt(p)...)
		}
	}
	if assumed != nil {
		known := slices.Concat(start, s.Domain(exit.parent.state.Config), s.Premises(exit.state))
		s.implies(exit.node.ID, "it drops an assumption of an earlier edge", known, assumed...)
	}
	return holding
}

// assumedAt returns what the edge to a position assumes: the constraints that it adds,
// and that the partial functions in its configuration are defined. A split assumes nothing.
func (s *simulation) assumedAt(p *position) []*term.Term {
	if !p.isAssumedKnown && p.step != nil {
		if was, is := s.holdsAt(p.parent), s.holdsAt(p); !slices.Equal(was, is) {
			p.assumed = s.Facts(slices.Concat(was, p.guard)...).Unsettled(is)
		}
	}
	p.isAssumedKnown = true
	return p.assumed
}

func (t *trees) holdsAt(p *position) []*term.Term {
	return slices.Concat(p.state.Constraints, slices.DeleteFunc(t.Domain(p.state.Config), t.IsCeilOfUnknown))
}

// checkSorts demands that the rule keeps each sort to which the earlier path narrows a
// variable: on its left side if a branch does so, and on either side if an edge does.
func (s *simulation) checkSorts(source, exit *position) {
	if !s.holds() {
		return
	}
	passed := s.earlier[1:]
	if source != s.later[0] {
		passed = s.earlier.last().pathFrom(source.counterpart)[1:]
	}
	for _, name := range s.resorted() {
		left := source.state.Occurrences(name)
		if left == nil {
			continue
		}
		both := slices.Concat(left, exit.state.Occurrences(name))
		for _, p := range passed {
			for _, v := range p.state.Occurrences(name) {
				isNew := !s.isAmong(v, p.parent.state.Occurrences(name))
				if isNew && !s.isAmong(v, left) && (p.step == nil || !s.isAmong(v, both)) {
					s.fail(smt.Refuted, source.node.ID, "its edge applies to any %s, and node %d of the earlier proof only to one of sort %s", name, p.node.ID, v.Sort())
				}
			}
		}
	}
}

// isAmong reports whether one of a variable's occurrences gives it the sort of v.
func (c *comparison) isAmong(v *term.Term, occurrences []*term.Term) bool {
	return v.Sort() == "" || v.Sort() == term.SortK || slices.ContainsFunc(occurrences, func(other *term.Term) bool {
		return c.Definition().Join(other.Sort(), v.Sort()) == v.Sort()
	})
}
