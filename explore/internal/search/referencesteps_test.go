package search_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/kcfgtool/kcfgtool/explore"
)

// steps returns all steps of a state, and whether it is converged.
func (t *toy) steps(from plainState) (steps []plainStep, converged bool) {
	begin := plainStep{toy: t, at: from, viewer: -1}
	moves := func(s plainStep) bool { return !s.disturbed && s.at != from }
	for i := range t.reconcilers {
		steps = slices.Concat(steps, begin.reconciles(i), begin.cacheSteps(i), begin.processSteps(i))
	}
	busy := slices.ContainsFunc(steps, moves)
	steps = slices.Concat(steps, begin.actions(false), begin.stalls(), begin.clockDelays())
	if busy {
		return steps, false
	}
	if !slices.ContainsFunc(steps, moves) {
		steps = append(steps, begin.actions(true)...)
	}
	tick, waits := begin.tick()
	if waits && from.advances < toyAdvances {
		steps = append(steps, tick)
	}
	return steps, !waits && !slices.ContainsFunc(steps, moves)
}

func (s plainStep) as(reconciler, key string) plainStep {
	s.task = Task{Reconciler: reconciler, Key: key}
	return s
}

func (s plainStep) reconciles(i int) (steps []plainStep) {
	name, code, r := fmt.Sprint("r", i), s.toy.reconcilers[i].code, s.at.reconcilers[i]
	if r.stalledUntil != 0 {
		return nil
	}
	if r.paused.running {
		s.at.reconcilers[i].paused = plainThread{}
		return s.as(name, fmt.Sprint(r.paused.key, " (resumed)")).run(i, code, r.paused, false)
	}
	for key, k := range r.keys {
		if next := s.as(name, fmt.Sprint(key)); k.pending {
			next.at.reconcilers[i].keys[key] = plainKey{}
			steps = append(steps, next.run(i, code, plainThread{running: true, key: int8(key)}, true)...)
		}
	}
	return steps
}

func (s plainStep) cacheSteps(i int) (steps []plainStep) {
	r := s.at.reconcilers[i]
	if next := s; r.behind > 0 {
		next.deliver(i)
		steps = append(steps, next.finished())
	}
	for behind := r.behind + 1; behind <= r.logged && !r.paused.running && !s.process(i).down; behind++ {
		next := s
		next.disturbed, next.at.reconcilers[i].behind = true, behind
		next.at.reconcilers[i].restarts++
		next.trim(i)
		next.relist(i)
		steps = append(steps, next.finished())
	}
	return steps
}

func (s plainStep) processSteps(i int) []plainStep {
	steps := s.crashed(i)
	if next := s; s.at.processes[i].down {
		next.setDown(i, false)
		steps = append(steps, next.finished())
	}
	for kind := range toyObjects / 2 {
		if next := s; s.at.processes[i].lags(2 * kind) {
			next.catchUp(i, 1<<kind)
			steps = append(steps, next.finished())
		}
	}
	return steps
}

func (s plainStep) actions(atRest bool) (steps []plainStep) {
	for i, a := range s.toy.actions {
		if !s.at.actions[i].pending || a.atRest != atRest {
			continue
		}
		for _, next := range s.as("user:", fmt.Sprint("a", i)).run(-1, a.code, plainThread{}, false) {
			if next.at.actions[i].pending = next.exit == fail; next.exit != fail && i+1 < len(s.toy.actions) && s.toy.actions[i+1].after {
				next.at.actions[i+1].pending = true
			}
			steps = append(steps, next)
		}
	}
	return steps
}

func (s plainStep) stalls() (steps []plainStep) {
	for i, spec := range s.toy.reconcilers {
		next := s
		switch r := &next.at.reconcilers[i]; {
		case r.stalledUntil != 0:
			r.stalledUntil = 0
		case int(r.stalls) < spec.faults.Stalls:
			next.disturbed, r.stalls, r.stalledUntil = true, r.stalls+1, s.seconds()+24*60*60
		default:
			continue
		}
		steps = append(steps, next)
	}
	return steps
}

func (s plainStep) clockDelays() (steps []plainStep) {
	s, ok := s.delayed()
	if !ok {
		return nil
	}
	second := s
	second.at.clock += time.Second
	for i, spec := range s.toy.reconcilers {
		for key, k := range s.at.reconcilers[i].keys {
			if early := s; k.requeued && !spec.noDelays {
				early.at.reconcilers[i].keys[key] = plainKey{pending: true}
				steps = append(steps, early)
			}
		}
	}
	second.fireTimers()
	return append(steps, second)
}

func (s *plainStep) fireTimers() {
	for i := range s.at.reconcilers {
		r := &s.at.reconcilers[i]
		for key, k := range r.keys {
			if k.due > 0 && k.due <= s.seconds() {
				r.keys[key] = plainKey{pending: true}
			}
		}
		if r.stalledUntil > 0 && r.stalledUntil <= s.seconds() {
			r.stalledUntil = -1
		}
	}
}

type plainRun struct {
	exit    exit
	writes  int
	objects [toyObjects]int
}

// runAt runs some code at a time, and keeps nothing of it.
func (s plainStep) runAt(seconds int32, viewer int, code []instruction, key int) plainRun {
	s.viewer, s.at.clock = viewer, time.Duration(seconds)*time.Second
	e := runToyCode(code, &s, key)
	if e == panics {
		e = fail
	}
	return plainRun{e, len(s.changed), s.at.objects}
}

// tick lets time pass until a poll or retry has an effect. Toys see no difference between times after 30 s.
func (s plainStep) tick() (plainStep, bool) {
	const never = 1 << 30
	first := int32(never)
	poll := func(start, period int32, idle plainRun, run func(int32) plainRun) {
		for at := start; at < first && at <= max(start, 30)+period; at += period {
			if run(at) != idle {
				first = at
			}
		}
	}
	periods := map[*plainKey]int32{}
	for i, spec := range s.toy.reconcilers {
		r := &s.at.reconcilers[i]
		if r.stalledUntil > 0 {
			first = min(first, r.stalledUntil)
		}
		for key := range r.keys {
			k, run := &r.keys[key], func(at int32) plainRun { return s.runAt(at, i, spec.code, key) }
			if k.pending && r.stalledUntil == 0 {
				poll(s.seconds()+1, 1, run(s.seconds()), run)
			}
			if k.due == 0 {
				continue
			}
			if idle := run(k.due); idle.writes > 0 || idle.exit.wait() == 0 || r.stalledUntil != 0 {
				first = min(first, k.due)
			} else {
				periods[k] = int32(idle.exit.wait() / time.Second)
				poll(k.due, periods[k], idle, run)
			}
		}
	}
	for i, a := range s.toy.actions {
		run := func(at int32) plainRun { return s.runAt(at, -1, a.code, 0) }
		if idle := run(s.seconds()); s.at.actions[i].pending && !a.atRest && idle.exit == fail {
			poll(s.seconds()+1, 1, idle, run)
		}
	}
	if first == never {
		return s, false
	}
	for k, period := range periods {
		for k.due < first {
			k.due, k.requeued = k.due+period, true
		}
	}
	s.at.clock, s.at.advances = time.Duration(first)*time.Second, s.at.advances+1
	s.fireTimers()
	return s, true
}
