// Package termdiff finds the cells, map entries and list items in which terms
// differ. The order of a map or set is no difference, nor is the sort at which a
// variable is seen.
package termdiff

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// Difference is a place where terms differ, with its value in each, or nil.
type Difference struct {
	Path   Path
	Values []*term.Term
}

// Comparer remembers the terms that it has seen. It is not safe for concurrent use.
type Comparer struct {
	// Printer writes the keys of maps.
	Printer term.Printer

	definition *kdef.Definition
	normalizer *term.Normalizer
	unsorted   func(*term.Term) *term.Term
}

// New returns a comparer that knows K's own collections, and those of a definition,
// which may be nil.
func New(definition *kdef.Definition) *Comparer {
	const longestKey = 1 << 20 // sharing can make a term's text exponential
	c := &Comparer{definition: definition, normalizer: term.NewNormalizer(definition), unsorted: term.BottomUp(dropSort)}
	c.Printer = term.Printer{Syntax: definition, MaxLen: longestKey}
	return c
}

// Fresh returns a comparer like c that has seen nothing.
func (c *Comparer) Fresh() *Comparer {
	fresh := New(c.definition)
	fresh.Printer.MaxToken = c.Printer.MaxToken
	return fresh
}

func dropSort(t *term.Term) *term.Term {
	if t.Kind() == term.KVariable {
		return term.Var(t.Name(), "")
	}
	return t
}

// Normal returns one term for all those that do not differ from t.
func (c *Comparer) Normal(t *term.Term) *term.Term { return c.normalizer.Normal(c.unsorted(t)) }

// Compare returns the differences among any number of values, of which some may be nil.
func (c *Comparer) Compare(values ...*term.Term) []Difference {
	run := comparison{Comparer: c}
	if slices.ContainsFunc(values, func(t *term.Term) bool { return t != nil }) {
		run.compare(nil, values)
	}
	return run.found
}

type comparison struct {
	*Comparer
	found []Difference
}

func (c *comparison) report(path Path, values []*term.Term) {
	c.found = append(c.found, Difference{slices.Clone(path), values})
}

func (c *comparison) compare(path Path, values []*term.Term) {
	present := slices.DeleteFunc(slices.Clone(values), func(t *term.Term) bool { return t == nil })
	first := len(c.found)
	if slices.ContainsFunc(present, func(t *term.Term) bool { return t != present[0] }) && !c.compareFields(path, present) &&
		slices.ContainsFunc(present, func(t *term.Term) bool { return c.Normal(t) != c.Normal(present[0]) }) {
		c.report(path, present)
	}
	switch {
	case len(present) == len(values):
	case len(c.found) == first:
		c.report(path, values)
	default:
		for i := first; i < len(c.found); i++ {
			c.found[i].Values = spread(c.found[i].Values, values)
		}
	}
}

// spread puts the values where the pattern is not nil.
func spread(values, pattern []*term.Term) []*term.Term {
	spread := make([]*term.Term, len(pattern))
	for i, t := range pattern {
		if t != nil {
			spread[i], values = values[0], values[1:]
		}
	}
	return spread
}

// Column is one field of several values.
type Column struct {
	Field
	// Values has nil for each value that lacks the field.
	Values []*term.Term
}

// Columns pairs up the fields of values, if all have fields of one kind.
func (c *Comparer) Columns(values ...*term.Term) ([]Column, bool) {
	// Different keys may have one name, as 1 and "1" do.
	type place struct {
		name   string
		key    *term.Term
		repeat int
	}
	var columns []Column
	collection, index := c.collectionIn(values...), map[place]int{}
	for i, value := range values {
		fields, ok := c.fields(value, collection)
		if !ok || !sameCell(value, values[0]) {
			return nil, false
		}
		// The variables that stand for the rest of a map have no order either.
		rests := slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return f.Kind != Rest || value.IsCell() && len(value.Args()) > 1 })
		for _, f := range fields {
			at := place{name: f.Name}
			if f.Key != nil && (f.Kind != Rest || len(rests) > 1) {
				at = place{key: c.Normal(f.Key)}
			}
			for index[at] > 0 && columns[index[at]-1].Values[i] != nil {
				at.repeat++
			}
			if index[at] == 0 {
				columns = append(columns, Column{f, make([]*term.Term, len(values))})
				index[at] = len(columns)
			}
			columns[index[at]-1].Values[i] = f.Value
		}
	}
	return columns, true
}

func (c *comparison) compareFields(path Path, values []*term.Term) bool {
	if set := c.collectionIn(values...); set != nil && set.Kind == term.SetKind {
		return c.compareSets(path, set, values)
	}
	columns, ok := c.Columns(values...)
	for _, column := range columns {
		c.compare(append(path, column.Field), column.Values)
	}
	return ok
}

// compareSets lists the elements that only some of the sets have, if they are few.
func (c *comparison) compareSets(path Path, set *term.Collection, values []*term.Term) bool {
	const mostListed = 12
	var order []*term.Term
	columns := map[*term.Term][]*term.Term{}
	for i, value := range values {
		if !builtBy(set, Content(value)) || !sameCell(value, values[0]) {
			return false
		}
		for _, part := range set.Parts(Content(value)) {
			key := c.Normal(part)
			if columns[key] == nil {
				order, columns[key] = append(order, key), make([]*term.Term, len(values))
			}
			if columns[key][i] = part; part.Is(set.Element, 1) {
				columns[key][i] = part.Args()[0]
			}
		}
	}
	order = slices.DeleteFunc(order, func(key *term.Term) bool { return !slices.Contains(columns[key], nil) })
	if len(order) > mostListed {
		return false
	}
	for _, key := range order {
		c.report(path, columns[key])
	}
	return true
}

// sameCell reports whether the terms are the same cell, or neither is a cell.
func sameCell(a, b *term.Term) bool { return a.Name() == b.Name() || !a.IsCell() && !b.IsCell() }
