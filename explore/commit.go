package explore

// commit moves what the workers found into the space, in order.
func (p *pass) commit(workers []*worker) error {
	for _, w := range workers {
		for class, n := range w.counts.hits {
			p.hits[class] += n
		}
		p.saved[CommutingReconcilers] += w.counts.commuted
	}
	for _, w := range workers {
		if err := p.commitRun(w); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) commitRun(w *worker) error {
	id, targets, numbered := w.first, w.targets, 0
	for _, header := range w.headers {
		for ; numbered < len(w.fresh) && w.fresh[numbered].parent == id; numbered++ {
			if numbered%prefetchGroup == 0 {
				p.prefetch(w.fresh[numbered:])
			}
			if f := &w.fresh[numbered]; !f.known {
				if err := p.number(f, w.row(uint32(numbered), p.width)); err != nil {
					return err
				}
			}
		}
		n, flags := header&targetCount, stateFlags(header&^targetCount)
		for i, local := range targets[:n] {
			f := &w.fresh[local&^faultEdge]
			if targets[i] = f.id | local&faultEdge; !f.unreached {
				p.duplicates++
				p.lineages += int(f.choices)
			}
			f.unreached = false
		}
		if flags&expanded != 0 && !p.has(id, expanded) {
			if p.expansions++; flags&(converged|withFindings) != 0 {
				p.notable = append(p.notable, id)
			}
		}
		p.link(id, targets[:n], flags)
		id, targets = id+1, targets[n:]
	}
	return nil
}

func (p *pass) number(f *successor, s state) error {
	if p.count >= p.maxStates || len(p.edges) >= edgeCapacity {
		if _, known := p.lookup(s); !known {
			return interruption{errStateLimit}
		}
	}
	if f.id, f.unreached = p.add(s, f.hash, f.parent); f.unreached && f.repeatsShape {
		p.checkDivergence(f.id)
	}
	return nil
}
