package explore

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	toyCount   = flag.Int("systems", 2000, "how many random systems to search, without faults and again with them")
	everyCombo = flag.Bool("all-combinations", false, "try all 64 combinations of mechanisms on each system, instead of in turn")
)

const maxToyStates = 600

func summarize(r *Result, merge bool) summary {
	sum := newSummary()
	for _, o := range r.Outcomes {
		var stuck []Task
		for _, step := range o.Stuck {
			stuck = append(stuck, step.Task)
		}
		sum.Outcomes[spell(o.Objects, merge)+fmt.Sprint(stuck)] = len(o.path) - 1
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
func disagreement(t *testing.T, plain *plainGraph, disable Mechanism, tamper func(*search)) (*Result, string) {
	sys := plain.system()
	s := newSearch(&sys, Options{Disable: disable, TimeAdvances: toyAdvances, Workers: 1})
	if tamper != nil {
		tamper(s)
	}
	result, err := s.run(t.Context())
	require.NoError(t, err)
	merge := disable&EquivalentOutcomes == 0
	if plain.summaries[merge].Outcomes == nil {
		plain.summaries[merge] = plain.summary(merge)
	}
	// Printing is much quicker than cmp.Diff, and sorts maps.
	if want, got := plain.summaries[merge], summarize(result, merge); fmt.Sprint(want) != fmt.Sprint(got) {
		return result, cmp.Diff(want, got)
	}
	return result, ""
}

func TestPruningLosesNothing(t *testing.T) {
	for name, withFaults := range map[string]bool{"without faults": false, "with faults": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			systems := *toyCount
			if testing.Short() {
				systems /= 10
			}
			seen := map[Problem]int{}
			for seed, n := uint64(0), 0; n < systems; seed++ {
				plain := randomToy(seed, withFaults).plainSearch(maxToyStates)
				if plain == nil {
					continue
				}
				n++
				// A scout would see all of so small a system, and leave the later passes nothing to learn.
				best, diff := disagreement(t, plain, 0, func(s *search) { s.scoutBudget = n % 8 })
				require.Empty(t, diff, "seed %d", seed)
				checkSchedules(t, plain.toy, best)
				for _, problem := range best.Problems() {
					seen[problem]++
				}
				if best.Stats.Saved[CommutingReconcilers] > 0 {
					seen["pruned"]++
				}
				for i := range Mechanism(64) {
					if !*everyCombo && int(i) != n%64 {
						continue
					}
					disable := i * KnownConvergence // the six switches are adjacent bits
					result, diff := disagreement(t, plain, disable, nil)
					require.Empty(t, diff, "seed %d without %s", seed, disable)
					require.ElementsMatch(t, best.Cuts, result.Cuts, "seed %d without %s", seed, disable)
					if !withFaults && disable&CommutingReconcilers != 0 {
						require.Equal(t, len(plain.states), result.Stats.States, "seed %d", seed)
					}
				}
			}
			t.Log(seen)
			for _, problem := range []Problem{"pruned", OrderSensitive, Violation, Panic, Stuck, Livelock, MayNotConverge} {
				assert.GreaterOrEqual(t, seen[problem], systems/100, "too few systems are %s", problem)
			}
		})
	}
}

// checkSchedules replays the last outcome and every finding.
func checkSchedules(t *testing.T, toy *toy, r *Result) {
	replay := func(schedule Schedule, want Objects) (end plainStep, last Step) {
		sys := toy.system()
		got := sys.Objects
		for frame, err := range Replay(t.Context(), sys, schedule.Names()) {
			require.NoError(t, err)
			passed, _ := time.ParseDuration(strings.TrimPrefix(frame.Name, tickPrefix))
			got, last, end.clock = frame.Objects, frame.Step, end.clock+passed
		}
		require.Equal(t, spell(want, false), spell(got, false))
		for object := range toyObjects {
			end.plainState.objects[object] = slices.Index(toyValues, got[toyKey(object)])
		}
		end.viewer = -1
		return end, last
	}
	if n := len(r.Outcomes); n > 0 {
		replay(r.Outcomes[n-1].Schedule, r.Outcomes[n-1].Objects)
	}
	for _, f := range r.Findings {
		end, last := replay(slices.Concat(f.Schedule, f.Cycle), f.Objects)
		switch f.Problem {
		case Panic, Stuck:
			require.True(t, last.Failed, f.Message)
		case Violation:
			// The end of a replay shows no caches, which lingering looks at.
			if code := toy.invariants[f.Message[1]-'0'].code; code[0].opcode != lingering && code[2].opcode != lingering {
				require.Equal(t, fail, runToyCode(code, &end, 0), f.Message)
			}
		}
	}
}

type shortcut struct{ currentOnly, noEnqueuers, noQueue bool }

// reduce is a plain stubborn set, from the first active task, with some rules left out.
func (c shortcut) reduce(x *expander) {
	set := []int{x.active.first()}
	for n := 0; n < len(set); n++ {
		t := x.tasks[set[n]]
		for _, u := range x.tasks {
			if !slices.Contains(set, u.id) && c.needs(x, t, u) {
				set = append(set, u.id)
			}
		}
	}
	clear(x.chosen)
	for _, id := range set {
		if x.enabled.has(id) {
			x.chosen.add(id)
		}
	}
}

func (c shortcut) needs(x *expander, t, u *task) bool {
	if !x.evaluated.has(t.id) {
		return !c.noEnqueuers && t.enqueuers.has(u.id)
	}
	reads := func(v *variable) bool { return v.readers.has(u.id) }
	writes := func(v *variable) bool { return v.writers.has(u.id) }
	if c.currentOnly && x.evaluated.has(u.id) {
		reads = func(v *variable) bool { return slices.Contains(x.at[u.id].reads, v) }
		writes = func(v *variable) bool {
			return slices.ContainsFunc(x.at[u.id].moves, func(mv *move) bool { return slices.Contains(mv.writes, v) })
		}
	}
	return !c.noQueue && t.enqueuers.has(u.id) || slices.ContainsFunc(x.at[t.id].reads, writes) ||
		slices.ContainsFunc(x.at[t.id].moves, func(mv *move) bool {
			return !c.noQueue && mv.enqueues.has(u.id) || slices.ContainsFunc(mv.writes, reads)
		})
}

func noOpsFirst(x *expander) {
	for id := range x.active.all() {
		if x.at[id].class == noOpHit {
			clear(x.chosen)
			x.chosen.add(id)
			return
		}
	}
	x.stubborn()
}

// Each shortcut looks harmless, and each must be caught by the systems that TestPruningLosesNothing searches.
func TestShortcutsAreCaught(t *testing.T) {
	reducing := func(reduce func(*expander)) func(*search) { return func(s *search) { s.reduce = reduce } }
	for name, tamper := range map[string]func(*search){
		"current footprints only": reducing(shortcut{currentOnly: true}.reduce),
		"no enqueuers":            reducing(shortcut{noEnqueuers: true}.reduce),
		"no queue dependence":     reducing(shortcut{noQueue: true}.reduce),
		"no-ops first":            reducing(noOpsFirst),
		"no second pass":          func(s *search) { s.singlePass = true },
		"no cycle rule":           func(s *search) { s.noCycleRule = true },
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(2000) {
				plain := randomToy(seed, false).plainSearch(maxToyStates)
				if plain == nil {
					continue
				}
				// Only a lost outcome or finding counts, not a longer schedule.
				if result, diff := disagreement(t, plain, 0, tamper); diff != "" && loses(plain.summaries[true], summarize(result, true)) {
					_, diff = disagreement(t, plain, 0, reducing(shortcut{}.reduce))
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
