package explore

import (
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/search"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A searched is what the graph of a search's result is made from.
type searched struct {
	model *model.Model
	found *search.Result
}

func newResult(m *model.Model, sys *System, found *search.Result) *Result {
	c := found.Counts
	r := &Result{Complete: len(found.Cuts) == 0, Cuts: found.Cuts, Idempotent: found.Idempotent, searched: &searched{m, found},
		Stats: Stats{States: c.States, Passes: found.Passes, Saved: map[Mechanism]int{
			DuplicateStates: c.Duplicates, Lineages: c.Lineages, CommutingReconcilers: c.Commuted, EquivalentOutcomes: c.Equivalent,
			NoOpCache: c.NoOpHits, SuccessorMemo: c.WritingHits, StableReconcilers: c.NoOpHits + c.WritingHits,
			AgreeingOrderings: c.Agreed, OrderingCap: c.Capped, CircuitBreaker: c.Broken,
		}}}
	r.Stats.Reconciles, r.Stats.Rechecks = m.Reconciles()
	if c.States > MaxGraphStates {
		found.Graph = nil // only FullGraph needs it
	}
	for _, o := range found.Outcomes {
		outcome := Outcome{Objects: m.Store.Objects(o.Path.Last()), Schedule: scheduleOf(o.Path.Moves), Stuck: scheduleOf(o.Stuck), Polling: o.Polling,
			canonical: sys.Canonical(m.Store.Objects(o.Path.Last())), path: o.Path}
		for _, f := range o.GaveUp {
			outcome.Stuck = append(outcome.Stuck, Step{Name: f.Task.String(), Task: f.Task, Failed: true, Error: f.Message, Terminal: true})
		}
		if o.Decisive > 0 {
			outcome.Schedule[o.Decisive-1].Decisive = true
		}
		r.Outcomes = append(r.Outcomes, outcome)
	}
	for _, f := range found.Findings {
		r.Findings = append(r.Findings, Finding{Problem: Problem(f.Problem), Message: f.Message, Stack: f.Stack, Tasks: f.Tasks, Changing: f.Changing,
			Schedule: scheduleOf(f.Path.Moves[:f.At]), Cycle: scheduleOf(f.Path.Moves[f.At:]), Objects: m.Store.Objects(f.Path.States[f.At]), path: f.Path})
	}
	r.arrange(sys.Inspect)
	return r
}

func scheduleOf(moves []*model.Move) (steps Schedule) {
	for _, mv := range moves {
		steps = append(steps, stepOf(mv))
	}
	return steps
}

func stepOf(mv *model.Move) Step {
	step := Step{Name: mv.Name, Changes: changesOf(mv.Writes), Failed: mv.Result.Failed, Error: mv.Result.Message, Terminal: mv.Result.Failed && !mv.Result.Again}
	if mv.Task != nil {
		step.Task = mv.Task.Name
	}
	return step
}

func changesOf(writes []store.Write) (changes []Change) {
	for _, w := range writes {
		changes = append(changes, Change(w.Change()))
	}
	return changes
}
