// Package view shows a proof to people: as a tree of text, as Graphviz DOT, or as
// one self-contained HTML page. It needs no K installation.
//
// Labels, tokens, rule names and proof ids are shown as text in all three, with
// control characters escaped.
package view
