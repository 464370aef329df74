package model

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A Rest says what time does to a state in which no reconciler has work. With
// neither field set, it changes nothing.
type Rest struct {
	// Tick leads to the first moment at which a timer or a retry has an effect.
	Tick *Move
	// OutOfTime is the task that would have one, if the clock had an advance left.
	OutOfTime *Task
}

// TickPrefix begins the name of a tick.
const TickPrefix = "time passes: "

// never is beyond any timer that a search waits for.
const never = 100 * 365 * 24 * time.Hour

func (m *Model) horizon() time.Duration { return min(cmp.Or(m.spec.Horizon, never), never) }

func restKey(s state.Row) string {
	for len(s) > 0 && s[len(s)-1] == 0 {
		s = s[:len(s)-1]
	}
	key := make([]byte, 0, 8*len(s))
	for _, word := range s {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return string(key)
}

var timeless Rest

// KnownRest is Rest for readers. It returns nil if that has yet to be called.
// The transitions of the state's pending tasks must be known.
func (m *Model) KnownRest(s state.Row) *Rest {
	if !m.clock.matters {
		return &timeless
	}
	return m.clock.rests[restKey(s)]
}

// Rest works out what time does to s.
func (m *Model) Rest(row state.Row) (*Rest, error) {
	if rest := m.KnownRest(row); rest != nil {
		return rest, nil
	}
	s := m.newStep(nil, row)
	pollers, err := s.pollers()
	if err != nil {
		return nil, err
	}
	first, cause := m.horizon()+1, (*Task)(nil)
	for _, p := range pollers {
		at, err := p.firstEffect(first)
		if err != nil {
			return nil, err
		}
		if at < first {
			first, cause = at, p.task
		}
	}
	rest := new(Rest)
	if cause != nil && s.instant().advances >= m.spec.Advances {
		rest.OutOfTime = cause
	} else if cause != nil {
		rest.Tick = s.tick(first, pollers)
	}
	m.clock.rests[restKey(row)] = rest
	return rest, nil
}

// tick moves the clock on. The pollers that it passes over have run, to no effect.
func (s *step) tick(to time.Duration, pollers []*poller) *Move {
	now := s.instant()
	s.name = TickPrefix + (to - now.time).String()
	s.setInstant(instant{to, now.advances + 1})
	for _, p := range pollers {
		if !p.hasTimer || p.start > to {
			continue
		}
		if p.period == 0 || (to-p.start)%p.period == 0 {
			s.fire(p.task)
		} else {
			s.setWait(p.task, wait{due: p.poll((to-p.start)/p.period + 1), requeued: true})
		}
	}
	return s.compile()
}

// pollers returns the tasks that have a timer, and those that are retried to no effect, the soonest first.
func (s *step) pollers() (pollers []*poller, err error) {
	for id := range s.m.Layout.PendingIn(s.base).All() {
		if t := s.m.Tasks[id]; t.Kind == ReconcileTask || t.Kind == ActionTask && !t.AtRest {
			p, err := s.retrying(t)
			if err != nil {
				return nil, err
			}
			if p != nil {
				pollers = append(pollers, p)
			}
		}
	}
	sleepers, err := s.sleepers(s.m.horizon())
	pollers = append(pollers, sleepers...)
	slices.SortFunc(pollers, func(a, b *poller) int { return cmp.Or(cmp.Compare(a.start, b.start), a.task.Name.Compare(b.task.Name)) })
	return pollers, err
}

// sleepers returns the tasks whose timers are due by the given time.
func (s *step) sleepers(by time.Duration) (pollers []*poller, err error) {
	for _, t := range s.m.clock.waiting {
		if due := s.waitOf(t).due; due > 0 && due <= by {
			p := &poller{step: s, task: t, hasTimer: true, start: due}
			if pollers = append(pollers, p); due < by || s.m.replaying == "" {
				err = cmp.Or(err, p.findPeriod())
			}
		}
	}
	return pollers, err
}
