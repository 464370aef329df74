package model

import (
	"time"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

type clock struct {
	variable *state.Variable
	instants state.Domain[instant, instant]
	// waiting lists the tasks that have a wait variable.
	waiting []*Task
	rests   map[string]*Rest
	// matters is set once any task has been seen to wait for time.
	matters bool
}

type instant struct {
	time time.Duration
	// advances counts how often time has passed at rest.
	advances int
}

// A wait is what became of a task that left the queue unfinished: it has a
// timer, or it gave up after an error. Its next run clears either.
type wait struct {
	due time.Duration
	// requeued is set if the task asked for the timer itself, and not a watch.
	requeued bool
	gaveUp   bool
	message  string
}

type waitVariable struct {
	variable *state.Variable
	values   state.Domain[wait, wait]
}

func (m *Model) addClock() {
	m.clock = clock{variable: m.Layout.NewVariable(), rests: map[string]*Rest{}}
	m.footprints.ignored.Add(m.clock.variable.ID)
	m.clock.instants.Intern(instant{}, instant{})
}

// timeMatters lets time pass before a pending action. Until a task waits for
// time none can pass, and a search may treat actions like reconciles.
func (m *Model) timeMatters() {
	if m.clock.matters {
		return
	}
	m.clock.matters = true
	for _, t := range m.Tasks {
		if t.Kind == ActionTask {
			m.Patient.Add(t.ID)
			m.footprints.growths++
		}
	}
}

func (s *step) instant() instant { return s.m.clock.instants.Values[s.get(s.m.clock.variable)] }

func (s *step) setInstant(now instant) {
	id, _ := s.m.clock.instants.Intern(now, now)
	s.set(s.m.clock.variable, id)
}

func (s *step) now() time.Duration {
	if s.at > 0 {
		return s.at
	}
	return s.instant().time
}

func (s *step) waitOf(t *Task) wait {
	if t.wait == nil {
		return wait{}
	}
	return t.wait.values.Values[s.get(t.wait.variable)]
}

func (s *step) setWait(t *Task, w wait) {
	if t.wait == nil {
		if w == (wait{}) {
			return
		}
		s.m.addWait(t)
	}
	id, _ := t.wait.values.Intern(w, w)
	s.set(t.wait.variable, id)
}

// addWait gives a task its variable only now, since most never need one.
func (m *Model) addWait(t *Task) {
	t.wait = new(waitVariable)
	t.wait.values.Intern(wait{}, wait{})
	t.wait.variable = m.newVariable(t.Name.String(), func(value uint32) any {
		w := t.wait.values.Values[value]
		if w.gaveUp {
			return "gave up: " + w.message
		}
		if w.requeued {
			return "requeued for " + w.due.String()
		}
		return "due at " + w.due.String()
	})
	m.clock.waiting = append(m.clock.waiting, t)
	m.forget(func(u *Task) bool { return u.queued == t || u.Kind == GlobalTask })
	if t.owner != nil {
		m.processGrew(t.owner.process)
	}
}

// setTimer keeps the earlier of two timers.
func (s *step) setTimer(t *Task, after time.Duration, requeued bool) {
	s.m.timeMatters()
	due := s.now() + min(after, never/2)
	if old := s.waitOf(t).due; old == 0 || due < old {
		s.setWait(t, wait{due: due, requeued: requeued})
	}
}

func (s *step) fire(t *Task) {
	s.setWait(t, wait{})
	s.enqueue(t)
}

// A Failure is the last error of a task in an outcome.
type Failure struct {
	Task    Name
	Message string
}

// Waiting returns the tasks that have a timer in s, and those that gave up.
func (m *Model) Waiting(row state.Row) (timers []Name, gaveUp []Failure) {
	s := &step{m: m, base: row}
	for _, t := range m.clock.waiting {
		if w := s.waitOf(t); w.gaveUp {
			gaveUp = append(gaveUp, Failure{t.Name, w.message})
		} else if w.due > 0 {
			timers = append(timers, t.Name)
		}
	}
	return timers, gaveUp
}
