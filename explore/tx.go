package explore

import (
	"errors"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
	"github.com/kcfgtool/kcfgtool/term"
)

// A Tx is the view that one run of user code has of the world. It is safe for
// concurrent use, and valid until that run returns.
type Tx struct {
	run *memo.Run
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
	// Word, if set, limits the choice to values for which System.Words returns it.
	// That is looked up, where Match is tried on every value.
	Word string
}

// An Object is an element of a List.
type Object struct {
	Key   Key
	Value *term.Term
}

// Get returns an object as the reconciler's cache has it, or nil.
func (tx *Tx) Get(key Key) (value *term.Term) {
	tx.call(func() { value = tx.run.Get(key, tx.live) })
	return value
}

// List returns the matching objects of the reconciler's cache. They are in key
// order, unless a delay has put them in another.
func (tx *Tx) List(sel Selector) (objects []Object) {
	tx.call(func() {
		tx.run.List(store.Selector(sel), tx.live, func(key Key, value *term.Term) { objects = append(objects, Object{key, value}) })
	})
	return objects
}

// Anywhere reports whether a matching object is in the store, in any stale
// cache, or in the hands of an interrupted reconcile. It serves to pick an
// identifier that nothing can confuse with an older one.
func (tx *Tx) Anywhere(sel Selector) (found bool) {
	tx.call(func() { found = tx.run.Anywhere(store.Selector(sel)) })
	return found
}

// Put stores an object. Storing the value that is there already has no effect.
func (tx *Tx) Put(key Key, value *term.Term) { tx.call(func() { tx.run.Put(key, value) }) }

// Delete removes an object, if it exists.
func (tx *Tx) Delete(key Key) { tx.Put(key, nil) }

// Now returns the logical time since the start.
func (tx *Tx) Now() time.Duration { return tx.run.Now() }

// EnqueueAfter lets a Watch ask for a key to be reconciled later. A queue holds a
// key once, so any earlier run of that key takes the place of this one.
func (tx *Tx) EnqueueAfter(key string, after time.Duration) {
	tx.run.Enqueue(memo.Enqueue{Key: key, After: max(after, 0)})
}

// Live returns a Tx whose reads bypass the cache.
func (tx *Tx) Live() *Tx { return &Tx{run: tx.run, atomic: tx.atomic, live: true} }

// Atomically runs f as one call: no crash, interruption or other goroutine comes
// between its operations. f must use only the Tx that it is given.
func (tx *Tx) Atomically(f func(tx *Tx)) {
	tx.call(func() { f(&Tx{run: tx.run, atomic: true, live: tx.live}) })
}

// The errors of a Request.
var (
	ErrRefused  = errors.New("the request failed")
	ErrTimedOut = errors.New("the request timed out")
)

// Request is Atomically for a call that Faults.APIErrors can strike. It returns
// ErrRefused without running f, or ErrTimedOut after it has.
func (tx *Tx) Request(f func(tx *Tx)) (err error) {
	tx.Atomically(func(tx *Tx) {
		switch tx.run.Request() {
		case memo.Refused:
			err = ErrRefused
			return
		case memo.TimedOut:
			err = ErrTimedOut
		}
		f(tx)
	})
	return err
}

// Abort makes Search fail with err once this run returns. It is for what a
// model cannot answer, where an ordinary error would be explored as a retry.
func (tx *Tx) Abort(err error) { tx.run.Abort(err) }

func (tx *Tx) call(f func()) {
	if tx.atomic {
		f()
	} else {
		tx.run.Call(f)
	}
}
