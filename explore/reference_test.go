package explore

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// This file is a plain search of a toy, with no memo, pruning or packing. It
// shares no logic with the package, so it checks the meaning of faults, time
// and actions too.

type plainState struct {
	objects     [toyObjects]int
	actions     [maxToyActions]bool
	reconcilers [maxToyReconcilers]plainReconciler
	clock       time.Duration
	advances    int
}

type plainReconciler struct {
	pending                                [2]bool
	crashes, interleavings, lags, restarts int8
	paused                                 plainThread
	// log holds the latest writes to the stale kind. The last behind of them are unseen.
	log            [3]plainWrite
	logged, behind int8
}

type plainWrite struct{ object, old, new int8 }

type plainThread struct {
	running, called, wrote bool
	key, pc, register      int8
	// held has, for each kind, the mask of the values that the thread has read or written.
	held [toyObjects / 2]int8
}

// A plainStep is a step in the making, and then an edge.
type plainStep struct {
	*toy
	plainState
	viewer  int // whose cache answers reads, or -1
	notices [][3]int
	changed []Key
	task    Task
	fault   bool
	exit    exit
	// lagging is the set of reconcilers that the next write reaches late.
	lagging int
}

func (s *plainStep) cacheOf(r, object int) *StaleCache {
	if r >= 0 && len(s.toy.reconcilers[r].faults.StaleCaches) > 0 {
		if c := &s.toy.reconcilers[r].faults.StaleCaches[0]; c.Kind[0] == byte('A'+object/2) {
			return c
		}
	}
	return nil
}

func (s *plainStep) get(object int) int {
	value := s.plainState.objects[object]
	if s.viewer >= 0 {
		r := &s.plainState.reconcilers[s.viewer]
		for i := r.logged - 1; i >= r.logged-r.behind; i-- {
			if int(r.log[i].object) == object {
				value = int(r.log[i].old)
			}
		}
	}
	return value
}

func (s *plainStep) count(object, mask int) (n int) {
	for _, o := range []int{object, object ^ 1} {
		if inMask(mask, s.get(o)) {
			n++
		}
	}
	return n
}

func (s *plainStep) getLive(object int) int { return s.plainState.objects[object] }

func (s *plainStep) anywhere(object, mask int) bool {
	found := inMask(mask, s.getLive(object)) || inMask(mask, s.getLive(object^1))
	for _, r := range s.plainState.reconcilers {
		found = found || int(r.paused.held[object/2])&mask != 0
		for _, w := range r.log[:r.logged] {
			found = found || int(w.object/2) == object/2 && inMask(mask, int(w.old))
		}
	}
	return found
}

// hold notes the values that an instruction is about to read or write.
func (th *plainThread) hold(s *plainStep, in instruction) {
	held := &th.held[in.object/2]
	switch in.opcode {
	case load:
		*held |= 1 << s.get(in.object^int(th.key))
	case loadLive:
		*held |= 1 << s.getLive(in.object)
	case countOf:
		*held |= (1<<s.get(in.object) | 1<<s.get(in.object^1)) & int8(in.mask)
	case save:
		*held |= 1 << in.table[th.register]
	}
}

func (s *plainStep) now() time.Duration { return s.clock }

func (s *plainStep) put(object, value int) {
	old := s.plainState.objects[object]
	if old == value {
		return
	}
	s.plainState.objects[object], s.changed = value, append(slices.Clip(s.changed), toyKey(object))
	for i := range s.toy.reconcilers {
		c, r := s.cacheOf(i, object), &s.plainState.reconcilers[i]
		if c == nil {
			s.notices = append(slices.Clip(s.notices), [3]int{i, object, value})
			continue
		}
		prompt := r.behind == 0 && s.lagging>>i&1 == 0
		r.log[r.logged] = plainWrite{int8(object), int8(old), int8(value)}
		r.logged++
		if r.behind++; prompt || int(r.behind) > c.Depth {
			s.deliver(i)
		}
		s.trim(i)
	}
	s.lagging = 0
}

