package simulate

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

const (
	// A reconcile that polls without sleeping lets others run after each turnLength calls, and hangs after maxCalls.
	turnLength = 500
	maxCalls   = 50_000
	// These give calls and writes their cost, in steps.
	callsPerStep, stepsPerWrite = 8, 4

	resumed = " (resumed)"
)

// An activity is a reconcile, or one call that belongs to none.
type activity struct {
	in   *instance
	task explore.Task
	// controller is nil for a lone call.
	controller *controller
	request    reconcile.Request
	gate       chan struct{}
	since      int

	begun, ended bool
	began        time.Duration
	held         []*call
	calls        int
	// reading counts its reads from the cache that are under way.
	reading int
	// order is that of its lists during the step orderStep.
	order, orderStep int
	// history is the hash of its calls and their answers.
	history uint64
}

type activityKey struct{}

// A call waits for the scheduler. Its do is nil if it is a read from the cache.
type call struct {
	apiserver.Call
	do     func() error
	answer chan error
}

func (in *instance) dequeued(c *controller, req reconcile.Request) *activity {
	r := in.r
	r.mu.Lock()
	defer r.mu.Unlock()
	a := &activity{in: in, task: c.task(req), controller: c, request: req, gate: make(chan struct{}), since: r.now()}
	in.activities = append(in.activities, a)
	if !in.dead.Load() {
		delete(r.clock.timers, a.task)
	}
	r.signal()
	return a
}

// caller returns the reconcile that makes a call, or nil.
func (in *instance) caller(ctx context.Context) *activity {
	a, _ := ctx.Value(activityKey{}).(*activity)
	if current := in.r.current; a == nil && current != nil && current.in == in && len(current.held) == 0 {
		a = current
	}
	if a == nil || a.ended || a.controller == nil {
		return nil
	}
	return a
}

// around holds each request of the process, except those that keep its caches filled.
func (in *instance) around(ctx context.Context, request apiserver.Call, do func() error) error {
	r := in.r
	if request.Verb == "watch" || request.Verb == "list" && ctx.Value(activityKey{}) == nil && calledByInformer() {
		return do()
	}
	r.mu.Lock()
	if r.atomic {
		r.mu.Unlock()
		return do()
	}
	a := in.caller(ctx)
	if a == nil {
		if request.Key.Kind.Kind == "Lease" {
			r.leases[request.Key] = true
			r.mu.Unlock()
			return do()
		}
		r.misfit("%s makes a call outside any reconcile: %s", in.name, request)
		a = &activity{in: in, task: explore.Task{Reconciler: in.name + ":", Key: request.String()}, since: r.now()}
		in.activities = append(in.activities, a)
	}
	return a.hold(ctx, &call{Call: request, do: do})
}

func calledByInformer() bool {
	var pcs [48]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if strings.HasPrefix(frame.Function, "k8s.io/client-go/tools/cache.(*Reflector)") {
			return true
		}
	}
	return false
}

// awaitRead holds a reconcile's read from the cache. Other reads, as of event handlers, go ahead.
func (in *instance) awaitRead(ctx context.Context) (*activity, error) {
	in.r.mu.Lock()
	a := in.caller(ctx)
	if a == nil || in.r.atomic {
		in.r.mu.Unlock()
		return nil, nil
	}
	return a, a.hold(ctx, &call{})
}

// hold is called with the lock held, and releases it.
func (a *activity) hold(ctx context.Context, c *call) error {
	r := a.in.r
	c.answer = make(chan error, 1)
	a.held, a.since = append(a.held, c), r.now()
	r.signal()
	r.mu.Unlock()
	select {
	case err := <-c.answer:
		return err
	case <-a.in.ctx.Done():
		return a.in.ctx.Err()
	case <-ctx.Done():
	}
	r.mu.Lock()
	i := slices.Index(a.held, c)
	if i < 0 {
		r.mu.Unlock()
		return <-c.answer
	}
	defer r.mu.Unlock()
	if a.held = slices.Delete(a.held, i, i+1); a.controller == nil {
		a.remove()
	}
	return ctx.Err()
}

func (in *instance) activityMoves(moves []*move) []*move {
	// Goroutines arrive in any order, and the names of their calls must not depend on it.
	slices.SortStableFunc(in.activities, func(a, b *activity) int { return cmp.Compare(a.digest(), b.digest()) })
	first := len(moves)
	for _, a := range in.activities {
		m := &move{name: a.task.String(), task: a.task, by: a.by(), kind: work, since: a.since, take: a.advance}
		switch {
		case a.controller == nil:
			for n := 2; slices.ContainsFunc(moves[first:], func(o *move) bool { return o.name == m.name }); n++ {
				m.name = fmt.Sprintf("%s (%d)", a.task, n)
			}
		case a.begun && len(a.held) == 0:
			continue
		case a.begun && a.calls > 0 && a.calls%turnLength == 0:
			m.name += resumed
		case a.begun:
			m.name, m.kind = m.name+resumed, resumption
		}
		moves = append(moves, m)
	}
	return moves
}

