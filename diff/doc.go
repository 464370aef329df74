// Package diff says what changed between two versions of a proof. It pairs the ends
// of their paths by the conditions that lead there, and compares each pair's status,
// depth, cells and constraints.
//
// The names of variables and the ids of nodes are no change. Nor is minimizing or
// pushing down: merged edges are expanded first.
package diff
