package kube

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// longestPause is how long code may sleep between its calls, as retry.OnError does.
// Nothing else runs meanwhile, so the search cannot follow code that waits for others.
const longestPause = 500 * time.Millisecond

// maxCalls ends code that polls without a pause.
const maxCalls = 10_000

// run gives user code a client on tx, and the clock of tx. If ordered is set, concurrent calls are put in a fixed order.
func (s *system) run(tx *explore.Tx, ordered bool, code func(context.Context, *transport.Client)) {
	var calls *callSequencer
	if ordered {
		calls = new(callSequencer)
	}
	now, live, cache, made := tx.Now(), s.on(tx.Live()), s.on(tx), 0
	c := s.wiring.Client(transport.Session{
		Store: live, Cache: cache, Now: epoch.Add(now), Unsorted: true,
		Around: func(request apiserver.Call, do func() error) (err error) {
			calls.wait(request)
			serve := func(call *explore.Tx) {
				if made++; made > maxCalls || time.Since(epoch) > now+longestPause {
					call.Abort(notModelled("sleeping or polling between calls, as if it waited for something"))
					runtime.Goexit()
				}
				cache.tx, live.tx = call, call.Live()
				defer func() { cache.tx, live.tx = tx, tx.Live() }()
				if err = do(); ordered && s.agesInPause {
					later := call.Now()
					time.Sleep(later - now)
					now = later
				}
			}
			if request.Cached {
				tx.Atomically(serve)
			} else if failure := tx.Request(serve); errors.Is(failure, explore.ErrTimedOut) {
				return apierrors.NewTimeoutError("the request may have taken effect", 0)
			} else if failure != nil {
				return apierrors.NewInternalError(failure)
			}
			return err
		},
	})
	defer func() {
		if err := cmp.Or(c.NotModelled(), s.wiring.Err()); err != nil {
			tx.Abort(err)
		}
	}()
	if err := inBubble(now, calls, func() {
		ctx, cancel := context.WithCancel(s.ctx)
		defer cancel()
		code(ctx, c)
	}); err != nil {
		tx.Abort(err)
	}
}
