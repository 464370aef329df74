package explore

import (
	"maps"
	"slices"
)

// Samples are what some runs of a system found, where a search cannot cover them all.
type Samples struct {
	// Start is the store before any step. The Changes of each schedule's steps lead on from it.
	Start Objects
	// Outcomes need their Objects, Schedule, Stuck and Polling. They may repeat.
	Outcomes []Outcome
	// Findings may repeat. Those for the Stuck steps of an outcome are added.
	Findings []Finding
	// Canonical and Inspect are as in System.
	Canonical func(Objects) Objects
	Inspect   func(Objects) []Finding

	Runs int
	// Why says why the system was sampled, and Cuts what ended the runs early.
	Why, Cuts   []string
	Assumptions []string
}

// Result keeps the shortest schedule of each distinct outcome and finding, and compares the outcomes.
func (s Samples) Result() *Result {
	r := &Result{Sampled: s.Why, Cuts: s.Cuts, Assumptions: s.Assumptions, Stats: Stats{Runs: s.Runs}, start: s.Start}
	if len(s.Why) == 0 {
		r.Sampled = []string{"no search was made"}
	}
	for _, o := range s.Outcomes {
		if o.canonical = o.Objects; s.Canonical != nil {
			o.canonical = s.Canonical(maps.Clone(o.Objects))
		}
		r.Outcomes = append(r.Outcomes, o)
	}
	r.Findings = slices.Clone(s.Findings)
	r.arrange(s.Inspect)
	r.Findings = distinct(r.Findings, func(f Finding) [2]string { return [2]string{string(f.Problem), f.Message} })
	return r
}
