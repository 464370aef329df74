package termdiff

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kcfgtool/kcfgtool/term"
)

// Change is a difference between two terms, in words.
type Change struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

func (c Change) String() string {
	switch {
	case c.Before == "":
		return c.Path + ": added " + c.After
	case c.After == "":
		return c.Path + ": removed " + c.Before
	}
	return c.Path + ": " + c.Before + " => " + c.After
}

// Describe puts a difference between two terms into words, with print for the values.
func (c *Comparer) Describe(d Difference, print func(*term.Term) string) Change {
	change, from, to := Change{Path: d.Path.String()}, d.Values[0], d.Values[1]
	if from != nil {
		change.Before = print(Content(from))
	}
	if to != nil {
		change.After = print(Content(to))
	}
	if change.Before == change.After && from != nil && to != nil {
		const width = 100
		texts := Excerpts(width, c.Contrast(from, to)...)
		change.Before, change.After = texts[0], texts[1]
	}
	return change
}

// Contrast prints two different terms whole, so that the texts differ even if only
// the sorts of tokens do.
func (c *Comparer) Contrast(a, b *term.Term) []string {
	printer := term.Printer{Syntax: c.definition, MaxLen: c.Printer.MaxLen}
	if a.SameHead(b) {
		a, b = Content(a), Content(b)
	}
	if left, right := printer.Line(a), printer.Line(b); left != right {
		return []string{left, right}
	}
	sorted := term.BottomUp(func(t *term.Term) *term.Term {
		if t.Kind() == term.KToken {
			return term.Token(t.Name()+":"+t.Sort().String(), t.Sort())
		}
		return t
	})
	printer = term.Printer{Syntax: c.definition, MaxLen: c.Printer.MaxLen, Source: true}
	return []string{printer.Line(sorted(a)), printer.Line(sorted(b))}
}

// Excerpts shortens texts to about width characters, so that those that differ
// still do: each keeps the places where it parts from the others.
func Excerpts(width int, texts ...string) []string {
	distinct := slices.Compact(slices.Sorted(slices.Values(texts)))
	excerpts := map[string]string{}
	var narrow func(group []string, shown string, from int)
	narrow = func(group []string, shown string, from int) {
		const lead = 12
		first, last := group[0], group[len(group)-1]
		start := from
		for start < min(len(first), len(last)) && first[start] == last[start] && len(group) > 1 {
			start++
		}
		if start -= lead; start-from < width/2 {
			start = from
		}
		for start > from && !utf8.RuneStart(first[start]) {
			start--
		}
		width := width
		if start > from {
			shown, width = shown+"…", max(width/2, 2*lead)
		}
		for len(group) > 0 {
			end := min(start+width, len(group[0]))
			for end < len(group[0]) && !utf8.RuneStart(group[0][end]) {
				end++
			}
			piece, alike := group[0][start:end], 1
			for end-start >= width && alike < len(group) && strings.HasPrefix(group[alike][start:], piece) {
				alike++
			}
			switch {
			case alike > 1:
				narrow(group[:alike], shown+piece, end)
			case end < len(group[0]):
				excerpts[group[0]] = shown + piece + "…"
			default:
				excerpts[group[0]] = shown + piece
			}
			group = group[alike:]
		}
	}
	if len(texts) > 0 {
		narrow(distinct, "", 0)
	}
	shortened := make([]string, len(texts))
	for i, text := range texts {
		if shortened[i] = excerpts[text]; len(text) <= width {
			shortened[i] = text
		}
	}
	return shortened
}

// InHex returns a function that writes the bytes in a term in hex, b"\x00A" as 0x0041.
func InHex() func(*term.Term) *term.Term { return term.BottomUp(bytesInHex) }

func bytesInHex(t *term.Term) *term.Term {
	if quoted, ok := strings.CutPrefix(t.Name(), "b"); ok && t.Kind() == term.KToken && t.Sort() == "Bytes" && len(quoted) > len(`""`) {
		if data, err := strconv.Unquote(quoted); err == nil && utf8.RuneCountInString(quoted) == len(quoted) {
			return term.Token("0x"+hex.EncodeToString([]byte(data)), t.Sort())
		}
	}
	return t
}
