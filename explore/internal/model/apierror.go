package model

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
)

// addAPIErrors lets a request be refused, or take effect and report a timeout.
func (m *Model) addAPIErrors() {
	for _, r := range m.reconcilers {
		if r.spec.APIErrors == 0 {
			continue
		}
		b := m.newBudget(r.spec.Name+" API errors", r.spec.APIErrors)
		m.hooks.forks = append(m.hooks.forks, func(s *step, p point) error {
			if s.task.owner != r || p.next().Kind != memo.Request || s.left(b) == 0 {
				return nil
			}
			call := p.rest[0].Calls
			if err := s.fail(p, b, memo.Refused, "call %d fails"); err != nil {
				return err
			}
			if slices.ContainsFunc(p.rest, func(t *memo.Trace) bool { return t.Calls == call && t.Op.Kind == memo.Put }) {
				return s.fail(p, b, memo.TimedOut, "call %d takes effect and times out")
			}
			return nil
		})
	}
}

func (s *step) fail(p point, b budget, delivery memo.Delivery, note string) error {
	if s = s.spend(b); !s.note(note, p.rest[0].Calls) {
		return nil
	}
	s.delivery = delivery
	return s.proceed(p)
}
