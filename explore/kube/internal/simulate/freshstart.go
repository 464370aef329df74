package simulate

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const (
	outlivesSetup = "state outlives Setup, in a global or in a variable of the test, so only the first run counts: "
	// repeats makes it unlikely that chance, as in the order of a small map, is taken for such state.
	// The rarer order of two keys comes once in eight runs, and (7/8)^128 is 4e-8.
	repeats = 128
)

// checkFreshStart repeats the first run. If the program now does something else each time, either
// it is random, or the earlier runs have left something behind and the later ones are not real.
func (s *Sampler) checkFreshStart(ctx context.Context) {
	if s.Stopped || s.random {
		return
	}
	var later *Trace
	varies := false
	for i := range repeats {
		t := s.one(ctx, Job{})
		switch {
		case t.Abandoned:
			if len(t.Findings) > 0 && !s.diedOfEarlierRun(&t.Findings[0]) {
				_ = s.take(ctx, Job{}, t) // It has no error, as it has a finding.
			}
			return
		case difference(s.first, t) == "":
			s.random = i > 0
			return
		}
		varies = varies || later != nil && difference(later, t) != ""
		if later = t; varies && i >= repeats/4 {
			break
		}
	}
	if varies && !s.newProcessRepeatsFirst(ctx) {
		s.random = true
		return
	}
	s.keepOnlyFirst(ctx, difference(s.first, later))
}

func (s *Sampler) newProcessRepeatsFirst(ctx context.Context) bool {
	if !s.HasWorkers() {
		return false
	}
	for range 3 {
		if s.runners[0].close(); difference(s.first, s.one(ctx, Job{})) != "" {
			return false
		}
	}
	return true
}

// diedOfEarlierRun recognizes the runtime's error for a channel or timer that another bubble made.
func (s *Sampler) diedOfEarlierRun(death *Finding) bool {
	if !strings.Contains(death.Message, "synctest") || s.first == nil || s.first.Abandoned {
		return false
	}
	s.keepOnlyFirst(context.Background(), firstFrame(death.Stack)+" uses a channel, timer or WaitGroup that an earlier run made")
	return true
}

func (s *Sampler) keepOnlyFirst(ctx context.Context, why string) {
	s.KeepFirst(ctx)
	s.cut(outlivesSetup + why)
	s.Stopped, s.polluted = true, true
}

// difference says where a later run first wrote or failed otherwise than the first, or returns "".
func difference(first, later *Trace) string {
	a, b := effects(first), effects(later)
	for i := range max(len(a), len(b)) {
		switch {
		case i == len(a):
			return fmt.Sprintf("only in later runs, %s", b[i].describe(effect{}))
		case i == len(b):
			return fmt.Sprintf("only in the first run, %s", a[i].describe(effect{}))
		case a[i] != b[i]:
			return fmt.Sprintf("in the first run %s, and in later ones %s", a[i].describe(b[i]), b[i].describe(a[i]))
		}
	}
	return ""
}

// An effect is a write or an error.
type effect struct{ task, verb, text string }

func effects(t *Trace) (list []effect) {
	for _, step := range t.Steps {
		for _, c := range step.Changes {
			if c.New == "" {
				list = append(list, effect{step.Task.String(), "deletes", c.Old})
			} else {
				list = append(list, effect{step.Task.String(), "writes", c.New})
			}
		}
		if step.Error != "" {
			list = append(list, effect{step.Task.String(), "fails", ""})
		}
	}
	return slices.Clip(list)
}

// describe quotes the object from just before where it differs from the other's.
func (e effect) describe(other effect) string {
	const before, length = 30, 90
	same := 0
	for same < min(len(e.text), len(other.text)) && e.text[same] == other.text[same] {
		same++
	}
	from := max(0, same-before)
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", e.task, e.verb, strings.ToValidUTF8(e.text[from:min(len(e.text), from+length)], "")))
}
