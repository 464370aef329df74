package verify

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// What splits, covers and refutations all need: claims that may take K's own rules to prove.

func (c *checker) record(node kcfg.NodeID, fault string, result smt.Result) {
	a := c.argue(node)
	a.demand(node, fault, result)
	a.record()
}

// argueOrTrust demands each goal on its own, so that none hides behind another. It trusts one
// only if it cannot be refuted, and has a function that nothing but K's rules gives a meaning.
func (c *checker) argueOrTrust(node kcfg.NodeID, fault, what string, premises, goals []*term.Term) *argument {
	a := c.argue(node)
	if goals = term.Conjuncts(goals...); len(goals) == 0 {
		return a
	}
	if all := c.Implies(premises, goals...); all.Verdict != smt.Undecided {
		a.demand(node, fault, all)
		return a
	}
	var doubts []smt.Result
	facts := c.Facts(premises...)
	for _, goal := range facts.Unsettled(c.Literals(goals...)) {
		result := c.Implies(premises, goal)
		if result.Verdict == smt.Undecided && c.Proves(premises, term.Not(goal)) {
			result.Verdict = smt.Refuted // by every state of the node
		}
		switch {
		case result.Verdict != smt.Undecided:
			a.demand(node, fault, result)
		case c.NeedsLemmas(goal) && c.Failure() == nil:
			c.leftToK[what]++
		default:
			doubts = append(doubts, result)
		}
	}
	for _, doubt := range doubts {
		a.demand(node, fault, doubt)
	}
	return a
}

// demandEmpty demands that one of some states has no instance.
func (c *checker) demandEmpty(node kcfg.NodeID, fault string, mayTrust bool, states ...term.CTerm) {
	var result smt.Result
	for i, state := range states {
		if own := c.Unsatisfiable(c.Reached(state)); i == 0 || own.Verdict != smt.Refuted && result.Verdict != smt.Proved {
			result = own
		}
	}
	if result.Verdict == smt.Undecided && mayTrust && c.Failure() == nil {
		c.leftToK["branches that only K's own rules show to be infeasible"]++
		return
	}
	c.record(node, fault, result)
}

// checkSorts demands that variables can take their values, or else what has their name in a state.
func (c *checker) checkSorts(a *argument, node kcfg.NodeID, fault string, vars term.Vars, values term.Subst, state term.CTerm, stateVars term.Vars) {
	for _, v := range vars {
		value := cmp.Or(values[v.Name()], stateVars.Get(v.Name()))
		if value == nil || value == v || !c.Definition().Excludes(v.Sort(), value) ||
			value.Kind() == term.KVariable && slices.Contains(state.Occurrences(value.Name()), term.Var(value.Name(), v.Sort())) {
			continue
		}
		verdict, sort := smt.Refuted, c.Definition().SortOf(value)
		if value.Kind() == term.KApply && !smt.IsConstructor(c.Definition(), value) && c.Definition().Join(sort, v.Sort()) == sort {
			verdict = smt.Undecided // the function may give only values of the subsort
		}
		a.fail(verdict, node, "%s: %s has sort %s, and would have to be %s, of sort %s", fault, v.Name(), v.Sort(), value.Brief(80), sort)
	}
}

// checkImplication looks at a subproof that has no graph, such as a refutation, once it has passed.
func (c *checker) checkImplication(p *proof.Proof) {
	if antecedent, consequent, ok := p.Implication(); ok && p.OwnStatus() == proof.Passed {
		const fault, what = "it has passed, but its antecedent does not imply its consequent", "implications that need K's own rules"
		premises := term.Conjuncts(antecedent)
		a := c.argueOrTrust(0, fault, what, premises, []*term.Term{consequent})
		if !a.holds() && a.failure.Verdict == smt.Undecided && c.NeedsLemmas(antecedent) && c.Failure() == nil {
			c.leftToK[what]++
			return
		}
		a.record()
	}
}

// checkRefutations demands that no state takes a refuted branch. A refutation that has
// not passed claims nothing yet, and keeps its proof from passing.
func (c *checker) checkRefutations() {
	subproofs := map[string]*proof.Proof{}
	for _, sub := range c.Subproofs {
		if sub != nil {
			subproofs[sub.ID] = sub
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.Refutations)) {
		sub := subproofs[c.Refutations[id]]
		if c.stopped() || c.Standing(id) != proof.LeafRefuted || sub != nil && sub.Status() != proof.Passed {
			continue
		}
		// The leaf may have forgotten the condition of its branch.
		states := []term.CTerm{c.Graph.Node(id).CTerm}
		if top := c.branchAbove(id); top != id {
			states = append(states, c.Graph.Node(top).CTerm)
		}
		mayTrust := sub != nil && slices.ContainsFunc(states, func(state term.CTerm) bool { return c.rulesOut(sub, state) })
		c.demandEmpty(id, "it is marked refuted, but has states", mayTrust, states...)
	}
}

// rulesOut reports whether a state has no instance if a subproof's claim is true.
func (c *checker) rulesOut(sub *proof.Proof, state term.CTerm) bool {
	antecedent, consequent, ok := sub.Implication()
	return ok && c.Contradictory(append(c.Premises(state), term.Implies(antecedent, consequent)))
}

// branchAbove returns the node from which only edges lead to a node.
func (c *checker) branchAbove(id kcfg.NodeID) kcfg.NodeID {
	for range c.ids {
		if len(c.sources[id]) != 1 {
			break
		}
		if _, isEdge := c.Graph.Successor(c.sources[id][0]).(*kcfg.Edge); !isEdge {
			break
		}
		id = c.sources[id][0]
	}
	return id
}

// outside is Minus for a few variables and many others.
func outside(vars, others term.Vars) (rest term.Vars) {
	for _, v := range vars {
		if !others.Has(v.Name()) {
			rest = append(rest, v)
		}
	}
	return rest
}

func exists(vars term.Vars, pred *term.Term) *term.Term {
	for _, v := range vars {
		pred = term.ApplyAt("#Exists", []term.Sort{term.SortKItem, term.SortTop}, v, pred)
	}
	return pred
}
