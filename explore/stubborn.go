package explore

import "math/bits"

// footprints tracks the union of all that each task has been seen to read,
// write and enqueue. The sets themselves hang on the variables and tasks.
type footprints struct {
	// version changes whenever anything derived from the footprints is out of date.
	version           int
	componentsVersion int
	// growths counts the additions. A pass is exact only if it saw none.
	growths int
}

// note adds t to a set of readers, writers or enqueuers. An action that waits
// for rest cannot come between other steps, so it conflicts with nothing.
func (f *footprints) note(t *task, set *taskSet) {
	if !t.atRest && set.add(t.id) {
		f.version++
		f.growths++
	}
}

func (m *model) learn(t *task, tr *transition) {
	for _, v := range tr.reads {
		m.note(t, &v.readers)
	}
	for _, mv := range tr.moves {
		for _, v := range mv.writes {
			m.note(t, &v.writers)
		}
		for u := range mv.enqueues.all() {
			m.note(t, &m.tasks[u].enqueuers)
		}
	}
}

// refresh brings tr.dependents up to date. Whatever is written is also read,
// which covers conflicts between two writes.
func (m *model) refresh(t *task, tr *transition) {
	if tr.version == m.version {
		return
	}
	tr.version, tr.dependents = m.version, tr.dependents[:0]
	tr.dependents.addAll(t.enqueuers)
	for _, v := range tr.reads {
		tr.dependents.addAll(v.writers)
	}
	for _, mv := range tr.moves {
		tr.dependents.addAll(mv.enqueues)
		for _, v := range mv.writes {
			tr.dependents.addAll(v.readers)
		}
	}
}

// refreshComponents groups the tasks that can affect each other, however
// indirectly. A component is numbered by its lowest task.
func (m *model) refreshComponents() {
	if m.componentsVersion == m.version {
		return
	}
	m.componentsVersion = m.version
	for _, t := range m.tasks {
		t.component = t.id
	}
	root := func(id int) int {
		for t := m.tasks[id]; t.component != id; t = m.tasks[id] {
			t.component = m.tasks[t.component].component
			id = t.component
		}
		return id
	}
	join := func(id int, others taskSet) {
		for other := range others.all() {
			a, b := root(id), root(other)
			m.tasks[max(a, b)].component = min(a, b)
		}
	}
	for _, t := range m.tasks {
		join(t.id, t.enqueuers)
	}
	for _, v := range m.variables {
		if writer := v.writers.first(); writer >= 0 {
			join(writer, v.readers)
		}
	}
	for _, t := range m.tasks {
		t.component = root(t.id)
	}
}

// stubborn narrows x.chosen to a set of tasks that nothing outside it can
// affect before one of them has run. It takes the smallest such set in the
// lowest component that has an active task: finishing one component before starting
// the next keeps their states from multiplying.
//
// A pending task that would leave the state unchanged counts as disabled, so
// it is never a seed, and converged states are exactly the deadlocks.
func (x *expander) stubborn() {
	best := x.enabled.len()
	component := len(x.tasks)
	for id := range x.active.all() {
		component = min(component, x.tasks[id].component)
	}
	clear(x.tried)
	for seed := range x.active.all() {
		if best == 1 {
			return
		}
		if x.tasks[seed].component != component {
			continue
		}
		if x.close(seed) {
			if size := x.enabled.common(x.closure); size < best {
				best = size
				for i := range x.chosen {
					x.chosen[i] = x.closure[i] & x.enabled[i]
				}
			}
		}
		x.tried.add(seed)
	}
}

// close computes x.closure. It gives up on meeting an earlier seed, whose
// closure can only be smaller.
func (x *expander) close(seed int) bool {
	clear(x.closure)
	x.closure.add(seed)
	x.work = append(x.work[:0], seed)
	for n := 0; n < len(x.work); n++ {
		id := x.work[n]
		needs := x.tasks[id].enqueuers
		if x.evaluated.has(id) {
			needs = x.at[id].dependents
		}
		for i, w := range needs {
			w &^= x.closure[i]
			if w&x.tried[i] != 0 {
				return false
			}
			for x.closure[i] |= w; w != 0; w &= w - 1 {
				x.work = append(x.work, i<<6+bits.TrailingZeros64(w))
			}
		}
	}
	return true
}
