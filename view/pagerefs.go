package view

import (
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/term"
)

// The nodes of a proof repeat most of each other, so the page holds each text and
// each value once, and refers to it by index.
type (
	textRef  int
	valueRef int
)

const absent valueRef = -1

func (d *pageData) value(t *term.Term) valueRef {
	if t == nil {
		return absent
	}
	if ref, known := d.valueRefs[t]; known {
		return ref
	}
	var value any
	if fields, ok := d.comparer.Fields(t); ok && len(fields) > 0 {
		pairs := make([][2]int, len(fields))
		for i, f := range fields {
			pairs[i] = [2]int{int(d.ref(f.Name)), int(d.value(f.Value))}
		}
		value = pairs
	} else {
		value = d.term(termdiff.Content(t))
	}
	d.valueRefs[t] = d.newValue(value)
	return d.valueRefs[t]
}

func (d *pageData) newValue(value any) valueRef {
	d.Values = append(d.Values, value)
	return valueRef(len(d.Values) - 1)
}

// leaf returns the text of a value that has no fields.
func (d *pageData) leaf(value valueRef) (textRef, bool) {
	if value == absent {
		return 0, false
	}
	text, isText := d.Values[value].(textRef)
	return text, isText
}

func (d *pageData) term(t *term.Term) textRef {
	ref, known := d.termRefs[t]
	if !known {
		if t.Kind() == term.KToken {
			ref = d.ref(term.Printable(t.Name()))
		} else {
			ref = d.spliced(d.printer.Line(d.withMarks(t)))
		}
		d.termRefs[t] = ref
	}
	return ref
}

// conjuncts returns texts that can be joined by #And.
func (d *pageData) conjuncts(terms []*term.Term) []textRef {
	terms = d.meaningful(terms)
	refs := make([]textRef, len(terms))
	for i, t := range terms {
		if refs[i] = d.term(t); needsParentheses(t) {
			refs[i] = d.spliced("(" + d.printer.Line(d.withMarks(t)) + ")")
		}
	}
	return refs
}

// tokenMark stands on both sides of the number of a long token. A contract's code
// lies inside many different terms, and the page holds it once.
const tokenMark = "§token§"

func (d *pageData) markLongToken(t *term.Term) *term.Term {
	if t.Kind() != term.KToken || len(t.Name()) <= longToken && !strings.Contains(t.Name(), tokenMark) {
		return t
	}
	return term.Token(tokenMark+strconv.Itoa(int(d.term(t)))+tokenMark, t.Sort())
}

// spliced returns a text in which the marks stand for their tokens.
func (d *pageData) spliced(text string) textRef {
	parts := strings.Split(text, tokenMark)
	if len(parts) == 1 {
		return d.ref(text)
	}
	if ref, known := d.textRefs[text]; known {
		return ref
	}
	var pieces []textRef
	length := 0
	for i, part := range parts {
		piece, err := strconv.Atoi(part)
		if i%2 == 0 || err != nil || piece < 0 || piece >= len(d.Texts) {
			piece = int(d.ref(part))
		}
		pieces = append(pieces, textRef(piece))
		if token, ok := d.Texts[piece].(string); ok {
			length += len(token)
		}
		if length > longestSpliced {
			pieces = append(pieces, d.ref("…"))
			break
		}
	}
	d.textRefs[text], d.Texts = textRef(len(d.Texts)), append(d.Texts, pieces)
	return d.textRefs[text]
}

func (d *pageData) ref(text string) textRef {
	ref, known := d.textRefs[text]
	if !known {
		ref, d.Texts = textRef(len(d.Texts)), append(d.Texts, text)
		d.textRefs[text] = ref
	}
	return ref
}

func (d *pageData) refs(texts []string) []textRef {
	refs := make([]textRef, len(texts))
	for i, text := range texts {
		refs[i] = d.ref(text)
	}
	return refs
}
