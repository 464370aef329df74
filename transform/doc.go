// Package transform holds what minimize, pushdown and expand have in common: the
// nodes that none of them may remove, their report, and the rule that a result is
// returned only once verify has proved it.
package transform
