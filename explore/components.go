package explore

import "math"

// A fate is where a state can end up: the number of one outcome, or mixedFate
// if there are several, or if it may never get to one.
type fate uint32

const (
	noFate    fate = 0
	mixedFate fate = math.MaxUint32
)

func (f fate) single() bool { return f != noFate && f != mixedFate }

func (f *fate) join(other fate) {
	if *f == noFate {
		*f = other
	} else if other != noFate && other != *f {
		*f = mixedFate
	}
}

// components calls found with each strongly connected component, successors
// first. It is Tarjan's algorithm, without recursion.
func (sp *space) components(found func(members []uint32) error) error {
	if !sp.goesBack {
		members := make([]uint32, 1)
		for members[0] = sp.count; members[0] > 0; {
			members[0]--
			if err := found(members); err != nil {
				return err
			}
		}
		return nil
	}
	const finished = math.MaxUint32
	type frame struct{ id, next, index uint32 }
	var frames []frame
	var open []uint32
	// low is 0 for an unseen state, and otherwise counts places in open from 1.
	low := make([]uint32, sp.count)
	push := func(id uint32) {
		open = append(open, id)
		low[id] = uint32(len(open))
		frames = append(frames, frame{id: id, index: low[id]})
	}
	for root := sp.count; root > 0; root-- {
		if low[root-1] == 0 {
			push(root - 1)
		}
		for len(frames) > 0 {
			top := &frames[len(frames)-1]
			if targets, _ := sp.targets(top.id); int(top.next) < len(targets) {
				if to := targets[top.next] &^ faultEdge; low[to] == 0 {
					push(to)
				} else {
					low[top.id] = min(low[top.id], low[to])
					top.next++
				}
				continue
			}
			if low[top.id] == top.index {
				members := open[top.index-1:]
				if err := found(members); err != nil {
					return err
				}
				for _, id := range members {
					low[id] = finished
				}
				open = open[:top.index-1]
			}
			frames = frames[:len(frames)-1]
		}
	}
	return nil
}

// guardCycles fully expands a state on every cycle that has none, so that no
// task is put off for ever. Cycles among states below from are guarded already.
func (p *pass) guardCycles(from uint32) error {
	if !p.goesBack || p.reduce == nil || p.noCycleRule {
		return nil
	}
	const onStack, done = 1, 2
	type frame struct{ id, next uint32 }
	marks := make([]uint8, p.count-from)
	partial := func(id uint32) bool { return id >= from && !p.has(id, fullyExpanded) }
	var closers []uint32
	var stack []frame
	for root := from; root < p.count; root++ {
		if marks[root-from] != 0 || !partial(root) {
			continue
		}
		marks[root-from], stack = onStack, append(stack, frame{id: root})
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			targets, _ := p.targets(top.id)
			if int(top.next) == len(targets) {
				marks[top.id-from], stack = done, stack[:len(stack)-1]
				continue
			}
			to := targets[top.next] &^ faultEdge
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
