package term

import "bytes"

// seenTexts finds the term whose JSON starts a text, if it was read before.
//
// No JSON object is a prefix of another, so a trie that tests only the bytes at
// which known texts differ leads to one candidate, and one comparison settles it.
type seenTexts struct {
	root *seenNode
	// borrowed are the leaves whose text lies in the current input, children first.
	borrowed []*seenNode
	// effort is what is left to spend on searching the current input. Deep terms
	// that differ only at the bottom would otherwise cost depth times length.
	effort int
	// size estimates the memory held, in bytes.
	size int
}

// seenNode is a leaf, with a term, or a fork on the byte at an offset.
type seenNode struct {
	text []byte
	term *Term

	offset   int
	keys     []byte
	children []*seenNode
}

const (
	forkEffort = 16
	// maxSeenSize is far above what the recent nodes of a proof have in common.
	// Past it nothing is added, and after the current input all is forgotten.
	maxSeenSize = 64 << 20
	entrySize   = 256
)

// start prepares for an input of a length.
func (s *seenTexts) start(length int) {
	s.borrowed, s.effort = s.borrowed[:0], 16*length+1<<16
}

// closest follows text to a leaf. If no leaf can match it returns nil, or with
// anyLeaf one that shares the longest prefix with text.
func (s *seenTexts) closest(text []byte, anyLeaf bool) *seenNode {
	node := s.root
	for node != nil && node.term == nil {
		s.effort -= forkEffort
		i := -1
		if node.offset < len(text) {
			i = bytes.IndexByte(node.keys, text[node.offset])
		}
		if i < 0 && !anyLeaf {
			return nil
		}
		node = node.children[max(i, 0)]
	}
	return node
}

func (s *seenTexts) find(text []byte) *seenNode {
	if s.effort < 0 {
		return nil
	}
	leaf := s.closest(text, false)
	if leaf == nil {
		return nil
	}
	if !bytes.HasPrefix(text, leaf.text) {
		s.effort -= len(leaf.text) / 8
		return nil
	}
	return leaf
}

func (s *seenTexts) add(text []byte, t *Term) {
	if s.effort < 0 || s.size > maxSeenSize {
		return
	}
	leaf := &seenNode{text: text, term: t}
	place := &s.root
	if near := s.closest(text, true); near != nil {
		offset := commonPrefix(text, near.text)
		if offset == len(text) {
			return
		}
		for (*place).term == nil && (*place).offset < offset {
			place = &(*place).children[bytes.IndexByte((*place).keys, text[(*place).offset])]
		}
		if (*place).term != nil || (*place).offset > offset {
			*place = &seenNode{offset: offset, keys: []byte{near.text[offset]}, children: []*seenNode{*place}}
		}
		fork := *place
		fork.keys, fork.children = append(fork.keys, text[offset]), append(fork.children, nil)
		place = &fork.children[len(fork.children)-1]
	}
	*place = leaf
	s.borrowed = append(s.borrowed, leaf)
	s.size += entrySize
}

func commonPrefix(a, b []byte) int {
	const chunk = 64
	n, limit := 0, min(len(a), len(b))
	for n+chunk <= limit && bytes.Equal(a[n:n+chunk], b[n:n+chunk]) {
		n += chunk
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

// detach copies the borrowed texts out of the input. A text inside another shares
// its copy: slices of one array lie as far apart as their capacities differ.
func (s *seenTexts) detach() {
	var outer, copied []byte
	for i := len(s.borrowed) - 1; i >= 0; i-- {
		leaf := s.borrowed[i]
		start := cap(outer) - cap(leaf.text)
		if outer == nil || start < 0 || start >= len(outer) {
			if s.size += len(leaf.text); s.size > maxSeenSize {
				break
			}
			outer, copied, start = leaf.text, bytes.Clone(leaf.text), 0
		}
		leaf.text = copied[start : start+len(leaf.text)]
	}
	s.borrowed = s.borrowed[:0]
	if s.size > maxSeenSize {
		*s = seenTexts{}
	}
}
