package state

import "math"

// Components calls found with each strongly connected component, successors
// first. It is Tarjan's algorithm, without recursion.
func (g *Graph) Components(found func(members []uint32) error) error {
	if !g.goesBack {
		members := make([]uint32, 1)
		for members[0] = g.count; members[0] > 0; {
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
	low := make([]uint32, g.count)
	push := func(id uint32) {
		open = append(open, id)
		low[id] = uint32(len(open))
		frames = append(frames, frame{id: id, index: low[id]})
	}
	for root := g.count; root > 0; root-- {
		if low[root-1] == 0 {
			push(root - 1)
		}
		for len(frames) > 0 {
			top := &frames[len(frames)-1]
			if targets, _ := g.Targets(top.id); int(top.next) < len(targets) {
				if to := targets[top.next] &^ FaultEdge; low[to] == 0 {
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
