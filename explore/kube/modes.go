package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/simulate"
)

// The default budgets. They are counts, so that a verdict does not depend on the machine.
const (
	// firstRuns come before the search, and allRuns are made if it does not settle the matter.
	firstRuns, allRuns = 100, 1000
	// stepsPerRun makes the runs fewer if they are long. See simulate.Trace.Taken.
	stepsPerRun = 120

	// These are for each independent group of objects.
	searchStates, searchReconciles = 1_000_000, 15_000
	trialReconciles                = 300
)

// An exploration is one call of Explore:
//
//	simulate -> search, if the runs allow it -> simulate more, unless it is complete and agrees
type exploration struct {
	*simulation
	sampler *simulate.Sampler
	began   time.Time
}

func (s *simulation) explore(ctx context.Context, call *simulate.Call) (result *Result, hadWorkers bool, err error) {
	if s.Options.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.Options.MaxTime, fmt.Errorf("the time limit of %v was reached", s.Options.MaxTime))
		defer cancel()
	}
	e := &exploration{simulation: s, began: time.Now(), sampler: simulate.NewSampler(ctx, &s.System, call)}
	defer e.sampler.Close()
	e.reportProgress()
	if result, err = e.verdict(ctx); err == nil {
		result.Stats.Runs, result.Stats.Elapsed = e.sampler.Runs, time.Since(e.began)
	}
	return result, e.sampler.HasWorkers(), err
}

func (e *exploration) reportProgress() {
	if e.Options.Progress == nil {
		return
	}
	last := e.began
	e.sampler.Progress = func() {
		if time.Since(last) >= cmp.Or(e.Options.ProgressInterval, time.Second) {
			last = time.Now()
			e.Options.Progress(explore.Progress{Elapsed: time.Since(e.began), WaitingFor: fmt.Sprint("simulated run ", e.sampler.Runs+1)})
		}
	}
}

func (e *exploration) verdict(ctx context.Context) (*Result, error) {
	runs, steps := allRuns, allRuns*stepsPerRun
	if e.Options.Runs > 0 {
		runs, steps = e.Options.Runs, math.MaxInt
	}
	why := e.cluster.beyondSearch()
	var searched *Result
	if why == "" {
		err := e.sampler.Sample(ctx, min(runs, firstRuns), firstRuns*stepsPerRun, true)
		if err == nil {
			searched, why, err = e.search(ctx)
		}
		if err != nil || why == "" {
			return searched, err
		}
	}
	if err := e.sampler.Sample(ctx, runs, steps, false); err != nil {
		return nil, err
	}
	e.sampler.Shrink(ctx)
	samples, err := e.samples(e.sampler)
	if err != nil {
		return nil, err
	}
	samples.Why = []string{why}
	if ctx.Err() != nil {
		samples.Cuts = append(samples.Cuts, context.Cause(ctx).Error())
	}
	if searched != nil {
		include(&samples, searched)
	}
	result := &Result{samples.Result(), e.reader, e.catalog}
	if searched != nil {
		result.Stats = searched.Stats
	}
	return result, nil
}

// beyondSearch says why the cluster can only be simulated, or returns "".
func (c *Cluster) beyondSearch() string {
	switch {
	case len(c.Programs) > 0:
		return "the search does not model Cluster.Programs"
	case !reflect.ValueOf(c.Manager).IsZero():
		return "the search does not model Cluster.Manager"
	}
	return ""
}

// search returns why its result is not the verdict, or "" if it is. The result is nil if it is not to be trusted.
func (e *exploration) search(ctx context.Context) (result *Result, why string, err error) {
	switch {
	case e.sampler.Misfit != "":
		return nil, e.sampler.Misfit, nil
	case e.sampler.Random():
		return nil, "the program uses randomness or the order of a map: two runs of one schedule differ", nil
	case ctx.Err() != nil:
		return nil, "there was no time left for a search", nil //nolint:nilerr // It makes the result incomplete.
	case e.sampler.Unsafe():
		return nil, "no search was made after what the runs showed", nil
	}
	if death := e.sampler.Survives(ctx); death != "" {
		return nil, "the program keeps something between reconciles that the search cannot hold: " + death, nil
	}
	options := e.Options
	options.MaxTime = 0 // ctx has it
	if options.MaxStates == 0 && options.MaxReconciles == 0 {
		options.MaxStates, options.MaxReconciles = searchStates, searchReconciles
	}
	result, err = e.searchOnly(ctx, options)
	if errors.Is(err, explore.ErrNondeterministic) || errors.Is(err, apiserver.ErrNotModelled) {
		return nil, "the search does not fit: " + err.Error(), nil
	} else if err != nil {
		return nil, "", err
	}
	if doubt := e.doubt(ctx, result); doubt != "" {
		return nil, doubt, nil
	}
	e.catalog = result.catalog
	if !result.Complete {
		return result, "the search was cut short: " + result.Cuts[0], nil
	}
	sampled, err := e.samples(e.sampler)
	if err != nil {
		return nil, "", err
	}
	if e.sampler.PromptRunRests() && !hasOutcome(result, sampled, sampled.Outcomes[0]) {
		return nil, "the search disagrees with the real manager, even with no delay", nil
	}
	if news := news(sampled, result); news != "" {
		return result, "the runs, which go beyond the search's delays, show " + news, nil
	}
	return result, "", nil
}

