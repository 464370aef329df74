package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// A run is one life of the cluster.
type run struct {
	sim      *simulator
	job      Job
	policy   policy
	announce func(message)
	ctx      context.Context
	// wake tells the scheduler, while it lets time pass, that there is work.
	wake chan struct{}
	// label and bubble tell the run's goroutines from others, in a profile and in a dump of stacks.
	label, bubble string
	// These are shared with the watchdog, outside the bubble.
	progress              atomic.Int64
	slow, stop, abandoned atomic.Bool

	// mu guards all below. The scheduler holds it, except while it lets other code run.
	mu    sync.Mutex
	trace Trace
	over  bool
	store *transport.Store
	gone  []*apiserver.Object
	// names picks the uids and generated names.
	names int

	processes []*process
	builtins  builtins
	actions   []*action
	budgets   budgets
	clock     clock
	cycles    cycles
	observer  *observer

	// by is the name under which the step's writes are made.
	by string
	// current is the reconcile that was last let go on. It is taken to make the calls that do not name theirs.
	current *activity
	// atomic lets calls through at once, while the scheduler itself runs user code.
	atomic bool
	// sleeping is set while the scheduler lets time pass.
	sleeping bool
	// leases are those of leader election. Their writes are no changes.
	leases map[apiserver.Key]bool
	// failing holds the last step of each task that ended in an error.
	failing map[explore.Task]Step
}

func newRun(s *simulator, job Job) *run {
	return &run{sim: s, job: job, policy: newPolicy(job), failing: map[explore.Task]Step{}, leases: map[apiserver.Key]bool{}, budgets: newBudgets(s.System)}
}

// A move is a step that could be taken next.
type move struct {
	name string
	task explore.Task
	// by is the controller, program or user that acts.
	by   string
	kind moveKind
	// since is the step after which the move became possible.
	since int
	// overdue makes a random schedule take it.
	overdue bool
	take    func()
}

// The prompt schedule takes moves in the order of their kinds, and never those from lateEvent on.
type moveKind int

const (
	resumption moveKind = iota
	catchUp
	work
	userAction
	waiting
	lateEvent
	delay
	fault
)

func (r *run) play() {
	defer r.shutDown()
	r.start()
	for !r.over && !r.stop.Load() {
		moves := r.moves()
		m, err := r.chooser().pick(moves)
		if r.fail(err); m == nil {
			if err == nil && !r.job.Exact {
				r.conclude()
			}
			return
		}
		r.beginStep(m.name, m.task, m.by)
		if m.take(); m.kind == fault || len(r.step().Deviations) > 0 {
			r.clock.lastNews = r.now()
		}
		r.endStep()
	}
}

func (r *run) start() {
	_, _ = r.chooser().pick([]*move{{name: firstStep}})
	r.beginStep(firstStep, explore.Task{}, "")
	seedLibraries(uint64(r.draw(otherSeed, "")))
	r.names = r.draw(otherNames, "")
	r.store = r.sim.seeded.Clone(uint64(r.names))
	r.store.OnChange = r.changed
	objects := apiserver.Sorted(r.store.List(&apiserver.Query{}))
	if r.job.Observe {
		r.observer = newObserver(r.sim.memo, objects)
	}
	for _, a := range r.sim.Actions {
		r.actions = append(r.actions, &action{Action: a})
	}
	for _, o := range objects {
		r.trace.Start = append(r.trace.Start, o.JSON())
		r.builtins.unseen = append(r.builtins.unseen, [2]*apiserver.Object{nil, o})
	}
	if r.announce != nil {
		r.announce(message{Start: r.trace.Start})
	}
	r.checkInvariants(false)
	r.processes = append(r.processes, r.newProcess(managerName, nil))
	for _, name := range slices.Sorted(maps.Keys(r.sim.Programs)) {
		r.processes = append(r.processes, r.newProcess(name, r.sim.Programs[name]))
	}
	for _, p := range r.processes {
		p.start()
	}
	r.endStep()
}

// moves lists what can happen next, in the order of the prompt schedule.
func (r *run) moves() []*move {
	var moves []*move
	for _, p := range r.processes {
		moves = p.moves(moves)
	}
	moves = r.builtinMoves(moves)
	moves = r.withStalls(moves)
	busy := slices.ContainsFunc(moves, func(m *move) bool { return m.kind <= work })
	moves = r.actionMoves(moves, busy)
	moves = r.timeMoves(moves, busy)
	slices.SortStableFunc(moves, func(a, b *move) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.since, b.since), cmp.Compare(a.name, b.name))
	})
	return moves
}

func (r *run) step() *Step { return &r.trace.Steps[len(r.trace.Steps)-1] }

func (r *run) now() int { return len(r.trace.Steps) }

func (r *run) beginStep(name string, task explore.Task, by string) {
	r.trace.Steps = append(r.trace.Steps, Step{Move: name, Task: task})
	r.trace.Taken++
	r.by = by
	r.announceStep()
}

func (r *run) announceStep() {
	if r.announce != nil {
		r.announce(message{Index: r.now() - 1, Step: r.step()})
	}
}

func (r *run) endStep() {
	r.current = nil
	r.notifyBuiltins()
	r.deliverEvents()
	r.fail(r.store.Err())
	r.clock.stepped(len(r.step().Changes) > 0, r.now())
	r.watchForCycles()
}

