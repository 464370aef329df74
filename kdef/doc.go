// Package kdef reads what a compiled K definition (compiled.json) says of labels
// and sorts.
//
// A nil *Definition is valid everywhere. It knows only what K itself fixes: the
// builtin operators and collections, and the sorts spelled in generated labels.
package kdef
