package kube

import (
	"context"
	"errors"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/wiring"
)

const standInPrefix = "standin-"

func (s *system) controller(index int, described wiring.Controller) explore.Reconciler {
	r := explore.Reconciler{Name: described.Name, Process: "manager", Kinds: []string{}, Concurrent: described.Concurrent}
	if strings.HasPrefix(r.Name, standInPrefix) {
		r.Process, r.NoDelays = r.Name, true
	}
	for _, kind := range described.Kinds {
		r.Kinds = append(r.Kinds, kind.String())
	}
	// A queue that is not a priority queue keeps a timer when its key runs earlier.
	checkTimer := func(tx *explore.Tx, after time.Duration) {
		if after > 0 && described.OtherQueue {
			tx.Abort(notModelled("a timer in a queue other than the priority queue"))
		}
	}
	requests := map[string]reconcile.Request{}
	r.Reconcile = func(tx *explore.Tx, key string) (explore.Requeue, error) {
		var result reconcile.Result
		var err error
		s.run(tx, s.disturbed && !r.NoDelays, func(ctx context.Context, c *transport.Client) {
			result, err = s.wiring.Reconcile(ctx, c, index, requests[key])
		})
		if checkTimer(tx, result.RequeueAfter); errors.Is(err, reconcile.TerminalError(nil)) {
			err = explore.Terminal(err)
		}
		return explore.Requeue{Again: result.Requeue, After: result.RequeueAfter}, err //nolint:staticcheck // Requeue is deprecated, but controllers set it
	}
	r.Watch = func(tx *explore.Tx, change explore.Change) []string {
		s.run(tx, false, func(_ context.Context, c *transport.Client) {
			added, err := s.wiring.Deliver(c, index, wiring.Event{Old: s.object(change.Old), New: s.object(change.New), Initial: change.Initial})
			if err != nil {
				tx.Abort(err)
			}
			for _, a := range added {
				key := path(a.Request.Namespace, a.Request.Name)
				requests[key] = a.Request
				checkTimer(tx, a.After)
				tx.EnqueueAfter(key, a.After)
			}
		})
		return nil
	}
	return r
}

func (s *system) garbageCollector() explore.Reconciler {
	objects := map[string]apiserver.Key{}
	return explore.Reconciler{
		Name: "garbage collector", NoDelays: true,
		Reconcile: func(tx *explore.Tx, key string) (_ explore.Requeue, err error) {
			s.run(tx, false, func(ctx context.Context, c *transport.Client) { err = c.CollectGarbage(ctx, objects[key]) })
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
