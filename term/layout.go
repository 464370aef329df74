package term

import (
	"iter"
	"slices"
	"strings"
)

// lineWidth is the length beyond which Lines gives each item of a value a line.
const lineWidth = 100

// Lines yields the term as a configuration is laid out: a line for each cell,
// indented, and for each item of a long sequence or collection.
func (p *Printer) Lines(t *Term) iter.Seq[string] {
	return func(yield func(string) bool) { p.block(t, "", anyLevel, yield) }
}

func (p *Printer) block(t *Term, indent string, need level, yield func(string) bool) bool {
	if !t.IsCell() {
		return yield(indent + p.line(t, need))
	}
	open := Printable(t.name)
	inner, end := indent+"  ", "</"+open[1:]
	var items []*Term
	for _, arg := range t.args {
		items = append(items, arg.Entries()...)
	}
	isSequence := len(t.args) == 1 && t.args[0].kind == KSequence
	if !slices.ContainsFunc(items, (*Term).IsCell) || isSequence {
		if line := indent + p.Line(t); len(line) <= lineWidth {
			return yield(line)
		}
	}
	if !yield(indent + open) {
		return false
	}
	for i, item := range items {
		var more bool
		switch {
		case len(items) == 1:
			more = p.block(item, inner, anyLevel, yield)
		case isSequence:
			more = yield(inner + strings.Repeat("~> ", min(i, 1)) + p.line(item, mixfixLevel))
		case item.Is("_|->_", 2):
			more = yield(inner + p.Line(item))
		default:
			more = p.block(item, inner, closedLevel, yield)
		}
		if !more {
			return false
		}
	}
	return yield(indent + end)
}

// Entries returns the items of a sequence or the parts of a standard collection.
// Any other term, and an empty one of those, is its own only entry.
func (t *Term) Entries() []*Term {
	entries := t.Items()
	if c, ok := StandardCollection(t.name); ok && t.Is(c.Concat, 2) {
		entries = c.Parts(t)
	}
	if len(entries) == 0 {
		return []*Term{t}
	}
	return entries
}
