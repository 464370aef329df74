package explore

import (
	"math/bits"
	"slices"
)

// A state is a row of bit fields: one small integer for each variable (an
// object, a cache, a budget, the clock) and one bit for each pending task.
// Variables are found as the search goes and start at zero, so a state written
// earlier stays valid when it is padded with zeros.
type state []uint64

// hash ignores trailing zero words.
func (s state) hash() uint32 {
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

// A variable is a field of the state.
type variable struct {
	word, highWord   int
	shift, highShift uint8
	highMask         uint64

	// readers and writers are the tasks whose footprints hold this variable.
	readers, writers taskSet
}

// in reads the variable from a state of full width.
func (v *variable) in(s state) uint32 {
	return uint32(s[v.word]>>(v.shift&63)&lowMask | s[v.highWord]>>(v.highShift&63)&v.highMask<<lowBits)
}

// A layout places variables and pending bits in the row.
type layout struct {
	variables []*variable
	pending   []int // the word that holds tasks 64i to 64i+63
	words     int
	open      int // the word that is being filled
	free      uint8
}

func (l *layout) newVariable() *variable {
	v := new(variable)
	v.word, v.shift = l.reserve(lowBits)
	l.variables = append(l.variables, v)
	return v
}

func (l *layout) reserve(width uint8) (word int, shift uint8) {
	if l.free < width {
		l.open, l.free = l.words, 64
		l.words++
	}
	l.free -= width
	return l.open, l.free
}

func (l *layout) reserveTask(id int) {
	if id>>6 == len(l.pending) {
		l.pending = append(l.pending, l.words)
		l.words++
	}
}

// pad returns s at full width.
func (l *layout) pad(s state) state {
	if len(s) >= l.words {
		return s
	}
	return append(slices.Clip(s), make(state, l.words-len(s))...)
}

// A patch rewrites some bits of one word.
type patch struct {
	word       int
	clear, set uint64
}

type patches []patch

func (p *patches) add(word int, clear, set uint64) {
	for i := range *p {
		if q := &(*p)[i]; q.word == word {
			q.clear, q.set = q.clear|clear, q.set&^clear|set
			return
		}
	}
	*p = append(*p, patch{word, clear, set})
}

func (p patches) change(s state) bool {
	for _, q := range p {
		if w := s[q.word]; w&^q.clear|q.set != w {
			return true
		}
	}
	return false
}

func (p patches) apply(s state) {
	for _, q := range p {
		s[q.word] = s[q.word]&^q.clear | q.set
	}
}

// assign adds v = value to p. The patch is valid only for the old values of v
// that exist now, since v may be widened later.
func (l *layout) assign(p *patches, v *variable, value uint32) {
	if value > lowMask && v.highMask == 0 {
		v.highWord, v.highShift = l.reserve(highBits)
		v.highMask = 1<<highBits - 1
	}
	p.add(v.word, lowMask<<v.shift, uint64(value&lowMask)<<v.shift)
	if v.highMask != 0 {
		p.add(v.highWord, v.highMask<<v.highShift, uint64(value>>lowBits)<<v.highShift)
	}
}

func (l *layout) setPending(p *patches, task int, pending bool) {
	bit := uint64(1) << (task & 63)
	if pending {
		p.add(l.pending[task>>6], bit, bit)
	} else {
		p.add(l.pending[task>>6], bit, 0)
	}
}

// after returns a patched copy of s.
func (l *layout) after(s state, p patches) state {
	next := l.pad(slices.Clone(s))
	p.apply(next)
	return next
}

// A domain numbers the values of a variable in the order in which they appear.
type domain[K comparable, V any] struct {
	ids    map[K]uint32
	values []V
}

func (d *domain[K, V]) intern(key K, value V) (id uint32, isNew bool) {
	if id, ok := d.ids[key]; ok {
		return id, false
	}
	if d.ids == nil {
		d.ids = map[K]uint32{}
	}
	id = uint32(len(d.values))
	d.ids[key] = id
	d.values = append(d.values, value)
	return id, true
}