func (s *simulation) searchOnly(ctx context.Context, options explore.Options) (*Result, error) {
	simulate.Globals.RLock()
	defer simulate.Globals.RUnlock()
	sys, err := newSystem(ctx, s.Server, s.cluster)
	if err != nil {
		return nil, err
	}
	defer sys.wiring.Close()
	result, err := explore.Search(ctx, sys.System, options)
	if err != nil {
		return nil, err
	}
	return &Result{result, sys.reader, &sys.catalog}, nil
}

// trial is a short search, for a worker to die of if the search cannot hold the program.
func (s *simulation) trial() {
	options := s.Options
	options.MaxReconciles, options.MaxStates, options.Progress = trialReconciles, 100*trialReconciles, nil
	_, _ = s.searchOnly(context.Background(), options) // The real search will have the same error.
}

// doubt replays what the search reports after a new Setup. The search jumps between schedules,
// so memory that has escaped notice can lead it to states that no one schedule reaches.
func (e *exploration) doubt(ctx context.Context, result *Result) string {
	const replayed = 6
	reaches := func(steps explore.Schedule, want explore.Objects) bool {
		var last explore.Objects
		for frame, err := range e.replaySearch(ctx, steps.Names()) {
			if err != nil {
				return ctx.Err() != nil
			}
			last = frame.Objects
		}
		return len(steps) == 0 || maps.Equal(last, want)
	}
	for _, o := range result.Outcomes[:min(len(result.Outcomes), replayed)] {
		if len(result.Outcomes) > 1 && !reaches(o.Schedule, o.Objects) {
			return "the program has private memory: an outcome of the search does not replay after a new Setup"
		}
	}
	for _, f := range result.Findings[:min(len(result.Findings), replayed)] {
		// A handler is given the search's own queue and cache, which are less than the real ones.
		if f.Problem == explore.Panic && len(f.Schedule) == 0 && !e.sampler.Has(explore.Panic) {
			return "the real manager does not show what the search does at the start: " + f.Message
		}
		if f.Problem == explore.Violation && !reaches(f.Schedule, f.Objects) {
			return "the program has private memory: a finding of the search does not replay after a new Setup"
		}
	}
	return ""
}

// endless holds the problems that are one to a run, which cannot tell whether there is a way out.
var endless = []explore.Problem{explore.Livelock, explore.MayNotConverge, explore.Divergence, explore.AlwaysWrites}

// news says what the runs have found and the search has not, or returns "".
func news(sampled explore.Samples, searched *Result) string {
	has := func(problems ...explore.Problem) bool {
		return slices.ContainsFunc(searched.Problems(), func(p explore.Problem) bool { return slices.Contains(problems, p) })
	}
	if len(sampled.Cuts) > 0 && !has(endless...) {
		return "that " + sampled.Cuts[0]
	}
	for _, f := range sampled.Result().Findings {
		if !has(f.Problem) && (!slices.Contains(endless, f.Problem) || !has(endless...)) {
			return fmt.Sprintf("a problem that it does not: %s", f.Problem)
		}
	}
	if slices.ContainsFunc(sampled.Outcomes, func(o explore.Outcome) bool { return !hasOutcome(searched, sampled, o) }) {
		return "an outcome that it does not"
	}
	return ""
}

func hasOutcome(searched *Result, sampled explore.Samples, o explore.Outcome) bool {
	canonical := sampled.Canonical(o.Objects)
	return slices.ContainsFunc(searched.Outcomes, func(k explore.Outcome) bool { return maps.Equal(sampled.Canonical(k.Objects), canonical) })
}

// include adds what a search has found to the samples.
func include(samples *explore.Samples, searched *Result) {
	samples.Outcomes = append(samples.Outcomes, searched.Outcomes...)
	own := slices.Clone(samples.Findings)
	for _, f := range searched.Findings {
		if !slices.ContainsFunc(own, func(o explore.Finding) bool { return o.Problem == f.Problem }) {
			samples.Findings = append(samples.Findings, f)
		}
	}
}
