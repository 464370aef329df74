// Package pushdown merges the branches of a proof, and so pushes its splits down
// towards the target:
//
//	     A                           A
//	PC1 / \ PC2                      |  [(d1, r1, PC1), (d2, r2, PC2)]
//	  A1   A2          becomes       M
//	d1 |   | d2                 PC1 / \ PC2
//	   B   C                       B   C
//
//	M = E ∧ shared ∧ V1 ==K #if PC1 #then … #else … #fi ∧ V2 ==K …
//
// E is the anti-unifier of B and C, so M holds exactly the states that the branches
// reach. [kcfg.Merge] is M as a value, and [Expand] is the inverse.
package pushdown
