// Package search visits the states of a model, and finds its outcomes, cycles and findings.
//
// A search is a series of passes (search.go). Each goes breadth first on all
// cores (batch.go), or depth first (dfs.go). Two things spare it orders that
// cannot matter: groups of tasks that share nothing are disturbed one at a time
// (groups.go), and where no delay or crash is left it tries only a stubborn set
// of the pending tasks (stubborn.go).
package search
