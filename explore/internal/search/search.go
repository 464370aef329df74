package search

import (
	"context"
	"errors"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// Run searches a model. A limit or the end of ctx is no error, but a cut of the result.
func Run(ctx context.Context, m *model.Model, opts Options) (*Result, error) {
	s := &searcher{m: m, opts: opts, limits: newLimits(ctx, &opts), found: newDiscoveries(), firstPassStates: 1000}
	for range opts.Workers {
		s.workers = append(s.workers, new(worker))
	}
	if opts.Reduce {
		s.reduce = (*expander).stubborn
	}
	if tamper != nil {
		tamper(ctx, s)
	}
	var err error
	if s.start, err = m.Start(); stopped(err) {
		return &Result{Cuts: []string{err.Error()}}, nil
	} else if err != nil {
		return nil, err
	}
	s.first = m.Layout.After(nil, s.start.Patches)

	last, err := s.searchGroups()
	if errors.Is(err, errSearchTogether) {
		s.groups, s.earlier = 0, Counts{}
		if last, err = s.searchUndelayed(); err == nil {
			last, err = s.searchTogether(s.first)
		}
	}
	if stopped(err) {
		last.cut(s.describeStop(err))
	} else if err != nil {
		return nil, err
	}
	return last.conclude(err == nil)
}

// tamper lets tests show that each part of the search is needed.
var tamper func(context.Context, *searcher)

func stopped(err error) bool { return errors.As(err, new(memo.Stop)) }

// A searcher holds what outlives a pass.
type searcher struct {
	m       *model.Model
	opts    Options
	limits  limits
	start   *model.Move
	first   state.Row
	found   *discoveries
	workers []*worker
	// checkedDepth is the length of the longest schedule that has been checked for growth.
	checkedDepth int

	// A round is a pass, or the passes of all groups.
	passes, round int
	hits          [3]int
	// groups counts those that have been searched, and earlier sums up their passes but the last.
	groups  int
	earlier Counts
	// undelayedComplete is set once the search with no delays has left nothing out.
	undelayedComplete bool
	undelayedCycles   []Finding

	// reduce narrows the chosen tasks. It is nil for a search that tries them all.
	reduce                                 func(*expander)
	singlePass, noCycleRule, trustTriggers bool
	firstPassStates                        int
}

var errSearchAgain = errors.New("this pass is not the last")

// searchTogether searches all tasks at once. Stubborn sets rest on the
// footprints learned so far, so only a pass in which none grows is exact.
func (s *searcher) searchTogether(from state.Row) (*pass, error) {
	for first := true; ; first = false {
		s.round, s.checkedDepth = s.round+1, 0
		p := s.newPass(from, s.reduce, nil)
		var err error
		if first && !s.singlePass && !s.opts.heuristic() {
			err = p.sample()
		} else {
			err = p.exhaust()
		}
		if !errors.Is(err, errSearchAgain) {
			return p, err
		}
		if err := p.keepDiscoveries(maxKept); err != nil {
			return p, err
		}
	}
}
