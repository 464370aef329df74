package simulate

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/wiring"
)

const collectorName = "garbage collector"

// builtins are the garbage collector and the stand-ins. They read the store itself, and each of
// their reconciles is one step.
type builtins struct {
	// unseen holds the writes, old and new, that they have yet to be told of.
	unseen [][2]*apiserver.Object
	queue  map[explore.Task]*builtinTask
}

type builtinTask struct {
	run      func(*transport.Client) (reconcile.Result, error)
	due      time.Duration
	since    int
	failures int
}

func (r *run) isBuiltin(name string) bool {
	return name == collectorName || slices.ContainsFunc(r.sim.standIns.Controllers(), func(c wiring.Controller) bool { return c.Name == name })
}

func (r *run) enqueueBuiltin(task explore.Task, after time.Duration, t builtinTask) {
	t.due, t.since = elapsed()+after, r.now()
	if queued := r.builtins.queue[task]; queued == nil || t.due < queued.due {
		if r.builtins.queue == nil {
			r.builtins.queue = map[explore.Task]*builtinTask{}
		}
		r.builtins.queue[task] = &t
		if after > 0 && t.failures == 0 {
			r.clock.setTimer(task, after)
		}
	}
}

func (r *run) notifyBuiltins() {
	if len(r.builtins.unseen) == 0 {
		return
	}
	c, standIns := r.store.Client(transport.Session{}), r.sim.standIns
	reader, controllers := r.store.Client(transport.Session{Indexes: standIns.Indexes()}), standIns.Controllers()
	for _, write := range r.builtins.unseen {
		for _, key := range c.GarbageAfter(write[0], write[1]) {
			r.enqueueBuiltin(explore.Task{Reconciler: collectorName, Key: key.String()}, 0, builtinTask{
				run: func(c *transport.Client) (reconcile.Result, error) {
					return reconcile.Result{}, c.CollectGarbage(r.ctx, key)
				},
			})
		}
		for i, controller := range controllers {
			if !slices.Contains(controller.Kinds, cmp.Or(write[1], write[0]).Key().Kind) {
				continue
			}
			added, err := standIns.Enqueued(reader, i, write[0], write[1])
			r.fail(err)
			for _, add := range added {
				r.enqueueBuiltin(explore.Task{Reconciler: controller.Name, Key: strings.TrimPrefix(add.Request.String(), "/")}, add.After, builtinTask{
					run: func(c *transport.Client) (reconcile.Result, error) {
						return standIns.Reconcile(r.ctx, c, i, add.Request)
					},
				})
			}
		}
	}
	r.builtins.unseen = nil
}

func (r *run) builtinMoves(moves []*move) []*move {
	now := elapsed()
	for task, t := range r.builtins.queue {
		if t.due <= now {
			moves = append(moves, &move{name: task.String(), task: task, by: task.Reconciler, kind: work, since: t.since,
				take: func() { r.runBuiltin(task, *t) }})
		}
	}
	return moves
}

var errCrashed = errors.New("it has crashed")

func (r *run) runBuiltin(task explore.Task, t builtinTask) {
	delete(r.builtins.queue, task)
	delete(r.clock.timers, task)
	session := transport.Session{Indexes: r.sim.standIns.Indexes()}
	if faults, named := r.sim.Faults[task.Reconciler]; named {
		session.Around = r.withFaults(task.Reconciler, faults)
	}
	var result reconcile.Result
	err := r.atomically(func() (err error) {
		result, err = t.run(r.store.Client(session))
		return err
	})
	terminal := errors.Is(err, reconcile.TerminalError(nil))
	r.finished(task, err, terminal)
	switch {
	case err != nil && !terminal:
		t.failures++
		r.enqueueBuiltin(task, min(5*time.Millisecond<<min(t.failures-1, 20), 1000*time.Second), t)
	case result.RequeueAfter > 0:
		t.failures = 0
		r.enqueueBuiltin(task, result.RequeueAfter, t)
	}
}

// withFaults makes calls of a stand-in fail. As it has no memory, a crash only ends its reconcile.
func (r *run) withFaults(name string, faults Faults) func(apiserver.Call, func() error) error {
	calls, crashed := 0, false
	return func(call apiserver.Call, do func() error) error {
		if calls++; crashed {
			return errCrashed
		}
		r.mu.Lock()
		made, err := r.apiError(call, calls, name, faults)
		crashed = err == nil && call.Writes() && r.strikes(crashes, expense{crashes, name}, faults.Crashes, calls)
		r.mu.Unlock()
		if made {
			err = cmp.Or(err, do())
		}
		if crashed {
			return errCrashed
		}
		return err
	}
}
