package termdiff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// Kind says what sort of part a field is.
type Kind uint8

// The kinds of field, each with an example of its name.
const (
	Cell      Kind = iota // storage
	KeyedCell             // account[7], an entry of a cell map
	Entry                 // 0, the key of an entry of a map
	Item                  // [2], an item of a list
	Rest                  // …, a part that stands for further entries, such as a variable
)

// Field is a named part of a value.
type Field struct {
	Kind Kind
	Name string
	// Key is the key of an Entry or a KeyedCell. A Rest is its own.
	Key   *term.Term
	Value *term.Term
}

// Path leads from a value to a part of it.
type Path []Field

// String leaves out the outer cells, since a definition names each cell once:
// "account[7] › storage › 0".
func (path Path) String() string {
	for len(path) > 1 && path[0].Kind == Cell && path[1].Kind <= KeyedCell {
		path = path[1:]
	}
	if len(path) == 0 {
		return "configuration"
	}
	names := make([]string, len(path))
	for i, f := range path {
		names[i] = f.Name
	}
	return strings.Join(names, " › ")
}

// Content returns what a cell with one argument holds, and any other term itself.
func Content(t *term.Term) *term.Term {
	if t.IsCell() && len(t.Args()) == 1 {
		return t.Args()[0]
	}
	return t
}

// CellName returns "pc" for the label "<pc>".
func CellName(label string) string { return term.Printable(label[1 : len(label)-1]) }

// Fields takes a value apart, or reports that it is one piece. Peers are the values
// that it is compared with: a cell map of one entry looks like a lone cell.
func (c *Comparer) Fields(value *term.Term, peers ...*term.Term) ([]Field, bool) {
	return c.fields(value, c.collectionIn(append([]*term.Term{value}, peers...)...))
}

// Collection returns the collection that any of the terms is built from.
func (c *Comparer) Collection(terms ...*term.Term) (term.Collection, bool) {
	return c.normalizer.CollectionOf(terms...)
}

// collectionIn returns the collection that any of the values holds, or nil.
func (c *Comparer) collectionIn(values ...*term.Term) *term.Collection {
	for _, value := range values {
		if t := Content(value); t.Kind() == term.KApply && !t.IsCell() {
			if collection, ok := c.definition.Collection(t.Name()); ok {
				return &collection
			}
		}
	}
	return nil
}

func (c *Comparer) fields(value *term.Term, collection *term.Collection) ([]Field, bool) {
	var fields []Field
	switch inner := Content(value); {
	case value.IsCell() && len(value.Args()) > 1, collection == nil && value.IsCell() && inner.IsCell():
		for _, arg := range value.Args() {
			fields = append(fields, cellField(arg))
		}
	case collection == nil, collection.Kind == term.SetKind, !inner.IsCell() && !builtBy(collection, inner):
		return nil, false
	case collection.Kind == term.MapKind:
		for _, part := range collection.Parts(inner) {
			fields = append(fields, c.entry(collection, part))
		}
	default:
		for i, part := range collection.Parts(inner) {
			if part.Is(collection.Element, 1) {
				part = part.Args()[0]
			}
			if !part.IsCell() && c.collectionIn(part) == nil {
				return nil, false
			}
			fields = append(fields, Field{Kind: Item, Name: "[" + strconv.Itoa(i) + "]", Value: part})
		}
	}
	// A collection's label with the wrong number of arguments is its own part.
	return numberRepeats(fields), !slices.ContainsFunc(fields, func(f Field) bool { return f.Value == value })
}

func builtBy(c *term.Collection, t *term.Term) bool {
	return t.Is(c.Concat, 2) || t.Is(c.Unit, 0) || t.Is(c.Element, len(t.Args()))
}

func restField(t *term.Term) Field { return Field{Kind: Rest, Name: "…", Key: t, Value: t} }

func cellField(t *term.Term) Field {
	if !t.IsCell() {
		return restField(t)
	}
	return Field{Kind: Cell, Name: CellName(t.Name()), Value: t}
}

func (c *Comparer) entry(collection *term.Collection, part *term.Term) Field {
	if !collection.IsElement(part) {
		return restField(part)
	}
	key := collection.Key(part)
	if !part.IsCell() {
		part = part.Args()[len(part.Args())-1]
	}
	if key.IsCell() && part.IsCell() {
		return Field{KeyedCell, CellName(part.Name()) + "[" + c.keyName(Content(key)) + "]", key, part}
	}
	return Field{Entry, c.keyName(key), key, part}
}

// keyName spares the reader a string's quotes.
func (c *Comparer) keyName(key *term.Term) string {
	name := c.Printer.Line(key)
	if bare := strings.Trim(name, `"`); key.Sort() == "String" && len(bare) == len(name)-2 && bare != "" {
		return bare
	}
	return name
}

func numberRepeats(fields []Field) []Field {
	seen := make(map[string]int, len(fields))
	for i, f := range fields {
		if seen[f.Name]++; seen[f.Name] > 1 {
			fields[i].Name += " #" + strconv.Itoa(seen[f.Name])
		}
	}
	return fields
}
