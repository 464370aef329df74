// Package summary turns a proof's edges into K rules, which a prover applies in
// place of the steps that they stand for.
//
// There is one rule for each plain or merged edge that some state takes. A rule
// applies to no state outside its edge's source, and leaves out none of its target's.
// An edge that no such rule can express is an error.
package summary
