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
		r.interleavings, r.paused = m.newVariable(), m.newVariable()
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
			kind: resumeTask, program: t.program, owner: r, twin: t})
	}
	w = w.fork()
	w.spend(r.interleavings, "interrupted after call %d", at.calls)
	w.setPauses(r, append(slices.Clone(w.pausesOf(r)), pause{t, at}))
	w.enqueue(t.twin)
	return s.finish(w, &verdict{})
}

// A pause is the point at which a reconcile was interrupted.
type pause struct {
	task *task
	at   *trace
}

func (w *world) pausesOf(r *reconciler) []pause {
	if r == nil || r.paused == nil {
		return nil
	}
	return w.pauses.values[w.get(r.paused)]
}

func (w *world) setPauses(r *reconciler, pauses []pause) {
	slices.SortFunc(pauses, func(a, b pause) int { return a.task.id - b.task.id })
	var key []byte
	for _, p := range pauses {
		key = fmt.Appendf(key, "%p", p.at)
	}
	id, _ := w.pauses.intern(string(key), pauses)
	w.set(r.paused, id)
}

// busy reports whether an interrupted reconcile keeps t from starting.
func (w *world) busy(t *task) bool {
	return slices.ContainsFunc(w.pausesOf(t.owner), func(p pause) bool { return p.task == t || !t.owner.Concurrent })
}

// resume takes t out of the interrupted reconciles, and returns where it stopped.
func (w *world) resume(t *task) *trace {
	pauses := slices.Clone(w.pausesOf(t.owner))
	i := slices.IndexFunc(pauses, func(p pause) bool { return p.task == t })
	at := pauses[i].at
	w.setPauses(t.owner, slices.Delete(pauses, i, i+1))
	return at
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
	if !w.affords(c.restarts, c.Restarts) || len(w.pausesOf(c.owner)) > 0 {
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
	for _, r := range w.reconcilers {
		for _, p := range w.pausesOf(r) {
			for t := p.at; t.parent != nil; t = t.parent {
				if slices.ContainsFunc(w.touched(t.event), func(it item) bool { return q.matches[it] }) {
					return true
				}
			}
		}
	}
	return false
}

// touched returns the objects that an event read or wrote.
func (m *model) touched(e event) []item {
	switch e.op.kind {
	case getOp:
		return []item{{e.op.slot, uint32(e.answer)}}
	case putOp:
		return []item{{e.op.slot, e.op.value}}
	case listOp:
		return m.lists.values[e.answer]
	}
	return nil
}
