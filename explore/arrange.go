package explore

import (
	"cmp"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/english"
	"github.com/kcfgtool/kcfgtool/term"
)

// arrange sorts and compares the outcomes, and adds the findings that they hold.
// Searched and sampled results both end here.
func (r *Result) arrange(inspect func(Objects) []Finding) {
	slices.SortStableFunc(r.Outcomes, func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(len(a.Schedule), len(b.Schedule)), slices.Compare(a.Schedule.Names(), b.Schedule.Names()))
	})
	r.Outcomes = distinct(r.Outcomes, Outcome.identity)
	r.Differences = differences(r.Outcomes)

	var deadEnds []Finding
	for _, o := range r.Outcomes {
		deadEnds = append(deadEnds, o.deadEnds(inspect)...)
	}
	r.Findings = append(r.Findings, distinct(deadEnds, func(f Finding) string { return f.Message })...)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Problem, b.Problem), cmp.Compare(len(a.Schedule), len(b.Schedule)))
	})
}

type outcomeIdentity struct {
	objects *term.Term
	stuck   string
}

func (o Outcome) identity() outcomeIdentity {
	var tasks []Task
	for _, step := range o.Stuck {
		tasks = append(tasks, step.Task)
	}
	slices.SortFunc(tasks, Task.Compare)
	return outcomeIdentity{objectsCell(o.canonical), english.List(tasks)}
}

func (o Outcome) deadEnds(inspect func(Objects) []Finding) (found []Finding) {
	if inspect != nil {
		found = inspect(o.Objects)
	}
	for i := range found {
		found[i].Schedule = o.Schedule
	}
	for _, step := range o.Stuck {
		f := Finding{Problem: Stuck, Message: step.Task.String() + " fails for ever: " + step.Error,
			Tasks: []Task{step.Task}, Schedule: append(slices.Clip(o.Schedule), step)}
		if step.Terminal {
			f.Problem, f.Message, f.Schedule = GaveUp, step.Task.String()+" is not retried: "+step.Error, o.Schedule
		}
		found = append(found, f)
	}
	for i := range found {
		found[i].Objects, found[i].outcome = o.Objects, &o
	}
	return found
}

// distinct keeps the first of the items that have one key.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		k := key(item)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}
