package model

import (
	"cmp"
	"strings"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A Name names a task.
type Name struct{ Reconciler, Key string }

func (n Name) String() string { return strings.TrimSpace(n.Reconciler + " " + n.Key) }

// Compare orders names by reconciler, and then by key.
func (n Name) Compare(o Name) int {
	return cmp.Or(cmp.Compare(n.Reconciler, o.Reconciler), cmp.Compare(n.Key, o.Key))
}

// A Kind says what a task is.
type Kind uint8

// The kinds of task.
const (
	ReconcileTask Kind = iota
	ResumeTask         // continues an interrupted reconcile
	ActionTask
	InvariantTask // never changes the state
	FinalTask     // is an invariant that is never pending
	CacheTask     // moves a stale cache
	// A GlobalTask, such as a crash, can touch every other task. It has moves only
	// in states that are not Settled, so it is in no footprint.
	GlobalTask
)

// A Task is anything that can be pending.
type Task struct {
	Name Name
	ID   int
	Kind Kind
	// AtRest is set for an action that waits until nothing else changes the state.
	AtRest bool

	run     func(*step) error
	program *memo.Program
	// owner is the reconciler of a reconcile, whether it is resumed or not.
	owner *reconciler
	// queued is the task that stands for this one in the queue: itself, unless it resumes another.
	queued *Task
	// unlocks are the actions that wait for this one.
	unlocks []*Task
	// wait is nil until the task first has a timer or gives up.
	wait *waitVariable

	decisions *decision
	// enqueuers are the tasks that have been seen to enqueue this one.
	enqueuers     state.Set
	edgeTriggered bool
	component     int
	group         *group
}

// Reconciler returns the name of the reconciler whose code the task runs, if any.
func (t *Task) Reconciler() string {
	if t.owner == nil {
		return ""
	}
	return t.owner.spec.Name
}

// Enqueuers returns the tasks that have been seen to enqueue t.
func (t *Task) Enqueuers() state.Set { return t.enqueuers }

// Component returns the lowest task that t can affect or be affected by, as of the last Refresh.
func (t *Task) Component() int { return t.component }

// newTask adds a task. If it has an owner, it is lost when that one's process crashes.
func (m *Model) newTask(t *Task) *Task {
	t.ID, t.queued, t.group = len(m.Tasks), cmp.Or(t.queued, t), &group{size: 1}
	m.Tasks = append(m.Tasks, t)
	m.Layout.ReserveTask(t.ID)
	m.footprints.version++
	if t.AtRest {
		m.AtRest.Add(t.ID)
	}
	if t.owner != nil {
		t.owner.process.tasks = append(t.owner.process.tasks, t)
		m.processGrew(t.owner.process)
	}
	return t
}

// newStandingTask adds a task that is always pending, so that it is asked for its moves in every state.
func (m *Model) newStandingTask(name Name, kind Kind, run func(*step) error) *Task {
	t := m.newTask(&Task{Name: name, Kind: kind, run: run})
	m.Standing.Add(t.ID)
	return t
}
