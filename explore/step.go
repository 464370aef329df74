package explore

import "time"

// A move is one way in which a task can run: without faults, or with some.
type move struct {
	patches patches
	fault   bool
	// repeatsShape is set if it writes a value that has the shape of an earlier one.
	repeatsShape bool

	task     *task
	step     Step
	wait     time.Duration
	writes   []*variable
	enqueues taskSet
	findings []finding
}

// A stepper works out all moves of one task in one state. This is the slow
// path, whose result is kept as a transition.
type stepper struct {
	task  *task
	moves []*move
}

func (s *stepper) run(w *world) error {
	switch t := s.task; t.kind {
	case reconcileTask, actionTask:
		if w.busy(t) {
			return nil
		}
		return s.walk(w, &t.program.root, nil)
	case resumeTask:
		from := w.resume(t.twin)
		return s.walk(w, from, from)
	case invariantTask:
		return s.check(w)
	case deliverTask:
		w.catchUp(t.cache)
		return s.finish(w, &verdict{})
	default:
		return s.restarts(w)
	}
}

// walk plays the rest of a run on w, and branches off wherever a fault can strike.
func (s *stepper) walk(w *world, from, resumedAt *trace) error {
	p := s.task.program
	end, err := w.complete(p, from, w)
	if err != nil {
		return err
	}
	rest := end.since(from)
	for i, next := range rest {
		if next.op.startsCall {
			if err := s.crash(w, next.parent); err != nil {
				return err
			}
			if next.parent != resumedAt {
				if err := s.interrupt(w, rest[i:]); err != nil {
					return err
				}
			}
		}
		if next.op.kind == putOp {
			if err := s.lag(w, next, resumedAt); err != nil {
				return err
			}
		}
		w.perform(next.op, p.owner)
	}
	if err := s.crash(w, end); err != nil {
		return err
	}
	w.notePanic(p, end.end)
	if !end.end.failed {
		for _, t := range s.task.unlocks {
			w.enqueue(t)
		}
	}
	return s.finish(w, end.end)
}

func (s *stepper) check(w *world) error {
	result, err := w.observe(s.task.program)
	if err != nil {
		return err
	}
	if result.panicked {
		w.notePanic(s.task.program, result)
	} else if result.failed {
		w.findings = append(w.findings, finding{problem: Violation, message: s.task.Key + ": " + result.message})
	}
	return s.finish(w, &verdict{Requeue: Requeue{Again: true}})
}

// queued returns the task that stands for this one in the queue.
func (s *stepper) queued() *task {
	if s.task.kind == resumeTask {
		return s.task.twin
	}
	return s.task
}

func (s *stepper) finish(w *world, result *verdict) error {
	if err := w.dispatch(); err != nil {
		return err
	}
	if result.Again {
		w.enqueue(s.queued())
	}
	mv := w.compile(s.task)
	mv.wait, mv.step.Failed, mv.step.Error = result.After, result.failed, result.message
	s.moves = append(s.moves, mv)
	return nil
}