// deliver shows a cache its oldest unseen write.
func (s *plainStep) deliver(i int) {
	r := &s.plainState.reconcilers[i]
	w := r.log[r.logged-r.behind]
	s.notices = append(slices.Clip(s.notices), [3]int{i, int(w.object), int(w.new)})
	r.behind--
	s.trim(i)
}

func (s *plainStep) trim(i int) {
	c, r := s.toy.reconcilers[i].faults.StaleCaches[0], &s.plainState.reconcilers[i]
	for r.logged > r.behind && (int(r.logged) > c.Depth || int(r.restarts) == c.Restarts) {
		r.log, r.logged = [3]plainWrite{r.log[1], r.log[2]}, r.logged-1
	}
}

func (s *plainStep) relist(i int) {
	s.viewer = i
	for object := range toyObjects {
		if value := s.get(object); value != 0 {
			s.notices = append(slices.Clip(s.notices), [3]int{i, object, value})
		}
	}
}

func (s plainStep) finished() plainStep {
	for _, n := range s.notices {
		s.viewer = n[0]
		for _, key := range s.toy.reconcilers[n[0]].enqueues(&s, n[1], n[2]) {
			s.plainState.reconcilers[n[0]].pending[key] = true
		}
	}
	return s
}

// run returns every way to go on with the code of reconciler r, or of an action if r is -1.
func (s plainStep) run(r int, code []instruction, th plainThread, mayPause bool) (steps []plainStep) {
	s.viewer = r
	var budget Faults
	if r >= 0 {
		budget = s.toy.reconcilers[r].faults
	}
	for ; int(th.pc) < len(code); th.pc++ {
		in, register := code[th.pc], int(th.register)
		writes := in.opcode == save && in.table[register] >= 0
		if writes || in.opcode < clock {
			if mayPause && th.called && (writes || th.wrote) && r >= 0 && int(s.plainState.reconcilers[r].interleavings) < budget.Interleavings {
				paused := s
				paused.fault = true
				paused.plainState.reconcilers[r].interleavings++
				paused.plainState.reconcilers[r].paused = th
				steps = append(steps, paused.finished())
			}
			th.called, th.wrote, mayPause = true, th.wrote || writes, true
			th.hold(&s, in)
		}
		if object := in.object ^ int(th.key); writes && s.plainState.objects[object] != in.table[register] {
			th.pc++
			for _, next := range s.lagChoices(object) {
				next.put(object, in.table[register])
				if r >= 0 && int(next.plainState.reconcilers[r].crashes) < budget.Crashes {
					crashed := next
					crashed.fault = true
					crashed.plainState.reconcilers[r].crashes++
					crashed.plainState.reconcilers[r].pending[th.key] = true
					steps = append(steps, crashed.finished())
				}
				steps = append(steps, next.run(r, code, th, true)...)
			}
			return steps
		}
		if in.step(&s, int(th.key), &register) {
			s.exit = in.exit
			break
		}
		th.register = int8(register)
	}
	if r >= 0 && s.exit != done && s.exit != failForGood {
		s.plainState.reconcilers[r].pending[th.key] = true
	}
	return append(steps, s.finished())
}

func (s plainStep) lagChoices(object int) []plainStep {
	choices := []plainStep{s}
	for i := range s.toy.reconcilers {
		if c, r := s.cacheOf(i, object), s.plainState.reconcilers[i]; c != nil && r.behind == 0 && int(r.lags) < c.Lags {
			for _, late := range choices {
				late.fault, late.lagging = true, late.lagging|1<<i
				late.plainState.reconcilers[i].lags++
				choices = append(choices, late)
			}
		}
	}
	return choices
}

