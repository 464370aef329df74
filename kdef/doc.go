// Package kdef reads what a compiled K definition (compiled.json) says of labels
// and sorts.
//
// A nil *Definition is valid everywhere. It knows the labels of K, KEVM and Kontrol
// from a table, and the sorts spelled in generated labels. Any other label is partial.
package kdef
