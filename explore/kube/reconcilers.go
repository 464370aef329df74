package kube

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/wiring"
)

// A queued request has a key of its own if its event handler delayed it. Like one that
// asked for RequeueAfter, it can then run at any point, and stays pending until it is due.
type queued struct {
	reconcile.Request
	due time.Duration
}

func (q queued) key() string {
	if q.due == 0 {
		return path(q.Namespace, q.Name)
	}
	return fmt.Sprintf("%s (due at %s)", path(q.Namespace, q.Name), q.due)
}

func (q queued) requeue(now time.Duration, result reconcile.Result, err error) (explore.Requeue, error) {
	//nolint:staticcheck // Requeue is deprecated, but controllers set it
	requeue := explore.Requeue{Again: result.Requeue, After: result.RequeueAfter}
	terminal, left := errors.Is(err, reconcile.TerminalError(nil)), q.due-now
	switch {
	case terminal && left > 0:
		return explore.Requeue{After: left}, nil
	case terminal:
		return explore.Requeue{}, explore.Terminal(err)
	case left > 0 && (requeue.After <= 0 || left < requeue.After):
		requeue.After = left
	}
	return requeue, err
}

func (s *system) controller(index int, described wiring.Controller) explore.Reconciler {
	requests := map[string]queued{}
	kinds := make([]string, len(described.Kinds))
	for i, kind := range described.Kinds {
		kinds[i] = kind.String()
	}
	return explore.Reconciler{
		Name:       described.Name,
		Kinds:      kinds,
		Concurrent: described.Concurrent,
		Reconcile: func(tx *explore.Tx, key string) (explore.Requeue, error) {
			var result reconcile.Result
			var err error
			s.run(tx, func(ctx context.Context, c *transport.Client) {
				result, err = s.wiring.Reconcile(ctx, c, index, requests[key].Request)
			})
			return requests[key].requeue(tx.Now(), result, err)
		},
		Watch: func(tx *explore.Tx, change explore.Change) (keys []string) {
			s.run(tx, func(_ context.Context, c *transport.Client) {
				added, err := s.wiring.Enqueued(c, index, s.object(change.Old), s.object(change.New))
				if err != nil {
					tx.Abort(err)
				}
				for _, a := range added {
					q := queued{Request: a.Request}
					if a.After > 0 {
						q.due = tx.Now() + a.After
					}
					requests[q.key()], keys = q, append(keys, q.key())
				}
			})
			return keys
		},
	}
}

func (s *system) garbageCollector() explore.Reconciler {
	objects := map[string]apiserver.Key{}
	return explore.Reconciler{
		Name: "garbage collector",
		Reconcile: func(tx *explore.Tx, key string) (_ explore.Requeue, err error) {
			s.run(tx, func(ctx context.Context, c *transport.Client) { err = c.CollectGarbage(ctx, objects[key]) })
			return explore.Requeue{}, err
		},
		Watch: func(tx *explore.Tx, change explore.Change) (keys []string) {
			c := transport.NewClient(s.server, transport.Session{Store: s.on(tx)})
			for _, key := range c.GarbageAfter(s.object(change.Old), s.object(change.New)) {
				objects[key.String()], keys = key, append(keys, key.String())
			}
			return keys
		},
	}
}
