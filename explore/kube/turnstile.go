package kube

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing/synctest"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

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

// stalledAt identifies the wait for the bubble that is holding calls up, or returns 0.
// A goroutine that waits for a mutex never counts as blocked, so such a wait can last for ever.
func (t *turnstile) stalledAt() int64 {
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
