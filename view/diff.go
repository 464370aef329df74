package view

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// difference is a place where states differ, with its value in each, or nil.
type difference struct {
	path   string
	values []*term.Term
}

// differences compares configurations by cell and by key, whatever the order of
// the entries in their maps and sets, and the sorts at which variables are seen.
func (d *describer) differences(configs ...*term.Term) []difference {
	c := comparison{describer: d, normalizer: term.NewNormalizer(d.Definition), unsorted: term.BottomUp(dropSort)}
	c.compare(nil, configs)
	return c.found
}

type comparison struct {
	*describer
	normalizer *term.Normalizer
	unsorted   func(*term.Term) *term.Term
	found      []difference
}

func dropSort(t *term.Term) *term.Term {
	if t.Kind() == term.KVariable {
		return term.Var(t.Name(), "")
	}
	return t
}

func (c *comparison) same(a, b *term.Term) bool {
	return a == b || c.normalizer.Same(c.unsorted(a), c.unsorted(b))
}

func (c *comparison) compare(path []field, values []*term.Term) {
	present := slices.DeleteFunc(slices.Clone(values), func(t *term.Term) bool { return t == nil })
	first := len(c.found)
	if slices.ContainsFunc(present, func(t *term.Term) bool { return t != present[0] }) && !c.compareFields(path, present) &&
		slices.ContainsFunc(present, func(t *term.Term) bool { return !c.same(t, present[0]) }) {
		c.found = append(c.found, difference{pathName(path), present})
	}
	switch {
	case len(present) == len(values):
	case len(c.found) == first:
		c.found = append(c.found, difference{pathName(path), values})
	default:
		for i := first; i < len(c.found); i++ {
			c.found[i].values = spread(c.found[i].values, values)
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

// compareFields compares the values part by part, if all have parts of one kind.
func (c *comparison) compareFields(path []field, values []*term.Term) bool {
	collection := c.collectionIn(values...)
	if collection != nil && collection.Kind == term.SetKind {
		return c.compareSets(path, collection, values)
	}
	var order []field
	columns := map[string][]*term.Term{}
	for i, value := range values {
		fields, ok := c.fields(value, collection)
		if !ok || !sameCell(value, values[0]) {
			return false
		}
		for _, f := range fields {
			if columns[f.name] == nil {
				order, columns[f.name] = append(order, f), make([]*term.Term, len(values))
			}
			columns[f.name][i] = f.value
		}
	}
	for _, f := range order {
		c.compare(append(path, f), columns[f.name])
	}
	return true
}

// compareSets lists the elements that only some of the sets have, if they are few.
func (c *comparison) compareSets(path []field, set *term.Collection, values []*term.Term) bool {
	const mostListed = 12
	var order []*term.Term
	columns := map[*term.Term][]*term.Term{}
	for i, value := range values {
		if !builtBy(set, content(value)) || !sameCell(value, values[0]) {
			return false
		}
		for _, part := range set.Parts(content(value)) {
			key := c.unsorted(part)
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
		c.found = append(c.found, difference{pathName(path), columns[key]})
	}
	return true
}

// sameCell reports whether the terms are the same cell, or neither is a cell.
func sameCell(a, b *term.Term) bool { return a.Name() == b.Name() || !a.IsCell() && !b.IsCell() }
