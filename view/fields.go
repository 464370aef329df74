package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// field is a named part of a value: a cell, an entry of a map, or an item of a list.
type field struct {
	name  string
	value *term.Term
	// A keyed cell is an entry of a cell map, such as account[7].
	isCell, isKeyed bool
}

// rest names a part that stands for further entries, such as a variable.
const rest = "…"

// content returns what a cell with one argument holds, and any other term itself.
func content(t *term.Term) *term.Term {
	if t.IsCell() && len(t.Args()) == 1 {
		return t.Args()[0]
	}
	return t
}

// collectionIn returns the collection that any of the values holds, or nil.
func (d *describer) collectionIn(values ...*term.Term) *term.Collection {
	for _, value := range values {
		if t := content(value); t.Kind() == term.KApply && !t.IsCell() {
			if c, ok := d.Definition.Collection(t.Name()); ok {
				return &c
			}
		}
	}
	return nil
}

// fields takes a value apart, or reports that it is shown whole. The collection
// may come from the value's peers: a cell map of one entry looks like a lone cell.
func (d *describer) fields(value *term.Term, c *term.Collection) ([]field, bool) {
	var fields []field
	switch inner := content(value); {
	case value.IsCell() && len(value.Args()) > 1, c == nil && value.IsCell() && inner.IsCell():
		for _, arg := range value.Args() {
			fields = append(fields, cellField(arg))
		}
	case c == nil, c.Kind == term.SetKind, !inner.IsCell() && !builtBy(c, inner):
		return nil, false
	case c.Kind == term.MapKind:
		for _, part := range c.Parts(inner) {
			fields = append(fields, d.entry(c, part))
		}
	default:
		for i, part := range c.Parts(inner) {
			if part.Is(c.Element, 1) {
				part = part.Args()[0]
			}
			if !part.IsCell() && d.collectionIn(part) == nil {
				return nil, false
			}
			fields = append(fields, field{name: "[" + strconv.Itoa(i) + "]", value: part})
		}
	}
	// A collection's label with the wrong number of arguments is its own part.
	return numberRepeats(fields), !slices.ContainsFunc(fields, func(f field) bool { return f.value == value })
}

func builtBy(c *term.Collection, t *term.Term) bool {
	return t.Is(c.Concat, 2) || t.Is(c.Unit, 0) || t.Is(c.Element, len(t.Args()))
}

func cellField(t *term.Term) field {
	if !t.IsCell() {
		return field{name: rest, value: t}
	}
	return field{name: cellName(t.Name()), value: t, isCell: true}
}

func (d *describer) entry(c *term.Collection, part *term.Term) field {
	if !c.IsElement(part) {
		return field{name: rest, value: part}
	}
	key := c.Key(part)
	if !part.IsCell() {
		part = part.Args()[len(part.Args())-1]
	}
	if key.IsCell() && part.IsCell() {
		return field{cellName(part.Name()) + "[" + d.keyName(content(key)) + "]", part, true, true}
	}
	return field{name: d.keyName(key), value: part}
}

// keyName spares the reader a string's quotes.
func (d *describer) keyName(key *term.Term) string {
	name := d.text(key, 0)
	if bare := strings.Trim(name, `"`); key.Sort() == "String" && len(bare) == len(name)-2 && bare != "" {
		return bare
	}
	return name
}

func numberRepeats(fields []field) []field {
	seen := make(map[string]int, len(fields))
	for i, f := range fields {
		if seen[f.name]++; seen[f.name] > 1 {
			fields[i].name += " #" + strconv.Itoa(seen[f.name])
		}
	}
	return fields
}

// pathName leaves out the outer cells: a definition names each cell once.
func pathName(path []field) string {
	for len(path) > 1 && path[0].isCell && !path[0].isKeyed && path[1].isCell {
		path = path[1:]
	}
	if len(path) == 0 {
		return "configuration"
	}
	names := make([]string, len(path))
	for i, f := range path {
		names[i] = f.name
	}
	return strings.Join(names, " › ")
}
