// Package gate says whether proofs have really passed. pyk gives the status PASSED
// also to a proof that is admitted, that a loop bound cut short, or whose every
// path is vacuous. It reads the graph and about one node of each proof, and needs no Z3.
package gate
