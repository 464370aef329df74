package explore

import (
	"encoding/binary"
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// A store knows every key, value and selector that has appeared.
type store struct {
	slots     map[Key]*slot
	slotList  []*slot
	queries   map[queryKey]*query
	queryList []*query
	lists     domain[string, []item]
}

// A slot is the variable of one key. Value 0 means that the object is absent.
type slot struct {
	*variable
	id     int
	key    Key
	values domain[*term.Term, *term.Term]
	// shapes[v] is the first value that has the shape of v.
	shapes  []uint32
	byShape map[*term.Term]uint32
}

func (s *slot) term(value uint32) *term.Term { return s.values.values[value] }

type item struct {
	slot  *slot
	value uint32
}

type change struct {
	slot     *slot
	old, new uint32
}

func (c change) export() Change { return Change{c.slot.key, c.slot.term(c.old), c.slot.term(c.new)} }

type queryKey struct{ kind, id string }

// A query is a Selector reduced to plain reads: of every slot that has ever
// held a matching value. When a further slot does, the query's users forget
// their transitions and their footprints grow.
type query struct {
	Selector
	slots   []*slot // in key order
	matches map[item]bool
	users   taskSet
}

func (m *model) slot(key Key) *slot {
	s := m.slots[key]
	if s == nil {
		s = &slot{variable: m.newVariable(), id: len(m.slotList), key: key, shapes: []uint32{0}, byShape: map[*term.Term]uint32{}}
		s.values.intern(nil, nil)
		m.slots[key] = s
		m.slotList = append(m.slotList, s)
	}
	return s
}

func (m *model) value(s *slot, t *term.Term) uint32 {
	value, isNew := s.values.intern(t, t)
	if !isNew {
		return value
	}
	s.shapes = append(s.shapes, value)
	if m.sys.Shape != nil {
		shape := m.sys.Shape(t)
		if first, ok := s.byShape[shape]; ok {
			s.shapes[value] = first
		} else {
			s.byShape[shape] = value
		}
	}
	for _, q := range m.queryList {
		m.offer(q, item{s, value})
	}
	return value
}

func (m *model) query(sel Selector) *query {
	key := queryKey{sel.Kind, sel.ID}
	q := m.queries[key]
	if q == nil {
		q = &query{Selector: sel, matches: map[item]bool{}}
		for _, s := range m.slotList {
			for value := 1; value < len(s.shapes); value++ {
				m.offer(q, item{s, uint32(value)})
			}
		}
		m.queries[key] = q
		m.queryList = append(m.queryList, q)
	}
	return q
}

func (m *model) offer(q *query, it item) {
	if q.Kind != "" && q.Kind != it.slot.key.Kind || q.Match != nil && !q.Match(it.slot.key, it.slot.term(it.value)) {
		return
	}
	q.matches[it] = true
	at, known := slices.BinarySearchFunc(q.slots, it.slot, compareSlots)
	if known {
		return
	}
	q.slots = slices.Insert(q.slots, at, it.slot)
	for id := range q.users.all() {
		m.tasks[id].decisions = nil
		m.note(m.tasks[id], &it.slot.readers)
	}
}

func compareSlots(a, b *slot) int { return a.key.compare(b.key) }

// list numbers the answer to a List.
func (m *model) list(items []item) uint32 {
	key := make([]byte, 0, 4*len(items))
	for _, it := range items {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(it.slot.id)), uint64(it.value))
	}
	id, _ := m.lists.intern(string(key), items)
	return id
}
