package search

import (
	"sync"

	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

const (
	batchStates = 1 << 13
	// minShare is the fewest states that are worth a goroutine.
	minShare = 256
)

// expandBatch expands the states from one id up to another.
func (p *pass) expandBatch(from, to uint32) error {
	workers := p.s.workers[:max(1, min(len(p.s.workers), int(to-from)/minShare))]
	bound := func(i int) uint32 { return from + uint32(int(to-from)*i/len(workers)) }
	for filled := true; filled; {
		p.graph.Widen(p.m.Layout.Words)
		var wg sync.WaitGroup
		for i, w := range workers[1:] {
			wg.Go(func() { w.run(p.graph, bound(i+1), bound(i+2)) })
		}
		workers[0].run(p.graph, from, bound(1))
		wg.Wait()

		filled = false
		for _, w := range workers {
			for _, id := range w.gaps {
				if _, err := p.prepare(p.solo, id, false); err != nil {
					return err
				}
				if err := p.poll(); err != nil {
					return err
				}
				filled = true
			}
		}
	}
	return p.commit(workers)
}

func (p *pass) prepare(x *expander, id uint32, full bool) (state.Row, error) {
	before, _ := p.m.Reconciles()
	s, err := x.prepare(p.graph.Row(id), full)
	if runs, _ := p.m.Reconciles(); err == nil && runs > before {
		err = p.checkRunaway(id)
	}
	return s, err
}

// expandOne expands a single state. If narrow is set, it may drop chosen tasks.
func (p *pass) expandOne(id uint32, full bool, narrow func(*expander)) error {
	if p.graph.Has(id, state.Diverging) {
		return nil
	}
	if p.s.opts.Rerun {
		p.m.ForgetReconciles()
	}
	w := p.s.workers[0]
	w.reset(id)
	s, err := p.prepare(&w.x, id, full)
	if err != nil {
		return err
	}
	if narrow != nil {
		narrow(&w.x)
	}
	p.graph.Widen(p.m.Layout.Words)
	w.sizeLocal(0)
	w.emit(id, s)
	w.resolve(p.graph)
	return p.commit(p.s.workers[:1])
}
