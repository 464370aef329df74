package search

import (
	"github.com/kcfgtool/kcfgtool/explore/internal/memo"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
)

// commit moves what the workers found into the graph, in order.
func (p *pass) commit(workers []*worker) error {
	timed := false
	for _, w := range workers {
		for class, n := range w.x.tally.hits {
			p.s.hits[class] += n
		}
		p.counts.Commuted += w.x.tally.commuted
		p.idled += w.x.tally.idled
		if timed = timed || w.x.tally.timed; p.focus != nil {
			p.focus.outsiders.AddAll(w.x.outsiders)
		}
	}
	for _, w := range workers {
		if err := p.commitRun(w); err != nil {
			return err
		}
	}
	if timed && p.focus != nil {
		return errSearchTogether
	}
	return nil
}

func (p *pass) commitRun(w *worker) error {
	g, id, targets, numbered := p.graph, w.first, w.targets, 0
	for _, header := range w.headers {
		for ; numbered < len(w.fresh) && w.fresh[numbered].parent == id; numbered++ {
			if numbered%state.PrefetchGroup == 0 {
				g.Prefetch(w.hashes[numbered:])
			}
			if f := &w.fresh[numbered]; !f.known {
				if err := p.number(f, w.row(uint32(numbered), g.Width()), w.hashes[numbered]); err != nil {
					return err
				}
			}
		}
		n, flags := header&state.TargetCount, state.Flags(header&^state.TargetCount)
		for i, local := range targets[:n] {
			f := &w.fresh[local&^state.FaultEdge]
			if targets[i] = f.id | local&state.FaultEdge; !f.unreached {
				p.counts.Duplicates++
				p.counts.Lineages += int(f.choices)
			}
			f.unreached = false
		}
		if flags&state.Expanded != 0 && !g.Has(id, state.Expanded) {
			if p.expansions++; flags&(state.Converged|state.WithFindings|state.OutOfTime) != 0 {
				p.notable = append(p.notable, id)
			}
		}
		g.Link(id, targets[:n], flags)
		id, targets = id+1, targets[n:]
	}
	return nil
}

func (p *pass) number(f *successor, s state.Row, hash uint32) error {
	g := p.graph
	if int(g.Len()) >= p.s.opts.MaxStates || g.Full() {
		if _, known := g.Lookup(s); !known {
			return memo.Stop{Cause: errStateLimit}
		}
	}
	if f.id, f.unreached = g.Add(s, hash, f.parent); f.unreached && f.repeatsShape {
		p.checkDivergence(f.id)
	}
	return nil
}
