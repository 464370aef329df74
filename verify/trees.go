package verify

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// The later tree is compared stage by stage. A stage starts where an edge arrives,
// and takes in the splits below and one edge after them:
//
//	  later     a            earlier     a'
//	           / \                       |
//	          s1  s2                     b
//	          |   |                     / \
//	          x1  x2                  x1'  x2'
//
// Each exit x needs a counterpart x' below a', and the counterparts together must
// cut across the earlier tree: no path lost, none taken twice.

type trees struct {
	*comparison
	index map[indexKey][]*position
	// sameConditions is asked only after a failure, to tell a fault from another grouping.
	sameConditions func() bool
}

// indexKey finds earlier positions by their steps and, at most, one more trait.
type indexKey struct {
	depth     int
	rulesHash uint64
	guardHash uint64
	node      kcfg.NodeID
	config    *term.Term
	trait     uint8
}

func keysOf(p *position, guardHash uint64) [4]indexKey {
	var keys [4]indexKey
	for i := range keys {
		keys[i] = indexKey{depth: p.depth, rulesHash: p.rulesHash, trait: uint8(i)}
	}
	keys[0].node, keys[1].guardHash, keys[2].config = p.node.ID, guardHash, p.state.Config
	if p.merge != nil {
		keys[0].guardHash = guardHash // one node, many cases
	}
	return keys
}

func (c *comparison) compareTrees(before, after *tree) {
	if !c.sameSteps(before, after) {
		return
	}
	t := &trees{c, make(map[indexKey][]*position, 4*len(after.positions)), sync.OnceValue(func() bool {
		return c.endUnderSameConditions(before, after)
	})}
	wanted := map[indexKey]bool{}
	for _, p := range after.positions {
		wanted[keysOf(p, 0)[3]] = true
	}
	for _, p := range before.positions {
		if keys := keysOf(p, p.guardHash); wanted[keys[3]] {
			for _, key := range keys {
				t.index[key] = append(t.index[key], p)
			}
		}
	}
	t.compareStage(before.positions[0], after.positions[0])
}

