package pushdown

import "github.com/kcfgtool/kcfgtool/kcfg"

// Without minimizing, a ladder whose short branches all end alike would be merged from
// the bottom up, and taken apart again at every rung. So it is lifted first, and merged once:
//
//	  A
//	 / \                           A
//	x   B                        / | \
//	   / \         becomes      x  y  z
//	  y   z

// tallLadder is the number of rungs from which that saves time.
const tallLadder = 8

// meeting is one of the nodes in which all paths from a split end alike, so many splits down.
type meeting struct {
	end   *kcfg.Node
	rungs int
}

// liftLadder flattens the splits below a node, if they form a tall ladder.
func (p *pusher) liftLadder(id kcfg.NodeID) {
	if p.NoMinimize && p.meetingBelow(id).rungs >= tallLadder {
		p.minimizeRegion(id, p.meetingEnds)
	}
}

func (p *pusher) meetingBelow(id kcfg.NodeID) meeting {
	split, isSplit := p.Graph.Successor(id).(*kcfg.Split)
	if known, ok := p.meetings[id]; ok || !isSplit {
		return known
	}
	p.meetings[id] = meeting{}
	var ends []*kcfg.Node
	for _, head := range split.Targets() {
		if p.IsPinned(head) || p.isOpen[head] || p.hasMergedEdge(head) {
			return meeting{}
		}
		if edge, ok := p.Graph.Successor(head).(*kcfg.Edge); ok {
			head = edge.Target
		}
		ends = append(ends, p.Graph.Node(head))
	}
	rungs := 0
	if !p.endAlike(ends) {
		for i, end := range ends {
			if below := p.meetingBelowChain(end.ID); below.end != nil {
				ends[i], rungs = below.end, max(rungs, below.rungs)
			}
		}
		if !p.endAlike(ends) {
			return meeting{}
		}
	}
	for _, end := range ends {
		p.meetingEnds[end.ID] = true
	}
	p.meetings[id] = meeting{ends[0], rungs + 1}
	return p.meetings[id]
}

// meetingBelowChain is meetingBelow for the split that plain edges lead to.
func (p *pusher) meetingBelowChain(id kcfg.NodeID) meeting {
	for !p.IsPinned(id) {
		edge, ok := p.Graph.Successor(id).(*kcfg.Edge)
		if !ok || edge.IsMerged() {
			return p.meetingBelow(id)
		}
		id = edge.Target
	}
	return meeting{}
}

func (p *pusher) endAlike(ends []*kcfg.Node) bool {
	member := func(i int) *kcfg.Node { return ends[i] }
	for i, end := range ends[1:] {
		if !end.Config.IsCell() || p.heuristic.key(end) != p.heuristic.key(ends[0]) || !p.heuristic.admits(i+1, member, end) {
			return false
		}
	}
	return true
}
