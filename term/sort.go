package term

import "strings"

// Sort names a K sort. The empty sort means "not known".
type Sort string

// Sorts that every K definition has.
const (
	SortK     Sort = "K"
	SortKItem Sort = "KItem"
	SortInt   Sort = "Int"
	SortBool  Sort = "Bool"
	SortTop   Sort = "GeneratedTopCell"
)

// Parameters are bracketed by control characters, which the reader refuses in
// names, so that no two sorts share a spelling.
const (
	paramOpen  = "\x01"
	paramClose = "\x02"
)

// Of returns the sort applied to parameters, such as MInt{8}.
func (s Sort) Of(params ...Sort) Sort {
	for _, param := range params {
		s += paramOpen + param + paramClose
	}
	return s
}

// Name returns the sort without its parameters.
func (s Sort) Name() string {
	name, _, _ := strings.Cut(string(s), paramOpen)
	return name
}

// Params returns the sort's parameters.
func (s Sort) Params() []Sort {
	var params []Sort
	depth, start := 0, 0
	for i := range len(s) {
		switch s[i] {
		case paramOpen[0]:
			if depth++; depth == 1 {
				start = i + 1
			}
		case paramClose[0]:
			if depth--; depth == 0 {
				params = append(params, s[start:i])
			}
		}
	}
	return params
}

// String returns the sort in K syntax.
func (s Sort) String() string {
	if !strings.Contains(string(s), paramOpen) {
		return string(s)
	}
	return strings.NewReplacer(paramClose+paramOpen, ", ", paramOpen, "{", paramClose, "}").Replace(string(s))
}
