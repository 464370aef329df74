package verify

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// Before their nodes are compared, two trees are compared by their runs of steps. That
// finds a wrong depth or rule at once, and tells a fault from another grouping.

// sameSteps checks that both trees end after the same runs of steps.
func (c *comparison) sameSteps(before, after *tree) bool {
	unmatched := func(these, those *tree) *position {
		runs := map[indexKey]bool{}
		for _, end := range those.ends {
			runs[runOf(end)] = true
		}
		if i := slices.IndexFunc(these.ends, func(end *position) bool { return !runs[runOf(end)] }); i >= 0 {
			return these.ends[i]
		}
		return nil
	}
	extra, missing := unmatched(after, before), unmatched(before, after)
	if extra == nil && missing == nil {
		return true
	}
	// Trees that were cut at different nodes may yet mean the same.
	verdict := smt.Refuted
	if extra != nil && isLoneAnchor(extra, c.after, c.before) || missing != nil && isLoneAnchor(missing, c.before, c.after) {
		verdict = smt.Undecided
	}
	a, root := c.argue(after.positions[0].node.ID), before.positions[0].node.ID
	if extra != nil {
		a.fail(verdict, extra.node.ID, "no path from node %d of the earlier proof ends after the same %d steps, by the same rules", root, extra.depth)
		a.witness(extra.pathFrom(after.positions[0]))
	} else {
		a.fail(verdict, a.from, "no path from it ends after the %d steps that lead to node %d of the earlier proof, by the same rules", missing.depth, missing.node.ID)
		a.witness(missing.pathFrom(before.positions[0]))
	}
	return a.record()
}

// isLoneAnchor reports whether only one side cuts its graph at an end.
func isLoneAnchor(end *position, own, other *side) bool {
	id := end.node.ID
	return own.anchors[id] && own.marks[id] == nil && own.Graph.Successor(id) != nil && !own.hasTwin(id, other)
}

// endUnderSameConditions reports whether the same states take each run of steps to
// an end of both trees.
func (c *comparison) endUnderSameConditions(before, after *tree) bool {
	conditions := func(t *tree) map[indexKey][]*term.Term {
		byRun := map[indexKey][]*term.Term{}
		for _, end := range t.ends {
			run := runOf(end)
			byRun[run] = append(byRun[run], term.And(end.pathFrom(t.positions[0]).guards()...))
		}
		return byRun
	}
	was, is := conditions(before), conditions(after)
	for _, end := range before.ends {
		run := runOf(end)
		earlier, later := term.Or(was[run]...), term.Or(is[run]...)
		if earlier != later && !c.Proves(before.positions[0].state.Constraints, term.Implies(earlier, later), term.Implies(later, earlier)) {
			return false
		}
		delete(was, run)
		delete(is, run)
	}
	return true
}

// witness adds, to a failure, values that take a path which should not be there.
func (a *argument) witness(p path) {
	guards := p.guards()
	if guards == nil {
		return
	}
	switch r := a.Implies(p[0].state.Constraints, term.Not(term.And(guards...))); r.Verdict {
	case smt.Refuted:
		a.failure.Obligation, a.failure.Counterexample = implication(r), r.Model
	case smt.Proved:
		a.failure.Verdict, a.failure.Message = smt.Undecided, a.failure.Message+", though no state takes that path"
	case smt.Undecided:
	}
}
