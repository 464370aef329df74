package kcfg

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Merge is the node at the end of a merged edge, taken apart into its cases. In case
// i it holds Config with that case's values, under Shared, its condition and its Rest.
//
// [Merge.Node] writes a merge as a node, and [Graph.Merge] reads it back.
type Merge struct {
	Form Form
	// Config generalizes the configurations of all cases.
	Config *term.Term
	// Shared holds in every case.
	Shared []*term.Term
	// Variables are those of Config that stand for one value in each case.
	Variables []*term.Term
	Cases     []MergeCase
	// Decision picks the case in the Conditional form. Another tool's node may have none.
	Decision *Decision
}

// MergeCase is what a merged node says of one case of its edge.
type MergeCase struct {
	// Condition is the case's condition as the node spells it.
	Condition *term.Term
	// Values gives the value of each of the merge's variables.
	Values term.Subst
	// Rest holds the constraints that this case does not share with the others.
	Rest []*term.Term
}

// Form is a way to write a merge as constraints.
type Form uint8

// The forms of a merged node.
const (
	// Conditional defines each variable by V ==K #if … #fi, which pyk substitutes
	// when it makes a rule.
	Conditional Form = iota
	// Implications is (PC1 ∨ PC2) ∧ (PC1 ⇒ SUBST1) ∧ (PC2 ⇒ SUBST2), which is exact
	// only if the conditions exclude each other.
	Implications
	// Overlapping is (PC1 ∧ SUBST1) ∨ (PC2 ∧ SUBST2), which always is.
	Overlapping
	// BySplit is how pyk merges: only the split below the node gives the values. It is
	// read, and never written.
	BySplit
)

// State returns the merged node in one of its cases, without its variables.
func (m *Merge) State(i int) term.CTerm {
	c := m.Cases[i]
	state := term.CTerm{Config: m.Config, Constraints: slices.Concat(m.Shared, []*term.Term{c.Condition}, c.Rest)}
	return state.Map(c.Values.Applier())
}

// Bindings returns a case's substitution as one equality for each variable.
func (m *Merge) Bindings(i int) []*term.Term {
	return term.Each(m.Variables, func(v *term.Term) *term.Term { return term.Equals(v, m.Cases[i].Values[v.Name()]) })
}

// Conditions returns the condition of each case.
func (m *Merge) Conditions() []*term.Term {
	conditions := make([]*term.Term, len(m.Cases))
	for i, c := range m.Cases {
		conditions[i] = c.Condition
	}
	return conditions
}

// Guards returns, for each case, what the node asks before it gives that case's values:
// its condition, and that the tests before it fail.
func (m *Merge) Guards() []*term.Term {
	if m.Decision == nil {
		return m.Conditions()
	}
	return m.Decision.paths(len(m.Cases), true)
}
