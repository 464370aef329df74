package search_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/kcfgtool/kcfgtool/explore"
)

// The files reference*_test.go are a plain search of a toy, with no memo,
// pruning or packing. They share no logic with the product, so they check the
// meaning of delays, faults, time and actions too. This one has a single step.

type plainState struct {
	objects     [toyObjects]int
	actions     [maxToyActions]plainKey
	reconcilers [maxToyReconcilers]plainReconciler
	// processes is indexed by the first reconciler of each.
	processes        [maxToyReconcilers]plainProcess
	clock            time.Duration
	advances, delays int8
}

type plainKey struct {
	pending, gaveUp, requeued bool
	due                       int32 // in seconds
}

type plainReconciler struct {
	keys                                            [2]plainKey
	interleavings, lags, restarts, failures, stalls int8
	paused                                          plainThread
	// stalledUntil is -1 once the longest stall is over.
	stalledUntil int32
	// log holds the latest writes to the stale kind. The last behind of them are unseen.
	log            [3]plainWrite
	logged, behind int8
}

type plainProcess struct {
	crashes, held, age int8
	down, reversed     bool
	backlog            [12]plainWrite
}

type plainWrite struct{ object, old, new int8 }

type plainThread struct {
	running, called   bool
	key, pc, register int8
	// held has, for each kind, the mask of the values that the thread has read or written.
	held [toyObjects / 2]int8
}

func (s *plainState) underWay() bool {
	for i, r := range s.reconcilers {
		if p := s.processes[i]; r.paused.running || r.behind > 0 || r.stalledUntil != 0 || p.down || p.held > 0 {
			return true
		}
	}
	return false
}

func (s *plainState) gaveUp() (tasks []Task) {
	for i, r := range s.reconcilers {
		for key, k := range r.keys {
			if k.gaveUp {
				tasks = append(tasks, Task{Reconciler: fmt.Sprint("r", i), Key: fmt.Sprint(key)})
			}
		}
	}
	return tasks
}

// mayTakeDetours reports whether the search may give a schedule that is not a shortest one.
func (t *toy) mayTakeDetours() bool {
	return t.delays > 0 || slices.ContainsFunc(t.reconcilers, func(r toyReconciler) bool { return r.noDelays || r.faults.Crashes+r.faults.Stalls > 0 })
}

// A plainStep is a step in the making, and then an edge.
type plainStep struct {
	toy       *toy
	at        plainState
	viewer    int // whose cache answers reads, or -1
	notices   [][3]int
	changed   []Key
	findings  []string
	task      Task
	disturbed bool
	woken     bool
	exit      exit
	// The next write reaches these sets of reconcilers and processes late.
	staleFor, lateFor int
}

func (s *plainStep) process(r int) *plainProcess {
	return &s.at.processes[s.toy.reconcilers[r].process]
}

func (s *plainStep) cacheOf(r, object int) *StaleCache {
	if caches := s.toy.reconcilers[r].faults.StaleCaches; len(caches) > 0 && caches[0].Kind[0] == byte('A'+object/2) {
		return &caches[0]
	}
	return nil
}

func (s *plainStep) get(object int) int {
	if s.viewer >= 0 {
		r, p := &s.at.reconcilers[s.viewer], s.process(s.viewer)
		unseen := p.backlog[:p.held]
		if s.cacheOf(s.viewer, object) != nil {
			unseen = r.log[r.logged-r.behind : r.logged]
		}
		for _, w := range unseen {
			if int(w.object) == object {
				return int(w.old)
			}
		}
	}
	return s.at.objects[object]
}

func (s *plainStep) count(object, mask int) (n int) {
	for _, o := range []int{object, object ^ 1} {
		if inMask(mask, s.get(o)) {
			n++
		}
	}
	return n
}

func (s *plainStep) first(object int) int {
	if object &^= 1; s.viewer >= 0 && s.process(s.viewer).reversed {
		object++
	}
	if value := s.get(object); value != 0 {
		return value
	}
	return s.get(object ^ 1)
}

