package simulate

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/kcfgtool/kcfgtool/explore"
)

const (
	// The budgets are in steps. Starting a run counts as runCost, and starting a worker as restartCost.
	findingBudget, outcomeBudget = 16_000, 4000
	runCost, restartCost         = 10, 1500
	// maxShrunk is how many findings, and how many outcomes, a report shows.
	maxShrunk = 6
)

// Shrink shortens the schedules of the findings, and of the shortest outcomes if there are several.
func (s *Sampler) Shrink(ctx context.Context) {
	if s.polluted {
		return
	}
	goals := slices.Clone(s.goals)
	slices.SortStableFunc(goals, func(a, b string) int { return size(s.best[a].upTo(a)) - size(s.best[b].upTo(b)) })
	var findings, outcomes []*shrinker
	shown := map[string]bool{}
	for _, goal := range goals {
		t := s.best[goal]
		k := &shrinker{ctx: ctx, goal: goal, best: t, budget: findingBudget, promptCalls: s.promptCalls}
		switch f := t.Finding(goal); {
		case f != nil && (f.Problem == explore.Divergence || t.Abandoned && f.Problem == explore.Hang):
			// Each try would take as long as the limit that found it.
		case f != nil:
			findings = append(findings, k)
		case len(t.Stuck) > 0 && !shown[t.Stuck[0].Task.Reconciler]:
			findings, shown[t.Stuck[0].Task.Reconciler] = append(findings, k), true
		case s.outcomes > 1:
			k.budget, outcomes = outcomeBudget, append(outcomes, k)
		}
	}
	all := slices.Concat(findings[:min(len(findings), maxShrunk)], outcomes[:min(len(outcomes), maxShrunk)])
	var group sync.WaitGroup
	for i, r := range s.runners {
		group.Go(func() {
			for j := i; j < len(all); j += len(s.runners) {
				all[j].runner = r
				all[j].shrink()
			}
		})
	}
	group.Wait()
	for _, k := range all {
		s.best[k.goal] = k.best
		s.Unrepeatable = s.Unrepeatable || k.unrepeatable && ctx.Err() == nil
	}
}

type shrinker struct {
	ctx          context.Context
	runner       runner
	promptCalls  bool
	goal         string
	best         *Trace
	budget       int
	unrepeatable bool
}

// reaches runs the steps, and then the prompt schedule. It keeps the run if that is the shortest way to the goal.
func (k *shrinker) reaches(steps []string) bool {
	if k.budget <= 0 {
		return false
	}
	t := runOne(k.ctx, k.runner, Job{Steps: steps, Until: k.goal, Announce: k.best.Abandoned, PromptCalls: k.promptCalls})
	if k.budget -= t.Taken + runCost; t.Abandoned {
		if k.budget -= restartCost; !k.best.Abandoned {
			k.budget = 0
		}
	}
	way := t.upTo(k.goal)
	if len(way) > 0 && size(way) < size(k.best.upTo(k.goal)) {
		k.best = t
	}
	return len(way) > 0
}

// shrink leaves out steps and deviations for as long as the goal is still reached. What is left
// says only where the run must differ from the prompt one, whose own steps may in turn be idle.
func (k *shrinker) shrink() {
	if len(k.best.Steps) == 0 {
		return
	}
	defer func() {
		k.budget = 1
		k.unrepeatable = !k.reaches(names(k.best.upTo(k.goal)))
	}()
	k.reaches(nil)
	k.reaches(uninterrupted(k.best.upTo(k.goal)))
	for before := 0; before != size(k.best.upTo(k.goal)) && k.budget > 0; {
		before = size(k.best.upTo(k.goal))
		steps := k.withoutSteps(k.withoutDeviations(names(k.best.upTo(k.goal))))
		k.withoutDeviations(steps)
		for i := len(k.best.upTo(k.goal)) - 1; i > 0; i-- {
			if steps := names(k.best.upTo(k.goal)); i < len(steps) {
				k.reaches(slices.Delete(steps, i, i+1))
			}
		}
	}
}

// uninterrupted runs each reconcile in one step, with the faults that its later steps had.
func uninterrupted(steps []Step) []string {
	var joined []Step
	began := map[explore.Task]int{}
	for _, step := range steps {
		step.Deviations = slices.DeleteFunc(slices.Clone(step.Deviations), func(d string) bool { return strings.HasPrefix(d, "interrupted") })
		if i, ok := began[step.Task]; ok && strings.HasSuffix(step.Move, resumed) {
			joined[i].Deviations = append(joined[i].Deviations, step.Deviations...)
		} else {
			began[step.Task], joined = len(joined), append(joined, step)
		}
	}
	return names(joined)
}

func (k *shrinker) withoutSteps(steps []string) []string {
	for n := len(steps) / 2; n > 0; n /= 2 {
		for end := len(steps); end-n >= 1; end -= n {
			if fewer := slices.Delete(slices.Clone(steps), end-n, end); k.reaches(fewer) {
				steps = fewer
			}
		}
	}
	return steps
}

// withoutDeviations tries each kind at once, and then each one.
func (k *shrinker) withoutDeviations(steps []string) []string {
	without := func(from, to int, drop func(string) bool) {
		plainer := slices.Clone(steps)
		for i := from; i < to; i++ {
			parts := strings.Split(steps[i], " [")
			plainer[i] = strings.Join(append(parts[:1], slices.DeleteFunc(parts[1:], drop)...), " [")
		}
		if !slices.Equal(plainer, steps) && k.reaches(plainer) {
			steps = plainer
		}
	}
	for _, word := range []string{"seed", "names", "order", "interrupted", "late"} {
		without(0, len(steps), func(d string) bool { return strings.Contains(d, word) })
	}
	for i := range steps {
		for _, deviation := range strings.Split(steps[i], " [")[1:] {
			without(i, i+1, func(d string) bool { return d == deviation })
		}
	}
	return steps
}
