package simulate

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// A run is at rest when nothing has changed for a horizon, or for so many steps of pollers and
// retries, and the longest timer has fired. The short limits are for a state that another run has
// already watched for the long ones.
const (
	shortHorizon, shortIdle = 10 * time.Minute, 24
	longHorizon, longIdle   = 8 * time.Hour, 3000

	// slack is the time that may pass while there is work.
	slack = time.Second
	// idleFaults is the number of idle steps after which another crash would show nothing new.
	idleFaults = 6
	// maxRounds is how often the objects may change after a wait.
	maxRounds = 300
	// Writes count as changes for this many rounds. Later ones must also change the digest, so
	// that a heartbeat in an ignored field lets the run end.
	trustedRounds = 8

	// timePerStep is the simulated time that costs as much as a step.
	timePerStep = 10 * time.Minute

	timePasses = "time passes: "
)

// A clock decides when time passes, and when a run is at rest.
type clock struct {
	// timers holds when each task has asked to run.
	timers map[explore.Task]time.Duration
	// changedAt is the time of the last change, and idle counts the steps since.
	changedAt time.Duration
	idle      int
	// longest is the longest timer since then, and awaited is when all timers that count are over.
	longest, awaited time.Duration
	// lastNews is the last step that a report must show.
	lastNews int

	// wrote is the last step that wrote, if that was after the last wait.
	wrote int
	// rounds counts the waits that followed news, the last of which was in step counted.
	rounds, counted int
	slackUsed       time.Duration
	// digest is that of the store at version digested, and waitedIn is the digest at the last wait.
	digest, digested, waitedIn uint64
}

func (c *clock) setTimer(task explore.Task, after time.Duration) {
	if c.timers == nil {
		c.timers = map[explore.Task]time.Duration{}
	}
	due := elapsed() + after
	if earlier, set := c.timers[task]; !set || due < earlier {
		c.timers[task] = due
	}
	if after > c.longest {
		c.longest, c.awaited = after, max(c.awaited, due)
	}
}

func (c *clock) stepped(wrote bool, step int) {
	if c.idle++; wrote {
		if c.wrote = step; c.rounds < trustedRounds {
			c.disturb(step)
		}
	}
}

// disturb starts the horizon anew.
func (c *clock) disturb(step int) {
	c.changedAt, c.idle, c.longest, c.awaited, c.lastNews = elapsed(), 0, 0, -1, step
}

func (c *clock) quietFor() time.Duration { return elapsed() - c.changedAt }

func (r *run) digest() uint64 {
	if c := &r.clock; c.digested != r.store.Version() || c.digest == 0 {
		objects := slices.DeleteFunc(slices.Clone(r.store.List(&apiserver.Query{})), func(o *apiserver.Object) bool { return r.leases[o.Key()] })
		c.digest, c.digested = r.sim.digest(objects, r.gone), r.store.Version()
	}
	return r.clock.digest
}

func (r *run) pastHorizon() bool { return r.sim.Options.Horizon > 0 && r.untilHorizon() <= 0 }

// untilHorizon gives the processes a second to start, so that a timer as long as the horizon fires.
func (r *run) untilHorizon() time.Duration {
	if r.sim.Options.Horizon == 0 {
		return forever
	}
	return r.sim.Options.Horizon + time.Second - elapsed()
}

// patience returns how much longer it is worth waiting, now that there is no work.
func (r *run) patience() time.Duration {
	c := &r.clock
	if c.wrote > 0 {
		if c.rounds >= trustedRounds && r.digest() != c.waitedIn {
			c.disturb(c.wrote)
			c.waitedIn = r.digest()
		}
		if c.wrote = 0; c.lastNews > c.counted {
			c.rounds, c.counted = c.rounds+1, c.lastNews
		}
	}
	if c.awaited < 0 {
		c.awaited = slices.Max(append(slices.Collect(maps.Values(c.timers)), 0))
	}
	if stalled := slices.Collect(maps.Values(r.budgets.stalled)); len(stalled) > 0 {
		c.changedAt, c.idle = elapsed(), 0
		return slices.Min(stalled) - elapsed()
	}
	if quiet := c.quietFor(); quiet < time.Second && r.awaitsRest() {
		return time.Second - quiet
	}
	left := func(horizon time.Duration, idle int) time.Duration {
		if c.idle >= longIdle+4*len(c.timers) {
			return 0
		}
		if c.idle >= idle+2*len(c.timers) && c.quietFor() >= time.Second {
			horizon = 0
		}
		return max(horizon-c.quietFor(), c.awaited-elapsed())
	}
	if wait := left(shortHorizon, shortIdle); wait > 0 || r.sim.settled[r.digest()] && !r.sleeps() {
		return wait
	}
	wait := left(longHorizon, longIdle)
	if wait <= 0 && len(r.sim.settled) < maxRemembered {
		r.sim.settled[r.digest()] = true
	}
	return wait
}

// sleeps reports whether a reconcile has begun and not ended.
func (r *run) sleeps() bool {
	return slices.ContainsFunc(r.processes, func(p *process) bool { return p.live != nil && len(p.live.activities) > 0 })
}

func (r *run) timeMoves(moves []*move, busy bool) []*move {
	c := &r.clock
	if busy {
		if r.budgets.delays == 0 || c.slackUsed >= slack || r.job.PromptCalls && r.holdsCalls() {
			return moves
		}
		return append(moves, &move{name: timePasses, kind: delay, take: func() {
			r.budgets.delays--
			c.slackUsed += r.wait(slack - c.slackUsed)
		}})
	}
	// With no timer in sight, a user who waits would only find older objects.
	acts := slices.ContainsFunc(moves, func(m *move) bool { return m.kind == userAction })
	if acts && len(c.timers)+len(r.budgets.stalled)+len(r.sim.Programs) == 0 && !r.sleeps() {
		return moves
	}
	if limit := min(r.patience(), r.untilHorizon()); limit > 0 {
		return append(moves, &move{name: timePasses, kind: waiting, take: func() {
			r.cycles = cycles{}
			if r.wait(limit); c.rounds > maxRounds && r.sim.Options.Horizon == 0 {
				r.trace.Cut, r.over = fmt.Sprintf("the objects keep changing as time passes, %d times in a run; Options.Horizon bounds the time, and Cluster.Ignore leaves out a field", maxRounds), true
			}
		}})
	}
	return moves
}

// wait lets time pass until there is new work, or at most for limit.
func (r *run) wait(limit time.Duration) time.Duration {
	began, limit := elapsed(), min(limit, r.chooser().sleep())
	for _, t := range r.builtins.queue {
		if t.due > began {
			limit = min(limit, t.due-began)
		}
	}
	select {
	case <-r.wake:
	default:
	}
	r.yield(func() {
		// The libraries' tickers make a long wait take real time, which must not look like a hang.
		for left := limit; left > 0 && !r.stop.Load(); left -= longHorizon {
			select {
			case <-r.wake:
				return
			case <-time.After(min(left, longHorizon)):
				r.progress.Add(1)
			}
		}
	})
	r.trace.Taken += int((elapsed() - began) / timePerStep)
	r.settle()
	r.step().Move = timePasses + (elapsed() - began).String()
	r.announceStep()
	return elapsed() - began
}

func (r *run) sleep(d time.Duration) {
	r.yield(func() { time.Sleep(d) })
	r.settle()
}

// yield lets the others run while the scheduler is in block.
func (r *run) yield(block func()) {
	r.sleeping = true
	r.mu.Unlock()
	block()
	r.mu.Lock()
	r.sleeping = false
}

func (r *run) signal() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}
