package simulate

import (
	"bytes"
	"context"
	"fmt"
	"math/bits"
	"regexp"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kcfgtool/kcfgtool/explore"
)

// Patience is how long user code may compute, or wait for something outside the simulation, in one step.
var Patience = 20 * time.Second

const (
	watchdogPeriod = 100 * time.Millisecond
	// gracePeriod lets a stopped process shut down.
	gracePeriod = time.Minute
	runLabel    = "kcfgtool.run"
)

var runs atomic.Int64

// inBubble runs the scheduler in a new bubble, and watches it from outside.
func (r *run) inBubble(ctx context.Context, schedule func()) *Trace {
	r.label = strconv.FormatInt(runs.Add(1), 10)
	before, left := runtime.NumGoroutine(), make(chan bool, 1)
	go func() {
		// The bubble panics if goroutines outlive it.
		defer func() { left <- recover() != nil }()
		// It has a T of its own, as there may be no test.
		synctest.Test(new(testing.T), func(*testing.T) {
			done := make(chan struct{})
			go r.schedule(schedule, done)
			<-done
			time.Sleep(gracePeriod)
		})
	}()
	ticker := time.NewTicker(watchdogPeriod)
	defer ticker.Stop()
	for stalled, last, cancelled := uint(0), int64(-1), ctx.Done(); ; {
		select {
		case leaks := <-left:
			if leaks && r.trace.Rests {
				r.reportLeaks(runtime.NumGoroutine() - before)
			}
			return &r.trace
		case <-cancelled:
			r.stop.Store(true)
			cancelled = nil
			continue
		case <-ticker.C:
		}
		// Ticks are counted, and not time, so that a debugger's pause is no hang.
		if stalled++; r.progress.Load() != last {
			stalled, last = 0, r.progress.Load()
		}
		// Stacks can be deep, so they are looked at less and less often.
		looks, overdue := bits.OnesCount(stalled) == 1, time.Duration(stalled)*watchdogPeriod >= Patience
		if r.slow.Store(looks); stalled > 1 && (looks || overdue || r.stop.Load()) {
			if trace := r.diagnose(overdue || r.stop.Load()); trace != nil {
				strays.Store(true)
				return trace
			}
		}
	}
}

func (r *run) schedule(schedule func(), done chan struct{}) {
	defer close(done)
	r.mu.Lock()
	defer r.mu.Unlock()
	var cancel context.CancelFunc
	r.ctx, cancel = context.WithCancel(pprof.WithLabels(r.logged(context.Background()), pprof.Labels(runLabel, r.label)))
	defer cancel()
	r.wake, r.bubble = make(chan struct{}, 1), ownBubble()
	r.enterGlobals()
	returned := false
	defer func() {
		if !returned {
			r.fail(fmt.Errorf("step %d ends its goroutine, as t.Fatal does: return an error instead", r.now()))
		}
	}()
	schedule()
	returned = true
}

// settle waits until every goroutine of the run is blocked, and all that was enqueued is in its queue.
func (r *run) settle() {
	for again := true; again; {
		r.mu.Unlock()
		r.awaitQuiet()
		r.mu.Lock()
		again = false
		for _, p := range r.processes {
			if p.live != nil {
				for _, c := range p.live.controllers {
					again = c.flush() || again
				}
			}
		}
	}
}

// awaitQuiet cannot use synctest.Wait, which never returns while a goroutine waits for a mutex
// that another holds across a call. With GOMAXPROCS at 1 the runtime's counters are exact. They
// also count goroutines outside the run, so if they stay up for long, the stacks decide.
func (r *run) awaitQuiet() {
	counters := [...]metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}, {Name: "/sched/goroutines/not-in-go:goroutines"}}
	defer r.progress.Add(1)
	for !r.abandoned.Load() {
		runtime.Gosched()
		metrics.Read(counters[:])
		counted := counters[0].Value.Kind() == metrics.KindUint64 // from Go 1.26 on
		if counted && counters[0].Value.Uint64() == 0 && counters[1].Value.Uint64() <= r.sim.outsideGo {
			r.sim.crowded = false
			return
		}
		if (!counted || r.sim.crowded || r.slow.Swap(false)) && !slices.ContainsFunc(goroutinesOf(r.bubble)[1:], goroutine.runs) {
			if counted {
				r.sim.outsideGo, r.sim.crowded = counters[1].Value.Uint64(), true
			}
			return
		}
	}
	select {}
}

