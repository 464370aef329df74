package verify

import (
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// In a rule, #Or and #Implies become orBool and impliesBool. Like an #if, these are
// undefined if any part is, so a part that only one case defines loses the others.

// demandDefined demands that every part of the constraints is defined in every state.
func (a *argument) demandDefined(node kcfg.NodeID, state term.CTerm, constraints []*term.Term) {
	if !a.holds() || !slices.ContainsFunc(constraints, func(c *term.Term) bool { return !a.IsTotal(c) }) {
		return
	}
	defined, fault := a.DefinedIn(state), "a term under one of its guards is undefined"
	result := defined.Decide(constraints...)
	if result.Verdict != smt.Proved {
		if doubt := defined.Doubt(constraints...); doubt != nil {
			fault = doubt.Brief(80) + " is undefined in some case, under one of its guards"
			if advice := smt.Advice(a.Definition(), doubt); advice != "" {
				result.Reason = advice
			}
		}
	}
	a.demand(node, fault, result)
}

// checkNewGuards looks at the disjunctions and implications that only the later proof
// has. Those of a merged node are checked with its cases.
func (c *comparison) checkNewGuards() {
	isGuard := func(t *term.Term) bool {
		isNegatedWhole := t.Is("#Not", 1) && smt.IsLogical(t.Args()[0]) && !t.Args()[0].Is("#Equals", 2)
		return (t.Is("#Or", 2) || t.Is("#Implies", 2) || isNegatedWhole) && !c.IsTotal(t)
	}
	known := term.Set{}
	for _, m := range c.after.merges {
		for _, constraint := range m.own {
			known[constraint] = true
		}
	}
	for _, s := range []*side{c.before, c.after} {
		for _, id := range s.ids {
			node := s.Graph.Node(id)
			var guards []*term.Term
			for _, constraint := range node.Constraints {
				if !known[constraint] && isGuard(constraint) {
					known[constraint], guards = s.trusted, append(guards, constraint)
				}
			}
			if split, ok := s.Graph.Successor(id).(*kcfg.Split); ok && s.trusted {
				for _, branch := range split.Branches {
					maps.Copy(known, term.SetOf(branch.CSubst.Constraints))
				}
			}
			if guards == nil || s.trusted {
				continue
			}
			a, state := c.argue(id), term.CTerm{Config: node.Config, Constraints: term.SetOf(guards).Outside(node.Constraints)}
			for _, source := range s.sources[id] {
				// A rule applies only where its left side is defined.
				if _, isEdge := s.Graph.Successor(source).(*kcfg.Edge); isEdge && len(s.sources[id]) == 1 {
					state = state.And(c.Premises(s.Graph.Node(source).CTerm)...)
				}
			}
			a.demandDefined(id, state, guards)
			a.record()
		}
	}
}
