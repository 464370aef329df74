package explore

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A model is a System translated to variables and tasks, as far as it has been
// discovered, with everything memoised about it. It outlives the passes.
type model struct {
	layout
	store
	footprints

	ctx  context.Context
	sys  *System
	opts Options

	reconcilers []*reconciler
	caches      []*cache
	tasks       []*task
	finals      []*task // invariants that hold only in outcomes
	initial     *move

	clock    *variable
	times    domain[clockValue, clockValue]
	ticks    map[tick]*move
	pauses   domain[string, []pause]
	branches map[branch]*trace

	// onSlowRun, if set, is called again and again while one run of user code goes on.
	onSlowRun func(name string)
	// reuseAll overrides the switches of the memo, to label steps that were already run.
	reuseAll bool
	// replaying is the name of the step that Replay wants.
	replaying string
	// computed counts the transitions that needed user code, by whether they write.
	computed [2]int
}

type reconciler struct {
	*Reconciler
	tasks   map[string]*task
	watches map[change]*program
	caches  []*cache
	// crashes and interleavings count the budget spent.
	crashes, interleavings *variable
	// paused holds the interrupted reconciles.
	paused                *variable
	sampler, watchSampler *sampler
	// witnesses are runs to repeat when the search is over.
	witnesses []witness
}

type taskKind uint8

const (
	reconcileTask taskKind = iota
	resumeTask             // continues an interrupted reconcile
	actionTask
	invariantTask // always pending, and never changes the state
	deliverTask   // lets a stale cache catch up by one write
	restartTask   // always pending, and has only faults for moves
)

// A task is anything that can be pending.
type task struct {
	Task
	id      int
	kind    taskKind
	atRest  bool
	program *program

	owner *reconciler
	cache *cache
	// twin links a reconcile and the task that resumes it.
	twin *task
	// unlocks are the actions that wait for this one.
	unlocks []*task

	decisions *decision
	// enqueuers are the tasks whose footprints enqueue this one.
	enqueuers taskSet
	component int
}

func newModel(ctx context.Context, sys *System, opts Options) *model {
	m := &model{ctx: ctx, sys: sys, opts: opts, ticks: map[tick]*move{}, branches: map[branch]*trace{}}
	m.slots, m.queries = map[Key]*slot{}, map[queryKey]*query{}
	m.reserveTask(0)
	m.clock = m.newVariable()
	m.times.intern(clockValue{}, clockValue{})
	m.pauses.intern("", nil)
	m.lists.intern("", nil)
	for i := range sys.Reconcilers {
		r := &reconciler{Reconciler: &sys.Reconcilers[i], tasks: map[string]*task{}, watches: map[change]*program{}}
		r.sampler, r.watchSampler = newSampler(4, 8), newSampler(1, 64)
		m.reconcilers = append(m.reconcilers, r)
		m.addFaults(r)
	}
	return m
}

// start builds the first state.
func (m *model) start() (state, error) {
	w := m.newWorld(nil)
	for _, key := range m.sys.Objects.Keys() {
		if value := m.sys.Objects[key]; value != nil {
			slot := m.slot(key)
			w.set(slot.variable, m.value(slot, value))
		}
	}
	for _, r := range m.reconcilers {
		for _, key := range r.Pending {
			w.enqueue(m.reconcileTask(r, key))
		}
		w.relist(r)
	}
	if err := w.dispatch(); err != nil {
		return nil, err
	}
	m.addActions(w)
	m.addInvariants(w)
	for _, c := range m.caches {
		if c.Restarts > 0 {
			w.enqueue(m.newTask(&task{Task: Task{c.owner.Name, "restarts its " + c.Kind + " cache"}, kind: restartTask, cache: c}))
		}
	}
	m.initial = w.compile(nil)
	return m.after(nil, m.initial.patches), nil
}

func (m *model) addActions(w *world) {
	byName := map[string]*task{}
	for _, a := range m.sys.Actions {
		t := m.newTask(&task{Task: Task{"user:", a.Name}, kind: actionTask, atRest: a.AtRest})
		t.program = &program{name: "action " + a.Name, sampler: newSampler(2, 16),
			code: func(tx *Tx) verdict { return verdictOf(Requeue{}, a.Do(tx)) }}
		byName[a.Name] = t
		if before := byName[a.After]; before != nil {
			before.unlocks = append(before.unlocks, t)
		} else {
			w.enqueue(t)
		}
	}
}

func (m *model) addInvariants(w *world) {
	for _, inv := range m.sys.Invariants {
		t := m.newTask(&task{Task: Task{"invariant:", inv.Name}, kind: invariantTask})
		t.program = &program{name: "invariant " + inv.Name, readOnly: true, sampler: newSampler(1, 64),
			code: func(tx *Tx) verdict { return verdictOf(Requeue{}, inv.Check(tx)) }}
		if inv.Final {
			m.finals = append(m.finals, t)
		} else {
			w.enqueue(t)
		}
	}
}

func (m *model) newTask(t *task) *task {
	t.id = len(m.tasks)
	m.tasks = append(m.tasks, t)
	m.reserveTask(t.id)
	m.version++
	return t
}

func (m *model) reconcileTask(r *reconciler, key string) *task {
	if t := r.tasks[key]; t != nil {
		return t
	}
	t := m.newTask(&task{Task: Task{r.Name, key}, owner: r})
	t.program = &program{name: "reconciler " + t.String(), owner: r, isReconcile: true, sampler: r.sampler,
		code: func(tx *Tx) verdict { return verdictOf(r.Reconcile(tx, key)) }}
	r.tasks[key] = t
	return t
}

func (m *model) watchProgram(r *reconciler, c change) *program {
	p := r.watches[c]
	if p == nil {
		p = &program{name: "the watch of " + r.Name, owner: r, readOnly: true, sampler: r.watchSampler}
		exported := c.export()
		p.code = func(tx *Tx) verdict {
			return verdict{keys: slices.Compact(slices.Sorted(slices.Values(r.Watch(tx, exported))))}
		}
		r.watches[c] = p
	}
	return p
}

// objects returns the store of a state.
func (m *model) objects(s state) Objects {
	s = m.pad(s)
	objects := Objects{}
	for _, slot := range m.slotList {
		if v := slot.in(s); v != 0 {
			objects[slot.key] = slot.term(v)
		}
	}
	return objects
}

func (m *model) pendingIn(s state) taskSet {
	s = m.pad(s)
	set := make(taskSet, len(m.pending))
	for i, word := range m.pending {
		set[i] = s[word]
	}
	return set
}

// A Task is a pending reconcile: a reconciler and one key of its queue.
// Actions, invariants and caches appear as tasks too.
type Task struct{ Reconciler, Key string }

func (t Task) String() string { return strings.TrimSpace(t.Reconciler + " " + t.Key) }

func (t Task) compare(o Task) int {
	return cmp.Or(cmp.Compare(t.Reconciler, o.Reconciler), cmp.Compare(t.Key, o.Key))
}

func (m *model) canonical(objects Objects) Objects {
	if m.sys.Canonical != nil && m.opts.uses(EquivalentOutcomes) {
		return m.sys.Canonical(objects)
	}
	return objects
}
