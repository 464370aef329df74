package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// Check looks for faults in one proof and its subproofs: splits that are not
// exhaustive or not disjoint, covers that do not fit, merged nodes that disagree
// with their edges, refuted nodes that have states, orphans, and unsatisfiable nodes
// that are not marked vacuous. The verdict Proved means that there are no such faults,
// whether the proof has passed or not.
//
// It cannot check edges: only K can. Result.Trusted lists what else it left to K.
// An error means that the proof is malformed, or that no verdict was reached.
func Check(ctx context.Context, p *proof.Proof, options Options) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	prover := smt.NewProver(ctx, options.Solver, options.Definition.For(p.InitialConfig()))
	defer prover.Close()
	prover.InterpretKEVM()
	l, trusted := newLedger(prover, options.EmitSMT), map[string]int{}
	for i, q := range append([]*proof.Proof{p}, p.Dependencies()...) {
		if i > 0 {
			l.subproof = q.ID
		}
		c := &checker{comparison: &comparison{ledger: l}, leftToK: trusted}
		if q.Graph == nil {
			c.checkImplication(q)
			continue
		}
		c.side, c.initVars = newSide(q, "the proof", false), sync.OnceValue(q.Graph.Node(q.Init).Vars)
		c.checkGraph()
	}
	result, err := l.result()
	if err != nil {
		return nil, err
	}
	for _, what := range slices.Sorted(maps.Keys(trusted)) {
		result.Trusted = append(result.Trusted, fmt.Sprintf("%s (%d)", what, trusted[what]))
	}
	result.ofOneProof = true
	return result, nil
}

type checker struct {
	*comparison
	*side
	leftToK  map[string]int
	initVars func() term.Vars
}

func (c *checker) checkGraph() {
	c.checkOrphans()
	var splits [][]*term.Term
	for _, id := range c.ids {
		if split, ok := c.Graph.Successor(id).(*kcfg.Split); ok {
			splits = append(splits, split.Conditions(c.Graph.Node(id).Vars()))
		}
	}
	c.Anticipate(splits)
	for _, id := range c.ids {
		if c.stopped() {
			return
		}
		node := c.Graph.Node(id)
		switch successor := c.Graph.Successor(id).(type) {
		case nil:
			// Any other vacuous node may have states, whose next step assumes something false.
			if node.Vacuous && (node.Terminal || node.Stuck) {
				c.demandEmpty(id, "it is marked vacuous, but has states and takes no step", c.NeedsLemmas(node.Constraints...), node.CTerm)
			}
		case *kcfg.Split:
			c.checkSplit(node, successor)
		case *kcfg.Cover:
			c.checkFit(node, successor)
		case *kcfg.Edge:
			if successor.IsMerged() {
				c.checkMergedEdge(node, successor)
			}
		}
	}
	c.checkRefutations()
	c.checkSatisfiable()
}

func (c *checker) checkOrphans() {
	reached := map[kcfg.NodeID]bool{c.Init: true}
	for queue := []kcfg.NodeID{c.Init}; len(queue) > 0; queue = queue[1:] {
		for _, target := range c.Graph.Targets(queue[0]) {
			if !reached[target] {
				reached[target], queue = true, append(queue, target)
			}
		}
	}
	for _, id := range c.ids {
		if !reached[id] && id != c.Target && !c.stopped() {
			c.report(smt.Refuted, id, "it is an orphan: no path leads to it from init")
		}
	}
}

// checkSatisfiable looks at the nodes whose constraints no later node repeats.
func (c *checker) checkSatisfiable() {
	for _, id := range c.ids {
		node := c.Graph.Node(id)
		isRepeated := func(next kcfg.NodeID) bool {
			later := c.Graph.Node(next)
			return later.Vacuous || later.IsBottom() || len(term.SetOf(later.Constraints).Outside(node.Constraints)) == 0
		}
		switch c.Graph.Successor(id).(type) {
		case *kcfg.Split, *kcfg.Edge:
			if next := c.Graph.Targets(id); slices.ContainsFunc(next, isRepeated) && len(c.sources[next[0]]) == 1 {
				continue
			}
		}
		if _, isRefuted := c.Refutations[id]; node.Vacuous || isRefuted || c.stopped() {
			continue
		}
		if node.IsBottom() || c.isContradictory(node) {
			c.report(smt.Refuted, id, "its constraints are unsatisfiable, and it is not marked vacuous")
		}
	}
	if err := c.Failure(); err != nil {
		c.report(smt.Undecided, 0, "some constraints were not checked: %v", err)
	}
}

// isContradictory asks about a merged node case by case, since the first one usually settles it.
func (c *checker) isContradictory(node *kcfg.Node) bool {
	if m := c.mergeAt(node); m != nil {
		return !slices.ContainsFunc(m.cases, func(one mergeCase) bool { return !c.Contradictory(one.state.Constraints) })
	}
	return c.Contradictory(node.Constraints)
}
