package search_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/internal/search"
)

var (
	toyCount   = flag.Int("systems", 1000, "how many undisturbed random systems to search; the other families get a share of that")
	everyCombo = flag.Bool("all-combinations", false, "try all 64 combinations of mechanisms on each system, instead of in turn")
)

const maxToyStates = 1000

func summarize(r *Result, merge bool) summary {
	sum := newSummary()
	for _, o := range r.Outcomes {
		var stuck []Task
		for _, step := range o.Stuck {
			stuck = append(stuck, step.Task)
		}
		sum.Outcomes[spellOutcome(o.Objects, stuck, merge)] = len(o.Schedule)
	}
	for _, f := range r.Findings {
		switch f.Problem {
		case Violation, Panic:
			sum.Findings[f.Message] = true
		case Livelock:
			sum.Findings[spellLivelock(f.Tasks, f.Changing, f.Objects, merge)] = true
		}
		if f.Problem == Livelock || f.Problem == MayNotConverge {
			for _, t := range f.Tasks {
				sum.Looping[t] = true
			}
		}
	}
	return sum
}

// disagreement returns how a search differs from the plain one, or "".
func disagreement(t *testing.T, plain *plainGraph, disable Mechanism, tamper search.Tamper) (*Result, string) {
	result, err := Search(tamper.Into(t.Context()), plain.system(), Options{Disable: disable, TimeAdvances: toyAdvances, Workers: 1, Delays: map[int]int{0: -1, 1: 1, 2: 2}[plain.delays]})
	require.NoError(t, err)
	merge := disable&EquivalentOutcomes == 0
	if plain.summaries[merge].Outcomes == nil {
		plain.summaries[merge] = plain.summary(merge)
	}
	want, got := plain.summaries[merge], summarize(result, merge)
	for outcome, length := range got.Outcomes {
		if shortest, ok := want.Outcomes[outcome]; ok && plain.mayTakeDetours() && length >= shortest {
			got.Outcomes[outcome] = shortest
		}
	}
	// Printing is much quicker than cmp.Diff, and sorts maps.
	if fmt.Sprint(want) != fmt.Sprint(got) {
		return result, cmp.Diff(want, got)
	}
	return result, ""
}

func TestPruningLosesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		family family
		share  int
		seen   []Problem
	}{
		"undisturbed":            {family{}, 1, []Problem{"pruned", OrderSensitive, Violation, Panic, Stuck, GaveUp, Livelock, MayNotConverge}},
		"with faults":            {family{faults: true}, 2, []Problem{"pruned", OrderSensitive, Violation, Panic, Stuck, GaveUp, Livelock}},
		"with delays":            {family{delays: true}, 4, []Problem{OrderSensitive, Violation, Stuck, GaveUp, Livelock}},
		"with delays and faults": {family{faults: true, delays: true}, 10, []Problem{OrderSensitive}},
		"in groups":              {family{delays: true, apart: true}, 4, []Problem{"grouped", OrderSensitive}},
		"in groups, with faults": {family{faults: true, delays: true, apart: true}, 10, []Problem{"grouped", OrderSensitive}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			systems := *toyCount / c.share
			if testing.Short() {
				systems /= 10
			}
			seen := map[Problem]int{}
			for seed, n := uint64(0), 0; n < systems; seed++ {
				if plain := randomToy(seed, c.family).plainSearch(maxToyStates); plain != nil {
					n++
					for _, problem := range compareSearches(t, plain, c.family, seed, n) {
						seen[problem]++
					}
				}
			}
			t.Log(seen)
			for _, problem := range c.seen {
				assert.GreaterOrEqual(t, seen[problem], systems/100, "too few systems are %s", problem)
			}
		})
	}
}

