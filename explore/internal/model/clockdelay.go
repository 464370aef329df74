package model

import "time"

// addClockDelays adds the two delays in which time races with work: a second passes, or the
// timer that a reconcile asked for fires early, as any resync or stray event makes it.
func (m *Model) addClockDelays() {
	if m.delays.limit == 0 {
		return
	}
	m.newStandingTask(Name{}, GlobalTask, func(s *step) error {
		if s.left(m.delays) == 0 {
			return nil
		}
		for _, t := range m.clock.waiting {
			if t.owner != nil && !t.owner.spec.NoDelays && s.waitOf(t).requeued {
				early := s.spend(m.delays)
				early.name, early.subject = "the timer of "+t.Name.String()+" fires early", t
				early.fire(t)
				if err := early.finish(); err != nil {
					return err
				}
			}
		}
		s = s.spend(m.delays)
		s.name = "a second passes"
		now := s.instant()
		now.time += time.Second
		s.setInstant(now)
		for _, t := range m.clock.waiting {
			if due := s.waitOf(t).due; due > 0 && due <= now.time {
				s.fire(t)
			}
		}
		return s.finish()
	})
}
