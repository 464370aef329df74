// Package state holds states as rows of bits, and the graph of those that a search has visited.
package state

import (
	"math/bits"
	"slices"
)

// A Row is a row of bit fields: one small integer for each variable (an
// object, a cache, a budget, the clock) and one bit for each pending task.
// Variables are found as the search goes and start at zero, so a state written
// earlier stays valid when it is padded with zeros.
type Row []uint64

// Hash ignores trailing zero words.
func (s Row) Hash() uint32 {
	var sum uint64
	factor := uint64(0x9e3779b97f4a7c15)
	for _, w := range s {
		hi, lo := bits.Mul64(w, factor)
		sum += hi ^ lo
		factor += 0xd1b54a32d192ed02
	}
	hi, lo := bits.Mul64(sum, 0xa0761d6478bd642f)
	return uint32((hi ^ lo) * 0xe7037ed1a0b428db >> 32)
}

// Most variables take few values, so each starts with lowBits, and gets
// highBits more elsewhere in the row when it outgrows them.
const (
	lowBits  = 4
	highBits = 24
	lowMask  = 1<<lowBits - 1
)

// A Variable is a field of the state.
type Variable struct {
	// ID counts the variables of a layout from zero.
	ID int

	word, highWord   int
	shift, highShift uint8
	highMask         uint64
}

// In reads the variable from a state of full width.
func (v *Variable) In(s Row) uint32 {
	return uint32(s[v.word]>>(v.shift&63)&lowMask | s[v.highWord]>>(v.highShift&63)&v.highMask<<lowBits)
}

// A Layout places variables and pending bits in the row.
type Layout struct {
	variables int
	Pending   []int // the word that holds tasks 64i to 64i+63
	Words     int
	open      int // the word that is being filled
	free      uint8
}

func (l *Layout) NewVariable() *Variable {
	v := &Variable{ID: l.variables}
	v.word, v.shift = l.reserve(lowBits)
	l.variables++
	return v
}

func (l *Layout) reserve(width uint8) (word int, shift uint8) {
	if l.free < width {
		l.open, l.free = l.Words, 64
		l.Words++
	}
	l.free -= width
	return l.open, l.free
}

func (l *Layout) ReserveTask(id int) {
	if id>>6 == len(l.Pending) {
		l.Pending = append(l.Pending, l.Words)
		l.Words++
	}
}

// Pad returns s at full width.
func (l *Layout) Pad(s Row) Row {
	if len(s) >= l.Words {
		return s
	}
	return append(slices.Clip(s), make(Row, l.Words-len(s))...)
}

// PendingIn returns the tasks that are pending in s.
func (l *Layout) PendingIn(s Row) Set {
	s = l.Pad(s)
	set := make(Set, len(l.Pending))
	for i, word := range l.Pending {
		set[i] = s[word]
	}
	return set
}

// A patch rewrites some bits of one word.
type patch struct {
	word       int
	clear, set uint64
}

// Patches turn one state into the next.
type Patches []patch

func (p *Patches) add(word int, clear, set uint64) {
	for i := range *p {
		if q := &(*p)[i]; q.word == word {
			q.clear, q.set = q.clear|clear, q.set&^clear|set
			return
		}
	}
	*p = append(*p, patch{word, clear, set})
}

func (p Patches) Change(s Row) bool {
	for _, q := range p {
		if w := s[q.word]; w&^q.clear|q.set != w {
			return true
		}
	}
	return false
}

func (p Patches) Apply(s Row) {
	for _, q := range p {
		s[q.word] = s[q.word]&^q.clear | q.set
	}
}

// Assign adds v = value to p. The patch is valid only for the old values of v
// that exist now, since v may be widened later.
func (l *Layout) Assign(p *Patches, v *Variable, value uint32) {
	if value > lowMask && v.highMask == 0 {
		v.highWord, v.highShift = l.reserve(highBits)
		v.highMask = 1<<highBits - 1
	}
	p.add(v.word, lowMask<<v.shift, uint64(value&lowMask)<<v.shift)
	if v.highMask != 0 {
		p.add(v.highWord, v.highMask<<v.highShift, uint64(value>>lowBits)<<v.highShift)
	}
}

func (l *Layout) SetPending(p *Patches, task int, pending bool) {
	bit := uint64(1) << (task & 63)
	if pending {
		p.add(l.Pending[task>>6], bit, bit)
	} else {
		p.add(l.Pending[task>>6], bit, 0)
	}
}

// After returns a patched copy of s.
func (l *Layout) After(s Row, p Patches) Row {
	next := l.Pad(slices.Clone(s))
	p.Apply(next)
	return next
}

// A Domain numbers the values of a variable in the order in which they appear.
type Domain[K comparable, V any] struct {
	ids    map[K]uint32
	Values []V
}

func (d *Domain[K, V]) Intern(key K, value V) (id uint32, isNew bool) {
	if id, ok := d.ids[key]; ok {
		return id, false
	}
	if d.ids == nil {
		d.ids = map[K]uint32{}
	}
	id = uint32(len(d.Values))
	d.ids[key] = id
	d.Values = append(d.Values, value)
	return id, true
}
