package kube

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// epoch is the time at which every synctest bubble starts.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// A relayedPanic carries a panic out of a bubble, with the stack at which it arose.
type relayedPanic struct {
	value any
	stack string
}

func (p relayedPanic) String() string { return fmt.Sprint(p.value) }
func (p relayedPanic) Stack() string  { return p.stack }

// inBubble runs code with a clock that stands at epoch plus now. If code panics
// or ends its goroutine, so does the caller.
func inBubble(now time.Duration, calls *callSequencer, code func()) error {
	var returned bool
	var ended atomic.Bool
	var panicked *relayedPanic
	over := make(chan error, 1)
	go func() {
		defer func() {
			if value := recover(); value != nil {
				over <- notModelled(fmt.Sprintf("it never returns, or leaves a goroutine behind (%v)", value))
			}
			close(over)
		}()
		// The bubble has a T of its own, as the search may run outside any test.
		synctest.Test(new(testing.T), func(*testing.T) {
			time.Sleep(now)
			done := make(chan struct{})
			calls.open()
			go func() {
				defer close(done)
				defer func() {
					if value := recover(); value != nil {
						panicked = &relayedPanic{value, string(debug.Stack())}
					}
				}()
				growStack(0)
				code()
				returned = true
			}()
			calls.serve(done)
			ended.Store(true)
		})
	}()
	err := awaitBubble(over, calls, &ended)
	switch {
	case errors.Is(err, errLockedCall):
	case panicked != nil:
		panic(*panicked)
	case err == nil && !returned:
		runtime.Goexit()
	}
	return err
}

var (
	errLockedCall = notModelled("one of its goroutines waits for I/O, or for a mutex that another holds, during a client call, so that its calls cannot be put in order")
	errLingering  = notModelled("it leaves a goroutine behind that runs or waits for I/O, as an HTTP client that keeps connections alive does")
	patience      = 5 * time.Second
)

// growStack gives a new goroutine, in one step, the stack that a call to the API
// server needs. Growing it on the way would copy it several times in each run.
//
//go:noinline
func growStack(i int) byte {
	var frame [24 << 10]byte
	return frame[i]
}

func notModelled(what string) error { return fmt.Errorf("%s: %w", what, apiserver.ErrNotModelled) }

// awaitBubble waits from outside, for the two ways to hang that a bubble cannot see for itself.
func awaitBubble(over <-chan error, calls *callSequencer, ended *atomic.Bool) error {
	for stalled, hadEnded := int64(0), false; ; stalled, hadEnded = calls.stalledAt(), ended.Load() {
		select {
		case err := <-over:
			return err
		case <-time.After(patience):
		}
		switch {
		case hadEnded:
			return errLingering
		case stalled != 0 && stalled == calls.stalledAt():
			return errLockedCall
		}
	}
}
