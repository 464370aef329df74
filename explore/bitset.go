package explore

import (
	"iter"
	"math/bits"
)

// A taskSet is a bit set of task ids. Words past its end are zero.
type taskSet []uint64

func (s taskSet) has(t int) bool { return t>>6 < len(s) && s[t>>6]&(1<<(t&63)) != 0 }

// add reports whether t is new.
func (s *taskSet) add(t int) bool {
	if s.has(t) {
		return false
	}
	s.grow(t>>6 + 1)
	(*s)[t>>6] |= 1 << (t & 63)
	return true
}

func (s *taskSet) addAll(o taskSet) {
	s.grow(len(o))
	for i, w := range o {
		(*s)[i] |= w
	}
}

func (s *taskSet) grow(words int) {
	for len(*s) < words {
		*s = append(*s, 0)
	}
}

// first returns the lowest member, or -1.
func (s taskSet) first() int {
	for i, w := range s {
		if w != 0 {
			return i<<6 + bits.TrailingZeros64(w)
		}
	}
	return -1
}

func (s taskSet) len() (n int) {
	for _, w := range s {
		n += bits.OnesCount64(w)
	}
	return n
}

// common counts the members of both sets.
func (s taskSet) common(o taskSet) (n int) {
	for i, w := range s[:min(len(s), len(o))] {
		n += bits.OnesCount64(w & o[i])
	}
	return n
}

func (s taskSet) all() iter.Seq[int] {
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
