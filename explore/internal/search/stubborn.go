package search

import (
	"math/bits"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// stubborn narrows x.chosen to a set of tasks that nothing outside it can
// affect before one of them has run. It takes the smallest such set in the
// lowest component that has work: finishing one component before starting the
// next keeps their states from multiplying.
//
// A seed must keep the system from rest for as long as it waits. So a task that
// would leave the state unchanged is none, and nor is one that lets time pass.
func (x *expander) stubborn() {
	best, component := x.enabled.Len(), len(x.m.Tasks)
	for id := range x.active.All() {
		if !x.m.Patient.Has(id) {
			component = min(component, x.m.Tasks[id].Component())
		}
	}
	clear(x.tried)
	for seed := range x.active.All() {
		if best == 1 {
			return
		}
		if x.m.Tasks[seed].Component() != component || x.m.Patient.Has(seed) {
			continue
		}
		if x.close(seed) {
			if size := x.enabled.Common(x.closure); size < best {
				best = size
				for i := range x.chosen {
					x.chosen[i] = x.closure[i] & x.enabled[i]
				}
			}
		}
		x.tried.Add(seed)
	}
}

// close computes x.closure. It gives up on meeting an earlier seed, whose
// closure can only be smaller.
func (x *expander) close(seed int) bool {
	clear(x.closure)
	x.closure.Add(seed)
	x.work = append(x.work[:0], seed)
	for n := 0; n < len(x.work); n++ {
		id := x.work[n]
		needs := x.m.Tasks[id].Enqueuers()
		if x.evaluated.Has(id) {
			needs, _ = x.m.Dependents(x.at[id])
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

// guardCycles fully expands a state on every cycle that has none, so that no
// task is put off for ever. Cycles among states below from are guarded already.
func (p *pass) guardCycles(from uint32) error {
	g := p.graph
	if !g.MayCycle() || p.counts.Commuted+p.idled == 0 || p.s.noCycleRule {
		return nil
	}
	const onStack, done = 1, 2
	type frame struct{ id, next uint32 }
	marks := make([]uint8, g.Len()-from)
	partial := func(id uint32) bool { return id >= from && !g.Has(id, state.FullyExpanded) }
	var closers []uint32
	var stack []frame
	for root := from; root < g.Len(); root++ {
		if marks[root-from] != 0 || !partial(root) {
			continue
		}
		marks[root-from], stack = onStack, append(stack, frame{id: root})
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			targets, _ := g.Targets(top.id)
			if int(top.next) == len(targets) {
				marks[top.id-from], stack = done, stack[:len(stack)-1]
				continue
			}
			to := targets[top.next] &^ state.FaultEdge
			top.next++
			switch {
			case !partial(to):
			case marks[to-from] == onStack:
				closers, top.next = append(closers, top.id), uint32(len(targets))
			case marks[to-from] == 0:
				marks[to-from], stack = onStack, append(stack, frame{id: to})
			}
		}
	}
	for _, id := range closers {
		p.inOrder = false
		if err := p.expandOne(id, true, nil); err != nil {
			return err
		}
		if err := p.poll(); err != nil {
			return err
		}
	}
	return nil
}
