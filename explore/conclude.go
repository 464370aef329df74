package explore

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// conclude turns the last pass into a result. exhausted says that it ran to its end.
func (p *pass) conclude(exhausted bool) (*Result, error) {
	if err := p.keepDiscoveries(keepAll); err != nil {
		return nil, err
	}
	r := &Result{Assumptions: p.assumptions(), pass: p}
	computed := p.computed
	p.reuseAll = true
	if err := p.examine(r); errors.As(err, new(interruption)) {
		p.cut(err.Error())
	} else if err != nil {
		return nil, err
	}

	for _, m := range []Mechanism{AgreeingOrderings, OrderingCap} {
		if n := p.saved[m]; n > 0 {
			exhausted = false
			p.cut(fmt.Sprintf("the heuristic %q skipped %s", m, count(n, "choice")))
		}
	}
	if len(p.divergences) > 0 {
		p.cut("it did not go past a suspected divergence")
	}
	loops, fates, err := p.survey(p.ownFates, exhausted)
	if err != nil {
		return nil, err
	}
	fateOf := func(id uint32) fate {
		if fates != nil {
			return fates[id]
		}
		return p.walkFate(id, p.ownFates, loops)
	}
	if err := p.addOutcomes(r, fateOf); err != nil {
		return nil, err
	}
	if err := p.addFindings(r, loops); err != nil {
		return nil, err
	}
	r.Cuts, r.Complete = p.cuts, len(p.cuts) == 0
	p.fillStats(&r.Stats, computed)
	if p.workers = nil; p.count > MaxGraphStates {
		p.space = nil // only FullGraph needs it
	}
	return r, nil
}

func (p *pass) cut(reason string) {
	if !slices.Contains(p.cuts, reason) {
		p.cuts = append(p.cuts, reason)
	}
}

func (p *pass) addOutcomes(r *Result, fateOf func(uint32) fate) error {
	endings := slices.DeleteFunc(slices.Clone(p.found.endings), func(e *ending) bool { return e.path == nil })
	for _, e := range endings {
		last := e.path[len(e.path)-1]
		o := Outcome{Objects: p.objects(last), path: e.path, canonical: p.canonical(p.objects(last))}
		var err error
		if o.Stuck, o.Polling, err = p.unfinished(last); err != nil {
			return err
		}
		if o.Schedule, err = p.schedule(e.path); err != nil {
			return err
		}
		// Time that passed to no effect is no part of the story.
		for n := len(o.Schedule); n > 0 && o.Schedule[n-1].Task == (Task{}); n-- {
			o.Schedule = o.Schedule[:n-1]
		}
		for i := len(o.Schedule); i > 0 && len(p.cuts) == 0 && len(endings) > 1; i-- {
			before, _ := p.lookup(p.pad(e.path[i-1]))
			if fateOf(before) != e.fate {
				after, _ := p.lookup(p.pad(e.path[i]))
				o.Schedule[i-1].Decisive = fateOf(after) == e.fate
				break
			}
		}
		r.Outcomes = append(r.Outcomes, o)
	}
	return nil
}

func (p *pass) addFindings(r *Result, loops []*loop) error {
	for _, f := range p.initial.findings {
		r.Findings = append(r.Findings, Finding{Problem: f.problem, Message: f.message, Stack: f.stack, Objects: p.objects(p.first), path: []state{p.first}})
	}
	for _, seen := range p.found.sightings {
		f, err := p.explain(seen)
		if err != nil {
			return err
		}
		r.Findings = append(r.Findings, f)
	}
	cycles, err := p.loopFindings(loops)
	if err != nil {
		return err
	}
	divergences, err := p.divergenceFindings()
	r.Findings = slices.Concat(r.Findings, cycles, divergences, p.runaway)
	r.arrange(p.sys.Inspect)
	return err
}

// locate sets where a finding is: at path[at], with the rest of the path as its cycle.
func (s *search) locate(f *Finding, path []state, at int) error {
	steps, err := s.schedule(path)
	if err == nil {
		f.Schedule, f.Cycle, f.Objects, f.path = steps[:at:at], steps[at:], s.objects(path[at]), path
	}
	return err
}

func (s *search) schedule(path []state) (Schedule, error) {
	steps := make(Schedule, len(path)-1)
	for i := range steps {
		mv, err := s.solo.between(path[i], path[i+1])
		if err != nil {
			return nil, err
		}
		steps[i] = mv.step
	}
	return steps, nil
}

func (p *pass) fillStats(stats *Stats, computed [2]int) {
	noOps, writes := max(0, p.hits[noOpHit]-computed[noOpHit]), max(0, p.hits[writingHit]-computed[writingHit])
	saved := p.saved
	saved[DuplicateStates], saved[Lineages] = p.duplicates, p.lineages
	saved[NoOpCache], saved[SuccessorMemo], saved[StableReconcilers] = noOps, writes, noOps+writes
	saved[EquivalentOutcomes] = len(p.ownFates)
	for _, e := range p.found.endings {
		if e.pass == p.passes {
			saved[EquivalentOutcomes]--
		}
	}
	*stats = Stats{States: int(p.count), Passes: p.passes, Reconciles: p.reconciles(), Saved: saved, Elapsed: time.Since(p.started)}
	for _, r := range p.reconcilers {
		stats.Rechecks += r.sampler.rechecks
	}
}

func (s *search) assumptions() []string {
	list := []string{"reconciles are deterministic and have no private memory"}
	for _, r := range s.sys.Reconcilers {
		if r.Faults.Crashes > 0 {
			list = append(list, fmt.Sprintf("%s crashes at most %s", r.Name, count(r.Faults.Crashes, "time")))
		}
		if r.Faults.Interleavings > 0 {
			list = append(list, fmt.Sprintf("%s is interrupted at most %s", r.Name, count(r.Faults.Interleavings, "time")))
		}
	}
	for _, c := range s.caches {
		list = append(list, fmt.Sprintf("the %s cache of %s lags at most %s and restarts at most %s, by up to %s",
			c.Kind, c.owner.Name, count(c.Lags, "time"), count(c.Restarts, "time"), count(c.Depth, "write")))
	}
	fresh := "reconciles are atomic and reads are fresh"
	if len(list) > 1 {
		fresh = "otherwise " + fresh
	}
	list = append(list, fresh, "time passes only at rest, at most "+count(s.solo.maxAdvances, "time"))
	return append(list, s.sys.Assumptions...)
}
