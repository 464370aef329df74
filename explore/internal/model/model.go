package model

import (
	"context"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A Model is a Spec as variables and tasks, as far as they have been discovered,
// with everything that is known about their steps. Many goroutines may read it
// while none calls a method that returns an error.
type Model struct {
	Layout state.Layout
	Store  *store.Store
	Memo   *memo.Memo
	Tasks  []*Task
	// Standing tasks are always pending. Time can pass while Patient ones have work.
	Standing, Patient, AtRest state.Set
	// LevelTriggered tasks are presumed to be pending whenever they have work. TriggerChanges counts changes to that set.
	LevelTriggered state.Set
	TriggerChanges int
	// Finals are the invariants that hold only in outcomes.
	Finals []*Task
	// Computed counts the transitions that needed user code, by their class.
	Computed [3]int

	spec        *Spec
	reconcilers []*reconciler
	processes   []*process
	invariants  invariants
	clock       clock
	delays      budget
	hooks       hooks
	footprints  footprints
	// forgotten counts how often transitions were dropped for being out of date.
	forgotten int
	// replaying is the name of the step that Replay wants.
	replaying string
}

type reconciler struct {
	spec    *Reconciler
	process *process
	tasks   map[string]*Task
	watches map[watchKey]*memo.Program
	// stale holds the caches that it has in place of its process's, by kind.
	stale                 map[string]cache
	sampler, watchSampler *memo.Sampler
	// interrupted is nil if its reconciles never are.
	interrupted func(*step) bool
	// witnesses are runs to repeat when the search is over.
	witnesses []witness
}

// A process holds reconcilers that share their caches, and crash together.
type process struct {
	name        string
	reconcilers []*reconciler
	tasks       []*Task
	// cache is nil if it never lags, and down if the process never crashes.
	cache cache
	down  *state.Variable
}

// New builds a model, which runs no more user code once ctx is done.
func New(ctx context.Context, spec *Spec) *Model {
	m := &Model{spec: spec}
	m.Layout.ReserveTask(0)
	m.Store = store.New(&m.Layout, spec.Shape, spec.Words, m.queryWidened)
	m.footprints = footprints{queryGroups: map[*store.Query][]*group{}, grouped: map[*memo.Trace]bool{}}
	m.addClock()
	for i := range spec.Reconcilers {
		m.addReconciler(&spec.Reconcilers[i])
	}
	m.addDisturbances()
	m.addInvariants()
	options := spec.Memo
	options.Ordered = len(m.hooks.forks) > 0 || len(m.invariants.always) > 0
	m.Memo = memo.New(ctx, m.Store, options)
	return m
}

func (m *Model) addReconciler(spec *Reconciler) {
	r := &reconciler{spec: spec, tasks: map[string]*Task{}, watches: map[watchKey]*memo.Program{}, stale: map[string]cache{},
		sampler: memo.NewSampler(4, 8), watchSampler: memo.NewSampler(1, 64)}
	i := slices.IndexFunc(m.processes, func(p *process) bool { return p.name == spec.Process })
	if i < 0 {
		i, m.processes = len(m.processes), append(m.processes, &process{name: spec.Process})
	}
	r.process = m.processes[i]
	r.process.reconcilers, m.reconcilers = append(r.process.reconcilers, r), append(m.reconcilers, r)
}

// Start returns the move that makes the first state out of an empty one.
func (m *Model) Start() (*Move, error) {
	s := m.newStep(nil, nil)
	for _, key := range m.spec.Objects.Keys() {
		if value := m.spec.Objects[key]; value != nil {
			slot := m.Store.Slot(key)
			s.set(slot.Var, m.Store.Value(slot, value))
		}
	}
	for _, r := range m.reconcilers {
		s.start(r)
	}
	if err := s.dispatch(); err != nil {
		return nil, err
	}
	m.addActions(s)
	for id := range m.Standing.All() {
		s.enqueue(m.Tasks[id])
	}
	return s.compile(), nil
}

func (m *Model) addActions(s *step) {
	byName := map[string]*Task{}
	for _, a := range m.spec.Actions {
		t := m.newTask(&Task{Name: Name{"user:", a.Name}, Kind: ActionTask, AtRest: a.AtRest, run: (*step).begin,
			program: &memo.Program{Name: "action " + a.Name, Sampler: memo.NewSampler(2, 16), Code: a.Do}})
		byName[a.Name] = t
		if before := byName[a.After]; before != nil {
			before.unlocks = append(before.unlocks, t)
		} else {
			s.enqueue(t)
		}
		if m.clock.matters {
			m.Patient.Add(t.ID)
		}
	}
}

func (m *Model) reconcileTask(r *reconciler, key string) *Task {
	t := r.tasks[key]
	if t == nil {
		t = m.newTask(&Task{Name: Name{r.spec.Name, key}, owner: r, run: (*step).begin})
		t.program = &memo.Program{Name: "reconciler " + t.Name.String(), Reconcile: true, Fallible: r.spec.APIErrors > 0, Sampler: r.sampler,
			Code: func(run *memo.Run) memo.Result { return r.spec.Reconcile(run, key) }}
		r.tasks[key] = t
	}
	return t
}

// Reconciles counts the runs of Reconcile functions, and those among them that repeated another.
func (m *Model) Reconciles() (runs, rechecks int) {
	for _, r := range m.reconcilers {
		runs, rechecks = runs+r.sampler.Runs, rechecks+r.sampler.Rechecks
	}
	return runs, rechecks
}
