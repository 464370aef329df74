package verify

import (
	"slices"
	"sync"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// comparison pairs the anchors of two graphs, and compares the trees below each pair.
type comparison struct {
	*ledger
	before, after *side
	paired        map[pair]bool
	queue         []pair
	positions     int
	// unguard drops every divisor's guard, unproved: it only helps to find a case.
	unguard func(*term.Term) *term.Term
	// resorted returns the names that the two proofs have at more than one sort.
	resorted func() []string
	// narrowings numbers the substitutions of the branches that rename variables.
	narrowings map[*term.Term]int
}

type pair struct{ before, after kcfg.NodeID }

// compareGraphs compares by the names as they are, and failing that, up to a renaming.
func compareGraphs(l *ledger, before, after *proof.Proof) {
	trial := &ledger{Prover: l.Prover, subproof: l.subproof}
	if compareByName(trial, before, after); trial.findings != nil {
		if renamed := renamedLike(before, after); renamed != nil {
			compareByName(l, renamed, after)
			return
		}
	}
	if l.emitDir != "" {
		compareByName(l, before, after)
		return
	}
	l.proved, l.findings = l.proved+trial.proved, append(l.findings, trial.findings...)
}

func compareByName(l *ledger, before, after *proof.Proof) {
	c := &comparison{
		ledger: l, before: newSide(before, "the earlier proof", true), after: newSide(after, "the later proof", false),
		paired: map[pair]bool{}, unguard: term.BottomUp(withoutGuard), narrowings: map[*term.Term]int{},
	}
	c.resorted = sync.OnceValue(func() (names []string) {
		later := c.after.sorts()
		for name, sorts := range c.before.sorts() {
			if len(sorts) > 1 || len(sorts) == 1 && slices.ContainsFunc(later[name], func(s term.Sort) bool { return s != sorts[0] }) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return names
	})
	if isUnchanged(c.before, c.after) {
		return
	}
	alignAnchors(c.before, c.after)
	c.outlineMerges()

	known := len(l.findings)
	if c.compareMarks(); len(l.findings) > known {
		return
	}
	for _, named := range []pair{{before.Init, after.Init}, {before.Target, after.Target}} {
		if named.before != 0 && named.after != 0 {
			c.pair(named)
		}
	}
	c.drain()
	// Below a failure nodes are left unreached, which would say nothing new.
	c.pairUnreached(true)
	if len(l.findings) == known {
		c.pairUnreached(false)
		c.checkNewGuards()
	}
}

// compareMarks finds a lost alias or mark first, since paths are cut at these.
func (c *comparison) compareMarks() {
	count := func(s *side) map[string]int {
		counts := map[string]int{}
		for _, id := range s.ids {
			for _, mark := range s.marks[id] {
				counts[mark]++
			}
		}
		return counts
	}
	was, is := count(c.before), count(c.after)
	for _, id := range c.before.ids {
		for _, mark := range c.before.marks[id] {
			if is[mark] < was[mark] && !slices.Contains(c.after.marks[id], mark) && !c.stopped() {
				c.report(smt.Refuted, 0, "node %d of the earlier proof (%s) has no counterpart with that mark", id, mark)
			}
		}
	}
}

func (c *comparison) pair(p pair) {
	if !c.paired[p] {
		c.paired[p], c.queue = true, append(c.queue, p)
	}
}

func (c *comparison) drain() {
	for len(c.queue) > 0 && !c.stopped() {
		next := c.queue[0]
		c.queue = c.queue[1:]
		c.compareAnchors(next)
	}
}

// pairUnreached pairs the nodes that init does not lead to: they count for the
// status all the same, and their edges become rules.
func (c *comparison) pairUnreached(onlyRoots bool) {
	unreached := func(s *side) []kcfg.NodeID {
		return slices.DeleteFunc(slices.Clone(s.ids), func(id kcfg.NodeID) bool {
			return s.reached[id] || onlyRoots && len(s.sources[id]) > 0
		})
	}
	withConfig := map[*term.Term][]kcfg.NodeID{}
	for _, id := range unreached(c.before) {
		config := c.before.Graph.Node(id).Config
		withConfig[config] = append(withConfig[config], id)
	}
	for _, id := range unreached(c.after) {
		if c.after.reached[id] || c.stopped() {
			continue
		}
		state, twin := c.after.Graph.Node(id).CTerm, id
		if !c.after.hasTwin(id, c.before) || c.before.reached[id] {
			candidates := withConfig[state.Config]
			i := slices.IndexFunc(candidates, func(id kcfg.NodeID) bool {
				return !c.before.reached[id] && c.before.Graph.Node(id).CTerm.Equal(state)
			})
			if i < 0 {
				c.report(smt.Refuted, id, "it is an orphan that the earlier proof does not have")
				continue
			}
			twin = candidates[i]
		}
		c.before.anchors[twin], c.after.anchors[id] = true, true
		c.pair(pair{twin, id})
		c.drain()
	}
	for _, id := range unreached(c.before) {
		if !c.stopped() {
			c.report(smt.Refuted, 0, "node %d of the earlier proof is lost", id)
		}
	}
}

func (c *comparison) compareAnchors(p pair) {
	c.before.reached[p.before], c.after.reached[p.after] = true, true
	earlier, later := c.before.Graph.Node(p.before), c.after.Graph.Node(p.after)
	a := c.argue(p.after)
	c.sameStanding(a, p)
	c.within(a, later.ID, later.CTerm, earlier.CTerm, earlier.ID, nil)
	a.implies(later.ID, lostStates(earlier.ID), earlier.Constraints, later.Constraints...)
	if !a.record() {
		return
	}
	if c.after.kept[p.after] && p.before == p.after {
		target := c.after.Graph.Targets(p.after)[0]
		c.pair(pair{target, target})
		return
	}
	before, after := c.unfold(c.before, earlier), c.unfold(c.after, later)
	if before != nil && after != nil {
		c.compareTrees(before, after)
	}
}

func (c *comparison) sameStanding(a *argument, p pair) {
	if was, is := c.before.standing(p.before), c.after.standing(p.after); was != is {
		a.fail(smt.Refuted, p.after, "it is %s, but node %d of the earlier proof is %s", is, p.before, was)
	}
}