func (t *toy) reconcilerSteps(from plainState) (steps []plainStep) {
	for i, r := range t.reconcilers {
		name, at := fmt.Sprint("r", i), from.reconcilers[i]
		begin := func(key string) plainStep { return plainStep{toy: t, plainState: from, task: Task{name, key}} }
		for key, pending := range at.pending {
			if pending && !at.paused.running {
				s := begin(fmt.Sprint(key))
				s.plainState.reconcilers[i].pending[key] = false
				steps = append(steps, s.run(i, r.code, plainThread{running: true, key: int8(key)}, true)...)
			}
		}
		if at.paused.running {
			s := begin(fmt.Sprint(at.paused.key, " (resumed)"))
			s.plainState.reconcilers[i].paused = plainThread{}
			steps = append(steps, s.run(i, r.code, at.paused, false)...)
		}
		if at.behind > 0 {
			s := begin("receives a late " + r.faults.StaleCaches[0].Kind + " write")
			s.deliver(i)
			steps = append(steps, s.finished())
		}
		for behind := at.behind + 1; behind <= at.logged && !at.paused.running; behind++ {
			s := begin("restart")
			s.fault, s.plainState.reconcilers[i].behind = true, behind
			s.plainState.reconcilers[i].restarts++
			s.trim(i)
			s.relist(i)
			steps = append(steps, s.finished())
		}
	}
	return steps
}

func (t *toy) actionSteps(from plainState, atRest bool) (steps []plainStep) {
	for i, a := range t.actions {
		if !from.actions[i] || a.atRest != atRest {
			continue
		}
		for _, s := range (plainStep{toy: t, plainState: from, task: Task{"user:", fmt.Sprint("a", i)}}).run(-1, a.code, plainThread{}, false) {
			if s.plainState.actions[i] = s.exit == fail; s.exit != fail && i+1 < len(t.actions) && t.actions[i+1].after {
				s.plainState.actions[i+1] = true
			}
			steps = append(steps, s)
		}
	}
	return steps
}

// steps also reports whether the state is an outcome.
func (t *toy) steps(from plainState) (steps []plainStep, converged bool) {
	moves := func(s plainStep) bool { return !s.fault && s.plainState != from }
	if steps = append(t.reconcilerSteps(from), t.actionSteps(from, false)...); slices.ContainsFunc(steps, moves) {
		return steps, false
	}
	if steps = append(steps, t.actionSteps(from, true)...); slices.ContainsFunc(steps, moves) {
		return steps, false
	}
	for _, wait := range []exit{after10s, after30s} {
		if from.advances < toyAdvances && slices.ContainsFunc(steps, func(s plainStep) bool { return !s.fault && s.exit == wait }) {
			from.clock, from.advances = from.clock+wait.wait(), from.advances+1
			return append(steps, plainStep{plainState: from}), false
		}
	}
	return steps, true
}

// A summary is what all searches of a system must agree on.
type summary struct {
	// Outcomes holds the length of a shortest schedule to each.
	Outcomes map[string]int
	// Findings holds violations, panics and livelocks.
	Findings map[string]bool
	// Looping holds the tasks that lie on any cycle.
	Looping map[Task]bool
}

func newSummary() summary { return summary{map[string]int{}, map[string]bool{}, map[Task]bool{}} }

func spell(objects Objects, merge bool, without ...Key) (text string) {
	for _, key := range objects.Keys() {
		if !slices.Contains(without, key) && (!merge || key != toyKey(hiddenObject)) {
			text += fmt.Sprintf("%s=%s ", key, objects[key])
		}
	}
	return text
}

type plainGraph struct {
	*toy
	states []plainState
	depths []int
	ids    map[plainState]int
	edges  [][]plainStep
	ends   []int
	// summaries caches summary.
	summaries map[bool]summary
}

