package search

import (
	"math/bits"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/model"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// A worker expands a run of consecutive states, while the graph and the model
// stand still. One goroutine then commits the runs in order, so that ids do not
// depend on the number of workers or on their timing.
type worker struct {
	x      expander
	first  uint32
	gaps   []uint32
	chosen []*model.Move

	headers []uint32 // for each state, its flags and its number of targets
	targets []uint32 // indexes into fresh, with FaultEdge
	// fresh holds the distinct successors. Most duplicates are among neighbours,
	// so a small table of its own spares most visits to the large one.
	fresh  []successor
	hashes []uint32
	rows   []uint64
	local  []uint32

	_ [64]byte // keeps workers off each other's cache lines
}

type successor struct {
	parent, id uint32
	known      bool
	// unreached is set from when it is added to the graph until its first edge is stored.
	unreached    bool
	repeatsShape bool
	choices      uint16
}

func (w *worker) reset(first uint32) {
	w.x.fit()
	w.first, w.x.tally = first, tally{}
	w.gaps, w.headers, w.targets = w.gaps[:0], w.headers[:0], w.targets[:0]
	w.fresh, w.hashes, w.rows = w.fresh[:0], w.hashes[:0], w.rows[:0]
}

func (w *worker) run(g *state.Graph, from, to uint32) {
	w.reset(from)
	w.sizeLocal(4 * int(to-from))
	for id := from; id < to; id++ {
		s := g.Row(id)
		if g.Has(id, state.Diverging) {
			w.headers = append(w.headers, uint32(state.Diverging))
		} else if _, ok := w.x.plan(s, false); !ok {
			w.gaps = append(w.gaps, id)
		} else if len(w.gaps) == 0 {
			w.emit(id, s)
		}
	}
	if len(w.gaps) == 0 {
		w.resolve(g)
	}
}

// emit records the successors that the last plan chose.
func (w *worker) emit(id uint32, s state.Row) {
	w.chosen = w.x.moves(w.chosen[:0])
	w.headers = append(w.headers, uint32(w.x.flags)|uint32(len(w.chosen)))
	if needed := len(w.fresh) + len(w.chosen); 2*needed > len(w.local) {
		w.sizeLocal(needed)
	}
	w.rows = slices.Grow(w.rows, len(w.chosen)*len(s))
	for _, mv := range w.chosen {
		next := state.Row(w.rows[len(w.rows) : len(w.rows)+len(s)])
		copy(next, s)
		mv.Patches.Apply(next)
		target := w.intern(next, id, mv)
		if mv.Disturbed {
			target |= state.FaultEdge
		}
		w.targets = append(w.targets, target)
	}
}

// intern keeps next, which lies just past the end of w.rows, unless it is there already.
func (w *worker) intern(next state.Row, parent uint32, mv *model.Move) uint32 {
	hash, mask := next.Hash(), uint32(len(w.local)-1)
	place := hash & mask
	for ; w.local[place] != 0; place = (place + 1) & mask {
		i := w.local[place] - 1
		if w.hashes[i] == hash && slices.Equal(w.row(i, len(next)), next) {
			return i
		}
	}
	f, m := successor{parent: parent, repeatsShape: mv.RepeatsShape}, w.x.m
	for i, word := range m.Layout.Pending {
		f.choices += uint16(bits.OnesCount64(next[word] &^ m.Standing.Word(i)))
	}
	w.fresh, w.hashes, w.rows = append(w.fresh, f), append(w.hashes, hash), w.rows[:len(w.rows)+len(next)]
	w.local[place] = uint32(len(w.fresh))
	return uint32(len(w.fresh) - 1)
}

func (w *worker) row(i uint32, width int) state.Row { return w.rows[int(i)*width:][:width] }

func (w *worker) sizeLocal(entries int) {
	size := 1 << bits.Len(uint(2*entries))
	w.local = slices.Grow(w.local[:0], size)[:size]
	clear(w.local)
	for i, hash := range w.hashes {
		place := int(hash) & (size - 1)
		for w.local[place] != 0 {
			place = (place + 1) & (size - 1)
		}
		w.local[place] = uint32(i + 1)
	}
}

// resolve looks the successors up in the graph.
func (w *worker) resolve(g *state.Graph) {
	for i, hash := range w.hashes {
		if i%state.PrefetchGroup == 0 {
			g.Prefetch(w.hashes[i:])
		}
		f := &w.fresh[i]
		f.id, _, f.known = g.Find(w.row(uint32(i), g.Width()), hash)
	}
}
