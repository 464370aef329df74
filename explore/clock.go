package explore

import "time"

type clockValue struct {
	now      time.Duration
	advances int
}

// A tick is an advance of the clock from one of its values.
type tick struct {
	from uint32
	by   time.Duration
}

const tickPrefix = "time passes: "

func (m *model) tickMove(t tick) *move {
	mv := m.ticks[t]
	if mv == nil {
		from := m.times.values[t.from]
		to := clockValue{from.now + t.by, from.advances + 1}
		id, _ := m.times.intern(to, to)
		mv = &move{step: Step{Name: tickPrefix + t.by.String()}}
		m.assign(&mv.patches, m.clock, id)
		m.ticks[t] = mv
	}
	return mv
}

// later returns s with its clock moved on.
func (m *model) later(s state, by time.Duration) state {
	return m.after(s, m.tickMove(tick{m.clock.in(m.pad(s)), by}).patches)
}
