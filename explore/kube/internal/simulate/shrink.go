package simulate

import (
	"context"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/explore"
)

const (
	// shrinkSteps is how many steps may be run to shrink one schedule, and maxShrunk how many schedules of a kind are shrunk.
	shrinkSteps = 60_000
	maxShrunk   = 6
	// restartCost is that of a new worker, in steps.
	restartCost = 3000
)

// Shrink shortens the schedules of the findings, and of the outcomes if there are several.
func (s *Sampler) Shrink(ctx context.Context) {
	outcomes, findings := 0, 0
	for _, goal := range s.goals {
		t, count := s.best[goal], &outcomes
		f := t.Finding(goal)
		if f != nil {
			count = &findings
		}
		slow := f != nil && (f.Problem == explore.Divergence || t.Abandoned && f.Problem == explore.Hang)
		if *count++; *count <= maxShrunk && !slow && !s.polluted && (f != nil || s.outcomes > 1 || len(t.Stuck) > 0) {
			k := shrinker{s, ctx, goal, t, shrinkSteps}
			k.shrink()
			s.best[goal] = k.best
		}
	}
}

type shrinker struct {
	*Sampler
	ctx    context.Context
	goal   string
	best   *Trace
	budget int
}

// reaches runs the steps, and then the prompt schedule. It keeps the run if that is the shortest way to the goal.
func (k *shrinker) reaches(steps []string) bool {
	if k.budget <= 0 {
		return false
	}
	t := k.one(k.ctx, Job{Steps: steps, Until: k.goal, Announce: k.best.Abandoned})
	if k.budget -= t.Taken + 10; t.Abandoned {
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
	k.reaches(nil)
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
	for _, word := range []string{"seed", "order", "interrupted", "late"} {
		without(0, len(steps), func(d string) bool { return strings.Contains(d, word) })
	}
	for i := range steps {
		for _, deviation := range strings.Split(steps[i], " [")[1:] {
			without(i, i+1, func(d string) bool { return d == deviation })
		}
	}
	return steps
}