// plainSearch returns nil if there are more states than the limit.
func (t *toy) plainSearch(limit int) *plainGraph {
	first := plainStep{toy: t, plainState: plainState{objects: t.objects}}
	for i, r := range t.reconcilers {
		for _, key := range r.pending {
			first.plainState.reconcilers[i].pending[key] = true
		}
		first.relist(i)
	}
	for i, a := range t.actions {
		first.plainState.actions[i] = !a.after
	}
	start := first.finished().plainState
	g := &plainGraph{toy: t, states: []plainState{start}, depths: []int{0}, ids: map[plainState]int{start: 0}, summaries: map[bool]summary{}}
	for id := 0; id < len(g.states); id++ {
		if len(g.states) > limit {
			return nil
		}
		steps, converged := t.steps(g.states[id])
		if g.edges = append(g.edges, steps); converged {
			g.ends = append(g.ends, id)
		}
		for _, s := range steps {
			if _, seen := g.ids[s.plainState]; !seen {
				g.ids[s.plainState] = len(g.states)
				g.states, g.depths = append(g.states, s.plainState), append(g.depths, g.depths[id]+1)
			}
		}
	}
	return g
}

func (g *plainGraph) summary(merge bool) summary {
	sum := newSummary()
	for id, at := range g.states {
		var stuck []Task
		for _, s := range g.edges[id] {
			if s.exit == panics {
				sum.Findings[fmt.Sprintf("reconciler %s %c panics: no", s.task.Reconciler, s.task.Key[0])] = true
			}
			if !s.fault && (s.exit == fail || s.exit == panics) {
				stuck = append(stuck, s.task)
			}
		}
		converged := slices.Contains(g.ends, id)
		for i, inv := range g.invariants {
			if (converged || !inv.final) && runToyCode(inv.code, &plainStep{plainState: at, viewer: -1}, 0) == fail {
				sum.Findings[fmt.Sprintf("i%d: no", i)] = true
			}
		}
		if converged {
			slices.SortFunc(stuck, Task.compare)
			name := spell(toyStore(at.objects), merge) + fmt.Sprint(stuck)
			if _, seen := sum.Outcomes[name]; !seen {
				sum.Outcomes[name] = g.depths[id]
			}
		}
	}
	g.addCycles(sum, merge)
	return sum
}

// addCycles finds strongly connected components as Kosaraju does.
func (g *plainGraph) addCycles(sum summary, merge bool) {
	var order []int
	seen, into := make([]bool, len(g.states)), make([][]int, len(g.states))
	var forward func(id int)
	forward = func(id int) {
		seen[id] = true
		for _, s := range g.edges[id] {
			to := g.ids[s.plainState]
			if into[to] = append(into[to], id); !seen[to] {
				forward(to)
			}
		}
		order = append(order, id)
	}
	forward(0)
	for _, root := range slices.Backward(order) {
		var members []int
		for work := []int{root}; len(work) > 0; work = work[1:] {
			if id := work[0]; seen[id] {
				seen[id], members, work = false, append(members, id), append(work, into[id]...)
			}
		}
		if len(members) < 2 {
			continue
		}
		tasks, changed, trap := map[Task]bool{}, map[Key]bool{}, true
		for _, id := range members {
			for _, s := range g.edges[id] {
				if to := g.ids[s.plainState]; !slices.Contains(members, to) {
					trap = trap && s.fault
				} else if to != id {
					tasks[s.task] = true
					for _, key := range s.changed {
						changed[key] = true
					}
				}
			}
		}
		if maps.Copy(sum.Looping, tasks); trap {
			keys := slices.SortedFunc(maps.Keys(changed), Key.compare)
			sum.Findings[spellLivelock(slices.SortedFunc(maps.Keys(tasks), Task.compare), keys, toyStore(g.states[root].objects), merge)] = true
		}
	}
}

func spellLivelock(tasks []Task, changing []Key, objects Objects, merge bool) string {
	return fmt.Sprint("livelock of ", tasks, " on ", changing, " beside ", spell(objects, merge, changing...))
}
