package kcfg

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Node returns the merge as the state of one node.
func (m *Merge) Node() term.CTerm {
	write := map[Form]func() []*term.Term{Conditional: m.conditional, Implications: m.implications, Overlapping: m.overlapping}
	return term.CTerm{Config: m.Config, Constraints: term.Conjuncts(slices.Concat(m.Shared, write[m.Form]())...)}
}

func (m *Merge) conditional() []*term.Term {
	rests := make([][]*term.Term, len(m.Cases))
	for i, c := range m.Cases {
		rests[i] = c.Rest
	}
	constraints := m.Guard(rests)
	for _, v := range m.Variables {
		value := m.Decision.choose(v.Sort(), func(i int) *term.Term { return m.Cases[i].Values[v.Name()] })
		// pyk substitutes a variable only if its equation is spelled exactly so.
		constraints = append(slices.Clip(constraints), term.Holds(term.Apply("_==K_", v, value)))
	}
	return append(slices.Clip(constraints), m.Decision.numbering())
}

func (m *Merge) implications() []*term.Term {
	// An empty implication only serves to tell the cases' disjunction from another.
	hasRival := slices.ContainsFunc(m.Shared, func(c *term.Term) bool { return term.Disjuncts(c, len(m.Cases)) != nil })
	constraints := []*term.Term{term.Or(m.Conditions()...)}
	for i, c := range m.Cases {
		if said := append(m.Bindings(i), c.Rest...); len(said) > 0 || hasRival {
			constraints = append(constraints, term.Implies(c.Condition, term.And(said...)))
		}
	}
	return constraints
}

// overlapping ends each disjunct in #Top, which no plain condition does, to show
// where its condition stops.
func (m *Merge) overlapping() []*term.Term {
	disjuncts := make([]*term.Term, len(m.Cases))
	for i, c := range m.Cases {
		disjuncts[i] = term.And(c.Condition, term.And(append(m.Bindings(i), c.Rest...)...), term.Top)
	}
	return []*term.Term{term.Or(disjuncts...)}
}

// Guard returns constraints that say own[i] in case i, as a cover of the merged node
// needs them. The conditions must exclude each other. [Merge.Unguard] is the inverse.
func (m *Merge) Guard(own [][]*term.Term) []*term.Term {
	if m.Decision != nil {
		return m.Decision.guard(own)
	}
	common := own[0]
	for _, constraints := range own[1:] {
		common = term.SetOf(constraints).Inside(common)
	}
	isCommon := term.SetOf(common)
	for i, c := range m.Cases {
		if rest := isCommon.Outside(own[i]); len(rest) > 0 {
			common = append(slices.Clip(common), term.Implies(c.Condition, term.And(rest...)))
		}
	}
	return common
}
