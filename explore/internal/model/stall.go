package model

import "time"

// LongestStall stands for any length of time. A stall can also end before, and after any timer.
const LongestStall = 24 * time.Hour

// addStalls lets time pass while a reconciler does nothing.
func (m *Model) addStalls() {
	for _, r := range m.reconcilers {
		if r.spec.Stalls == 0 {
			continue
		}
		b, stalled := m.newGlobalBudget(r.spec.Name+" stalls", r.spec.Stalls), m.newTransient(r.spec.Name+" is stalled", nil)
		t := m.newStandingTask(Name{r.spec.Name, "stalls"}, GlobalTask, func(s *step) error {
			switch {
			case s.get(stalled) != 0:
				s.name = r.spec.Name + " goes on"
				s.set(stalled, 0)
				s.setWait(s.task, wait{})
			case s.left(b) > 0:
				s = s.spend(b)
				s.set(stalled, 1)
				s.setTimer(s.task, LongestStall, false)
			default:
				return nil
			}
			return s.finish()
		})
		m.Patient.Add(t.ID)
		m.hooks.blocks = append(m.hooks.blocks, func(s *step) bool { return s.task.owner == r && s.get(stalled) != 0 })
	}
}
