package search

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/english"
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// conclude turns the last pass into a result. exhausted says that it ran to its end.
func (p *pass) conclude(exhausted bool) (*Result, error) {
	s := p.s
	if err := p.keepDiscoveries(keepAll); err != nil {
		return nil, err
	}
	r := &Result{First: s.first, Graph: p.graph, Ends: map[uint32]bool{}, Groups: s.groups, Passes: s.passes, Counts: p.measure()}
	r.Counts.add(s.earlier)
	r.Counts.NoOpHits = max(0, s.hits[model.NoOp]-p.m.Computed[model.NoOp])
	r.Counts.WritingHits = max(0, s.hits[model.Writing]-p.m.Computed[model.Writing])

	p.m.Memo.Trust()
	if err := p.examine(r); stopped(err) {
		p.cut(err.Error())
	} else if err != nil {
		return nil, err
	}
	for _, heuristic := range []struct {
		name    string
		skipped int
	}{{"agreeing orderings", p.counts.Agreed}, {"ordering cap", p.counts.Capped}} {
		if heuristic.skipped > 0 {
			exhausted = false
			p.cut(fmt.Sprintf("the heuristic %q skipped %s", heuristic.name, english.Count(heuristic.skipped, "choice")))
		}
	}
	if len(p.divergences) > 0 {
		p.cut("it did not go past a suspected divergence")
	}
	r.Cuts = slices.Sorted(slices.Values(p.cuts))

	loops, futures, err := p.survey(exhausted, len(p.cuts) == 0 && len(s.found.endings) > 1)
	if err != nil {
		return nil, err
	}
	for id, e := range p.ends {
		if e.key.spinning == "" {
			r.Ends[id] = e.key.stuck != ""
		}
	}
	if err = cmp.Or(p.addOutcomes(r, futures), p.addFindings(r, loops)); !exhausted {
		s.addUndelayedCycles(r)
	}
	return r, err
}

func (p *pass) examine(r *Result) (err error) {
	if err = p.examineOutcomes(); err == nil {
		err = p.s.examineEarlierOutcomes()
	}
	if err == nil {
		r.Idempotent, err = p.m.Audit()
	}
	return err
}

func (p *pass) measure() Counts {
	c, classes := p.counts, map[*ending]bool{}
	for _, e := range p.ends {
		classes[e] = true
	}
	c.States, c.Equivalent = int(p.graph.Len()), len(p.ends)-len(classes)
	return c
}

func (p *pass) addOutcomes(r *Result, futures []future) error {
	futureOf := func(at state.Row) future {
		id, _ := p.graph.Lookup(p.m.Layout.Pad(at))
		return futures[id]
	}
	for _, e := range p.s.found.endings {
		if e.route.states == nil || e.key.spinning != "" {
			continue
		}
		o, _, err := p.s.unfinished(e.route.last())
		if err == nil {
			o.Path, err = p.s.path(e.route.states)
		}
		if err != nil {
			return err
		}
		for i := len(o.Path.Moves); i > 0 && futures != nil; i-- {
			if futureOf(o.Path.States[i-1]) != e.number {
				if futureOf(o.Path.States[i]) == e.number {
					o.Decisive = i
				}
				break
			}
		}
		r.Outcomes = append(r.Outcomes, o)
	}
	return nil
}

func (p *pass) addFindings(r *Result, loops []*loop) error {
	s := p.s
	for _, f := range s.start.Findings {
		r.Findings = append(r.Findings, Finding{Problem: f.Problem, Message: f.Message, Stack: f.Stack, Path: Path{States: []state.Row{s.first}}})
	}
	for _, seen := range s.found.occurrences {
		f, err := s.explain(seen)
		if err != nil {
			return err
		}
		r.Findings = append(r.Findings, f)
	}
	cycles, err := p.cycleFindings(loops)
	r.Findings = slices.Concat(r.Findings, cycles, p.runaway)
	return err
}

func (p *pass) cycleFindings(loops []*loop) ([]Finding, error) {
	cycles, err := p.loopFindings(loops)
	if err != nil {
		return nil, err
	}
	divergences, err := p.divergenceFindings()
	return append(cycles, divergences...), err
}
