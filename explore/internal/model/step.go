package model

import (
	"slices"
	"strings"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A Move is one way in which a task can run: plainly, or with delays or faults.
type Move struct {
	Patches state.Patches
	// Disturbed is set if it spends a delay or a fault.
	Disturbed bool
	// RepeatsShape is set if it writes a value that has the shape of an earlier one.
	RepeatsShape bool

	// Task is nil if time passes at rest.
	Task *Task
	// Subject is set if a global task's move concerns one other task alone.
	Subject *Task
	Name    string
	Writes  []store.Write
	// Result is that of the user's code, if the move ran it to its end.
	Result memo.Result
	// Woken is set if the move's writes enqueue its own task.
	Woken    bool
	Sets     []*state.Variable
	Enqueues state.Set
	Findings []Finding
}

// A Finding is a problem that a step has.
type Finding struct{ Problem, Message, Stack string }

// The problems of a step.
const (
	Violation = "violation"
	Panic     = "panic"
)

// A step is a draft of the next state. All that it does goes through get, set
// and enqueue, so its footprint is exact by construction, whatever mix of user
// code, watches and faults it is made of.
type step struct {
	m    *Model
	task *Task
	base state.Row
	// shared is common to all drafts of one transition. It is nil for a dry run.
	shared *drafts

	assigned           []assignment
	enqueued, dequeued []*Task
	writes             []store.Write
	notices            []notice
	findings           []Finding

	// name, if set, replaces that of the task, and notes follow it in brackets.
	name      string
	notes     []string
	disturbed bool
	subject   *Task

	// beforeCall counts the writes of earlier calls, and checked those that the invariants have seen.
	beforeCall, checked int

	// A fork sets these, for the next operation to use up.
	delivery memo.Delivery
	lagging  []cache
	// at, if set, replaces the clock in a dry run.
	at time.Duration
}

type assignment struct {
	variable *state.Variable
	value    uint32
}

// drafts collects what the drafts of one transition read, and the moves that they become.
type drafts struct {
	// reads is in order of first use.
	reads   []*state.Variable
	seen    state.Set
	queries []*store.Query
	moves   []*Move
	// wiped holds the variables that no draft has read but to clear them in a crash.
	wiped state.Set
}

func (d *drafts) read(v *state.Variable) {
	if d == nil {
		return
	}
	if d.wiped.Remove(v.ID); d.seen.Add(v.ID) {
		d.reads = append(d.reads, v)
	}
}

func (m *Model) newStep(t *Task, base state.Row) *step {
	return &step{m: m, task: t, base: base, shared: new(drafts)}
}

func (s *step) fork() *step {
	f := *s
	f.assigned = slices.Clone(s.assigned)
	f.enqueued, f.dequeued, f.writes, f.notices = slices.Clip(s.enqueued), slices.Clip(s.dequeued), slices.Clip(s.writes), slices.Clip(s.notices)
	f.notes, f.findings, f.lagging = slices.Clip(s.notes), slices.Clip(s.findings), slices.Clip(s.lagging)
	return &f
}

// dry returns a copy whose reads and effects count for nothing.
func (s *step) dry() *step {
	return &step{m: s.m, task: s.task, base: s.base, assigned: slices.Clone(s.assigned), delivery: s.delivery, lagging: s.lagging, at: s.at}
}

func (s *step) get(v *state.Variable) uint32 {
	for _, a := range s.assigned {
		if a.variable == v {
			return a.value
		}
	}
	s.shared.read(v)
	s.base = s.m.Layout.Pad(s.base)
	return v.In(s.base)
}

// set reads v too: a patch is valid only for the value that it replaced.
func (s *step) set(v *state.Variable, value uint32) {
	if s.get(v) == value {
		return
	}
	for i := range s.assigned {
		if s.assigned[i].variable == v {
			s.assigned[i].value = value
			return
		}
	}
	s.assigned = append(s.assigned, assignment{v, value})
}

// changed reports whether any variable differs from the state that the step began in.
func (s *step) changed() bool {
	return slices.ContainsFunc(s.assigned, func(a assignment) bool { return a.variable.In(s.m.Layout.Pad(s.base)) != a.value })
}

func (s *step) enqueue(t *Task) { s.enqueued = append(s.enqueued, t) }

// finish makes the draft a move, in which no user code came to its end.
func (s *step) finish() error {
	if err := s.conclude(); err != nil {
		return err
	}
	s.shared.moves = append(s.shared.moves, s.compile())
	return nil
}

// conclude does what follows from the writes of a step.
func (s *step) conclude() error {
	for _, hook := range s.m.hooks.afterStep {
		hook(s)
	}
	if err := s.checkWrites(); err != nil {
		return err
	}
	return s.dispatch()
}

func (s *step) compile() *Move {
	layout := &s.m.Layout
	mv := &Move{Task: s.task, Subject: s.subject, Name: s.name, Disturbed: s.disturbed, Writes: s.writes, Findings: s.findings}
	for _, a := range s.assigned {
		layout.Assign(&mv.Patches, a.variable, a.value)
		mv.Sets = append(mv.Sets, a.variable)
	}
	if s.task != nil && !s.m.Standing.Has(s.task.ID) {
		layout.SetPending(&mv.Patches, s.task.ID, false)
	}
	for _, t := range s.dequeued {
		layout.SetPending(&mv.Patches, t.ID, false)
	}
	for _, t := range s.enqueued {
		layout.SetPending(&mv.Patches, t.ID, true)
		mv.Enqueues.Add(t.ID)
	}
	if mv.Name == "" && s.task != nil {
		mv.Name = s.task.Name.String()
	}
	if len(s.notes) > 0 {
		mv.Name += " [" + strings.Join(s.notes, "; ") + "]"
	}
	mv.RepeatsShape = slices.ContainsFunc(s.writes, func(w store.Write) bool { return w.Slot.Shape(w.New) != w.New })
	return mv
}
