package view

import (
	"slices"
	"strings"
	"unicode/utf8"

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
	var order []field
	columns := map[string][]*term.Term{}
	for i, value := range values {
		fields, ok := c.fields(value, collection)
		if !ok || (value.IsCell() || values[0].IsCell()) && value.Name() != values[0].Name() {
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

// change is a difference between two states, in words.
type change struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

func (d *describer) changes(before, after term.CTerm, maxLen int) []change {
	changes := []change{}
	for _, diff := range d.differences(before.Config, after.Config) {
		c := change{Path: diff.path}
		from, to := diff.values[0], diff.values[1]
		if from != nil {
			c.Before = d.text(content(from), maxLen)
		}
		if to != nil {
			c.After = d.text(content(to), maxLen)
		}
		if c.Before == c.After && from != nil && to != nil {
			c.Before, c.After = d.contrast(from, to)
		}
		changes = append(changes, c)
	}
	return changes
}

// contrast tells apart two terms that print alike, because they are cut or are
// tokens of different sorts. It starts just before the difference.
func (d *describer) contrast(a, b *term.Term) (string, string) {
	const lead = 12
	printer := term.Printer{Syntax: d.Definition, MaxLen: longestValue}
	if a.SameHead(b) {
		a, b = content(a), content(b)
	}
	left, right := printer.Line(a), printer.Line(b)
	if left == right {
		sorted := term.BottomUp(func(t *term.Term) *term.Term {
			if t.Kind() == term.KToken {
				return term.Token(t.Name()+":"+t.Sort().String(), t.Sort())
			}
			return t
		})
		printer.Source = true
		left, right = printer.Line(sorted(a)), printer.Line(sorted(b))
	}
	start := 0
	for start < min(len(left), len(right)) && left[start] == right[start] {
		start++
	}
	for start = max(start-lead, 0); start > 0 && start < len(left) && !utf8.RuneStart(left[start]); {
		start--
	}
	prefix := strings.Repeat("…", min(start, 1))
	return prefix + cut(left[start:], briefValue), prefix + cut(right[start:], briefValue)
}

func cut(text string, maxLen int) string {
	if utf8.RuneCountInString(text) <= maxLen {
		return text
	}
	return string([]rune(text)[:maxLen-1]) + "…"
}

func (c change) String() string {
	switch {
	case c.Before == "":
		return c.Path + ": added " + c.After
	case c.After == "":
		return c.Path + ": removed " + c.Before
	}
	return c.Path + ": " + c.Before + " => " + c.After
}
