package store

import (
	"encoding/binary"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/term"
)

// A Store knows every key, value and selector that has appeared.
type Store struct {
	Slots []*Slot

	layout  *state.Layout
	shape   func(*term.Term) *term.Term
	words   func(*term.Term) []string
	widened func(*Query, *Slot)

	slots   map[Key]*Slot
	queries map[queryKey]*Query
	// byWord is indexed by Selector.Word. The empty word has every item.
	byWord map[string]*posting
	lists  state.Domain[string, []Item]
}

type posting struct {
	items   []Item
	queries []*Query
}

func (st *Store) posting(word string) *posting {
	p := st.byWord[word]
	if p == nil {
		p = new(posting)
		st.byWord[word] = p
	}
	return p
}

// New returns an empty store. shape and words may be nil. widened is told whenever a query comes to read a further slot.
func New(layout *state.Layout, shape func(*term.Term) *term.Term, words func(*term.Term) []string, widened func(*Query, *Slot)) *Store {
	st := &Store{layout: layout, shape: shape, words: words, widened: widened, byWord: map[string]*posting{},
		slots: map[Key]*Slot{}, queries: map[queryKey]*Query{}}
	st.lists.Intern("", nil)
	return st
}

// A Slot is the variable of one key. Value 0 means that the object is absent.
type Slot struct {
	Var    *state.Variable
	Key    Key
	values state.Domain[*term.Term, *term.Term]
	// shapes[v] is the first value that has the shape of v.
	shapes  []uint32
	byShape map[*term.Term]uint32
}

// Term returns the object that a value stands for.
func (s *Slot) Term(value uint32) *term.Term { return s.values.Values[value] }

// Shape returns the first value that differs from the given one in counters at most.
func (s *Slot) Shape(value uint32) uint32 { return s.shapes[value] }

// Compare orders slots by their keys.
func (s *Slot) Compare(o *Slot) int { return s.Key.Compare(o.Key) }

// An Item is one version of one object.
type Item struct {
	Slot  *Slot
	Value uint32
}

// A Write takes a slot from one value to another.
type Write struct {
	Slot     *Slot
	Old, New uint32
}

// Change spells the write out.
func (w Write) Change() Change {
	return Change{Key: w.Slot.Key, Old: w.Slot.Term(w.Old), New: w.Slot.Term(w.New)}
}

type queryKey struct{ kind, id, word string }

// A Query is a Selector reduced to plain reads: of every slot that has ever held a matching value.
type Query struct {
	Slots []*Slot // in key order
	// Users are the tasks that have asked it.
	Users state.Set

	selector Selector
	matches  map[Item]bool
}

// Matches reports whether the selector picks an item.
func (q *Query) Matches(it Item) bool { return q.matches[it] }

// Slot returns the slot of a key.
func (st *Store) Slot(key Key) *Slot {
	s := st.slots[key]
	if s == nil {
		s = &Slot{Var: st.layout.NewVariable(), Key: key, shapes: []uint32{0}, byShape: map[*term.Term]uint32{}}
		s.values.Intern(nil, nil)
		st.slots[key], st.Slots = s, append(st.Slots, s)
	}
	return s
}

// Value numbers a version of an object.
func (st *Store) Value(s *Slot, t *term.Term) uint32 {
	value, isNew := s.values.Intern(t, t)
	if !isNew {
		return value
	}
	s.shapes = append(s.shapes, value)
	if st.shape != nil {
		shape := st.shape(t)
		if first, ok := s.byShape[shape]; ok {
			s.shapes[value] = first
		} else {
			s.byShape[shape] = value
		}
	}
	words := []string{""}
	if st.words != nil {
		words = append(words, st.words(t)...)
	}
	for _, word := range words {
		p := st.posting(word)
		p.items = append(p.items, Item{s, value})
		for _, q := range p.queries {
			st.offer(q, Item{s, value})
		}
	}
	return value
}

// Query returns the query of a selector.
func (st *Store) Query(sel Selector) *Query {
	key := queryKey{sel.Kind, sel.ID, sel.Word}
	q := st.queries[key]
	if q == nil {
		q = &Query{selector: sel, matches: map[Item]bool{}}
		p := st.posting(sel.Word)
		for _, it := range p.items {
			st.offer(q, it)
		}
		st.queries[key], p.queries = q, append(p.queries, q)
	}
	return q
}

func (st *Store) offer(q *Query, it Item) {
	sel := &q.selector
	if sel.Kind != "" && sel.Kind != it.Slot.Key.Kind || sel.Match != nil && !sel.Match(it.Slot.Key, it.Slot.Term(it.Value)) {
		return
	}
	q.matches[it] = true
	if at, known := slices.BinarySearchFunc(q.Slots, it.Slot, (*Slot).Compare); !known {
		q.Slots = slices.Insert(q.Slots, at, it.Slot)
		st.widened(q, it.Slot)
	}
}

// List numbers the answer to a query.
func (st *Store) List(items []Item) uint32 {
	key := make([]byte, 0, 4*len(items))
	for _, it := range items {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(it.Slot.Var.ID)), uint64(it.Value))
	}
	id, _ := st.lists.Intern(string(key), items)
	return id
}

// Items undoes List.
func (st *Store) Items(list int64) []Item { return st.lists.Values[list] }

// Objects returns the store of a state.
func (st *Store) Objects(s state.Row) Objects {
	s = st.layout.Pad(s)
	objects := Objects{}
	for _, slot := range st.Slots {
		if v := slot.Var.In(s); v != 0 {
			objects[slot.Key] = slot.Term(v)
		}
	}
	return objects
}
