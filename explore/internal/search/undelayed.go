package search

import (
	"fmt"
	"slices"
)

// searchUndelayed searches every order with no delay, before the search with
// them, which is some thirty times as large. If a limit cuts that one short, the
// result still holds all that this one found. The memo serves both.
func (s *searcher) searchUndelayed() (p *pass, err error) {
	first, ok := s.m.WithoutDelays(s.first)
	if !ok || s.opts.heuristic() {
		return nil, nil
	}
	if p, err = s.searchTogether(first); err != nil {
		return p, err
	}
	if err := p.keepDiscoveries(keepAll); err != nil {
		return p, err
	}
	if err := p.examineOutcomes(); err != nil {
		return p, err
	}
	loops, _, err := p.survey(true, false)
	if err == nil {
		s.undelayedCycles, err = p.cycleFindings(loops)
	}
	s.undelayedComplete = len(p.cuts)+len(p.divergences) == 0
	return p, err
}

// describeStop says how far a search has got that a limit has stopped.
func (s *searcher) describeStop(stop error) string {
	if s.undelayedComplete {
		return fmt.Sprint(stop, ", after every schedule with no delay had been searched")
	}
	return stop.Error()
}

func (s *searcher) addUndelayedCycles(r *Result) {
	for _, f := range s.undelayedCycles {
		if !slices.ContainsFunc(r.Findings, func(g Finding) bool { return g.Problem == f.Problem && slices.Equal(g.Tasks, f.Tasks) }) {
			r.Findings = append(r.Findings, f)
		}
	}
}
