package model

import "time"

// A poller is a task that runs again and again while the system is at rest.
// The clock skips the polls that change nothing, so they use up no advances.
type poller struct {
	step     *step
	task     *Task
	hasTimer bool
	// It runs at start, and then once in each period. That is zero if its first run has an effect.
	start, period time.Duration
	// idle is what a poll does that has no effect.
	idle behaviour
}

// A behaviour is what a run does, in outline.
type behaviour struct {
	writes                 int
	changes, again, failed bool
	after                  time.Duration
}

// behaviourAt runs t in a dry run, at a given time.
func (s *step) behaviourAt(t *Task, at time.Duration) (behaviour, error) {
	dry := &step{m: s.m, task: t, base: s.base, at: at}
	v, p := view{dry, t.owner}, t.program
	end, err := s.m.Memo.Complete(p, &p.Root, v)
	if err != nil {
		return behaviour{}, err
	}
	for _, next := range end.Since(&p.Root) {
		v.Perform(next.Op)
	}
	return behaviour{len(dry.writes), dry.changed(), end.Result.Again, end.Result.Failed, end.Result.After}, nil
}

func (p *poller) findPeriod() error {
	if p.task.program == nil || (&step{m: p.step.m, task: p.task, base: p.step.base}).blocked() {
		return nil
	}
	b, err := p.step.behaviourAt(p.task, p.start)
	if b == (behaviour{after: b.after}) {
		p.period, p.idle = min(b.after, never/2), b
	}
	return err
}

// retrying returns nil unless the pending task runs and leaves the state as it is. Its back-off is taken to be a second.
func (s *step) retrying(t *Task) (*poller, error) {
	tr, err := s.m.Transition(t, s.base)
	if err != nil || tr.Plain == nil || tr.Plain.Patches.Change(s.m.Layout.Pad(s.base)) {
		return nil, err
	}
	b, err := s.behaviourAt(t, s.now())
	return &poller{step: s, task: t, start: s.now() + time.Second, period: time.Second, idle: b}, err
}

func (p *poller) poll(n time.Duration) time.Duration { return p.start + n*p.period }

// firstEffect returns the time of the first poll that is not idle, or limit if
// there is none before. It tries a sample of the polls, and then bisects.
func (p *poller) firstEffect(limit time.Duration) (time.Duration, error) {
	if p.period == 0 || p.start >= limit {
		return min(p.start, limit), nil
	}
	last := (limit - 1 - p.start) / p.period
	idle, active := time.Duration(-1), last+1
	for n := time.Duration(0); idle+1 < active; {
		b, err := p.step.behaviourAt(p.task, p.poll(n))
		if err != nil {
			return 0, err
		}
		if b == p.idle {
			idle = n
		} else {
			active = n
		}
		if n = (idle + active) / 2; active > last {
			if idle*p.period > PollYears*365*day {
				break
			}
			n = min(last, idle+p.stride(idle))
		}
	}
	return min(p.poll(active), limit), nil
}

// The sample of a poller's runs: its first FirstPolls, or all within a horizon;
// then one an hour for a day, one a day for a month, and ever fewer for PollYears.
const (
	FirstPolls = 8
	PollYears  = 10

	pollsInHorizon = 2000
	day            = 24 * time.Hour
)

func (p *poller) stride(n time.Duration) time.Duration {
	if n < FirstPolls || p.step.m.spec.Horizon > 0 && n < pollsInHorizon {
		return 1
	}
	gap := n * p.period
	if gap < day {
		gap = min(gap, time.Hour)
	} else if gap < 31*day {
		gap = day
	}
	return max(1, gap/p.period)
}
