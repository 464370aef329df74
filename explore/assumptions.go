package explore

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/english"
	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/search"
)

// assumptions state what a complete search has covered.
func assumptions(sys *System, spec *model.Spec, found *search.Result) []string {
	list := []string{"reconciles are deterministic and have no private memory"}
	add := func(format string, args ...any) { list = append(list, fmt.Sprintf(format, args...)) }
	if spec.Delays > 0 {
		add("a schedule has at most %s: a cache lags for up to %d writing steps, other steps run between two calls, "+
			"lists are reversed or rotated, a second passes, or a timer fires early", english.Count(spec.Delays, "delay"), model.LagSteps)
	}
	for _, r := range spec.Reconcilers {
		for _, fault := range []struct {
			text  string
			times int
		}{{"crashes", r.Crashes}, {"is interrupted", r.Interleavings}, {"has a call fail", r.APIErrors}, {"stalls", r.Stalls}} {
			if fault.times > 0 {
				add("%s %s at most %s", r.Name, fault.text, english.Count(fault.times, "time"))
			}
		}
		for _, c := range r.StaleCaches {
			add("the %s cache of %s lags at most %s and restarts at most %s, by up to %s",
				c.Kind, r.Name, english.Count(c.Lags, "time"), english.Count(c.Restarts, "time"), english.Count(c.Depth, "write"))
		}
	}
	otherwise := ""
	if len(list) > 1 {
		otherwise = "otherwise "
	}
	add("%sreconciles are atomic, reads are fresh, and time passes only when no reconciler has work", otherwise)
	if spec.Horizon > 0 {
		add("no timer fires after %s", spec.Horizon)
	}
	if slices.ContainsFunc(found.Outcomes, func(o search.Outcome) bool { return len(o.Polling)+len(o.Stuck) > 0 }) {
		add("a poll or retry that had no effect at any of the times tried has none in between")
	}
	if found.Groups > 1 {
		add("final invariants saw the variants of one group of independent reconciles at a time")
	}
	return append(list, sys.Assumptions...)
}
