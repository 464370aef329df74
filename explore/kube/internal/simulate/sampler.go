package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

const (
	maxWorkers = 8
	// A round is the runs that are made between two looks at the budget.
	maxRound = 128
	// maxKept is how many outcomes are kept.
	maxKept      = 100
	maxLivelocks = 50
)

// A Sampler makes random runs of a system, and keeps a short way to each outcome and finding.
type Sampler struct {
	// Runs and Steps count what has been done, shrinking aside.
	Runs, Steps int
	// Misfit says why the search cannot stand for this system, if the runs have shown that.
	Misfit string
	// Cuts say why runs, or all the sampling, ended early.
	Cuts []string
	// Unrepeatable says that a schedule did not lead to the same end when it was run again.
	Unrepeatable bool
	// Stopped says that no further run can be trusted or afforded.
	Stopped bool
	// Progress, if set, is called after each round.
	Progress func()

	sys     *System
	call    *Call
	runners []runner
	// first is the first run on the prompt schedule.
	first       *Trace
	seeds       uint64
	livelocks   int
	promptCalls bool
	// random says that runs of one schedule differ by chance, and polluted that earlier runs affect later ones.
	random, polluted, abandoned bool
	// best holds a trace for each goal, which is an outcome or the ID of a finding, in the order of goals.
	best     map[string]*Trace
	goals    []string
	outcomes int
}

// NewSampler returns a sampler, which uses worker processes if the call is repeatable.
func NewSampler(ctx context.Context, sys *System, call *Call) *Sampler {
	s := &Sampler{sys: sys, call: call, best: map[string]*Trace{}}
	if w := (&worker{call: call}); call.Repeatable && w.start(ctx) == nil {
		s.runners = []runner{w}
	} else {
		s.runners = []runner{inProcess{newSimulator(sys)}}
	}
	return s
}

// HasWorkers reports whether the runs are made in other processes.
func (s *Sampler) HasWorkers() bool {
	_, ok := s.runners[0].(*worker)
	return ok
}

// Random reports whether two runs of one schedule have differed by chance.
func (s *Sampler) Random() bool { return s.random }

// PromptRunRests reports whether the first outcome is that of the prompt schedule.
func (s *Sampler) PromptRunRests() bool { return s.first.Rests }

// Unsafe reports whether the program has done something that it must not do in the caller's process.
func (s *Sampler) Unsafe() bool {
	return s.polluted || s.abandoned || s.Has(explore.Hang) || s.Has(explore.Leak) || s.Has(explore.Fatal)
}

// Has reports whether a run has shown the problem.
func (s *Sampler) Has(problem explore.Problem) bool {
	return slices.ContainsFunc(s.goals, func(goal string) bool {
		f := s.best[goal].Finding(goal)
		return f != nil && f.Problem == problem
	})
}

// Close ends the workers.
func (s *Sampler) Close() {
	for _, r := range s.runners {
		r.close()
	}
}

// Survives calls System.Trial in a worker. It returns why that ended the process, or "".
func (s *Sampler) Survives(ctx context.Context) string {
	if !s.HasWorkers() {
		return ""
	}
	if trace := s.one(ctx, Job{Trial: true}); len(trace.Findings) > 0 {
		return trace.Findings[0].Message
	}
	return ""
}

// Sample makes runs until there have been so many runs or steps in all. With observe, it makes
// them in one process and looks for a Misfit.
func (s *Sampler) Sample(ctx context.Context, runs, steps int, observe bool) error {
	if s.first == nil {
		if s.first = s.one(ctx, Job{Observe: observe, Announce: true}); s.first.NeedsPromptCalls {
			s.promptCalls = true
			s.first = s.one(ctx, Job{Observe: observe, Announce: true})
		}
		if err := s.take(ctx, Job{Announce: true}, s.first); err != nil {
			return err
		}
		s.checkFreshStart(ctx)
	}
	if !observe && s.HasWorkers() && s.Runs < runs && !s.Stopped {
		s.addWorkers(ctx)
	}
	for s.Runs < runs && s.Steps < steps && !s.Stopped && ctx.Err() == nil {
		affordable := (steps - s.Steps) / (s.Steps/max(s.Runs, 1) + 1)
		jobs := make([]Job, min(runs-s.Runs, maxRound, max(affordable, 2), 4*s.Runs))
		for i := range jobs {
			s.seeds++
			jobs[i] = Job{Seed: s.seeds, Observe: observe && s.Misfit == "", PromptCalls: s.promptCalls}
		}
		for i, trace := range s.round(ctx, jobs) {
			if trace == nil || s.Stopped {
				continue
			}
			if err := s.take(ctx, jobs[i], trace); err != nil {
				return err
			}
		}
		if s.Progress != nil {
			s.Progress()
		}
	}
	s.checkFreshStart(ctx)
	return nil
}

// addWorkers starts one for each core. A test may not be able to run so often at once, and then has fewer.
func (s *Sampler) addWorkers(ctx context.Context) {
	started := make(chan runner)
	wanted := max(0, cmp.Or(s.sys.Options.Workers, min(runtime.GOMAXPROCS(0), maxWorkers))-len(s.runners))
	for range wanted {
		go func() {
			if w := (&worker{call: s.call}); w.start(ctx) == nil {
				started <- w
			} else {
				started <- nil
			}
		}()
	}
	for range wanted {
		if w := <-started; w != nil {
			s.runners = append(s.runners, w)
		}
	}
}

