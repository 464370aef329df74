// Package smt decides implications between K's predicates with Z3.
//
// A [Solver] keeps Z3 processes alive, and a [Prover] asks the questions of one
// job. An answer is proved, refuted or undecided: a solver that fails, runs out
// of effort, or finds a model that leans on an uninterpreted symbol leaves the
// question undecided.
//
// Nothing is assumed to be defined: [Prover.Domain] says where a term is.
// [Prover.Solve] looks for values instead, knows KEVM's words and bytes too, and
// has an [Evaluator] check what it finds.
package smt