// diagnose gives up a run that is deadlocked, or any if force is set. It returns nil otherwise.
func (r *run) diagnose(force bool) *Trace {
	if !r.mu.TryLock() {
		if !force {
			return nil
		}
		// An invariant or a rate limiter hangs, and the lock with it.
		r.abandoned.Store(true)
		return &Trace{Abandoned: true, Findings: []Finding{{Problem: explore.Hang, Message: "an invariant does not return", Stack: stacks(goroutinesOf(r.bubble), goroutine.runs)}}}
	}
	defer r.mu.Unlock()
	all := goroutinesOf(r.bubble)
	locked := slices.ContainsFunc(all, goroutine.waitsForLock) && !slices.ContainsFunc(all, func(g goroutine) bool { return !g.durable() && !g.waitsForLock() })
	if !locked && !force {
		return nil
	}
	r.abandoned.Store(true)
	trace := r.trace
	trace.Steps, trace.Abandoned = slices.Clone(trace.Steps), true
	step, stack := trace.Steps[len(trace.Steps)-1], stacks(all, func(g goroutine) bool { return !g.durable() && !strings.Contains(g.stack, "awaitQuiet") })
	hang := Finding{Problem: explore.Hang, Source: step.Task.Reconciler, Steps: len(trace.Steps), Stack: stack}
	switch {
	case r.stop.Load() && !locked:
		trace.Cut = fmt.Sprintf("the step %q had not ended", step.Name())
	case locked && r.sleeping && r.holdsCalls() && !r.job.PromptCalls:
		trace.NeedsPromptCalls = true
	case locked && slices.ContainsFunc(all, goroutine.sleeps):
		trace.Cut = "a goroutine waits for a mutex while another sleeps, and simulated time cannot pass then: " + firstFrame(stack)
	case locked:
		hang.Message = "a goroutine waits for a mutex that is never released: " + firstFrame(stack)
	default:
		hang.Message = fmt.Sprintf("after %v, a goroutine still runs or waits for something outside the simulation: %s", Patience, firstFrame(stack))
	}
	if hang.Message != "" {
		trace.Findings = append(slices.Clone(trace.Findings), hang)
	}
	r.over = true
	return &trace
}

// A goroutine is one entry of a dump of all stacks.
type goroutine struct{ state, stack string }

var goroutineHeader = regexp.MustCompile(`^goroutine \d+ [^\[]*\[([^,\]]+)[^\]]*?(, synctest bubble \d+)?( labels.*)?\]:`)

func ownBubble() string {
	var header [128]byte
	return string(goroutineHeader.FindSubmatch(header[:runtime.Stack(header[:], false)])[2])
}

// goroutinesOf returns those of a bubble. The caller's comes first, if it is one of them.
func goroutinesOf(bubble string) (found []goroutine) {
	dump := make([]byte, 1<<18)
	for runtime.Stack(dump, true) == len(dump) {
		dump = make([]byte, 2*len(dump))
	}
	for stack := range strings.SplitSeq(string(bytes.TrimRight(dump, "\x00")), "\n\n") {
		if match := goroutineHeader.FindStringSubmatch(stack); match != nil && match[2] == bubble {
			found = append(found, goroutine{match[1], stack})
		}
	}
	return found
}

func (g goroutine) durable() bool { return strings.HasSuffix(g.state, "(durable)") }

func (g goroutine) waitsForLock() bool { return strings.Contains(g.state, "Mutex.") }

func (g goroutine) runs() bool {
	return g.state == "running" || g.state == "runnable" || g.state == "syscall" || g.state == "preempted" || strings.HasPrefix(g.state, "GC ")
}

// sleeps reports whether user code waits for the clock.
func (g goroutine) sleeps() bool {
	return (strings.HasPrefix(g.state, "sleep") || strings.Contains(g.stack, "util/wait.Poll")) && firstFrame(g.stack) != ""
}

func stacks(all []goroutine, keep func(goroutine) bool) (text string) {
	for _, g := range all {
		if keep(g) {
			text += g.stack + "\n"
		}
	}
	return text
}

var (
	frame        = regexp.MustCompile(`(?m)^(?:#\t\S+\t)?([\w.\-/]+\.[^\s]*?)(?:\+0x\w+\t|\([^()]*\)$)`)
	libraryFrame = regexp.MustCompile(`^((runtime|sync|time|testing|context|net|os|io|bufio|syscall|internal|encoding|reflect|path|strings|bytes|strconv|fmt|sort|slices|maps|regexp|math|crypto)[./]|k8s\.io/(client-go|apimachinery|klog|utils)|sigs\.k8s\.io/controller-runtime/|golang\.org/x/|github\.com/kcfgtool/kcfgtool/explore/kube/(apiserver|internal/(simulate|transport|wiring))\.)`)
)

// firstFrame returns the innermost function of a stack that is not a library's, or "".
func firstFrame(stack string) string {
	for _, match := range frame.FindAllStringSubmatch(stack, -1) {
		if !libraryFrame.MatchString(match[1]) {
			return match[1]
		}
	}
	return ""
}

// A labelledGoroutine is a reconcile's, or was started by one.
type labelledGoroutine struct{ task, stack string }

var taskOfLabels = regexp.MustCompile(`"` + taskLabel + `":"([^"]*)"`)

func (r *run) labelled() (found []labelledGoroutine) {
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // a Builder takes everything
	for entry := range strings.SplitSeq(profile.String(), "\n\n") {
		if task := taskOfLabels.FindStringSubmatch(entry); task != nil && strings.Contains(entry, fmt.Sprintf("%q:%q", runLabel, r.label)) {
			_, stack, _ := strings.Cut(entry, "}\n")
			found = append(found, labelledGoroutine{task[1], stack + "\n"})
		}
	}
	return found
}

// reportLeaks looks at the goroutines that have outlived their process. One that Setup started is
// no leak, as there is one for each process. One that a reconcile started is.
func (r *run) reportLeaks(left int) {
	if r.sim.harmless[left] {
		return
	}
	for _, g := range r.labelled() {
		if function := firstFrame(g.stack); function != "" {
			controller, _, _ := strings.Cut(g.task, " ")
			r.report(Finding{Problem: explore.Leak, Source: controller, Stack: g.stack,
				Message: fmt.Sprintf("%s starts a goroutine that never ends, even with the manager: %s", g.task, function)})
			return
		}
	}
	r.sim.harmless[left] = true
}
