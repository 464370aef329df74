package memo

import (
	"slices"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// An OpKind is something that user code can ask of its surroundings.
type OpKind uint8

// The kinds of operation, each with its answer.
const (
	Get      OpKind = iota // the slot's value
	List                   // the number that the store gives the list
	Anywhere               // 1 or 0
	Put                    // none
	Now                    // the time
	Request                // a Delivery
)

// A Delivery is what becomes of a request to the server.
type Delivery int64

// A request that times out has taken effect, and one that is refused has not.
const (
	Answered Delivery = iota
	Refused
	TimedOut
)

// An Op is one operation. A call is a series of them that nothing can come between.
type Op struct {
	Slot       *store.Slot
	Query      *store.Query
	Value      uint32
	Kind       OpKind
	Live       bool
	StartsCall bool
}

type event struct {
	op     Op
	answer int64
}

// A Trace is a node of the memo: a run up to some operation and its answer.
type Trace struct {
	Op     Op
	Answer int64
	Parent *Trace
	// Calls and Puts count those of the run so far.
	Calls, Puts int
	// Result is set where a run ends.
	Result *Result
	// next holds more than one operation only for code that makes the same
	// calls in varying order, as from goroutines or a range over a map.
	next []Op
}

// Since returns the nodes after from, up to and including t.
func (t *Trace) Since(from *Trace) []*Trace {
	n := 0
	for at := t; at != from; at = at.Parent {
		n++
	}
	path := make([]*Trace, n)
	for ; t != from; t = t.Parent {
		n--
		path[n] = t
	}
	return path
}

// A Result is what a program returned.
type Result struct {
	// Again asks for another run at once, and After for one later.
	Again bool
	After time.Duration

	Failed, Panicked bool
	Message, Stack   string
	// Keys are what a watch enqueues.
	Keys []Enqueue
}

// An Enqueue is a key for a queue, to be run now or after a while.
type Enqueue struct {
	Key   string
	After time.Duration
}

// Equal lets error messages differ.
func (r *Result) Equal(o *Result) bool {
	return r.Again == o.Again && r.After == o.After && r.Failed == o.Failed && r.Panicked == o.Panicked && slices.Equal(r.Keys, o.Keys)
}
