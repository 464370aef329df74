package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
)

const controllerPackage = "sigs.k8s.io/controller-runtime/pkg/internal/controller"

type (
	rateLimiter  = workqueue.TypedRateLimiter[reconcile.Request]
	requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]
)

// A controller is one of controller-runtime's, with the scheduler on both sides of its queue:
//
//	handlers -> added -> its own queue -> an activity that has not begun -> its reconciler
type controller struct {
	in                   *instance
	name                 string
	faults               Faults
	reconciler           reconcile.Reconciler
	started, prioritized bool
	// added holds what handlers have enqueued since all was last quiet. They run concurrently, so it has no order yet.
	added []addition
}

type addition struct {
	request reconcile.Request
	// merges says that it has no effect if the request is ready in the queue.
	merges bool
	add    func()
}

// steer takes over a runnable that is a controller with the usual type of request. The calls of
// any other are scheduled like those of a program.
func (in *instance) steer(value reflect.Value) (bool, error) {
	if value.Type().PkgPath() != controllerPackage {
		return false, nil
	}
	name, do, newQueue := value.FieldByName("Name"), value.FieldByName("Do"), value.FieldByName("NewQueue")
	if !name.IsValid() || !do.IsValid() || !newQueue.IsValid() {
		return false, fmt.Errorf("this version of controller-runtime is not supported: its %v has changed", value.Type())
	}
	ownQueue, usual := newQueue.Interface().(func(string, rateLimiter) requestQueue)
	if !usual {
		return false, nil
	}
	c := &controller{in: in, name: name.String(), reconciler: do.Interface().(reconcile.Reconciler)}
	for n := 2; slices.ContainsFunc(in.controllers, func(o *controller) bool { return o.name == c.name }); n++ {
		c.name = fmt.Sprintf("%s#%d", name, n)
	}
	c.faults = in.r.sim.faultsOf(c.name, false)
	in.controllers = append(in.controllers, c)
	do.Set(reflect.ValueOf(c))
	newQueue.Set(reflect.ValueOf(func(_ string, limiter rateLimiter) requestQueue {
		// A queue with no name keeps no metrics, for which it would wake twice a second.
		own := ownQueue("", limiter)
		if prioritized, ok := own.(priorityqueue.PriorityQueue[reconcile.Request]); ok {
			c.prioritized = true
			return priorityQueue{plainQueue{own, c}, prioritized}
		}
		return plainQueue{own, c}
	}))
	return true, nil
}

func (c *controller) task(req reconcile.Request) explore.Task {
	return explore.Task{Reconciler: c.name, Key: strings.TrimPrefix(req.String(), "/")}
}

// Reconcile waits for the scheduler to begin the reconcile.
func (c *controller) Reconcile(ctx context.Context, req reconcile.Request) (result reconcile.Result, err error) {
	r := c.in.r
	a := c.in.dequeued(c, req)
	select {
	case <-a.gate:
	case <-c.in.ctx.Done():
		return result, nil
	}
	defer a.label()()
	returned := false
	defer func() {
		if !returned {
			err = &panicked{cmp.Or(recover(), any("its goroutine has exited")), string(debug.Stack())}
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if !c.in.dead.Load() {
			a.end(result, err)
			r.finished(a.task, err, errors.Is(err, reconcile.TerminalError(nil)))
		}
	}()
	result, err = c.reconciler.Reconcile(mortalContext{context.WithValue(ctx, activityKey{}, a), c.in}, req)
	returned = true
	return result, err
}

func (c *controller) enqueue(req reconcile.Request, after time.Duration, merges bool, add func()) {
	r := c.in.r
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.in.dead.Load() {
		return
	}
	c.added = append(c.added, addition{req, merges, func() {
		if after > 0 {
			r.clock.setTimer(c.task(req), after)
		}
		add()
	}})
	r.signal()
}

// flush passes on what was added, and reports whether there was anything. A request whose
// reconcile has not begun counts as still being in the queue.
func (c *controller) flush() bool {
	if !c.started || len(c.added) == 0 {
		return false
	}
	added := slices.DeleteFunc(c.added, func(add addition) bool {
		return add.merges && slices.ContainsFunc(c.in.activities, func(a *activity) bool {
			return a.controller == c && a.request == add.request && !a.begun
		})
	})
	c.added = nil
	slices.SortStableFunc(added, func(a, b addition) int {
		return cmp.Or(cmp.Compare(a.request.Namespace, b.request.Namespace), cmp.Compare(a.request.Name, b.request.Name))
	})
	if len(added) > 1 && added[0].request != added[len(added)-1].request {
		reorder(c.in.r.order(queueOrder, c.name), len(added), reflect.Swapper(added))
	}
	for i, add := range added {
		// A plain queue can hand out the first of two equal requests before it has the second.
		if i == 0 || add.request != added[i-1].request || !add.merges || !added[i-1].merges || c.prioritized {
			add.add()
		}
	}
	return true
}

func (c *controller) workerWaits() {
	r := c.in.r
	r.mu.Lock()
	defer r.mu.Unlock()
	if !c.started {
		c.started = true
		r.signal()
	}
}

type plainQueue struct {
	requestQueue
	c *controller
}

func (q plainQueue) Add(req reconcile.Request) { q.AddAfter(req, 0) }

func (q plainQueue) AddAfter(req reconcile.Request, after time.Duration) {
	q.c.enqueue(req, after, after <= 0 || q.c.prioritized, func() { q.requestQueue.AddAfter(req, after) })
}

func (q plainQueue) AddRateLimited(req reconcile.Request) {
	q.c.enqueue(req, 0, q.c.prioritized, func() { q.requestQueue.AddRateLimited(req) })
}

func (q plainQueue) Get() (reconcile.Request, bool) {
	q.c.workerWaits()
	return q.requestQueue.Get()
}

type priorityQueue struct {
	plainQueue
	own priorityqueue.PriorityQueue[reconcile.Request]
}

func (q priorityQueue) AddWithOpts(options priorityqueue.AddOpts, requests ...reconcile.Request) {
	for _, req := range requests {
		q.c.enqueue(req, options.After, true, func() { q.own.AddWithOpts(options, req) })
	}
}

func (q priorityQueue) GetWithPriority() (reconcile.Request, int, bool) {
	q.c.workerWaits()
	return q.own.GetWithPriority()
}
