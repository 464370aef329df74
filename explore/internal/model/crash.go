package model

import "slices"

// A crash kills a process, between two steps or between two writes of a
// reconcile. It loses its queues, its timers and the events until it restarts.
type crash struct {
	process *process
	budget  budget
	restart *Task
}

func (m *Model) addCrashes() {
	for _, p := range m.processes {
		limit := slices.MaxFunc(p.reconcilers, func(a, b *reconciler) int { return a.spec.Crashes - b.spec.Crashes }).spec.Crashes
		if limit == 0 {
			continue
		}
		c := &crash{process: p, budget: m.newGlobalBudget(p.name+" crashes", limit)}
		p.down = m.newTransient(p.name+" is down", nil)
		m.newStandingTask(Name{p.name, "crashes"}, GlobalTask, c.betweenSteps)
		c.restart = m.newTask(&Task{Name: Name{p.name, "restarts"}, Kind: GlobalTask, run: c.comeBack})
		m.hooks.forks = append(m.hooks.forks, c.betweenWrites)
	}
}

func (s *step) isDown(p *process) bool { return p.down != nil && s.get(p.down) != 0 }

// processGrew drops the transitions that may hold a crash, which must lose the new task too.
func (m *Model) processGrew(p *process) {
	if p.down != nil {
		m.forget(func(t *Task) bool { return t.Kind == GlobalTask || t.owner != nil && t.owner.process == p })
	}
}

func (c *crash) betweenSteps(s *step) error {
	if s.left(c.budget) == 0 || s.isDown(c.process) {
		return nil
	}
	return c.strike(s.spend(c.budget))
}

// betweenWrites leaves out the points after the last write, which are as good as the end of the step.
func (c *crash) betweenWrites(s *step, p point) error {
	r := s.task.owner
	if r == nil || r.process != c.process || !p.next().StartsCall || len(s.writes) == 0 || p.end().Puts == p.past().Puts || s.left(c.budget) == 0 {
		return nil
	}
	for t := p.past(); t.Calls == p.past().Calls; t = t.Parent {
		if t.Op.Slot == s.writes[len(s.writes)-1].Slot && t.Puts > t.Parent.Puts {
			if s = s.spend(c.budget); s.note("crashes after write %d", t.Puts) {
				return c.strike(s)
			}
			break
		}
	}
	return nil
}

func (c *crash) strike(s *step) error {
	s.set(c.process.down, 1)
	s.dequeued = append(s.dequeued, c.process.tasks...)
	for _, t := range c.process.tasks {
		if t.wait == nil {
			continue
		}
		// Clearing every timer must not make the reconcile that crashes conflict with all others.
		d, id := s.shared, t.wait.variable.ID
		unused := !d.seen.Has(id) || d.wiped.Has(id)
		if s.setWait(t, wait{}); unused {
			d.wiped.Add(id)
		}
	}
	c.wipe(s)
	s.enqueue(c.restart)
	return s.finish()
}

func (c *crash) comeBack(s *step) error {
	s.set(c.process.down, 0)
	c.wipe(s)
	for _, r := range c.process.reconcilers {
		s.start(r)
	}
	return s.finish()
}

func (c *crash) wipe(s *step) {
	for _, hook := range s.m.hooks.onCrash {
		hook(s, c.process)
	}
}

// drop takes a task out of the queue, even if this step has put it there.
func (s *step) drop(t *Task) {
	if t != nil {
		s.dequeued = append(s.dequeued, t)
		s.enqueued = slices.DeleteFunc(slices.Clone(s.enqueued), func(u *Task) bool { return u == t })
	}
}
