package memo

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/store"
	"github.com/kcfgtool/kcfgtool/term"
)

// A Run is one execution of a program. Its methods are safe for concurrent use,
// and do nothing once the program has returned.
type Run struct {
	store   *store.Store
	program *Program
	env     Env
	// prefix holds the operations that were answered before an interruption.
	prefix []*Trace

	oneCall sync.Mutex
	mu      sync.Mutex // guards the store, env and the fields below
	events  []event
	later   []Enqueue
	newCall bool
	closed  bool
	err     error
}

// Call makes the operations of f one call.
func (r *Run) Call(f func()) {
	r.oneCall.Lock()
	defer r.oneCall.Unlock()
	r.locked(func() { r.newCall = true })
	f()
}

// Get reads an object: from the store if live is set, and otherwise from the cache.
func (r *Run) Get(key store.Key, live bool) (value *term.Term) {
	r.locked(func() {
		s := r.store.Slot(key)
		value = s.Term(uint32(r.do(Op{Kind: Get, Live: live, Slot: s})))
	})
	return value
}

// List gives add each matching object.
func (r *Run) List(sel store.Selector, live bool, add func(store.Key, *term.Term)) {
	r.locked(func() {
		for _, it := range r.store.Items(r.do(Op{Kind: List, Live: live, Query: r.query(sel)})) {
			add(it.Slot.Key, it.Slot.Term(it.Value))
		}
	})
}

// Anywhere reports whether a match is in the store, a cache or an interrupted run.
func (r *Run) Anywhere(sel store.Selector) (found bool) {
	r.locked(func() { found = r.do(Op{Kind: Anywhere, Query: r.query(sel)}) != 0 })
	return found
}

// Put stores an object, or deletes it if value is nil.
func (r *Run) Put(key store.Key, value *term.Term) {
	r.locked(func() {
		if r.program.ReadOnly {
			r.fail(errors.New("it may only read, but wrote " + key.String()))
			return
		}
		s := r.store.Slot(key)
		r.do(Op{Kind: Put, Slot: s, Value: r.store.Value(s, value)})
	})
}

// Now reads the clock.
func (r *Run) Now() (now time.Duration) {
	r.locked(func() { now = time.Duration(r.do(Op{Kind: Now})) })
	return now
}

// Request says what becomes of the call that it begins.
func (r *Run) Request() (delivery Delivery) {
	if r.program.Fallible {
		r.locked(func() { delivery = Delivery(r.do(Op{Kind: Request})) })
	}
	return delivery
}

// Enqueue adds a key to the run's result.
func (r *Run) Enqueue(e Enqueue) { r.locked(func() { r.later = append(r.later, e) }) }

// Abort makes the run an error of the search.
func (r *Run) Abort(err error) { r.locked(func() { r.fail(err) }) }

func (r *Run) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() {
		// This leaves the store half updated, so it cannot be explored as a finding.
		if value := recover(); value != nil {
			r.fail(fmt.Errorf("panic in a Selector, an index or System.Shape: %v\n%s", value, debug.Stack()))
		}
	}()
	if !r.closed {
		f()
	}
}

func (r *Run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *Run) query(sel store.Selector) *store.Query {
	if (sel.Match == nil) != (sel.ID == "") {
		r.fail(errors.New("a Selector needs both Match and ID, or neither"))
	}
	return r.store.Query(sel)
}

// maxOperations ends a run that polls. Nothing else runs meanwhile, so it would poll for ever.
const maxOperations = 250_000

var errPolls = fmt.Errorf("it made %d reads and writes in one run, as if it waited for something: return and ask to run again instead", maxOperations)

func (r *Run) do(o Op) (answer int64) {
	if len(r.events) >= maxOperations {
		r.fail(errPolls)
		runtime.Goexit()
	}
	if o.Kind != Now {
		o.StartsCall, r.newCall = r.newCall, false
	}
	switch n := len(r.events); {
	case n >= len(r.prefix):
		answer = r.env.Perform(o)
	case r.prefix[n].Op == o:
		answer = r.prefix[n].Answer
	default:
		r.fail(errReordered)
	}
	r.events = append(r.events, event{o, answer})
	return answer
}
