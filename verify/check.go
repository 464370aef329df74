package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// Check looks for faults in one proof and its subproofs: splits that are not
// exhaustive or not disjoint, covers that do not fit, merged nodes that disagree
// with their edges, orphans, and unsatisfiable nodes that are not marked vacuous.
//
// It cannot check edges: only K can. Result.Trusted lists what else it left to K.
// An error means that the proof is malformed, or that no verdict was reached.
func Check(ctx context.Context, p *proof.Proof, options Options) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	prover := smt.NewProver(ctx, options.Solver, options.Definition.For(p.InitialConfig()))
	defer prover.Close()
	l, trusted := newLedger(prover, options.EmitSMT), map[string]int{}
	for i, q := range append([]*proof.Proof{p}, p.Dependencies()...) {
		if i > 0 {
			l.subproof = q.ID
		}
		if q.Graph != nil {
			(&checker{&comparison{ledger: l}, newSide(q, "the proof", false), trusted}).checkGraph()
		}
	}
	result, err := l.result()
	for _, what := range slices.Sorted(maps.Keys(trusted)) {
		if err == nil {
			result.Trusted = append(result.Trusted, fmt.Sprintf("%s (%d)", what, trusted[what]))
		}
	}
	return result, err
}

type checker struct {
	*comparison
	*side
	leftToK map[string]int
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
	c.checkSatisfiable()
}

// recordUnlessOpaque records an argument that K's own lemmas may be needed for. If
// Z3 can neither prove nor refute it, it is listed as trusted.
func (c *checker) recordUnlessOpaque(a *argument, what string) {
	if !a.holds() && a.failure.Verdict == smt.Undecided && c.Failure() == nil {
		c.leftToK[what]++
		a.failure = nil
	}
	a.record()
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

func (c *checker) checkSplit(source *kcfg.Node, split *kcfg.Split) {
	vars := source.Vars()
	conditions := split.Conditions(vars)
	for i, branch := range split.Branches {
		if !branch.CSubst.IsCondition() || len(term.FreeVars(conditions[i]).Minus(vars)) > 0 {
			c.leftToK["splits that introduce or rename variables"]++
			return
		}
	}
	if c.isSplitOfCases(source) {
		return
	}
	conditions = c.withBindingsLast(source, conditions)
	exhaustive, disjoint := c.argue(source.ID), c.argue(source.ID)
	exhaustive.demand(source.ID, "its split is not exhaustive", c.Exhaustive(source.Constraints, conditions))
	disjoint.demand(source.ID, "the branches of its split overlap", c.Exclusive(source.Constraints, conditions))
	exhaustive.record()
	disjoint.record()
	for _, branch := range split.Branches {
		a, narrowed := c.argue(source.ID), branch.CSubst.Apply(source.CTerm)
		if target := c.Graph.Node(branch.Target); !target.IsBottom() && !target.CTerm.Equal(narrowed) {
			a.implies(target.ID, "it lacks states that its branch selects", slices.Concat(narrowed.Constraints, branch.CSubst.Condition(vars)), target.Constraints...)
			a.sameTerms(target.ID, "is not that of its split's source", narrowed.Constraints, "the configuration", target.Config, narrowed.Config)
		}
		c.recordUnlessOpaque(a, "branches that K simplified")
	}
}

// checkFit demands that a cover's substitution makes its target its source, or
// else makes the two equal, as a unifier does.
func (c *checker) checkFit(node *kcfg.Node, cover *kcfg.Cover) {
	if node.IsBottom() {
		return
	}
	apply := cover.CSubst.Subst.Applier()
	source, target := node.CTerm, c.Graph.Node(cover.Target).Map(apply)
	if !c.Normalizer().Same(source.Config, target.Config) {
		source = source.Map(renamingOf(cover, c.Graph.Node(cover.Target)).Applier())
	}
	fault := fmt.Sprintf("does not fit its cover by node %d", cover.Target)
	shape, constraints := c.argue(node.ID), c.argue(node.ID)
	if !target.Config.IsTop() {
		shape.sameTerms(node.ID, fault, source.Constraints, "the configuration", source.Config, target.Config)
	}
	shape.record()
	// Variables that only the target's constraints have are existential.
	goals, vars := target.And(cover.CSubst.Constraints...).Constraints, source.Vars().Union(node.Vars())
	if len(term.FreeVars(goals...).Minus(vars)) > 0 {
		constraints.fail(smt.Undecided, node.ID, "")
	}
	constraints.implies(node.ID, "a constraint "+fault, slices.Concat(source.Constraints, node.Constraints), goals...)
	c.recordUnlessOpaque(constraints, "covers whose constraints need K's own rules")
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
		if node.IsBottom() || c.Contradictory(node.Constraints) {
			c.report(smt.Refuted, id, "its constraints are unsatisfiable, and it is not marked vacuous")
		}
	}
	if err := c.Failure(); err != nil {
		c.report(smt.Undecided, 0, "some constraints were not checked: %v", err)
	}
}