func (s *plainStep) getLive(object int) int { return s.at.objects[object] }
func (s *plainStep) now() time.Duration     { return s.at.clock }
func (s *plainStep) seconds() int32         { return int32(s.at.clock / time.Second) }

func (s *plainStep) anywhere(object, mask int) bool {
	found := inMask(mask, s.getLive(object)) || inMask(mask, s.getLive(object^1))
	for i, r := range s.at.reconcilers {
		found = found || int(r.paused.held[object/2])&mask != 0
		for _, w := range slices.Concat(r.log[:r.logged], s.at.processes[i].backlog[:s.at.processes[i].held]) {
			found = found || int(w.object/2) == object/2 && inMask(mask, int(w.old))
		}
	}
	return found
}

// hold notes the values that an instruction is about to read.
func (th *plainThread) hold(s *plainStep, in instruction) {
	held := &th.held[in.object/2]
	switch in.opcode {
	case load:
		*held |= 1 << s.get(in.object^int(th.key))
	case loadLive:
		*held |= 1 << s.getLive(in.object)
	case countOf:
		*held |= (1<<s.get(in.object) | 1<<s.get(in.object^1)) & int8(in.mask)
	case firstOf:
		*held |= 1<<s.get(in.object) | 1<<s.get(in.object^1)
	}
}

func (s *plainStep) checkInvariants(finalToo bool) {
	viewer := s.viewer
	s.viewer = -1
	for i, inv := range s.toy.invariants {
		if (finalToo || !inv.final) && runToyCode(inv.code, s, 0) == fail {
			s.findings = append(slices.Clip(s.findings), fmt.Sprintf("i%d: no", i))
		}
	}
	s.viewer = viewer
}

func (p *plainProcess) lags(object int) bool {
	return slices.ContainsFunc(p.backlog[:p.held], func(w plainWrite) bool { return int(w.object/2) == object/2 })
}

func (s *plainStep) notify(r, object, value int) {
	s.notices = append(slices.Clip(s.notices), [3]int{r, object, value})
}

func (s *plainStep) put(object, value int) bool {
	w := plainWrite{int8(object), int8(s.at.objects[object]), int8(value)}
	if w.old == w.new {
		return true
	}
	if len(s.changed) > 0 {
		s.checkInvariants(false)
	}
	s.at.objects[object], s.changed = value, append(slices.Clip(s.changed), toyKey(object))
	for i := range s.toy.reconcilers {
		if p := &s.at.processes[i]; p.lags(object) || s.lateFor>>i&1 != 0 {
			p.backlog[p.held] = w
			p.held++
		}
		c, r := s.cacheOf(i, object), &s.at.reconcilers[i]
		if c == nil {
			if !s.process(i).lags(object) {
				s.notify(i, object, value)
			}
			continue
		}
		prompt := r.behind == 0 && s.staleFor>>i&1 == 0
		r.log[r.logged] = w
		r.logged++
		if r.behind++; prompt || int(r.behind) > c.Depth {
			s.deliver(i)
		}
		s.trim(i)
	}
	s.staleFor, s.lateFor = 0, 0
	return true
}

// catchUp shows a process its late writes to the kinds in a mask.
func (s *plainStep) catchUp(process, kinds int) {
	p := &s.at.processes[process]
	old := *p
	p.backlog, p.held = [12]plainWrite{}, 0
	for _, w := range old.backlog[:old.held] {
		if !inMask(kinds, int(w.object/2)) {
			p.backlog[p.held] = w
			p.held++
			continue
		}
		for i, r := range s.toy.reconcilers {
			if r.process == process && s.cacheOf(i, int(w.object)) == nil {
				s.notify(i, int(w.object), int(w.new))
			}
		}
	}
	if p.held == 0 {
		p.age = 0
	}
}

