// Package kcfg holds K's control-flow graphs: symbolic states, joined by the
// steps that a prover took between them. It reads and writes them as pyk does.
//
// A node has at most one successor: an [Edge], a [Cover], a [Split] or an
// [NDBranch]. Nodes and successors are values that graphs share, so to change
// one, put a changed copy in its place.
package kcfg
