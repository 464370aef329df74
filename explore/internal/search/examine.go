package search

import (
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// examineOutcomes runs the checks of converged states that need more of the user's code.
func (p *pass) examineOutcomes() error {
	for _, id := range slices.Sorted(maps.Keys(p.ends)) {
		if p.ends[id].key.spinning != "" {
			continue
		}
		at := p.graph.Row(id)
		if err := p.s.checkFinals(at, func(f model.Finding, t *model.Task) { p.record(f, id, t, nil) }); err != nil {
			return err
		}
		for _, t := range p.m.Tasks {
			if t.Kind != model.ReconcileTask || p.focus != nil && !p.focus.holds(t) {
				continue
			}
			writes, err := p.m.Stamps(t, at)
			if err != nil {
				return err
			}
			if len(writes) > 0 {
				p.record(model.Finding{Problem: AlwaysWrites,
					Message: t.Name.String() + " wakes itself with a write whenever a second has passed: " + p.s.opts.Fields(writes)}, id, t, nil)
			}
		}
	}
	return nil
}

// examineEarlierOutcomes checks those that only a pass which was given up has reached.
func (s *searcher) examineEarlierOutcomes() error {
	for _, e := range s.found.endings {
		if e.route.round == s.round || e.route.states == nil || e.key.spinning != "" {
			continue
		}
		if err := s.checkFinals(e.route.last(), func(f model.Finding, t *model.Task) {
			if seen := s.found.occurrence(f); seen.route.states == nil {
				seen.task, seen.route = t, e.route
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

func (s *searcher) checkFinals(at state.Row, found func(model.Finding, *model.Task)) error {
	for _, t := range s.m.Finals {
		tr, err := s.m.Transition(t, at)
		if err != nil {
			return err
		}
		for _, f := range tr.Plain.Findings {
			found(f, t)
		}
	}
	return nil
}
