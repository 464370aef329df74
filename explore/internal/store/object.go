// Package store numbers the keys, values and selectors that a search meets, so
// that each object is one variable of a state.
package store

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// A Key names a stored object.
type Key struct{ Kind, Name string }

func (k Key) String() string { return strings.TrimSpace(k.Kind + " " + k.Name) }

// Compare orders keys by kind, and then by name.
func (k Key) Compare(o Key) int {
	return cmp.Or(cmp.Compare(k.Kind, o.Kind), cmp.Compare(k.Name, o.Name))
}

// Objects is the content of the store.
type Objects map[Key]*term.Term

// Keys returns the keys in order.
func (o Objects) Keys() []Key { return slices.SortedFunc(maps.Keys(o), Key.Compare) }

// A Change is a Write with its values spelled out.
type Change struct {
	Key      Key
	Old, New *term.Term
	Initial  bool
}

// A Selector picks objects.
type Selector struct {
	Kind  string
	Match func(Key, *term.Term) bool
	ID    string
	Word  string
}
