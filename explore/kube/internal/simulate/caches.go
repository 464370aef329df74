package simulate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// maxLag is for how many steps a cache of a small cluster may stay behind. Without a bound, a loop
// that lasts as long as the lag would take up most of the runs' time.
const maxLag = 64

// A lag is the state of the cache that one watch feeds. An event reaches it with the write, unless
// the policy makes it late; from then on all are late, until it has caught up.
type lag struct {
	watch *transport.Watch
	name  string
	// behind is how many events are late, and since is the step of the first.
	behind, since int
}

func (in *instance) cacheName(kind string) string {
	if in.program == nil {
		return "the " + kind + " cache"
	}
	return fmt.Sprintf("the %s cache of %s", kind, in.name)
}

// watches returns the open watches, in an order that is the same in each run.
func (in *instance) watches() []*lag {
	var open []*lag
	for _, w := range in.conn.Watches() {
		l := in.lags[w]
		if l == nil {
			l = &lag{watch: w}
			in.lags[w] = l
			if slices.Contains(in.stale, w.Kind()) {
				l.behind, l.since = w.Pending(), in.r.now()
			}
		}
		open = append(open, l)
	}
	for _, l := range open {
		for n := 1; l.name == ""; n++ {
			name := in.cacheName(l.watch.Kind().Kind)
			if n > 1 {
				name += fmt.Sprint(" #", n)
			}
			if !slices.ContainsFunc(open, func(o *lag) bool { return o.name == name }) {
				l.name = name
			}
		}
	}
	return open
}

func (p *process) budgetOf(l *lag) (budget StaleCache) {
	for _, c := range p.caches {
		if c.Kind == l.watch.Kind() {
			budget.Lags, budget.Depth = budget.Lags+c.Lags, max(budget.Depth, cmp.Or(c.Depth, 3))
		}
	}
	return budget
}

// deliverEvents passes the events of the latest writes to the caches that are not behind.
func (r *run) deliverEvents() {
	for again := true; again && !r.over; {
		again = false
		for _, p := range r.processes {
			if p.live != nil {
				for _, l := range p.live.watches() {
					again = p.deliver(l) || again
				}
			}
		}
		if again {
			r.settle()
		}
	}
}

// deliver sends one event, if one is due.
func (p *process) deliver(l *lag) bool {
	r, pending := p.r, l.watch.Pending()
	if pending <= l.behind {
		return false
	}
	budget := p.budgetOf(l)
	if l.behind == 0 && !r.delays(seenLate, l.name, len(r.step().Changes), expense{seenLate, l.name}, budget.Lags) {
		l.watch.Deliver()
		return true
	}
	if l.behind == 0 {
		l.since = r.now()
	}
	if r.sim.Options.Delays < 0 && pending > budget.Depth {
		l.watch.Deliver()
		l.behind = min(pending-1, budget.Depth)
		return true
	}
	l.behind = pending
	return false
}

func (in *instance) cacheMoves(moves []*move) []*move {
	r := in.r
	for _, l := range in.watches() {
		if l.behind = min(l.behind, l.watch.Pending()); l.behind == 0 {
			continue
		}
		task := explore.Task{Reconciler: in.name, Key: l.name}
		receive := func(events int) func() {
			return func() {
				for range events {
					l.watch.Deliver()
				}
				l.behind -= events
				r.budgets.delays = max(0, r.budgets.delays-min(l.behind, 1))
				r.settle()
			}
		}
		moves = append(moves, &move{name: l.name + " catches up", task: task, kind: catchUp, since: l.since, take: receive(l.behind),
			overdue: r.now()-l.since > maxLag+2*len(r.sim.Objects)})
		if l.behind > 1 && (r.budgets.delays > 0 || in.budgetOf(l).Depth > 0) {
			moves = append(moves, &move{name: l.name + " receives a late write", task: task, kind: lateEvent, take: receive(1)})
		}
		if e := (expense{callFails, l.name}); r.budgets.affords(e, in.apiErrors) {
			moves = append(moves, &move{name: l.name + " loses its watch, and lists again", task: task, kind: fault, take: func() {
				r.budgets.spent[e]++
				in.relist(l)
			}})
		}
	}
	return moves
}

// relist ends a watch with 410 Gone, so that its late events are lost, and waits out the informer's back-off.
func (in *instance) relist(l *lag) {
	r, watches := in.r, len(in.conn.Watches())
	l.watch.Expire()
	r.settle()
	for began := elapsed(); len(in.conn.Watches()) < watches && elapsed()-began < syncPatience && !r.over; {
		r.sleep(syncPoll)
	}
}

// startStale lets a restarted process list from an API server that is behind.
func (in *instance) startStale() {
	r := in.r
	for _, c := range in.caches {
		name := in.cacheName(c.Kind.Kind)
		if e := (expense{startsStale, name}); r.budgets.affords(e, c.Restarts) {
			if n := r.chooser().draw(startsStale, name); n > 0 && n <= cmp.Or(c.Depth, 3) {
				r.noteDeviation(startsStale, name, n)
				r.budgets.spent[e]++
				in.conn.StartBehind(c.Kind, n)
				in.stale = append(in.stale, c.Kind)
			}
		}
	}
}
