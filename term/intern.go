package term

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"weak"

	"github.com/cespare/xxhash/v2"
)

// The table of all live terms. It holds them weakly, so a long-running program
// pays only for the terms that it still uses.
var shards [1 << shardBits]shard

const shardBits = 6

// shard is an open-addressed hash table. A zero hash marks a free slot.
type shard struct {
	sync.Mutex
	slots []slot
	used  int
}

type slot struct {
	hash uint64
	term weak.Pointer[Term]
}

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xc2b2ae3d27d4eb4f)
	return hi ^ lo
}

func newHead(kind Kind, name string, sort Sort, params []Sort) head {
	hash := mix(xxhash.Sum64String(name)+uint64(kind), xxhash.Sum64String(string(sort)))
	for _, param := range params {
		hash = mix(hash, xxhash.Sum64String(string(param)))
	}
	return head{kind, name, sort, slices.Clone(params), hash}
}

func (h *head) equal(other *head) bool {
	return h.headHash == other.headHash && h.kind == other.kind && h.name == other.name &&
		h.sort == other.sort && slices.Equal(h.params, other.params)
}

func varBit(name string) uint64 { return 1 << (xxhash.Sum64String(name) % 64) }

func intern(h head, args []*Term) *Term {
	hash := h.headHash
	for _, arg := range args {
		hash = mix(hash, arg.hash)
	}
	hash = max(hash, 1)

	s := &shards[hash>>(64-shardBits)]
	s.Lock()
	defer s.Unlock()
	if 2*s.used >= len(s.slots) {
		s.rebuild()
	}
	mask := uint64(len(s.slots) - 1)
	i := hash & mask
	for ; s.slots[i].hash != 0; i = (i + 1) & mask {
		if s.slots[i].hash != hash {
			continue
		}
		if t := s.slots[i].term.Value(); t != nil && t.equal(&h) && slices.Equal(t.args, args) {
			return t
		}
	}
	t := newTerm(h, args, hash)
	s.slots[i] = slot{hash, weak.Make(t)}
	s.used++
	return t
}

func newTerm(h head, args []*Term, hash uint64) *Term {
	const jsonOverhead = 90
	t := &Term{head: h, args: slices.Clone(args), hash: hash, weight: jsonOverhead + len(h.name), height: 1}
	if h.kind == KVariable {
		t.varMask = varBit(h.name)
	}
	for _, arg := range args {
		t.varMask |= arg.varMask
		t.height = max(t.height, arg.height+1)
		t.weight = min(t.weight+arg.weight, math.MaxInt/2)
	}
	return t
}

// rebuild drops the slots of collected terms and makes room for more.
func (s *shard) rebuild() {
	live := slices.DeleteFunc(s.slots, func(old slot) bool { return old.hash == 0 || old.term.Value() == nil })
	s.slots, s.used = make([]slot, 1<<bits.Len(uint(3*len(live)+32))), len(live)
	mask := uint64(len(s.slots) - 1)
	for _, old := range live {
		i := old.hash & mask
		for s.slots[i].hash != 0 {
			i = (i + 1) & mask
		}
		s.slots[i] = old
	}
}
