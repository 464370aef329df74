package model

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
)

// begin runs a reconcile or an action from its start.
func (s *step) begin() error {
	if s.blocked() {
		return nil
	}
	s.setWait(s.task, wait{}) // a queue holds a key once, so this run stands for any later one
	return s.walk(&s.task.program.Root, 0)
}

func (s *step) blocked() bool {
	return s.task.owner != nil && slices.ContainsFunc(s.m.hooks.blocks, func(blocks func(*step) bool) bool { return blocks(s) })
}

// A point lies just before an operation of a run.
type point struct {
	// rest is how the run goes on if nothing disturbs it.
	rest []*memo.Trace
	// hook is the index of the fork that is being asked.
	hook int
}

func (p point) next() memo.Op     { return p.rest[0].Op }
func (p point) past() *memo.Trace { return p.rest[0].Parent }
func (p point) end() *memo.Trace  { return p.rest[len(p.rest)-1] }

// proceed goes on with a disturbed draft. Only later forks can strike at the same point.
func (s *step) proceed(p point) error { return s.walk(p.past(), p.hook+1) }

// walk plays the rest of a run, and asks each fork before each operation.
func (s *step) walk(from *memo.Trace, firstHook int) error {
	v, forks := view{s, s.task.owner}, s.m.hooks.forks
	end, err := s.m.Memo.Complete(s.task.program, from, v)
	if err != nil {
		return err
	}
	rest := end.Since(from)
	for i, next := range rest {
		if next.Op.StartsCall {
			s.beforeCall = len(s.writes)
		}
		for hook := firstHook; hook < len(forks); hook++ {
			if err := forks[hook](s, point{rest[i:], hook}); err != nil {
				return err
			}
		}
		if firstHook = 0; s.takesEffect(next.Op) {
			if err := s.checkBetweenWrites(); err != nil {
				return err
			}
		}
		v.Perform(next.Op)
	}
	return s.returns(end.Result)
}

func (s *step) takesEffect(o memo.Op) bool { return o.Kind == memo.Put && s.get(o.Slot.Var) != o.Value }

// returns makes the move in which the user's code comes to its end.
func (s *step) returns(result *memo.Result) error {
	t := s.task.queued
	s.notePanic(t.program, result)
	if err := s.conclude(); err != nil {
		return err
	}
	woken := slices.Contains(s.enqueued, t)
	switch {
	case !result.Failed:
		for _, unlocked := range t.unlocks {
			s.enqueue(unlocked)
		}
	case !result.Again && !woken && s.waitOf(t).due == 0:
		s.setWait(t, wait{gaveUp: true, message: result.Message})
	}
	if result.Again {
		s.enqueue(t)
	} else if result.After > 0 && !woken {
		s.setTimer(t, result.After, true)
	}
	if (result.Again || woken) && !s.changed() {
		s.m.timeMatters()
	}
	mv := s.compile()
	mv.Result, mv.Woken = *result, woken
	s.shared.moves = append(s.shared.moves, mv)
	return nil
}
