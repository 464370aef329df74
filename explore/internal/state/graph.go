package state

import "slices"

// A Graph is the state graph of one pass, in flat tables. States are numbered
// in the order in which they are found.
type Graph struct {
	width  int
	count  uint32
	states [][]uint64 // chunks of chunkStates rows
	nodes  [][]node
	edges  [][]uint32 // each list is a header and its targets
	// table is the visited set: see visited.go.
	table    []uint32
	shift    uint8
	goesBack bool
}

type node struct {
	parent uint32
	// edges locates its list. It is zero until the state is expanded.
	edges uint32
}

type Flags uint32

// A header holds these flags and the number of targets.
const (
	Expanded Flags = 1 << (31 - iota)
	FullyExpanded
	Converged
	WithFindings
	Diverging
	// OutOfTime marks a state in which the clock should move, but may not.
	OutOfTime

	TargetCount = 1<<chunkEdgeBits - 1
)

const (
	chunkBits     = 13
	chunkStates   = 1 << chunkBits
	chunkEdgeBits = 18
	// FaultEdge marks a target that is reached by a fault.
	FaultEdge = 1 << 31
	// Capacity keeps ids and the places of edge lists within 32 bits.
	Capacity     = 1 << 30
	edgeCapacity = 1<<(32-chunkEdgeBits) - 1
)

func NewGraph(first Row) *Graph {
	g := &Graph{width: len(first), table: make([]uint32, 64), shift: 32 - 6, edges: [][]uint32{{0}}}
	g.Add(first, first.Hash(), 0)
	return g
}

func (g *Graph) Row(id uint32) Row {
	at := int(id%chunkStates) * g.width
	return g.states[id/chunkStates][at : at+g.width : at+g.width]
}

func (g *Graph) node(id uint32) *node { return &g.nodes[id/chunkStates][id%chunkStates] }

// Len returns the number of states.
func (g *Graph) Len() uint32 { return g.count }

// Width returns the number of words in a row.
func (g *Graph) Width() int { return g.width }

// Parent returns the state from which one was first reached.
func (g *Graph) Parent(id uint32) uint32 { return g.node(id).parent }

// MayCycle reports whether any edge leads to a lower id, without which there is no cycle.
func (g *Graph) MayCycle() bool { return g.goesBack }

// Full reports whether no further edges fit.
func (g *Graph) Full() bool { return len(g.edges) >= edgeCapacity }

func (g *Graph) Targets(id uint32) ([]uint32, Flags) {
	at := g.node(id).edges
	list := g.edges[at>>chunkEdgeBits][at&TargetCount:]
	return list[1 : 1+list[0]&TargetCount], Flags(list[0] &^ TargetCount)
}

func (g *Graph) Has(id uint32, flag Flags) bool {
	_, flags := g.Targets(id)
	return flags&flag != 0
}

// Link gives a state its targets, or replaces them.
func (g *Graph) Link(id uint32, targets []uint32, flags Flags) {
	last := len(g.edges) - 1
	if len(g.edges[last])+1+len(targets) > 1<<chunkEdgeBits {
		g.edges, last = append(g.edges, make([]uint32, 0, 1<<chunkEdgeBits)), last+1
	}
	g.node(id).edges = uint32(last<<chunkEdgeBits + len(g.edges[last]))
	g.edges[last] = append(append(g.edges[last], uint32(flags)|uint32(len(targets))), targets...)
	for _, to := range targets {
		if to&^FaultEdge < id {
			g.goesBack = true
		}
	}
}

// Widen pads every state. Hashes ignore padding, so the table stays as it is.
func (g *Graph) Widen(width int) {
	if width <= g.width {
		return
	}
	for i, old := range g.states {
		rows := len(g.nodes[i])
		wide := make([]uint64, rows*width, cap(g.nodes[i])*width)
		for row := range rows {
			copy(wide[row*width:], old[row*g.width:(row+1)*g.width])
		}
		g.states[i] = wide
	}
	g.width = width
}

func (g *Graph) Depth(id uint32) (steps int) {
	for ; id != 0; id = g.node(id).parent {
		steps++
	}
	return steps
}

// Path returns copies of the states from the first to the given one.
func (g *Graph) Path(id uint32) []Row {
	path := []Row{slices.Clone(g.Row(id))}
	for id != 0 {
		id = g.node(id).parent
		path = append(path, slices.Clone(g.Row(id)))
	}
	slices.Reverse(path)
	return path
}

// ShortenPaths makes every parent one on a shortest path.
func (g *Graph) ShortenPaths() {
	seen := make([]bool, g.count)
	seen[0] = true
	queue := append(make([]uint32, 0, g.count), 0)
	for i := 0; i < len(queue); i++ {
		targets, _ := g.Targets(queue[i])
		for _, to := range targets {
			if to &^= FaultEdge; !seen[to] {
				seen[to], g.node(to).parent = true, queue[i]
				queue = append(queue, to)
			}
		}
	}
}

func (g *Graph) Bytes() int64 {
	return int64(g.count)*int64(8*g.width+8) + int64(4*len(g.table)) + int64(len(g.edges)-1)<<(chunkEdgeBits+2)
}
