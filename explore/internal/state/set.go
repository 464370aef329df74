package state

import (
	"iter"
	"math/bits"
)

// A Set is a bit set of small integers. Words past its end are zero.
type Set []uint64

func (s Set) Has(t int) bool { return t>>6 < len(s) && s[t>>6]&(1<<(t&63)) != 0 }

// Add reports whether t is new.
func (s *Set) Add(t int) bool {
	if s.Has(t) {
		return false
	}
	s.grow(t>>6 + 1)
	(*s)[t>>6] |= 1 << (t & 63)
	return true
}

func (s *Set) AddAll(o Set) {
	s.grow(len(o))
	for i, w := range o {
		(*s)[i] |= w
	}
}

func (s *Set) grow(words int) {
	for len(*s) < words {
		*s = append(*s, 0)
	}
}

// Remove takes t out.
func (s Set) Remove(t int) {
	if s.Has(t) {
		s[t>>6] &^= 1 << (t & 63)
	}
}

// Word returns the members 64i to 64i+63.
func (s Set) Word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// First returns the lowest member, or -1.
func (s Set) First() int {
	for i, w := range s {
		if w != 0 {
			return i<<6 + bits.TrailingZeros64(w)
		}
	}
	return -1
}

func (s Set) Len() (n int) {
	for _, w := range s {
		n += bits.OnesCount64(w)
	}
	return n
}

// Common counts the members of both sets.
func (s Set) Common(o Set) (n int) {
	for i, w := range s[:min(len(s), len(o))] {
		n += bits.OnesCount64(w & o[i])
	}
	return n
}

func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, w := range s {
			for ; w != 0; w &= w - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(w)) {
					return
				}
			}
		}
	}
}
