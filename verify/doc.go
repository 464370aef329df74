// Package verify decides whether two proofs mean the same, and whether one proof
// is well formed.
//
// [Equivalent] takes the edges, splits and covers of the earlier proof on trust,
// and nothing from the code that made the later one. It cuts both graphs at their
// anchors, unfolds each piece into a tree with one path for each outcome, and
// shows that every step of the later tree is made of steps of the earlier one.
package verify
