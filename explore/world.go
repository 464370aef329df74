package explore

import (
	"slices"
	"strings"
)

// A world is a state in the middle of a step. All that a step does goes through
// get, set and enqueue, so its footprint is exact by construction, whatever
// mix of user code, watches and faults it is made of.
type world struct {
	*model
	base state
	// reads is shared by all moves of one transition. It is nil for a dry run.
	reads *readSet

	assigned []assignment
	enqueued []*task
	changes  []change
	notices  []notice
	faults   []string
	findings []finding
	// unsaved is set by a write and cleared at the end of its call.
	unsaved bool
}

type assignment struct {
	variable *variable
	value    uint32
}

// A notice is a change that a reconciler's watch has yet to see.
type notice struct {
	to *reconciler
	change
}

type readSet struct {
	// variables is in order of first use.
	variables []*variable
	seen      map[*variable]bool
	queries   []*query
}

func (r *readSet) add(v *variable) {
	if r != nil && !r.seen[v] {
		r.seen[v] = true
		r.variables = append(r.variables, v)
	}
}

func (m *model) newWorld(s state) *world {
	return &world{model: m, base: s, reads: &readSet{seen: map[*variable]bool{}}}
}

func (w *world) fork() *world {
	f := *w
	f.assigned = slices.Clone(w.assigned)
	f.enqueued, f.changes, f.notices = slices.Clip(w.enqueued), slices.Clip(w.changes), slices.Clip(w.notices)
	f.faults, f.findings = slices.Clip(w.faults), slices.Clip(w.findings)
	return &f
}

// scratch returns a copy whose reads and effects count for nothing.
func (w *world) scratch() *world {
	return &world{model: w.model, base: w.base, assigned: slices.Clone(w.assigned)}
}

func (w *world) get(v *variable) uint32 {
	for _, a := range w.assigned {
		if a.variable == v {
			return a.value
		}
	}
	w.reads.add(v)
	w.base = w.pad(w.base)
	return v.in(w.base)
}

// set reads v too: a patch is valid only for the value that it replaced.
func (w *world) set(v *variable, value uint32) {
	if w.get(v) == value {
		return
	}
	for i := range w.assigned {
		if w.assigned[i].variable == v {
			w.assigned[i].value = value
			return
		}
	}
	w.assigned = append(w.assigned, assignment{v, value})
}

func (w *world) enqueue(t *task) { w.enqueued = append(w.enqueued, t) }

// perform answers an operation of code that reads through the caches of owner.
func (w *world) perform(o op, owner *reconciler) int64 {
	if o.live {
		owner = nil
	}
	switch o.kind {
	case getOp:
		return int64(w.view(owner, o.slot))
	case listOp:
		return int64(w.list(w.matching(owner, o.query)))
	case anywhereOp:
		if len(w.matching(nil, o.query)) > 0 || w.lingers(o.query) {
			return 1
		}
	case putOp:
		w.write(o.slot, o.value, nil)
	case nowOp:
		return int64(w.times.values[w.get(w.clock)].now)
	}
	return 0
}

func (w *world) matching(owner *reconciler, q *query) []item {
	if w.reads != nil && !slices.Contains(w.reads.queries, q) {
		w.reads.queries = append(w.reads.queries, q)
	}
	var items []item
	for _, s := range q.slots {
		if it := (item{s, w.view(owner, s)}); q.matches[it] {
			items = append(items, it)
		}
	}
	return items
}

// write changes an object. The given caches fall behind, starting with this write.
func (w *world) write(s *slot, value uint32, lagging []*cache) {
	c := change{s, w.get(s.variable), value}
	if c.old == c.new {
		return
	}
	w.set(s.variable, value)
	w.changes, w.unsaved = append(w.changes, c), true
	for _, r := range w.reconcilers {
		if cache := r.cacheOf(s); cache != nil {
			w.record(cache, c, slices.Contains(lagging, cache))
		} else {
			w.notify(r, c)
		}
	}
}

func (w *world) notify(r *reconciler, c change) {
	if r.Watch != nil && w.reads != nil && (r.Kinds == nil || slices.Contains(r.Kinds, c.slot.key.Kind)) {
		w.notices = append(w.notices, notice{r, c})
	}
}

// relist shows r every object that it can see as a creation, as at its start.
func (w *world) relist(r *reconciler) {
	for _, it := range w.matching(r, w.query(Selector{})) {
		w.notify(r, change{it.slot, 0, it.value})
	}
}

// dispatch runs the watches, which see the world as the step leaves it.
func (w *world) dispatch() error {
	for _, n := range w.notices {
		p := w.watchProgram(n.to, n.change)
		result, err := w.observe(p)
		if err != nil {
			return err
		}
		w.notePanic(p, result)
		for _, key := range result.keys {
			w.enqueue(w.reconcileTask(n.to, key))
		}
	}
	w.notices = nil
	return nil
}

// observe runs a program that only reads.
func (w *world) observe(p *program) (*verdict, error) {
	end, err := w.complete(p, &p.root, w)
	if err != nil {
		return nil, err
	}
	for _, t := range end.since(&p.root) {
		w.perform(t.op, p.owner)
	}
	return end.end, nil
}

func (w *world) notePanic(p *program, v *verdict) {
	if v.panicked {
		w.findings = append(w.findings, finding{Panic, p.name + " panics: " + v.message, v.stack})
	}
}

// compile turns what t did into a move.
func (w *world) compile(t *task) *move {
	mv := &move{task: t, fault: len(w.faults) > 0, findings: w.findings}
	for _, a := range w.assigned {
		w.assign(&mv.patches, a.variable, a.value)
		mv.writes = append(mv.writes, a.variable)
	}
	if t != nil {
		w.setPending(&mv.patches, t.id, false)
		mv.step = Step{Name: t.String(), Task: t.Task}
	}
	for _, u := range w.enqueued {
		w.setPending(&mv.patches, u.id, true)
		mv.enqueues.add(u.id)
	}
	if mv.fault {
		mv.step.Name += " [" + strings.Join(w.faults, "; ") + "]"
	}
	for _, c := range w.changes {
		mv.step.Changes = append(mv.step.Changes, c.export())
		mv.repeatsShape = mv.repeatsShape || c.slot.shapes[c.new] != c.new
	}
	return mv
}