func (a *activity) digest() uint64 {
	if a.controller != nil {
		return 0
	}
	return a.held[0].Digest
}

func (a *activity) by() string {
	if a.controller == nil {
		return a.in.name
	}
	return a.controller.name
}

func (a *activity) faults() Faults {
	if a.controller == nil {
		return a.in.r.sim.faultsOf(a.in.name, false)
	}
	return a.controller.faults
}

// advance lets the activity go on until it ends, sleeps, is interrupted or crashes.
func (a *activity) advance() {
	r, faults := a.in.r, a.faults()
	// One that is resumed makes its next call for sure.
	due := a.begun || a.controller == nil
	if !due {
		a.begun, a.began, r.current = true, elapsed(), a
		r.observeStart(a)
		close(a.gate)
		r.settle()
	}
	for ; !r.over && !a.in.dead.Load(); due = false {
		// The first read of a kind starts an informer, and polls until that has synced.
		for began := elapsed(); a.reading > 0 && len(a.held) == 0 && elapsed()-began < syncPatience && !r.over; {
			r.current = nil
			r.sleep(syncPoll)
		}
		if len(a.held) == 0 {
			return
		}
		if !due && (a.calls > 0 && a.calls%turnLength == 0 ||
			a.calls < turnLength && r.delays(interrupted, "", a.calls, expense{interrupted, a.by()}, faults.Interleavings)) {
			a.since = r.now()
			return
		}
		if a.calls == maxCalls {
			r.report(a.hangs(fmt.Sprintf("makes %d calls and does not return", maxCalls)))
			r.over = true
			return
		}
		a.answer(faults)
	}
}

// answer serves one held call. Its events reach the caches before its answer reaches the caller.
func (a *activity) answer(faults Faults) {
	r := a.in.r
	c := slices.MinFunc(a.held, func(x, y *call) int {
		return cmp.Or(x.Key.Compare(y.Key), cmp.Compare(x.Verb, y.Verb), cmp.Compare(x.Digest, y.Digest))
	})
	a.held = slices.DeleteFunc(a.held, func(o *call) bool { return o == c })
	if a.calls++; a.calls%callsPerStep == 0 {
		r.trace.Taken++
	}
	if a.controller == nil {
		a.remove()
	}
	var err error
	if c.do == nil {
		a.reading++
	} else {
		r.current = nil
		made, injected := r.apiError(c.Call, a.calls, a.by(), faults)
		writes := len(r.step().Changes)
		if made {
			err = r.atomically(c.do)
		}
		err = cmp.Or(injected, err)
		r.observeCall(a, c.Call, err)
		r.deliverEvents()
		if len(r.step().Changes) > writes && r.strikes(crashes, expense{crashes, a.in.name}, min(faults.Crashes, 1)*a.in.crashes, a.calls) {
			a.in.crash()
		}
	}
	r.current = a
	c.answer <- err
	r.settle()
}

func (a *activity) listOrder() int {
	if a == nil || a.in.r.over {
		return 0
	}
	if r := a.in.r; a.orderStep != r.now() {
		a.order, a.orderStep = r.order(listOrder, ""), r.now()
	}
	return a.order
}

func (a *activity) end(result reconcile.Result, err error) {
	r := a.in.r
	r.observeEnd(a, result, err)
	a.remove()
	// Calls that its goroutines have left waiting go on without it.
	for _, c := range a.held {
		lone := &activity{in: a.in, task: explore.Task{Reconciler: a.in.name + ":", Key: c.String()}, since: r.now(), held: []*call{c}}
		if c.do == nil {
			c.answer <- nil
		} else {
			a.in.activities = append(a.in.activities, lone)
			r.misfit("%s leaves a goroutine behind that makes calls", a.task)
		}
	}
	a.held = nil
}

func (a *activity) remove() {
	a.ended = true
	a.in.activities = slices.DeleteFunc(a.in.activities, func(o *activity) bool { return o == a })
}

const taskLabel = "kcfgtool.task"

// label marks the goroutine of a reconcile, and so those that it starts, until its result is called.
func (a *activity) label() func() {
	pprof.SetGoroutineLabels(pprof.WithLabels(a.in.r.ctx, pprof.Labels(taskLabel, a.task.String())))
	return func() { pprof.SetGoroutineLabels(a.in.r.ctx) }
}

func (a *activity) hangs(how string) Finding {
	f := Finding{Problem: explore.Hang, Source: a.by(), Message: fmt.Sprintf("%s %s", a.task, how), Tasks: []explore.Task{a.task}}
	for _, g := range a.in.r.labelled() {
		if g.task == a.task.String() {
			f.Stack += g.stack
		}
	}
	return f
}

func (r *run) holdsCalls() bool {
	return slices.ContainsFunc(r.processes, func(p *process) bool {
		return p.live != nil && slices.ContainsFunc(p.live.activities, func(a *activity) bool { return len(a.held) > 0 })
	})
}