// deliver shows a stale cache its oldest unseen write.
func (s *plainStep) deliver(i int) {
	r := &s.at.reconcilers[i]
	w := r.log[r.logged-r.behind]
	s.notify(i, int(w.object), int(w.new))
	r.behind--
	s.trim(i)
}

func (s *plainStep) trim(i int) {
	r := &s.at.reconcilers[i]
	for _, c := range s.toy.reconcilers[i].faults.StaleCaches {
		for r.logged > r.behind && (int(r.logged) > c.Depth || int(r.restarts) == c.Restarts) {
			r.log, r.logged = [3]plainWrite{r.log[1], r.log[2]}, r.logged-1
		}
	}
}

func (s *plainStep) start(i int) {
	for _, key := range s.toy.reconcilers[i].pending {
		s.at.reconcilers[i].keys[key].pending = true
	}
	s.relist(i)
}

func (s *plainStep) relist(i int) {
	s.viewer = i
	for object := range toyObjects {
		if value := s.get(object); value != 0 {
			s.notify(i, object, value)
		}
	}
}

// setDown crashes a process, or brings it back with nothing in its memory.
func (s *plainStep) setDown(process int, down bool) {
	s.catchUp(process, -1)
	s.at.processes[process].down = down
	for i, spec := range s.toy.reconcilers {
		if r := &s.at.reconcilers[i]; spec.process == process {
			r.keys, r.paused, r.behind = [2]plainKey{}, plainThread{}, 0
			if s.trim(i); !down {
				s.start(i)
			}
		}
	}
}

// crashed returns the step with the process crashed, if that may still happen.
func (s plainStep) crashed(process int) []plainStep {
	if !slices.ContainsFunc(s.toy.reconcilers, func(r toyReconciler) bool {
		return r.process == process && r.faults.Crashes > int(s.at.processes[process].crashes)
	}) || s.at.processes[process].down {
		return nil
	}
	s.disturbed = true
	s.at.processes[process].crashes++
	s.setDown(process, true)
	return []plainStep{s.finished()}
}

func (s *plainStep) setTimer(k *plainKey, after exit, requeued bool) {
	if due := s.seconds() + int32(after.wait()/time.Second); k.due == 0 || due < k.due {
		k.due, k.gaveUp, k.requeued = due, false, requeued
	}
}

func (s plainStep) finished() plainStep {
	for i := range s.toy.reconcilers {
		p := &s.at.processes[i]
		own := s.viewer >= 0 && s.toy.reconcilers[s.viewer].process == i
		if p.held > 0 && slices.ContainsFunc(s.changed, func(k Key) bool { return own || p.lags(2*int(k.Kind[0]-'A')) }) {
			if p.age++; p.age == 5 {
				s.catchUp(i, -1)
			}
		}
	}
	for _, n := range s.notices {
		if s.viewer = n[0]; s.process(n[0]).down {
			continue
		}
		fired := s.toy.reconcilers[n[0]].enqueues(&s, n[1], n[2])
		for _, w := range fired {
			if k := &s.at.reconcilers[n[0]].keys[w.key]; !w.late {
				k.pending = true
				s.woken = s.woken || s.task.Reconciler == fmt.Sprint("r", n[0]) && s.task.Key[0] == byte('0'+w.key)
			} else if !slices.ContainsFunc(fired, func(o toyWatch) bool { return o.key == w.key && !o.late }) {
				s.setTimer(k, after10s, false)
			}
		}
	}
	return s
}

// delayed returns the step with a delay spent, if one is left.
func (s plainStep) delayed() (plainStep, bool) {
	s.disturbed = true
	s.at.delays++
	return s, int(s.at.delays) <= s.toy.delays
}

