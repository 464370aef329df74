package kube

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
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
func inBubble(now time.Duration, turns *turnstile, code func()) error {
	var returned bool
	var panicked *relayedPanic
	over := make(chan error, 1)
	go func() {
		defer func() {
			if value := recover(); value != nil {
				over <- fmt.Errorf("it never returns, or leaves a goroutine behind (%v)", value)
			}
			close(over)
		}()
		// The bubble has a T of its own, as the search may run outside any test.
		synctest.Test(new(testing.T), func(*testing.T) {
			time.Sleep(now)
			done := make(chan struct{})
			turns.open()
			go func() {
				defer close(done)
				defer func() {
					if value := recover(); value != nil {
						panicked = &relayedPanic{value, string(debug.Stack())}
					}
				}()
				code()
				returned = true
			}()
			turns.serve(done)
		})
	}()
	err := turns.watch(over)
	switch {
	case errors.Is(err, errLockedCall):
	case panicked != nil:
		panic(*panicked)
	case err == nil && !returned:
		runtime.Goexit()
	}
	return err
}

// A turnstile lets concurrent client calls through in a canonical order: when
// every goroutine of the bubble is blocked, the least waiting call goes next.
// A nil turnstile lets them through as they come.
type turnstile struct {
	mu      sync.Mutex
	waiting []turn
	arrived chan struct{}
	// waits is odd while serve waits for the bubble to settle.
	waits atomic.Int64
}

type turn struct {
	call string
	now  chan struct{}
}

func (t *turnstile) open() {
	if t != nil {
		t.arrived = make(chan struct{}, 1)
	}
}

func (t *turnstile) wait(call apiserver.Call) {
	if t == nil {
		return
	}
	mine := turn{call.String(), make(chan struct{})}
	t.mu.Lock()
	t.waiting = append(t.waiting, mine)
	t.mu.Unlock()
	select {
	case t.arrived <- struct{}{}:
	default:
	}
	<-mine.now
}

func (t *turnstile) serve(done <-chan struct{}) {
	if t == nil {
		<-done
		return
	}
	for {
		select {
		case <-done:
			return
		case <-t.arrived:
			for t.admit() {
			}
		}
	}
}

func (t *turnstile) admit() bool {
	t.waits.Add(1)
	synctest.Wait()
	t.waits.Add(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.waiting) == 0 {
		return false
	}
	slices.SortStableFunc(t.waiting, func(a, b turn) int { return strings.Compare(a.call, b.call) })
	close(t.waiting[0].now)
	t.waiting = t.waiting[1:]
	return true
}

var (
	errLockedCall = errors.New("one of its goroutines waits for a mutex that another holds during a client call, so that under faults its calls cannot be put in order")
	lockPatience  = 10 * time.Second
)

// watch waits for the bubble, from outside it. A goroutine that waits for a
// mutex never counts as blocked, which leaves admit and the mutex's holder stuck.
func (t *turnstile) watch(over <-chan error) error {
	if t == nil {
		return <-over
	}
	for last := int64(0); ; {
		select {
		case err := <-over:
			return err
		case <-time.After(lockPatience):
		}
		t.mu.Lock()
		held, now := len(t.waiting) > 0, t.waits.Load()
		t.mu.Unlock()
		if held && now == last && now%2 == 1 {
			return errLockedCall
		}
		last = now
	}
}
