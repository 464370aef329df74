package term

// Signature is what a K definition says of labels and sorts. Package kdef
// implements it, with or without a definition at hand.
type Signature interface {
	// SortOf returns the sort of a term, or "" if it is not known.
	SortOf(t *Term) Sort
	// ArgSort returns the declared sort of a label's argument, or "".
	ArgSort(label string, i int) Sort
	// Join returns a sort that includes both, or "" if either is "".
	Join(a, b Sort) Sort
	// IsConstructor reports whether the label is known to be a constructor.
	IsConstructor(label string) bool
	// IsTotal reports whether the label is known to be defined on all arguments.
	IsTotal(label string) bool
	// Collection returns the collection whose unit, element or concatenation has the label.
	Collection(label string) (Collection, bool)
}
