package term

import (
	"iter"
	"slices"
	"strings"
)

// lineWidth is the length beyond which Lines gives each item of a value a line.
const lineWidth = 100

// fitsNoLine is a weight above which only a cut token lets a term fit in a line.
const fitsNoLine = 200 * lineWidth

// Lines yields the term as a configuration is laid out: a line for each cell,
// indented, and for each item of a long sequence, list or map.
func (p *Printer) Lines(t *Term) iter.Seq[string] {
	return func(yield func(string) bool) { p.block(t, "", anyLevel, yield) }
}

func (p *Printer) block(t *Term, indent string, need level, yield func(string) bool) bool {
	if !t.IsCell() {
		return yield(p.indented(t, indent, need))
	}
	open := Printable(t.name)
	inner, end := indent+"  ", "</"+open[1:]
	var items []*Term
	for _, arg := range t.args {
		items = append(items, arg.entries()...)
	}
	isSequence := len(t.args) == 1 && t.args[0].kind == KSequence
	if (isSequence || !slices.ContainsFunc(items, (*Term).IsCell)) && (t.weight < fitsNoLine || p.MaxToken > 0) {
		if line := indent + p.Line(t); len(line) <= lineWidth {
			return yield(line)
		}
	}
	if !yield(indent + open) {
		return false
	}
	for i := 0; i < len(items); i++ {
		var more bool
		switch item := items[i]; {
		case len(items) == 1:
			more = p.block(item, inner, anyLevel, yield)
		case isSequence:
			more = yield(inner + strings.Repeat("~> ", min(i, 1)) + p.line(item, mixfixLevel))
		case item.Is("_|->_", 2):
			more = yield(inner + p.Line(item))
		case item.Is("SetItem", 1):
			line := inner + p.Line(item)
			for ; i+1 < len(items) && items[i+1].Is("SetItem", 1); i++ {
				next := p.Line(items[i+1])
				if len(line)+len(next) >= lineWidth {
					break
				}
				line += " " + next
			}
			more = yield(line)
		default:
			more = p.block(item, inner, closedLevel, yield)
		}
		if !more {
			return false
		}
	}
	return yield(indent + end)
}

type placement struct {
	term   *Term
	indent string
	need   level
}

// indented remembers a few long lines: each state of a proof repeats the program.
func (p *Printer) indented(t *Term, indent string, need level) string {
	const mostRemembered = 32
	place := placement{t, indent, need}
	line, known := p.longLines[place]
	if known {
		return line
	}
	line = indent + p.line(t, need)
	if len(line) > 20*lineWidth {
		if p.longLines == nil || len(p.longLines) == mostRemembered {
			p.longLines = map[placement]string{}
		}
		p.longLines[place] = line
	}
	return line
}

// entries returns the items of a sequence or the parts of a standard collection.
// Any other term, and an empty one of those, is its own only entry.
func (t *Term) entries() []*Term {
	entries := t.Items()
	if c, ok := StandardCollection(t.name); ok && t.Is(c.Concat, 2) {
		entries = c.Parts(t)
	}
	if len(entries) == 0 {
		return []*Term{t}
	}
	return entries
}
