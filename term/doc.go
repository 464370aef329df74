// Package term holds K's terms, and what is done with them whatever their
// meaning: substitution, matching, anti-unification and KAST JSON.
//
// Terms are immutable and hash-consed: two terms are equal exactly if their
// pointers are. They are safe for concurrent use, and are garbage collected
// like any other value.
package term
