package simulate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/explore"
)

// A Job asks for one run. The zero value asks for the prompt schedule, which has no delay or fault.
type Job struct {
	// Seed, if not zero, makes the choices at random.
	Seed uint64
	// Input, if not empty, holds a byte for each choice.
	Input []byte
	// Steps are taken by name. One that cannot run is skipped, and the run ends on the prompt schedule.
	Steps []string
	// Exact makes a step that cannot run an error, and ends the run after the last.
	Exact bool
	// Until ends the run at the first finding with this ID.
	Until string
	// Announce has a worker send each step as it goes, in case it dies.
	Announce bool
	// Observe checks that reconciles are functions of their answers.
	Observe bool
	// PromptCalls keeps time from passing while a call is held.
	PromptCalls bool
	// Trial calls System.Trial, in place of a run.
	Trial bool
}

// A Trace is the record of a run. It is plain data, as it travels between processes.
type Trace struct {
	// Start holds the JSON of the first objects.
	Start []string
	Steps []Step
	// Brief says that Start and Steps were left out, as they show nothing new.
	Brief bool
	// Taken is the cost of the run, in steps. It includes the idle ones that Steps leaves off its end.
	Taken int

	// Rests says that the run came to an outcome, which Digest identifies.
	Rests  bool
	Digest uint64
	// Incomparable says that the outcome counts only if someone is stuck in it.
	Incomparable bool
	Stuck        []Step
	Polling      []explore.Task

	Findings []Finding
	// Cut says why the run was given up.
	Cut string
	// Misfit says why the search cannot stand for this program.
	Misfit string
	// Err is a fault of the system's description, or a call that the server does not model.
	Err         string
	NotModelled bool

	// Abandoned says that the run could not be stopped, so that its process is of no further use.
	Abandoned bool
	// NeedsPromptCalls says that the run must be repeated with Job.PromptCalls.
	NeedsPromptCalls bool
}

// A Step is one move of the scheduler.
type Step struct {
	// Move names it, and Deviations are the choices made within it.
	Move       string
	Deviations []string
	Task       explore.Task
	Changes    []Change
	Error      string
	Terminal   bool
}

// Name is the step as a report shows it and as Job.Steps takes it.
func (s Step) Name() string {
	if len(s.Deviations) == 0 {
		return s.Move
	}
	return s.Move + " [" + strings.Join(s.Deviations, "] [") + "]"
}

// A Change holds the JSON of an object before and after a write, or "" where there is none.
type Change struct{ Old, New string }

// A Finding is a problem that a run has shown.
type Finding struct {
	Problem explore.Problem
	// Source is the invariant or controller. Findings with the same problem and source count as one.
	Source  string
	Message string
	Stack   string
	Tasks   []explore.Task
	// Steps is how many steps lead to it. The Cycle steps after those repeat for ever.
	Steps, Cycle int
}

// ID tells findings apart.
func (f Finding) ID() string { return string(f.Problem) + " " + f.Source }

// Finding returns the finding with an ID, or nil.
func (t *Trace) Finding(id string) *Finding {
	if i := slices.IndexFunc(t.Findings, func(f Finding) bool { return f.ID() == id }); i >= 0 {
		return &t.Findings[i]
	}
	return nil
}

// outcome tells outcomes apart, by their objects and by who is stuck in them. It is "" if there is none.
func (t *Trace) outcome() string {
	if !t.Rests {
		return ""
	}
	var stuck []string
	for _, step := range t.Stuck {
		stuck = append(stuck, step.Task.Reconciler)
	}
	return fmt.Sprint(t.Digest, slices.Compact(stuck))
}

// goals returns the IDs of the outcome and the findings.
func (t *Trace) goals() (ids []string) {
	if t.Rests && (!t.Incomparable || len(t.Stuck) > 0) {
		ids = append(ids, t.outcome())
	}
	for _, f := range t.Findings {
		ids = append(ids, f.ID())
	}
	return ids
}

// upTo returns the steps that show a goal, or nil if the run did not reach it.
func (t *Trace) upTo(goal string) []Step {
	if f := t.Finding(goal); f != nil {
		return t.Steps[:min(f.Steps+f.Cycle, len(t.Steps))]
	} else if t.Rests && t.outcome() == goal {
		return t.Steps
	}
	return nil
}

// size orders schedules by how much there is to read.
func size(steps []Step) (n int) {
	for _, step := range steps {
		n += 1 + len(step.Deviations)
	}
	return n
}

func names(steps []Step) []string {
	list := make([]string, len(steps))
	for i, step := range steps {
		list[i] = step.Name()
	}
	return list
}

const firstStep = "start"

// IsSimulated reports whether the names are those of a simulated schedule, and not of a search's.
func IsSimulated(steps []string) bool { return len(steps) > 0 && isStepOf(steps[0], firstStep) }

func isStepOf(name, move string) bool {
	rest, ok := strings.CutPrefix(name, move)
	return ok && (rest == "" || strings.HasPrefix(rest, " ["))
}
