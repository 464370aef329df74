package explore

import "slices"

// A space is the state graph of one pass, in flat tables. States are numbered
// in the order in which they are found.
type space struct {
	width  int
	count  uint32
	states [][]uint64 // chunks of chunkStates rows
	nodes  [][]node
	edges  [][]uint32 // each list is a header and its targets
	// table is the visited set: see visited.go.
	table []uint32
	shift uint8
	// goesBack is set once an edge leads to a lower id, without which there is no cycle.
	goesBack bool
}

type node struct {
	parent uint32
	// edges locates its list. It is zero until the state is expanded.
	edges uint32
}

type stateFlags uint32

// A header holds these flags and the number of targets.
const (
	expanded stateFlags = 1 << (31 - iota)
	fullyExpanded
	converged
	withFindings
	diverging

	targetCount = 1<<chunkEdgeBits - 1
)

const (
	chunkBits     = 13
	chunkStates   = 1 << chunkBits
	chunkEdgeBits = 18
	// faultEdge marks a target that is reached by a fault.
	faultEdge = 1 << 31
	// capacity keeps ids and the places of edge lists within 32 bits.
	capacity     = 1 << 30
	edgeCapacity = 1<<(32-chunkEdgeBits) - 1
)

func newSpace(first state) *space {
	sp := &space{width: len(first), table: make([]uint32, 64), shift: 32 - 6, edges: [][]uint32{{0}}}
	sp.add(first, first.hash(), 0)
	return sp
}

func (sp *space) state(id uint32) state {
	at := int(id%chunkStates) * sp.width
	return sp.states[id/chunkStates][at : at+sp.width : at+sp.width]
}

func (sp *space) node(id uint32) *node { return &sp.nodes[id/chunkStates][id%chunkStates] }

func (sp *space) targets(id uint32) ([]uint32, stateFlags) {
	at := sp.node(id).edges
	list := sp.edges[at>>chunkEdgeBits][at&targetCount:]
	return list[1 : 1+list[0]&targetCount], stateFlags(list[0] &^ targetCount)
}

func (sp *space) has(id uint32, flag stateFlags) bool {
	_, flags := sp.targets(id)
	return flags&flag != 0
}

// link gives a state its targets, or replaces them.
func (sp *space) link(id uint32, targets []uint32, flags stateFlags) {
	last := len(sp.edges) - 1
	if len(sp.edges[last])+1+len(targets) > 1<<chunkEdgeBits {
		sp.edges, last = append(sp.edges, make([]uint32, 0, 1<<chunkEdgeBits)), last+1
	}
	sp.node(id).edges = uint32(last<<chunkEdgeBits + len(sp.edges[last]))
	sp.edges[last] = append(append(sp.edges[last], uint32(flags)|uint32(len(targets))), targets...)
	for _, to := range targets {
		if to&^faultEdge < id {
			sp.goesBack = true
		}
	}
}

// widen pads every state. Hashes ignore padding, so the table stays as it is.
func (sp *space) widen(width int) {
	if width <= sp.width {
		return
	}
	for i, old := range sp.states {
		rows := len(sp.nodes[i])
		wide := make([]uint64, rows*width, cap(sp.nodes[i])*width)
		for row := range rows {
			copy(wide[row*width:], old[row*sp.width:(row+1)*sp.width])
		}
		sp.states[i] = wide
	}
	sp.width = width
}

func (sp *space) depth(id uint32) (steps int) {
	for ; id != 0; id = sp.node(id).parent {
		steps++
	}
	return steps
}

// path returns copies of the states from the first to the given one.
func (sp *space) path(id uint32) []state {
	path := []state{slices.Clone(sp.state(id))}
	for id != 0 {
		id = sp.node(id).parent
		path = append(path, slices.Clone(sp.state(id)))
	}
	slices.Reverse(path)
	return path
}

// shortenPaths makes every parent one on a shortest path.
func (sp *space) shortenPaths() {
	seen := make([]bool, sp.count)
	seen[0] = true
	queue := append(make([]uint32, 0, sp.count), 0)
	for i := 0; i < len(queue); i++ {
		targets, _ := sp.targets(queue[i])
		for _, to := range targets {
			if to &^= faultEdge; !seen[to] {
				seen[to], sp.node(to).parent = true, queue[i]
				queue = append(queue, to)
			}
		}
	}
}

func (sp *space) bytes() int64 {
	return int64(sp.count)*int64(8*sp.width+8) + int64(4*len(sp.table)) + int64(len(sp.edges)-1)<<(chunkEdgeBits+2)
}
