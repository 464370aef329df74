package view

import (
	"strings"
	"unicode/utf8"

	"github.com/kcfgtool/kcfgtool/term"
)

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
		printer = term.Printer{Syntax: d.Definition, MaxLen: longestValue, Source: true}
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
