package kube

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing/synctest"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// A callSequencer lets concurrent client calls through in a canonical order: when
// every goroutine of the bubble is blocked, the least waiting call goes next.
// A nil callSequencer lets them through as they come.
type callSequencer struct {
	mu      sync.Mutex
	waiting []turn
	arrived chan struct{}
	// waits is odd while serve waits for the bubble to settle.
	waits atomic.Int64
}

type turn struct {
	call apiserver.Call
	now  chan struct{}
}

func (t *callSequencer) open() {
	if t != nil {
		t.arrived = make(chan struct{}, 1)
	}
}

func (t *callSequencer) wait(call apiserver.Call) {
	if t == nil {
		return
	}
	mine := turn{call, make(chan struct{})}
	t.mu.Lock()
	t.waiting = append(t.waiting, mine)
	t.mu.Unlock()
	select {
	case t.arrived <- struct{}{}:
	default:
	}
	<-mine.now
}

func (t *callSequencer) serve(done <-chan struct{}) {
	if t == nil {
		<-done
		return
	}
	for {
		select {
		case <-done:
			return
		case <-t.arrived:
			for t.hasWaiting() {
				t.admit()
			}
		}
	}
}

func (t *callSequencer) hasWaiting() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.waiting) > 0
}

func (t *callSequencer) admit() {
	t.waits.Add(1)
	synctest.Wait()
	t.waits.Add(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	slices.SortStableFunc(t.waiting, func(a, b turn) int { return strings.Compare(a.call.String(), b.call.String()) })
	close(t.waiting[0].now)
	t.waiting = t.waiting[1:]
}

// stalledAt identifies the wait for the bubble that is holding calls up, or returns 0.
// A goroutine that waits for a mutex never counts as blocked, so such a wait can last for ever.
func (t *callSequencer) stalledAt() int64 {
	if t == nil {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if wait := t.waits.Load(); wait%2 == 1 && len(t.waiting) > 0 {
		return wait
	}
	return 0
}
