package state

import "slices"

// The visited set is an open-addressed table. The top bits of a state's hash give
// its place. An entry holds id+1 in as many bits as a place has, and the rest of
// the hash above them. Every hit is confirmed against the state itself.

// Find returns the id of s, or else the free place for it.
func (g *Graph) Find(s Row, hash uint32) (id, place uint32, found bool) {
	mask, tag := uint32(len(g.table)-1), hash<<(32-g.shift)
	for place = hash >> g.shift; ; place = (place + 1) & mask {
		entry := g.table[place]
		if entry == 0 {
			return 0, place, false
		}
		if id = entry&mask - 1; entry&^mask == tag && slices.Equal(g.Row(id), s) {
			return id, place, true
		}
	}
}

// PrefetchGroup is how many places are fetched from memory at once.
const PrefetchGroup = 64

// Prefetch reads the places of states that are about to be looked up. These
// loads depend on nothing, so the processor overlaps their cache misses. The
// sum is returned only to keep the compiler from dropping them.
//
//go:noinline
func (g *Graph) Prefetch(hashes []uint32) (sum uint32) {
	table, shift := g.table, g.shift&31
	for _, hash := range hashes[:min(len(hashes), PrefetchGroup)] {
		sum += table[hash>>shift]
	}
	return sum
}

// Lookup finds a state of any width.
func (g *Graph) Lookup(s Row) (uint32, bool) {
	if slices.ContainsFunc(s[g.width:], func(w uint64) bool { return w != 0 }) {
		return 0, false
	}
	id, _, found := g.Find(s[:g.width], s.Hash())
	return id, found
}

// Add returns the id of s, which it stores if it is new.
func (g *Graph) Add(s Row, hash, parent uint32) (id uint32, isNew bool) {
	id, place, found := g.Find(s, hash)
	if found {
		return id, false
	}
	id = g.count
	g.count++
	if id%chunkStates == 0 {
		// The first chunk grows by appending, so that a small search stays small.
		rows := min(int(id), chunkStates)
		g.states = append(g.states, make([]uint64, 0, rows*g.width))
		g.nodes = append(g.nodes, make([]node, 0, rows))
	}
	chunk := id / chunkStates
	if rows := g.states[chunk]; len(rows) == cap(rows) {
		g.states[chunk] = slices.Grow(rows, min(3*len(rows), chunkStates*g.width-len(rows)))
	}
	g.states[chunk] = append(g.states[chunk], s...)
	g.nodes[chunk] = append(g.nodes[chunk], node{parent: parent})
	g.table[place] = hash<<(32-g.shift) | (id + 1)
	if int(g.count) > len(g.table)/4*3 {
		g.growTable()
	}
	return id, true
}

func (g *Graph) growTable() {
	g.table, g.shift = make([]uint32, 2*len(g.table)), g.shift-1
	mask := uint32(len(g.table) - 1)
	var buffer [PrefetchGroup]uint32
	for first := uint32(0); first < g.count; first += PrefetchGroup {
		group := buffer[:min(PrefetchGroup, g.count-first)]
		for i := range group {
			group[i] = g.Row(first + uint32(i)).Hash()
		}
		g.Prefetch(group)
		for i, hash := range group {
			place := hash >> g.shift
			for g.table[place] != 0 {
				place = (place + 1) & mask
			}
			g.table[place] = hash<<(32-g.shift) | (first + uint32(i) + 1)
		}
	}
}