// sameSteps checks that both trees end after the same runs of steps.
func (c *comparison) sameSteps(before, after *tree) bool {
	unmatched := func(these, those *tree) *position {
		runs := map[indexKey]bool{}
		for _, end := range those.ends {
			runs[keysOf(end, 0)[3]] = true
		}
		if i := slices.IndexFunc(these.ends, func(end *position) bool { return !runs[keysOf(end, 0)[3]] }); i >= 0 {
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
	if extra != nil && c.isLoneAnchor(extra, c.after, c.before) || missing != nil && c.isLoneAnchor(missing, c.before, c.after) {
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

// endUnderSameConditions reports whether the same states take each run of steps to
// an end of both trees.
func (c *comparison) endUnderSameConditions(before, after *tree) bool {
	conditions := func(t *tree) map[indexKey][]*term.Term {
		byRun := map[indexKey][]*term.Term{}
		for _, end := range t.ends {
			run := keysOf(end, 0)[3]
			byRun[run] = append(byRun[run], term.And(end.pathFrom(t.positions[0]).guards()...))
		}
		return byRun
	}
	was, is := conditions(before), conditions(after)
	for _, end := range before.ends {
		run := keysOf(end, 0)[3]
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

func (c *comparison) isLoneAnchor(end *position, own, other *side) bool {
	id := end.node.ID
	return own.anchors[id] && own.marks[id] == nil && own.Graph.Successor(id) != nil && !own.hasTwin(id, other)
}

func (t *trees) compareStage(earlier, later *position) {
	exits := appendExits(nil, later)
	counterparts, taken := make([]*position, len(exits)), map[*position]bool{}
	for i, exit := range exits {
		if t.stopped() {
			return
		}
		counterparts[i] = t.findCounterpart(earlier, later, exit, taken)
		taken[counterparts[i]] = true
	}
	if !slices.Contains(counterparts, nil) {
		t.checkCut(earlier, later, counterparts)
	}
	for i, exit := range exits {
		if counterparts[i] != nil && exit != later && exit.step != nil {
			t.compareStage(counterparts[i], exit)
		}
	}
}

// appendExits adds the ends that splits lead to, and the arrivals of the first edges.
func appendExits(exits []*position, p *position) []*position {
	if p.isEnd {
		return append(exits, p)
	}
	for _, child := range p.children {
		if child.step != nil {
			exits = append(exits, child)
		} else {
			exits = appendExits(exits, child)
		}
	}
	return exits
}

// candidates yields earlier positions that took the exit's steps, the likeliest
// first, each with the rank of its likelihood.
func (t *trees) candidates(earlier, later, exit *position) iter.Seq2[int, *position] {
	return func(yield func(int, *position) bool) {
		for rank, key := range keysOf(exit, earlier.guardHash+exit.guardHash-later.guardHash) {
			found := t.index[key]
			first, _ := slices.BinarySearchFunc(found, earlier.firstEnd, func(p *position, end int) int { return cmp.Compare(p.firstEnd, end) })
			for _, p := range found[first:] {
				if p.firstEnd >= earlier.lastEnd {
					break
				}
				if earlier.isAbove(p) && !yield(rank, p) {
					return
				}
			}
		}
	}
}

func (t *trees) findCounterpart(earlier, later, exit *position, taken map[*position]bool) *position {
	const mostAttempts = 200
	isEnd := exit == later || exit.step == nil
	tried := map[*position]bool{}
	var best, uneven *simulation
	for rank, candidate := range t.candidates(earlier, later, exit) {
		if taken[candidate] || tried[candidate] || isEnd && !candidate.isEnd {
			continue
		}
		if best != nil && best.sameCondition && rank > 1 {
			break
		}
		if tried[candidate] = true; len(tried) > mostAttempts {
			if best != nil && !best.sameCondition {
				best.failure.Verdict = smt.Undecided
			}
			break
		}
		s := t.simulate(candidate.pathFrom(earlier), exit.pathFrom(later))
		if s.holds() && candidate.lastEnd-candidate.firstEnd == exit.lastEnd-exit.firstEnd {
			s.commit()
			return candidate
		}
		if s.holds() {
			// A branch whose condition says nothing new looks just like its source.
			uneven = cmp.Or(uneven, s)
			continue
		}
		// A refutation stands only if no candidate as good is left undecided.
		if best == nil || s.sameCondition && !best.sameCondition ||
			s.sameCondition == best.sameCondition && s.failure.Verdict == smt.Undecided && best.failure.Verdict == smt.Refuted {
			best = s
		}
	}
	if uneven != nil {
		uneven.commit()
		return uneven.earlier.last()
	}
	if best != nil && !best.sameCondition && best.failure.Verdict == smt.Refuted && t.sameConditions() {
		best = nil
	}
	if best == nil {
		best = &simulation{argument: t.argue(later.node.ID)}
		best.fail(smt.Undecided, exit.node.ID, "the earlier proof has no node of its own to compare it with, %d steps below node %d",
			exit.depth-later.depth, earlier.node.ID)
	}
	best.record()
	return nil
}

// checkCut checks that every end below earlier lies below exactly one counterpart.
func (t *trees) checkCut(earlier, later *position, counterparts []*position) {
	next := earlier.firstEnd
	for _, p := range slices.SortedFunc(slices.Values(counterparts), func(a, b *position) int { return cmp.Compare(a.firstEnd, b.firstEnd) }) {
		if p.firstEnd < next {
			t.report(smt.Undecided, later.node.ID, "two of its branches stand for the same path through node %d of the earlier proof", p.node.ID)
			return
		}
		if p.firstEnd > next {
			break
		}
		next = p.lastEnd
	}
	if next == earlier.lastEnd {
		return
	}
	lost := earlier
	for !lost.isEnd {
		lost = lost.children[slices.IndexFunc(lost.children, func(p *position) bool { return next < p.lastEnd })]
	}
	a := t.argue(later.node.ID)
	a.fail(smt.Refuted, later.node.ID, "the path to node %d of the earlier proof is lost", lost.node.ID)
	a.witness(lost.pathFrom(earlier))
	a.record()
}
