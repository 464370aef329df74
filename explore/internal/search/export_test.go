package search

import (
	"context"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A Tamper changes a search before it starts.
type Tamper func(*searcher)

type tamperKey struct{}

// Into makes it apply to the searches that get the returned context.
func (t Tamper) Into(ctx context.Context) context.Context {
	return context.WithValue(ctx, tamperKey{}, t)
}

func init() {
	tamper = func(ctx context.Context, s *searcher) {
		if t, _ := ctx.Value(tamperKey{}).(Tamper); t != nil {
			t(s)
		}
	}
}

func ShortenFirstPass(states int) Tamper { return func(s *searcher) { s.firstPassStates = states } }

func reducing(reduce func(*expander)) Tamper { return func(s *searcher) { s.reduce = reduce } }

var (
	NoShortcut = reducing(shortcut{}.reduce)
	Shortcuts  = map[string]Tamper{
		"current footprints only": reducing(shortcut{currentOnly: true}.reduce),
		"no enqueuers":            reducing(shortcut{noEnqueuers: true}.reduce),
		"no queue dependence":     reducing(shortcut{noQueue: true}.reduce),
		"no-ops first":            reducing(noOpsFirst),
		"no second pass":          func(s *searcher) { s.singlePass = true },
		"no check of triggers":    func(s *searcher) { s.trustTriggers = true },
		"no cycle rule":           func(s *searcher) { s.noCycleRule = true },
	}
)

type shortcut struct{ currentOnly, noEnqueuers, noQueue bool }

// reduce is a plain stubborn set, from the first task that has work, with some rules left out.
func (c shortcut) reduce(x *expander) {
	set := slices.DeleteFunc(slices.Collect(x.active.All()), x.m.Patient.Has)[:1]
	for n := 0; n < len(set); n++ {
		t := x.m.Tasks[set[n]]
		for _, u := range x.m.Tasks {
			if !slices.Contains(set, u.ID) && c.needs(x, t, u) {
				set = append(set, u.ID)
			}
		}
	}
	clear(x.chosen)
	for _, id := range set {
		if x.enabled.Has(id) {
			x.chosen.Add(id)
		}
	}
}

func (c shortcut) needs(x *expander, t, u *model.Task) bool {
	if !x.evaluated.Has(t.ID) {
		return !c.noEnqueuers && t.Enqueuers().Has(u.ID)
	}
	reads := func(v *state.Variable) bool { return x.m.Readers(v).Has(u.ID) }
	writes := func(v *state.Variable) bool { return x.m.Writers(v).Has(u.ID) }
	if c.currentOnly && x.evaluated.Has(u.ID) {
		reads = func(v *state.Variable) bool { return slices.Contains(x.at[u.ID].Reads, v) }
		writes = func(v *state.Variable) bool {
			return slices.ContainsFunc(x.at[u.ID].Moves, func(mv *model.Move) bool { return slices.Contains(mv.Sets, v) })
		}
	}
	return !c.noQueue && t.Enqueuers().Has(u.ID) || slices.ContainsFunc(x.at[t.ID].Reads, writes) ||
		slices.ContainsFunc(x.at[t.ID].Moves, func(mv *model.Move) bool {
			return !c.noQueue && mv.Enqueues.Has(u.ID) || slices.ContainsFunc(mv.Sets, reads)
		})
}

func noOpsFirst(x *expander) {
	for id := range x.active.All() {
		if x.at[id].Class == model.NoOp {
			clear(x.chosen)
			x.chosen.Add(id)
			return
		}
	}
	x.stubborn()
}
