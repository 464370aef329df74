// Package summary turns a proof's edges into K rules, which a prover applies in
// place of the steps that they stand for.
//
// There is one rule for each plain or merged edge, and it means what the rule
// from pyk's KCFG.to_rules means.
package summary
