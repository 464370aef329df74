package smt

import (
	"cmp"
	"math/big"

	"github.com/kcfgtool/kcfgtool/term"
)

// A variable of sort Bytes becomes its length and the bytes that are read from it.

// widest is the most bytes that are compared, or read as one number.
const widest = 1024

func isBytesVariable(t *term.Term) bool { return t.Kind() == term.KVariable && t.Sort() == "Bytes" }

func (l *lowering) is(t *term.Term, label string) bool {
	return t.Name() == label && l.definition.IsStandard(t)
}

func (l *lowering) ofBytes(t *term.Term) *term.Term {
	args := t.Args()
	switch name := t.Name(); name {
	case lengthBytes:
		if length := l.length(args[0]); length != t {
			return length
		}
	case "asWord", "#asInteger":
		if width, ok := l.width(args[0]); ok && name == "asWord" {
			return l.number(args[0], max(0, width-32), min(width, 32))
		} else if ok && width <= widest && !l.is(args[0], "buf") {
			return l.number(args[0], 0, width)
		}
	case "_==K_":
		return l.sameBytes(args[0], args[1])
	case "_=/=K_":
		return not(sameValue(args[0], args[1]))
	}
	return nil
}

func (l *lowering) length(t *term.Term) *term.Term {
	args := t.Args()
	if data, ok := BytesOf(t); ok {
		return term.Int(len(data))
	}
	switch {
	case isBytesVariable(t):
		length := partOf(t, "length", 0)
		if l.isNew(length) {
			l.facts = append(l.facts, term.Holds(atMost(zero, length)))
			l.wishes = append(l.wishes, term.Holds(atMost(length, term.Int(widest))))
		}
		return length
	case l.is(t, plusBytes):
		return plus(l.length(args[0]), l.length(args[1]))
	case l.is(t, "buf"):
		return choose(lessThan(args[0], zero), zero, args[0])
	case l.is(t, "#range"):
		return choose(l.lower(orBool(lessThan(args[1], zero), lessThan(args[2], zero))), zero, args[2])
	case t.Is("ite", 3):
		return choose(args[0], l.length(args[1]), l.length(args[2]))
	}
	return term.Apply(lengthBytes, t)
}

// width returns a length that is the same for all values of the variables.
func (l *lowering) width(t *term.Term) (int, bool) { return size(l.lower(l.length(t))) }

// number returns some bytes of a term as an integer, with zeros past its end, or nil.
func (l *lowering) number(t *term.Term, start, width int) *term.Term {
	args := t.Args()
	if data, ok := BytesOf(t); ok || width == 0 {
		return integer(new(big.Int).SetBytes(window(data, start, width)))
	}
	// join puts two runs of bytes side by side.
	join := func(high, low *term.Term, lowWidth int) *term.Term {
		if high == nil || low == nil {
			return nil
		}
		return plus(times(high, powerOfTwo(8*lowWidth)), low)
	}
	switch {
	case isBytesVariable(t) && width > 1:
		return join(l.number(t, start, width/2), l.number(t, start+width/2, width-width/2), width-width/2)
	case isBytesVariable(t):
		b := partOf(t, "byte", start)
		if l.isNew(b) {
			inside := orBool(sameInt(b, zero), lessThan(term.Int(start), l.length(t)))
			l.facts = append(l.facts, term.Holds(andBool(between(zero, b, term.Int(256)), inside)))
		}
		return b
	case t.Is("ite", 3):
		if a, b := l.number(args[1], start, width), l.number(args[2], start, width); a != nil && b != nil {
			return choose(args[0], a, b)
		}
		return nil
	}
	first := t
	if l.is(t, plusBytes) {
		first = args[0]
	}
	end, ok := l.width(first)
	if !ok {
		return nil
	}
	inside := min(width, max(0, end-start))
	switch {
	case l.is(t, plusBytes):
		return join(l.number(first, start, inside), l.number(args[1], max(0, start-end), width-inside), width-inside)
	case inside == 0:
		return zero
	case l.is(t, "#range"):
		if offset, ok := size(l.lower(args[1])); ok {
			return join(l.number(args[0], offset+start, inside), zero, width-inside)
		}
	case l.is(t, "buf"):
		// KEVM does not say which bytes a negative number has.
		whole := choose(lessThan(args[1], zero), term.Apply("#asInteger", t), args[1])
		return join(modulo(floorDiv(whole, powerOfTwo(8*(end-start-inside))), powerOfTwo(8*inside)), zero, width-inside)
	}
	return nil
}

// sameBytes compares two terms word by word, if one has a fixed length. Otherwise it returns nil.
func (l *lowering) sameBytes(a, b *term.Term) *term.Term {
	if l.definition.SortOf(a) != "Bytes" || l.definition.SortOf(b) != "Bytes" {
		return nil
	}
	width, ok := l.width(a)
	if !ok {
		width, ok = l.width(b)
	}
	if !ok || width > widest {
		return nil
	}
	same := sameInt(l.length(a), l.length(b))
	// Solidity's selectors put the words of a message after four bytes, so the words are counted from the end.
	for end := width; end > 0; end -= 32 {
		x, y := l.number(a, max(0, end-32), min(end, 32)), l.number(b, max(0, end-32), min(end, 32))
		if x == nil || y == nil {
			return nil
		}
		same = andBool(same, sameInt(x, y))
	}
	return same
}

// bytesIn puts a variable together from the values of its parts. It returns nil if it is too long.
func bytesIn(values term.Subst, v *term.Term) *term.Term {
	valueOf := func(role string, index int) (int, bool) {
		return size(cmp.Or(values[partOf(v, role, index).Name()], zero))
	}
	length, ok := valueOf("length", 0)
	if !ok {
		return nil
	}
	data := make([]byte, length)
	for i := range data {
		b, _ := valueOf("byte", i)
		data[i] = byte(b)
	}
	return bytesToken(data)
}
