package simulate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

const (
	managerName = "manager"
	// syncPoll is how often client-go looks whether a cache has synced.
	syncPoll = 100 * time.Millisecond
	// syncPatience is longer than controller-runtime waits for that.
	syncPatience = 3 * time.Minute
	// A process that exits with an error is started again, as its Pod would be, until it has done so too often.
	restartSeconds, maxExits = 10, 5
)

// A process is the manager or one of the programs.
type process struct {
	r       *run
	name    string
	program func(context.Context, *rest.Config) error // nil for the manager
	// live is nil while the process is down.
	live *instance
	// downSince is the step in which it went down, and done is set if it ended of its own accord.
	downSince int
	done      bool
	exits     int
	// Its budgets are the largest of its controllers'.
	crashes, apiErrors int
	caches             []StaleCache
}

// An instance is a process from one start to the next crash.
type instance struct {
	*process
	ctx    context.Context
	cancel context.CancelFunc
	conn   *transport.Conn
	// serving is set from the start of the manager until it stops.
	serving, dead atomic.Bool
	refused       atomic.Int32

	controllers  []*controller
	hasRunnables bool
	// activities are the reconciles that have left their queue, and the calls that belong to none.
	activities []*activity
	lags       map[*transport.Watch]*lag
	// stale holds the kinds whose caches start behind.
	stale []schema.GroupKind
}

func (r *run) newProcess(name string, program func(context.Context, *rest.Config) error) *process {
	return &process{r: r, name: name, program: program}
}

func (p *process) connect() *instance {
	in := &instance{process: p, conn: p.r.store.Connect(), lags: map[*transport.Watch]*lag{}}
	in.ctx, in.cancel = context.WithCancel(p.r.ctx)
	in.conn.HoldEvents, in.conn.Around = true, in.around
	p.live = in
	resetMetrics()
	return in
}

func (in *instance) config() *rest.Config {
	config := in.conn.Config()
	config.Transport = in
	return config
}

// refuse ends the goroutines that keep trying after a crash, which would have ended them.
func (in *instance) refuse() {
	if in.dead.Load() && in.refused.Add(1) > 1000 {
		runtime.Goexit()
	}
}

func (in *instance) RoundTrip(req *http.Request) (*http.Response, error) {
	in.refuse()
	return in.conn.RoundTrip(req)
}

// A mortalContext is for the calls that client-go refuses by itself, once their context has ended.
type mortalContext struct {
	context.Context
	in *instance
}

func (c mortalContext) Err() error {
	c.in.refuse()
	return c.Context.Err()
}

// start takes the process to where it first needs the scheduler.
func (p *process) start() {
	r, restart := p.r, p.downSince > 0
	in := p.connect()
	if restart {
		in.startStale()
	}
	go func() {
		err := errors.New("its goroutine has exited")
		defer func() { in.exited(err) }()
		err = protect(in.main)
	}()
	r.settle()
	if p.program != nil {
		p.adopt(p.name)
		r.sleep(syncPoll)
	}
	for began := elapsed(); in.starting() && elapsed()-began < syncPatience && !r.over; {
		r.sleep(syncPoll)
	}
	for _, c := range in.controllers {
		p.adopt(c.name)
	}
	if in.hasRunnables {
		p.adopt(p.name)
	}
}

// adopt gives the process the budgets of one of its controllers.
func (p *process) adopt(name string) {
	faults := p.r.sim.faultsOf(name, false)
	p.crashes, p.apiErrors = max(p.crashes, faults.Crashes), max(p.apiErrors, faults.APIErrors)
	for _, c := range faults.StaleCaches {
		if !slices.Contains(p.caches, c) {
			p.caches = append(p.caches, c)
		}
	}
}

func (in *instance) main() error {
	if in.program != nil {
		return in.program(in.ctx, in.config())
	}
	m, err := in.newManager()
	if err != nil {
		return err
	}
	in.serving.Store(true)
	return m.Manager.Start(in.ctx)
}

func (in *instance) starting() bool {
	return !in.dead.Load() && !slices.ContainsFunc(in.activities, func(a *activity) bool { return a.controller == nil }) &&
		slices.ContainsFunc(in.controllers, func(c *controller) bool { return !c.started })
}

func (in *instance) exited(err error) {
	p, r := in.process, in.r
	r.mu.Lock()
	defer r.mu.Unlock()
	if in.dead.Load() {
		return
	}
	p.stop()
	r.signal()
	var crash *panicked
	switch p.exits++; {
	case err == nil:
		p.done = true
	case errors.As(err, &crash):
		r.report(crash.finding("process", p.name))
		r.over = true
	case r.now() == 1:
		r.fail(fmt.Errorf("%s does not start: %w", p.name, err))
	case p.exits == maxExits:
		r.report(Finding{Problem: explore.Fatal, Source: p.name, Message: fmt.Sprintf("%s exits again and again: %v", p.name, err)})
		r.over = true
	default:
		r.step().Error = fmt.Sprintf("%s exits: %v", p.name, err)
		r.pause(p.name, restartSeconds)
	}
}

// stop cuts the process off from the cluster first, so that what it does on its way out has no effect.
func (p *process) stop() {
	in := p.live
	if in == nil {
		return
	}
	p.live, p.downSince = nil, p.r.now()
	in.dead.Store(true)
	in.serving.Store(false)
	in.conn.Close()
	in.cancel()
	for _, c := range in.controllers {
		p.r.forget(c.name)
	}
}

// forget drops the timers and errors of a controller, which were in its queue.
func (r *run) forget(controller string) {
	for task := range r.clock.timers {
		if task.Reconciler == controller {
			delete(r.clock.timers, task)
		}
	}
	for task := range r.failing {
		if task.Reconciler == controller {
			delete(r.failing, task)
		}
	}
}

func (p *process) crash() {
	p.stop()
	p.r.clock.disturb(p.r.now())
	p.r.settle()
}

func (p *process) moves(moves []*move) []*move {
	r, in := p.r, p.live
	if in == nil {
		if p.done {
			return moves
		}
		return append(moves, &move{name: p.name + " restarts", by: p.name, kind: work, since: p.downSince, take: func() {
			p.start()
			r.clock.disturb(r.now())
		}})
	}
	e, budget := expense{crashes, p.name}, p.crashes
	for _, c := range p.caches {
		budget += c.Restarts
	}
	if r.budgets.affords(e, budget) && r.clock.idle < idleFaults {
		moves = append(moves, &move{name: p.name + " crashes", by: p.name, kind: fault, take: func() {
			r.budgets.spent[e]++
			p.crash()
		}})
	}
	return in.cacheMoves(in.activityMoves(moves))
}

// unfinished returns a reconcile that has begun and not returned.
func (p *process) unfinished() *activity {
	if p.live != nil {
		for _, a := range p.live.activities {
			if a.begun && a.controller != nil && elapsed()-a.began >= shortHorizon {
				return a
			}
		}
	}
	return nil
}

// notePanic is for the panics that client-go catches, as in an event handler, and would end the process on.
func (r *run) notePanic(_ context.Context, value any) {
	f := (&panicked{value, string(debug.Stack())}).finding("a goroutine of", "the program")
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.over {
		r.report(f)
		r.over = true
		r.signal()
	}
}