// round deals the jobs out to the runners. A job that was not done has a nil trace.
func (s *Sampler) round(ctx context.Context, jobs []Job) []*Trace {
	traces, n := make([]*Trace, len(jobs)), len(s.runners)
	var group sync.WaitGroup
	for i, r := range s.runners {
		if from, to := i*len(jobs)/n, (i+1)*len(jobs)/n; from < to {
			group.Go(func() { copy(traces[from:to], r.run(ctx, jobs[from:to])) })
		}
	}
	group.Wait()
	return traces
}

func (s *Sampler) one(ctx context.Context, job Job) *Trace {
	job.PromptCalls = s.promptCalls
	return runOne(ctx, s.runners[0], job)
}

// runOne returns an empty, abandoned trace if ctx has ended.
func runOne(ctx context.Context, r runner, job Job) *Trace {
	if ctx.Err() == nil {
		if traces := r.run(ctx, []Job{job}); len(traces) > 0 {
			return traces[0]
		}
	}
	return &Trace{Abandoned: true}
}

// Error returns the trace's Err as an error.
func (t *Trace) Error() error {
	if t.NotModelled {
		return notModelled(t.Err)
	} else if t.Err != "" {
		return errors.New(t.Err)
	}
	return nil
}

type notModelled string

func (e notModelled) Error() string { return string(e) }
func (notModelled) Unwrap() error   { return apiserver.ErrNotModelled }

func (s *Sampler) take(ctx context.Context, job Job, t *Trace) error {
	if err := t.Error(); err != nil {
		return err
	}
	if t.NeedsPromptCalls {
		s.promptCalls = true
		return nil
	}
	if death := t.Finding(Finding{Problem: explore.Fatal}.ID()); death != nil {
		if s.diedOfEarlierRun(death) {
			return nil
		}
		if job.Announce = true; len(t.Steps) == 0 {
			if again := s.one(ctx, job); again.Finding(death.ID()) != nil {
				t = again
			}
		}
	}
	if t.Taken > 0 || len(t.Findings) > 0 {
		s.Runs++
	}
	s.Steps += t.Taken
	s.Misfit = cmp.Or(s.Misfit, t.Misfit)
	s.cut(t.Cut)
	s.abandoned = s.abandoned || t.Abandoned
	if t.Finding(Finding{Problem: explore.Livelock}.ID()) != nil {
		s.livelocks++
	}
	// The runs that would follow one of these are as costly, and tell the same.
	s.Stopped = t.Abandoned || t.Cut != "" || s.livelocks > maxLivelocks ||
		slices.ContainsFunc(t.Findings, func(f Finding) bool { return f.Problem == explore.Divergence || f.Problem == explore.Hang })
	if t.Brief {
		return nil
	}
	for _, goal := range t.goals() {
		switch known, isOutcome := s.best[goal], goal == t.outcome(); {
		case known == nil && isOutcome && s.outcomes == maxKept:
		case known == nil:
			s.best[goal], s.goals = t, append(s.goals, goal)
			if isOutcome {
				s.outcomes++
			}
		case size(t.upTo(goal)) < size(known.upTo(goal)):
			s.best[goal] = t
		}
	}
	return nil
}

func (s *Sampler) cut(why string) {
	if why != "" && !slices.Contains(s.Cuts, why) {
		s.Cuts = append(s.Cuts, why)
	}
}

// Run makes one run more.
func (s *Sampler) Run(ctx context.Context, job Job) error {
	return s.take(ctx, job, s.one(ctx, job))
}

// KeepFirst forgets all runs but the first.
func (s *Sampler) KeepFirst(ctx context.Context) {
	s.best, s.goals, s.outcomes, s.Cuts, s.Runs = map[string]*Trace{}, nil, 0, nil, 0
	_ = s.take(ctx, Job{}, s.first) // It has been taken before.
}

// Found returns a trace for each outcome, and for each finding a trace that has it alone.
func (s *Sampler) Found() (outcomes, findings []*Trace) {
	for _, goal := range s.goals {
		t := *s.best[goal]
		if f := t.Finding(goal); f != nil {
			t.Steps, t.Findings = t.upTo(goal), []Finding{*f}
			findings = append(findings, &t)
		} else {
			outcomes = append(outcomes, &t)
		}
	}
	return outcomes, findings
}

// Replay takes exactly the given steps, in this process.
func Replay(ctx context.Context, sys *System, steps []string) (*Trace, error) {
	p := inProcess{newSimulator(sys)}
	defer p.close()
	trace := runOne(ctx, p, Job{Steps: steps, Exact: true})
	if trace.Abandoned {
		why := trace.Cut
		for _, f := range trace.Findings {
			why = f.Message
		}
		return trace, fmt.Errorf("step %d: %s", len(trace.Steps), cmp.Or(why, "it does not end"))
	}
	return trace, trace.Error()
}

// Summary is the same for two samplers that have the same outcomes, findings and cuts.
func (s *Sampler) Summary() string { return fmt.Sprint(s.goals, s.Cuts) }
