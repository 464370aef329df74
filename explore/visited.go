package explore

import "slices"

// The visited set is an open-addressed table. The top bits of a state's hash give
// its place. An entry holds id+1 in as many bits as a place has, and the rest of
// the hash above them. Every hit is confirmed against the state itself.

// find returns the id of s, or else the free place for it.
func (sp *space) find(s state, hash uint32) (id, place uint32, found bool) {
	mask, tag := uint32(len(sp.table)-1), hash<<(32-sp.shift)
	for place = hash >> sp.shift; ; place = (place + 1) & mask {
		entry := sp.table[place]
		if entry == 0 {
			return 0, place, false
		}
		if id = entry&mask - 1; entry&^mask == tag && slices.Equal(sp.state(id), s) {
			return id, place, true
		}
	}
}

// prefetchGroup is how many places are fetched from memory at once.
const prefetchGroup = 64

// prefetch reads the places of states that are about to be looked up. These
// loads depend on nothing, so the processor overlaps their cache misses. The
// sum is returned only to keep the compiler from dropping them.
//
//go:noinline
func (sp *space) prefetch(states []successor) (sum uint32) {
	table, shift := sp.table, sp.shift&31
	for i := range states[:min(len(states), prefetchGroup)] {
		sum += table[states[i].hash>>shift]
	}
	return sum
}

// lookup finds a state of any width.
func (sp *space) lookup(s state) (uint32, bool) {
	if slices.ContainsFunc(s[sp.width:], func(w uint64) bool { return w != 0 }) {
		return 0, false
	}
	id, _, found := sp.find(s[:sp.width], s.hash())
	return id, found
}

// add returns the id of s, which it stores if it is new.
func (sp *space) add(s state, hash, parent uint32) (id uint32, isNew bool) {
	id, place, found := sp.find(s, hash)
	if found {
		return id, false
	}
	id = sp.count
	sp.count++
	if id%chunkStates == 0 {
		// The first chunk grows by appending, so that a small search stays small.
		rows := min(int(id), chunkStates)
		sp.states = append(sp.states, make([]uint64, 0, rows*sp.width))
		sp.nodes = append(sp.nodes, make([]node, 0, rows))
	}
	chunk := id / chunkStates
	sp.states[chunk] = append(sp.states[chunk], s...)
	sp.nodes[chunk] = append(sp.nodes[chunk], node{parent: parent})
	sp.table[place] = hash<<(32-sp.shift) | (id + 1)
	if int(sp.count) > len(sp.table)/4*3 {
		sp.growTable()
	}
	return id, true
}

func (sp *space) growTable() {
	sp.table, sp.shift = make([]uint32, 2*len(sp.table)), sp.shift-1
	mask := uint32(len(sp.table) - 1)
	var buffer [prefetchGroup]successor
	for first := uint32(0); first < sp.count; first += prefetchGroup {
		group := buffer[:min(prefetchGroup, sp.count-first)]
		for i := range group {
			group[i].hash = sp.state(first + uint32(i)).hash()
		}
		sp.prefetch(group)
		for i, s := range group {
			place := s.hash >> sp.shift
			for sp.table[place] != 0 {
				place = (place + 1) & mask
			}
			sp.table[place] = s.hash<<(32-sp.shift) | (first + uint32(i) + 1)
		}
	}
}
