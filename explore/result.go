package explore

import (
	"slices"
	"strings"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/search"
	"github.com/kcfgtool/kcfgtool/term"
)

// A Result is what a search found. Its String method is a report for people.
type Result struct {
	// Outcomes are the distinct ends, the quickest first.
	Outcomes []Outcome
	// Differences are the fields in which the outcomes disagree.
	Differences []Difference
	Findings    []Finding
	// Complete says that under the Assumptions there is nothing more to find.
	Complete bool
	// Sampled says why runs of the system stand in for a search, if they do.
	Sampled []string
	// Cuts says what ended the search or the runs early.
	Cuts        []string
	Assumptions []string
	// Idempotent names the reconcilers that, in a sample of their runs, left
	// nothing for an immediate second run to write.
	Idempotent []string
	Stats      Stats

	// A result has either the start of its sampled runs, or its search.
	start    Objects
	searched *searched
}

// An Outcome is a state that neither a pending reconcile nor time changes.
type Outcome struct {
	Objects Objects
	// Schedule is a shortest way to it among those that were tried.
	Schedule Schedule
	// Stuck holds the reconciles and actions that keep failing there, or have given up.
	Stuck []Step
	// Polling holds those that keep asking to run again.
	Polling []Task

	path      search.Path
	canonical Objects
}

// A Difference is a field whose value depends on the order.
type Difference struct {
	Key Key
	// Field is a path such as "status.conditions[0].reason". It is empty for the whole object.
	Field string
	// Values has one entry for each outcome, which is nil where the field is absent.
	Values []*term.Term
}

func (d Difference) place() string { return strings.TrimSpace(d.Key.String() + " " + d.Field) }

// A Problem is a reason for a test to fail.
type Problem string

// The problems of a whole search, and those of a Finding.
const (
	// OrderSensitive means that there is more than one outcome.
	OrderSensitive Problem = "order-sensitive"
	// Incomplete means that the search was cut short.
	Incomplete Problem = "incomplete"
	// Sampled means that some schedules were run, in place of a search of all.
	Sampled Problem = "sampled"

	// Violation is a broken invariant.
	Violation Problem = model.Violation
	// Panic is a panic in user code. As in controller-runtime, the reconcile is then retried.
	Panic Problem = model.Panic
	// Stuck is a reconcile or action that keeps failing in an outcome.
	Stuck Problem = "stuck"
	// GaveUp is a reconcile whose last run, in an outcome, failed with a terminal error.
	GaveUp Problem = "gave up"
	// Terminating is an object whose deletion has begun, in an outcome.
	Terminating Problem = "terminates for ever"
	// Hang is user code that never returns or blocks.
	Hang Problem = "hang"
	// Leak is a goroutine that outlives its program.
	Leak Problem = "leak"
	// Fatal is user code that ends its process.
	Fatal Problem = "fatal error"
	// Livelock is a cycle with no way out, or a reconcile that wakes itself with writes that cancel out.
	Livelock Problem = search.Livelock
	// MayNotConverge is a cycle with a way out.
	MayNotConverge Problem = search.MayNotConverge
	// Divergence is a state that repeats but for what System.Shape drops, or a
	// reconcile that has reached Options.MaxNovelWrites.
	Divergence Problem = search.Divergence
	// AlwaysWrites is a reconcile that wakes itself with a write whenever time has passed.
	AlwaysWrites Problem = search.AlwaysWrites
)

// A Finding is a problem with a place.
type Finding struct {
	Problem Problem
	Message string
	Tasks   []Task
	// Schedule leads to the state that holds Objects.
	Schedule Schedule
	Objects  Objects
	// Cycle leads from there back to it, and Changing lists the objects that such cycles write.
	Cycle    Schedule
	Changing []Key
	// Stack is that of a panic.
	Stack string

	path search.Path
	// outcome is set if the finding is a dead end of that outcome.
	outcome *Outcome
}

// A Schedule is a series of steps from the start.
type Schedule []Step

// Names returns the schedule in the form that Replay takes.
func (s Schedule) Names() []string {
	names := make([]string, len(s))
	for i, step := range s {
		names[i] = step.Name
	}
	return names
}

// A Step is one reconcile, action, late event, restart or advance of the clock.
type Step struct {
	// Name is the task, followed by any faults in brackets.
	Name string
	// Task is zero for an advance of the clock.
	Task    Task
	Changes []Change
	Failed  bool
	Error   string
	// Terminal is set if the reconcile is not retried after its error.
	Terminal bool
	// Decisive marks the step of an outcome's schedule after which no other outcome is possible.
	Decisive bool
}

// Stats measure a search.
type Stats struct {
	// States is the size of the last pass, or of the passes of all independent groups.
	States int
	Passes int
	// Runs counts the schedules that were simulated.
	Runs int
	// Reconciles counts the runs of Reconcile functions, Rechecks of earlier runs included.
	Reconciles, Rechecks int
	// Saved holds the counter of each mechanism. Those of the memo cover all passes, the others the last.
	Saved   map[Mechanism]int
	Elapsed time.Duration
}

// Problems returns each kind of problem that the result has.
func (r *Result) Problems() []Problem {
	var problems []Problem
	if len(r.Outcomes) > 1 {
		problems = append(problems, OrderSensitive)
	}
	for _, f := range r.Findings {
		if !slices.Contains(problems, f.Problem) {
			problems = append(problems, f.Problem)
		}
	}
	if len(r.Sampled) > 0 {
		problems = append(problems, Sampled)
	}
	if r.coverage() == Incomplete {
		problems = append(problems, Incomplete)
	}
	return problems
}

// coverage is Incomplete, Sampled or "complete".
func (r *Result) coverage() Problem {
	switch {
	case r.Complete:
		return "complete"
	case len(r.Sampled) > 0 && len(r.Cuts) == 0:
		return Sampled
	}
	return Incomplete
}

// TestingT is the part of *testing.T that Require uses.
type TestingT interface {
	Helper()
	Fatal(args ...any)
}

// Require fails the test, with the report, unless the search is complete, has
// at most one outcome and has no findings. Problems named in allowed are let through.
func (r *Result) Require(t TestingT, allowed ...Problem) {
	t.Helper()
	if slices.ContainsFunc(r.Problems(), func(p Problem) bool { return !slices.Contains(allowed, p) }) {
		t.Fatal(r)
	}
}
