// Package toy is the ground truth for tests: a small imperative language with
// branches, loops, a map, partial functions, a cell of two sorts and nondeterminism.
//
// [Generate] makes a random program and executes it symbolically, as a K prover
// would. [Program.Audit] then holds any graph against the language's concrete
// interpreter, and [Program.AuditRules] any summary. It shares no code with smt or verify.
package toy
