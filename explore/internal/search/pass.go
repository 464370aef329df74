package search

import (
	"errors"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A pass is one search of the state space.
type pass struct {
	s     *searcher
	m     *model.Model
	graph *state.Graph
	// focus is nil for a pass over all tasks.
	focus *focus
	solo  *expander

	expansions int
	counts     Counts
	// notable lists the states that have converged, have findings or are out of time.
	notable []uint32
	// ends holds the class of each converged state.
	ends        map[uint32]*ending
	divergences []divergence
	unchecked   int
	runaway     []Finding
	cuts        []string

	// idled counts the states in which only an idle task was run.
	idled                                 int
	growthsAtStart, triggerChangesAtStart int
	// inOrder holds while states have been expanded breadth first, so that parents lie on shortest paths.
	inOrder bool
}

func (s *searcher) newPass(first state.Row, reduce func(*expander), f *focus) *pass {
	s.passes++
	p := &pass{s: s, m: s.m, graph: state.NewGraph(s.m.Layout.Pad(first)), focus: f,
		growthsAtStart: s.m.Growths(), triggerChangesAtStart: s.m.TriggerChanges,
		solo: &expander{m: s.m, reduce: reduce, focus: f, runsIdle: s.opts.Reduce, trustTriggers: s.trustTriggers}}
	for _, w := range s.workers {
		w.x = *p.solo
	}
	s.m.Memo.OnSlowRun = p.report
	return p
}

func (p *pass) cut(reason string) {
	if !slices.Contains(p.cuts, reason) {
		p.cuts = append(p.cuts, reason)
	}
}

// sample goes depth first through a few states. That learns most footprints
// cheaply, and gives a search that is cut short some outcomes to show.
func (p *pass) sample() error {
	err := newDFS(p, p.s.firstPassStates).from(0)
	if err == nil || errors.Is(err, errStateLimit) {
		return errSearchAgain
	}
	return err
}

// exhaust visits every state that the pass can reach.
func (p *pass) exhaust() error {
	drive := p.breadthFirst
	if p.inOrder = !p.s.opts.heuristic(); !p.inOrder {
		drive = newDFS(p, state.Capacity).from
	}
	for from := uint32(0); from < p.graph.Len(); {
		if err := drive(from); err != nil {
			return err
		}
		next := p.graph.Len()
		if err := p.guardCycles(from); err != nil {
			return err
		}
		from = next
	}
	if p.outdated() {
		return errSearchAgain
	}
	return nil
}

func (p *pass) outdated() bool {
	grown := p.counts.Commuted > 0 && p.m.Growths() != p.growthsAtStart
	return (grown || p.idled > 0 && p.m.TriggerChanges != p.triggerChangesAtStart) && !p.s.singlePass
}

func (p *pass) breadthFirst(next uint32) (err error) {
	growths, statesAtGrowth := p.m.Growths(), p.graph.Len()
	for next < p.graph.Len() && err == nil {
		end := min(p.graph.Len(), next+batchStates)
		if p.s.opts.Rerun {
			end, err = next+1, p.expandOne(next, false, nil)
		} else {
			err = p.expandBatch(next, end)
		}
		if next = end; err == nil {
			err = p.poll()
		}
		// An outdated pass goes on only while it is still learning.
		if growths != p.m.Growths() {
			growths, statesAtGrowth = p.m.Growths(), p.graph.Len()
		} else if err == nil && p.outdated() && p.graph.Len() > 2*statesAtGrowth+batchStates {
			err = errSearchAgain
		}
	}
	return err
}
