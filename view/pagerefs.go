package view

import (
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

func (d *pageData) lookAlike(a, b valueRef) bool {
	if a == absent || b == absent {
		return false
	}
	text, isText := d.Values[a].(textRef)
	return isText && d.Values[b] == text
}

func (d *pageData) term(t *term.Term) textRef {
	ref, known := d.termRefs[t]
	if known {
		return ref
	}
	if t.Kind() == term.KToken {
		ref = d.ref(term.Printable(t.Name()))
	} else {
		ref = d.ref(d.text(t, 0))
	}
	d.termRefs[t] = ref
	return ref
}

func (d *pageData) terms(terms []*term.Term) []textRef {
	refs := make([]textRef, len(terms))
	for i, t := range terms {
		refs[i] = d.term(t)
	}
	return refs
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
