package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (m *model) addFaults(r *reconciler) {
	if r.Faults.Crashes > 0 {
		r.crashes = m.newVariable()
	}
	if r.Faults.Interleavings > 0 {
		r.interleavings = m.newVariable()
	}
	for _, config := range r.Faults.StaleCaches {
		config.Depth = cmp.Or(config.Depth, 3)
		c := &cache{StaleCache: config, owner: r, log: m.newVariable(), lags: m.newVariable(), restarts: m.newVariable()}
		c.logs.intern("", cacheLog{})
		r.caches, m.caches = append(r.caches, c), append(m.caches, c)
	}
}

// affords reports whether a budget has anything left. spent counts its use.
func (w *world) affords(spent *variable, budget int) bool {
	return budget > 0 && int(w.get(spent)) < budget
}

func (w *world) spend(spent *variable, format string, args ...any) {
	w.set(spent, w.get(spent)+1)
	w.faults = append(w.faults, fmt.Sprintf(format, args...))
}

// crash adds the move in which the reconcile stops here, if its last call wrote.
func (s *stepper) crash(w *world, at *trace) error {
	r, wrote := s.task.owner, w.unsaved
	w.unsaved = false
	if !wrote || r == nil || !w.affords(r.crashes, r.Faults.Crashes) {
		return nil
	}
	w = w.fork()
	w.spend(r.crashes, "crashes after write %d", at.puts)
	return s.finish(w, &verdict{Requeue: Requeue{Again: true}})
}

// interrupt adds the move in which the reconcile waits before the call that begins rest.
func (s *stepper) interrupt(w *world, rest []*trace) error {
	r, at := s.task.owner, rest[0].parent
	callEnd := rest[0]
	for _, t := range rest {
		if t.calls == callEnd.calls {
			callEnd = t
		}
	}
	if r == nil || at.calls == 0 || callEnd.puts == 0 || !w.affords(r.interleavings, r.Faults.Interleavings) {
		return nil
	}
	t := s.queued()
	if t.twin == nil {
		t.twin = w.newTask(&task{Task: Task{t.Reconciler, strings.TrimSpace(t.Key + " (resumed)")},
			kind: resumeTask, program: t.program, owner: r, pause: t.pause, twin: t})
	}
	w = w.fork()
	w.spend(r.interleavings, "interrupted after call %d", at.calls)
	point, _ := w.paused.intern(at, at)
	w.set(t.pause, point)
	w.enqueue(t.twin)
	return s.finish(w, &verdict{})
}

// lag adds the moves in which some caches fall behind from this write on.
func (s *stepper) lag(w *world, put, resumedAt *trace) error {
	if w.get(put.op.slot.variable) == put.op.value {
		return nil
	}
	var able []*cache
	for _, c := range w.caches {
		if c.Kind == put.op.slot.key.Kind && w.affords(c.lags, c.Lags) && w.logOf(c).behind == 0 {
			able = append(able, c)
		}
	}
	for subset := 1; subset < 1<<len(able); subset++ {
		late := w.fork()
		var lagging []*cache
		for i, c := range able {
			if subset&(1<<i) != 0 {
				lagging = append(lagging, c)
				late.spend(c.lags, "%s sees write %d late", c.owner.Name, put.puts)
			}
		}
		if w.replaying != "" && !strings.Contains(w.replaying, strings.Join(late.faults, "; ")) {
			continue
		}
		late.write(put.op.slot, put.op.value, lagging)
		if err := s.walk(late, put, resumedAt); err != nil {
			return err
		}
	}
	return nil
}

// restarts adds a move for each older view that the cache can go back to.
func (s *stepper) restarts(w *world) error {
	c := s.task.cache
	if !w.affords(c.restarts, c.Restarts) {
		return nil
	}
	log := w.logOf(c)
	for behind := log.behind + 1; behind <= len(log.changes); behind++ {
		old := w.fork()
		old.spend(c.restarts, "%s behind", count(behind, "write"))
		old.setLog(c, cacheLog{log.changes, behind})
		old.relist(c.owner)
		if err := s.finish(old, &verdict{Requeue: Requeue{Again: true}}); err != nil {
			return err
		}
	}
	return nil
}

// lingers reports whether a cache or an interrupted reconcile still holds a match.
func (w *world) lingers(q *query) bool {
	for _, c := range w.caches {
		for _, ch := range w.logOf(c).changes {
			if q.matches[item{ch.slot, ch.old}] {
				return true
			}
		}
	}
	for _, pause := range w.pauses {
		for t := w.paused.values[w.get(pause)]; t != nil; t = t.parent {
			if t.op.kind == getOp && q.matches[item{t.op.slot, uint32(t.answer)}] ||
				t.op.kind == putOp && q.matches[item{t.op.slot, t.op.value}] ||
				t.op.kind == listOp && slices.ContainsFunc(w.lists.values[t.answer], func(it item) bool { return q.matches[it] }) {
				return true
			}
		}
	}
	return false
}
