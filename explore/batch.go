package explore

import (
	"math/bits"
	"slices"
	"sync"
)

// A worker expands a run of consecutive states, while the space and the model
// stand still. One goroutine then commits the runs in order, so that ids do not
// depend on the number of workers or on their timing.
type worker struct {
	expander
	first  uint32
	gaps   []uint32
	chosen []*move

	headers []uint32 // for each state, its flags and its number of targets
	targets []uint32 // indexes into fresh, with faultEdge
	// fresh holds the distinct successors. Most duplicates are among neighbours,
	// so a small table of its own spares most visits to the large one.
	fresh []successor
	rows  []uint64
	local []uint32

	_ [64]byte // keeps workers off each other's cache lines
}

type successor struct {
	hash, parent uint32
	id           uint32
	known        bool
	// unreached is set from when it is added to the space until its first edge is stored.
	unreached    bool
	repeatsShape bool
	choices      uint16
}

func (w *worker) reset(first uint32) {
	w.fit()
	w.first, w.counts = first, counts{}
	w.gaps, w.headers, w.targets, w.fresh, w.rows = w.gaps[:0], w.headers[:0], w.targets[:0], w.fresh[:0], w.rows[:0]
}

func (w *worker) run(sp *space, from, to uint32) {
	w.reset(from)
	w.sizeLocal(4 * int(to-from))
	for id := from; id < to; id++ {
		s := sp.state(id)
		if sp.has(id, diverging) {
			w.headers = append(w.headers, uint32(diverging))
		} else if _, ok := w.plan(s, false); !ok {
			w.gaps = append(w.gaps, id)
		} else if len(w.gaps) == 0 {
			w.emit(id, s)
		}
	}
	if len(w.gaps) == 0 {
		w.resolve(sp)
	}
}

// emit records the successors that the last plan chose.
func (w *worker) emit(id uint32, s state) {
	w.chosen = w.moves(w.chosen[:0])
	w.headers = append(w.headers, uint32(w.flags)|uint32(len(w.chosen)))
	if needed := len(w.fresh) + len(w.chosen); 2*needed > len(w.local) {
		w.sizeLocal(needed)
	}
	w.rows = slices.Grow(w.rows, len(w.chosen)*len(s))
	for _, mv := range w.chosen {
		next := state(w.rows[len(w.rows) : len(w.rows)+len(s)])
		copy(next, s)
		mv.patches.apply(next)
		target := w.intern(next, id, mv)
		if mv.fault {
			target |= faultEdge
		}
		w.targets = append(w.targets, target)
	}
}

// intern keeps next, which lies just past the end of w.rows, unless it is there already.
func (w *worker) intern(next state, parent uint32, mv *move) uint32 {
	hash, mask := next.hash(), uint32(len(w.local)-1)
	place := hash & mask
	for ; w.local[place] != 0; place = (place + 1) & mask {
		i := w.local[place] - 1
		if w.fresh[i].hash == hash && slices.Equal(w.row(i, len(next)), next) {
			return i
		}
	}
	f := successor{hash: hash, parent: parent, repeatsShape: mv.repeatsShape}
	for _, word := range w.pending {
		f.choices += uint16(bits.OnesCount64(next[word]))
	}
	w.fresh, w.rows = append(w.fresh, f), w.rows[:len(w.rows)+len(next)]
	w.local[place] = uint32(len(w.fresh))
	return uint32(len(w.fresh) - 1)
}

func (w *worker) row(i uint32, width int) state { return w.rows[int(i)*width:][:width] }

func (w *worker) sizeLocal(entries int) {
	size := 1 << bits.Len(uint(2*entries))
	w.local = slices.Grow(w.local[:0], size)[:size]
	clear(w.local)
	for i, f := range w.fresh {
		place := int(f.hash) & (size - 1)
		for w.local[place] != 0 {
			place = (place + 1) & (size - 1)
		}
		w.local[place] = uint32(i + 1)
	}
}

// resolve looks the successors up in the space.
func (w *worker) resolve(sp *space) {
	for i := range w.fresh {
		if i%prefetchGroup == 0 {
			sp.prefetch(w.fresh[i:])
		}
		f := &w.fresh[i]
		f.id, _, f.known = sp.find(w.row(uint32(i), sp.width), f.hash)
	}
}

const (
	batchStates = 1 << 13
	// minShare is the fewest states that are worth a goroutine.
	minShare = 256
)

// expandBatch expands the states from one id up to another.
func (p *pass) expandBatch(from, to uint32) error {
	workers := p.workers[:max(1, min(len(p.workers), int(to-from)/minShare))]
	bound := func(i int) uint32 { return from + uint32(int(to-from)*i/len(workers)) }
	for {
		p.widen(p.words)
		var wg sync.WaitGroup
		for i, w := range workers[1:] {
			wg.Go(func() { w.run(p.space, bound(i+1), bound(i+2)) })
		}
		workers[0].run(p.space, from, bound(1))
		wg.Wait()

		filled := false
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
		if !filled {
			break
		}
	}
	return p.commit(workers)
}

func (p *pass) prepare(x *expander, id uint32, full bool) (state, error) {
	runs := p.reconciles()
	s, err := x.prepare(p.state(id), full)
	if err == nil && p.reconciles() > runs {
		err = p.checkRunaway(id)
	}
	return s, err
}

// expandOne expands a single state. If narrow is set, it may drop chosen tasks.
func (p *pass) expandOne(id uint32, full bool, narrow func(*expander)) error {
	if p.has(id, diverging) {
		return nil
	}
	if !p.opts.uses(memoMechanisms) {
		p.forgetTransitions()
	}
	w := p.workers[0]
	w.reset(id)
	s, err := p.prepare(&w.expander, id, full)
	if err != nil {
		return err
	}
	if narrow != nil {
		narrow(&w.expander)
	}
	p.widen(p.words)
	w.sizeLocal(0)
	w.emit(id, s)
	w.resolve(p.space)
	return p.commit(p.workers[:1])
}