// changed is called after each write, on the goroutine of the writer.
func (r *run) changed(old, new *apiserver.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.over || r.leases[cmp.Or(new, old).Key()] {
		return
	}
	r.step().Changes = append(r.step().Changes, Change{jsonOf(old), jsonOf(new)})
	r.trace.Taken += stepsPerWrite
	r.announceStep()
	if new == nil {
		r.gone = append(r.gone, old)
	}
	r.builtins.unseen = append(r.builtins.unseen, [2]*apiserver.Object{old, new})
	r.observer.stored(new)
	r.cycles.changed(old, new)
	for _, inv := range r.sim.Invariants {
		if inv.CheckWrite != nil {
			r.judge(inv, func() error { return inv.CheckWrite(r.by, old, new) })
		}
	}
	r.checkInvariants(false)
}

func jsonOf(o *apiserver.Object) string {
	if o == nil {
		return ""
	}
	return o.JSON()
}

func (r *run) checkInvariants(final bool) {
	for _, inv := range r.sim.Invariants {
		if inv.Check != nil && inv.Final == final {
			r.judge(inv, func() error { return inv.Check(r.ctx, r.store.Client(transport.Session{})) })
		}
	}
}

func (r *run) judge(inv Invariant, check func() error) {
	violation := Finding{Problem: explore.Violation, Source: inv.Name}
	if r.trace.Finding(violation.ID()) != nil {
		return
	}
	err := protect(check)
	if p := (*panicked)(nil); errors.As(err, &p) {
		r.report(p.finding("invariant", inv.Name))
	} else if err != nil {
		violation.Message = fmt.Sprintf("%s: %v", inv.Name, err)
		r.report(violation)
	}
}

// report notes a finding in the present step, unless the run has had it before.
func (r *run) report(f Finding) {
	if r.trace.Finding(f.ID()) == nil {
		f.Steps = cmp.Or(f.Steps, r.now())
		r.trace.Findings = append(r.trace.Findings, f)
		r.over = r.over || f.ID() == r.job.Until
	}
}

// fail ends the run if err is not nil.
func (r *run) fail(err error) {
	if p := (*panicked)(nil); errors.As(err, &p) {
		r.report(p.finding("the setup of", "the cluster"))
		r.over = true
	} else if err != nil && r.trace.Err == "" {
		r.trace.Err, r.trace.NotModelled, r.over = err.Error(), errors.Is(err, apiserver.ErrNotModelled), true
	}
}

func (r *run) misfit(format string, args ...any) {
	if r.trace.Misfit == "" {
		r.trace.Misfit = fmt.Sprintf(format, args...)
	}
}

// finished records how a reconcile or action ended.
func (r *run) finished(task explore.Task, err error, terminal bool) {
	if err == nil {
		delete(r.failing, task)
		return
	}
	if p := (*panicked)(nil); errors.As(err, &p) {
		f := p.finding("reconciler", task.String())
		f.Source, f.Tasks = task.Reconciler, []explore.Task{task}
		r.report(f)
	}
	if _, again := r.failing[task]; !again {
		r.clock.lastNews = r.now()
	}
	r.failing[task] = Step{Move: task.String(), Task: task, Error: err.Error(), Terminal: terminal}
	if step := r.step(); step.Task == task {
		step.Error, step.Terminal = err.Error(), terminal
	}
}

// atomically runs user code on the scheduler's goroutine, and answers its calls at once.
func (r *run) atomically(code func() error) error {
	r.atomic = true
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		r.atomic = false
	}()
	return protect(code)
}

// conclude records the outcome at which the run has come to rest.
func (r *run) conclude() {
	for _, p := range r.processes {
		if a := p.unfinished(); a != nil && !r.pastHorizon() {
			r.report(a.hangs("never returns"))
			return
		}
	}
	r.trace.Rests, r.trace.Digest = true, r.digest()
	for _, step := range r.failing {
		if step.Terminal || !r.pastHorizon() {
			r.trace.Stuck = append(r.trace.Stuck, step)
		}
	}
	slices.SortFunc(r.trace.Stuck, func(a, b Step) int { return cmp.Compare(a.Move, b.Move) })
	r.trace.Polling = slices.SortedFunc(maps.Keys(r.clock.timers), func(a, b explore.Task) int { return cmp.Compare(a.String(), b.String()) })
	shown := r.clock.lastNews
	for _, f := range r.trace.Findings {
		shown = max(shown, f.Steps)
	}
	r.trace.Steps = r.trace.Steps[:max(shown, 1)]
	r.checkInvariants(true)
	// Operators store hashes of uids and generated names, so other ones would make every outcome differ.
	r.trace.Incomparable = r.names != 0
}

func (r *run) shutDown() {
	r.over = true
	for _, p := range r.processes {
		p.stop()
	}
}

func (r *run) logged(ctx context.Context) context.Context { return logr.NewContext(ctx, r.sim.Logger) }

// panicked is the error of user code that did not return.
type panicked struct {
	value any
	stack string
}

func (p *panicked) Error() string { return fmt.Sprint("panic: ", p.value) }

func (p *panicked) finding(kind, name string) Finding {
	return Finding{Problem: explore.Panic, Source: name, Message: fmt.Sprintf("%s %s panics: %v", kind, name, p.value), Stack: p.stack}
}

func protect(code func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &panicked{value, string(debug.Stack())}
		}
	}()
	return code()
}

func elapsed() time.Duration { return time.Since(epoch) }