// compareSearches searches the nth system of a family in several ways, and returns its problems.
func compareSearches(t *testing.T, plain *plainGraph, f family, seed uint64, n int) []Problem {
	// The first pass would see all of so small a system, and leave the later ones nothing to learn.
	best, diff := disagreement(t, plain, 0, search.ShortenFirstPass(n%8))
	require.Empty(t, diff, "seed %d", seed)
	checkSchedules(t, plain.toy, best)
	for i := range Mechanism(64) {
		if !*everyCombo && int(i) != n%64 {
			continue
		}
		disable := i * KnownConvergence // the six switches are adjacent bits
		result, diff := disagreement(t, plain, disable, nil)
		require.Empty(t, diff, "seed %d without %s", seed, disable)
		require.Equal(t, best.Cuts, result.Cuts, "seed %d without %s", seed, disable)
		if f == (family{}) && disable&CommutingReconcilers != 0 {
			require.Equal(t, len(plain.states), result.Stats.States, "seed %d", seed)
		}
	}
	problems := best.Problems()
	if best.Stats.Saved[CommutingReconcilers] > 0 {
		problems = append(problems, "pruned")
	}
	if grouped(best) {
		problems = append(problems, "grouped")
	}
	return problems
}

func grouped(r *Result) bool {
	return slices.ContainsFunc(r.Assumptions, func(a string) bool { return strings.Contains(a, "group") })
}

// checkSchedules replays the last outcome and every finding.
func checkSchedules(t *testing.T, toy *toy, r *Result) {
	replay := func(schedule Schedule, want Objects) (last Step) {
		sys := toy.system()
		got := sys.Objects
		for frame, err := range Replay(t.Context(), sys, schedule.Names()) {
			require.NoError(t, err)
			got, last = frame.Objects, frame.Step
		}
		require.Equal(t, spell(want, false), spell(got, false))
		return last
	}
	if n := len(r.Outcomes); n > 0 {
		replay(r.Outcomes[n-1].Schedule, r.Outcomes[n-1].Objects)
	}
	for _, f := range r.Findings {
		if last := replay(slices.Concat(f.Schedule, f.Cycle), f.Objects); f.Problem == Panic || f.Problem == Stuck {
			require.True(t, last.Failed, f.Message)
		}
		if f.Problem == Violation {
			require.True(t, violates(t, toy, f), f.Message)
		}
	}
}

// violates reports whether the invariant of a finding fails while its schedule is replayed.
func violates(t *testing.T, toy *toy, f Finding) bool {
	inv, end := toy.invariants[f.Message[1]-'0'], plainStep{toy: toy, viewer: -1}
	// A replay shows neither caches nor the clock.
	if slices.ContainsFunc(inv.code, func(in instruction) bool { return in.opcode == lingering || in.opcode == clock }) {
		return true
	}
	end.at.objects = toy.objects
	failed := runToyCode(inv.code, &end, 0) == fail
	for frame, err := range Replay(t.Context(), toy.system(), f.Schedule.Names()) {
		require.NoError(t, err)
		failed = runToyCode(inv.code, &end, 0) == fail && len(frame.Changes) == 0
		for _, c := range frame.Changes {
			end.at.objects[2*int(c.Key.Kind[0]-'A')+int(c.Key.Name[0]-'0')] = slices.Index(toyValues, c.New)
			failed = failed || runToyCode(inv.code, &end, 0) == fail
		}
	}
	return failed
}

// Each shortcut looks harmless, and each must be caught by the systems that TestPruningLosesNothing searches.
func TestShortcutsAreCaught(t *testing.T) {
	for name, tamper := range search.Shortcuts {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(2000) {
				plain := randomToy(seed, family{}).plainSearch(maxToyStates)
				if plain == nil {
					continue
				}
				// Only a lost outcome or finding counts, not a longer schedule.
				if result, diff := disagreement(t, plain, 0, tamper); diff != "" && loses(plain.summaries[true], summarize(result, true)) {
					_, diff = disagreement(t, plain, 0, search.NoShortcut)
					require.Empty(t, diff, "without the shortcut the search must be right")
					t.Log("caught by seed", seed)
					return
				}
			}
			t.Fatal("no random system shows the difference")
		})
	}
}

func loses(want, got summary) bool {
	return len(got.Outcomes) < len(want.Outcomes) || fmt.Sprint(want.Findings) != fmt.Sprint(got.Findings)
}
