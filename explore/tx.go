package explore

import (
	"errors"
	"time"

	"github.com/kcfgtool/kcfgtool/term"
)

// A Tx is the view that one run of user code has of the world. It is safe for
// concurrent use, and valid until that run returns.
type Tx struct {
	run *run
	// atomic is set within Atomically.
	atomic bool
	live   bool
}

// A Selector picks objects.
type Selector struct {
	// Kind limits the choice to one kind. Empty means all.
	Kind string
	// Match must be a pure function. Nil matches everything.
	Match func(Key, *term.Term) bool
	// ID names Match: selectors with equal Kind and ID must match the same objects.
	ID string
}

// An Object is an element of a List.
type Object struct {
	Key   Key
	Value *term.Term
}

// Get returns an object as the reconciler's cache has it, or nil.
func (tx *Tx) Get(key Key) (value *term.Term) {
	tx.call(func(r *run) {
		s := r.model.slot(key)
		value = s.term(uint32(r.do(op{kind: getOp, live: tx.live, slot: s})))
	})
	return value
}

// List returns the matching objects of the reconciler's cache, in key order.
func (tx *Tx) List(sel Selector) (objects []Object) {
	tx.call(func(r *run) {
		answer := r.do(op{kind: listOp, live: tx.live, query: r.query(sel)})
		for _, it := range r.model.lists.values[answer] {
			objects = append(objects, Object{it.slot.key, it.slot.term(it.value)})
		}
	})
	return objects
}

// Anywhere reports whether a matching object is in the store, in any stale
// cache, or in the hands of an interrupted reconcile. It serves to pick an
// identifier that nothing can confuse with an older one.
func (tx *Tx) Anywhere(sel Selector) (found bool) {
	tx.call(func(r *run) { found = r.do(op{kind: anywhereOp, query: r.query(sel)}) != 0 })
	return found
}

// Put stores an object. Storing the value that is there already has no effect.
func (tx *Tx) Put(key Key, value *term.Term) {
	tx.call(func(r *run) {
		if r.program.readOnly {
			r.fail(errors.New("it may only read, but wrote " + key.String()))
			return
		}
		s := r.model.slot(key)
		r.do(op{kind: putOp, slot: s, value: r.model.value(s, value)})
	})
}

// Delete removes an object, if it exists.
func (tx *Tx) Delete(key Key) { tx.Put(key, nil) }

// Now returns the logical time since the start.
func (tx *Tx) Now() (now time.Duration) {
	tx.run.locked(func(r *run) { now = time.Duration(r.do(op{kind: nowOp})) })
	return now
}

// Live returns a Tx whose reads bypass the cache.
func (tx *Tx) Live() *Tx { return &Tx{run: tx.run, atomic: tx.atomic, live: true} }

// Atomically runs f as one call: no crash, interruption or other goroutine comes
// between its operations. f must use only the Tx that it is given.
func (tx *Tx) Atomically(f func(tx *Tx)) {
	if tx.atomic {
		f(tx)
		return
	}
	tx.run.oneCall.Lock()
	defer tx.run.oneCall.Unlock()
	tx.run.locked(func(r *run) { r.newCall = true })
	f(&Tx{run: tx.run, atomic: true, live: tx.live})
}

// Abort makes Search fail with err once this run returns. It is for what a
// model cannot answer, where an ordinary error would be explored as a retry.
func (tx *Tx) Abort(err error) { tx.run.locked(func(r *run) { r.fail(err) }) }

func (tx *Tx) call(f func(*run)) {
	tx.Atomically(func(*Tx) { tx.run.locked(f) })
}
