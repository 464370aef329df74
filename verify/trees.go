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
	unused         map[variableAt]bool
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

// The traits, from the one that tells most to none at all.
const (
	byNode = iota
	byGuard
	byConfig
	bySteps
)

func runOf(p *position) indexKey {
	return indexKey{depth: p.depth, rulesHash: p.rulesHash, trait: bySteps}
}

func keysOf(p *position, guardHash uint64) (keys [bySteps + 1]indexKey) {
	for trait := range keys {
		keys[trait] = runOf(p)
		keys[trait].trait = uint8(trait)
	}
	keys[byNode].node, keys[byGuard].guardHash, keys[byConfig].config = p.node.ID, guardHash, p.state.Config
	if p.merge != nil {
		keys[byNode].guardHash = guardHash // one node, many cases
	}
	return keys
}

func (c *comparison) compareTrees(before, after *tree) {
	if !c.sameSteps(before, after) {
		return
	}
	t := &trees{c, make(map[indexKey][]*position, 4*len(after.positions)), sync.OnceValue(func() bool {
		return c.endUnderSameConditions(before, after)
	}), map[variableAt]bool{}}
	wanted := map[indexKey]bool{}
	for _, p := range after.positions {
		wanted[runOf(p)] = true
	}
	for _, p := range before.positions {
		if wanted[runOf(p)] {
			for _, key := range keysOf(p, p.guardHash) {
				t.index[key] = append(t.index[key], p)
			}
		}
	}
	t.compareStage(before.positions[0], after.positions[0])
}

func (t *trees) compareStage(earlier, later *position) {
	exits := t.appendExits(nil, later)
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
		if counterparts[i] != nil && exit != later && (exit.step != nil || !exit.isEnd) {
			t.compareStage(counterparts[i], exit)
		}
	}
}

// appendExits adds the ends that splits lead to, the arrivals of the first edges, and
// the branches that start a stage.
func (t *trees) appendExits(exits []*position, p *position) []*position {
	if p.isEnd {
		return append(exits, p)
	}
	for _, child := range p.children {
		if child.step != nil || t.startsStage(child) {
			exits = append(exits, child)
		} else {
			exits = t.appendExits(exits, child)
		}
	}
	return exits
}

// startsStage reports whether a branch forgets some of its path, and is split again.
// That split must be right for all its states, and not just for those that arrive.
func (t *trees) startsStage(branch *position) bool {
	if branch.isEnd || branch.children[0].step != nil {
		return false
	}
	known := term.Each(slices.Concat(branch.parent.state.Constraints, branch.guard), branch.substituted.Applier())
	return t.Facts(branch.state.Constraints...).Unsettled(known) != nil
}

// candidates yields earlier positions that took the exit's steps, the likeliest
// first, each with the trait that found it.
func (t *trees) candidates(earlier, later, exit *position) iter.Seq2[int, *position] {
	return func(yield func(int, *position) bool) {
		for trait, key := range keysOf(exit, earlier.guardHash+exit.guardHash-later.guardHash) {
			found := t.index[key]
			first, _ := slices.BinarySearchFunc(found, earlier.firstEnd, func(p *position, end int) int { return cmp.Compare(p.firstEnd, end) })
			for _, p := range found[first:] {
				if p.firstEnd >= earlier.lastEnd {
					break
				}
				if earlier.isAbove(p) && !yield(trait, p) {
					return
				}
			}
		}
	}
}

func (t *trees) findCounterpart(earlier, later, exit *position, taken map[*position]bool) *position {
	const mostAttempts = 200
	isEnd := exit.isEnd && (exit == later || exit.step == nil)
	tried := map[*position]bool{}
	var best, uneven *simulation
	for trait, candidate := range t.candidates(earlier, later, exit) {
		if taken[candidate] || tried[candidate] || isEnd && !candidate.isEnd {
			continue
		}
		if best != nil && best.sameCondition && trait > byGuard {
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