// run returns every way to go on with the code of reconciler r, or of an action if r is -1.
func (s plainStep) run(r int, code []instruction, th plainThread, mayPause bool) (steps []plainStep) {
	s.viewer = r
	for ; int(th.pc) < len(code); th.pc++ {
		in, register := code[th.pc], int(th.register)
		writes := in.opcode == save && in.table[register] >= 0
		if calls := writes || in.opcode < clock; calls && r >= 0 {
			if mayPause && th.called {
				steps = append(steps, s.interrupted(r, th)...)
			}
			if other, ok := s.delayed(); ok && (in.opcode == firstOf || in.opcode == countOf) && !s.toy.reconcilers[r].noDelays && s.count(in.object, 6) == 2 &&
				(in.opcode == firstOf || s.count(in.object, in.mask) == 2) {
				other.process(r).reversed = !other.process(r).reversed
				steps = append(steps, other.run(r, code, th, false)...)
			}
			th.called, mayPause = true, true
			th.hold(&s, in)
		}
		if writes {
			return append(steps, s.save(r, code, th)...)
		}
		if in.step(&s, int(th.key), &register) {
			s.exit = in.exit
			break
		}
		th.register = int8(register)
	}
	return append(steps, s.returned(r, th))
}

func (s plainStep) interrupted(r int, th plainThread) []plainStep {
	if spec := s.toy.reconcilers[r]; int(s.at.reconcilers[r].interleavings) < spec.faults.Interleavings {
		s.disturbed = true
		s.at.reconcilers[r].interleavings++
	} else if late, ok := s.delayed(); ok && !spec.noDelays {
		s = late
	} else {
		return nil
	}
	s.at.reconcilers[r].paused = th
	return []plainStep{s.finished()}
}

func (s plainStep) save(r int, code []instruction, th plainThread) (steps []plainStep) {
	in := code[th.pc]
	object, value := in.object^int(th.key), in.table[th.register]
	th.pc++
	goOn := func(s plainStep, failed bool) {
		if failed && !in.careless {
			s.exit = fail
			steps = append(steps, s.returned(r, th))
		} else {
			steps = append(steps, s.run(r, code, th, true)...)
		}
	}
	ways := []plainStep{s}
	if r >= 0 && int(s.at.reconcilers[r].failures) < s.toy.reconcilers[r].faults.APIErrors {
		s.disturbed = true
		s.at.reconcilers[r].failures++
		goOn(s, true)
		ways = append(ways, s)
	}
	th.held[object/2] |= 1 << value
	for timedOut, way := range ways {
		if way.at.objects[object] == value {
			goOn(way, timedOut == 1)
			continue
		}
		for _, next := range way.lagChoices(object) {
			if next.put(object, value); r >= 0 {
				steps = append(steps, next.crashed(s.toy.reconcilers[r].process)...)
			}
			goOn(next, timedOut == 1)
		}
	}
	return steps
}

func (s plainStep) returned(r int, th plainThread) plainStep {
	if s = s.finished(); r < 0 {
		return s
	}
	switch k := &s.at.reconcilers[r].keys[th.key]; {
	case s.exit == again || s.exit == fail || s.exit == panics:
		k.pending = true
	case s.woken || s.exit == done:
	case s.exit == failForGood:
		k.gaveUp = k.due == 0
	default:
		s.setTimer(k, s.exit, true)
	}
	if s.exit == panics {
		s.findings = append(slices.Clip(s.findings), fmt.Sprintf("reconciler r%d %d panics: no", r, th.key))
	}
	return s
}

func (s plainStep) lagChoices(object int) []plainStep {
	choices := []plainStep{s}
	for i := range s.toy.reconcilers {
		c, r, p := s.cacheOf(i, object), s.at.reconcilers[i], s.at.processes[i]
		for _, way := range choices {
			if c != nil && r.behind == 0 && int(r.lags) < c.Lags {
				way.disturbed, way.staleFor = true, way.staleFor|1<<i
				way.at.reconcilers[i].lags++
				choices = append(choices, way)
			}
		}
		for _, way := range choices {
			if late, ok := way.delayed(); ok && s.toy.reconcilers[i].process == i && !s.toy.reconcilers[i].noDelays && !p.down && !p.lags(object) {
				late.lateFor |= 1 << i
				choices = append(choices, late)
			}
		}
	}
	return choices
}
