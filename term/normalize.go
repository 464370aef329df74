package term

import (
	"cmp"
	"slices"
)

// Normalizer gives one spelling to terms that differ only in the order and
// bracketing of collections, or in a sequence of one item. It is not safe for
// concurrent use.
type Normalizer struct {
	signature Signature
	done      map[*Term]*Term
}

// NewNormalizer returns a normalizer for the signature's collections.
func NewNormalizer(signature Signature) *Normalizer {
	return &Normalizer{signature, map[*Term]*Term{}}
}

// Same reports whether the terms have the same normal form.
func (n *Normalizer) Same(a, b *Term) bool {
	if a == b {
		return true
	}
	// Going down the cells first spares the ones that are already equal.
	if a.IsCell() && a.SameHead(b) {
		return slices.EqualFunc(a.args, b.args, n.Same)
	}
	return n.Normal(a) == n.Normal(b)
}

// Normal returns the normal form of t.
func (n *Normalizer) Normal(t *Term) *Term {
	if len(t.args) == 0 {
		return t
	}
	normal, ok := n.done[t]
	if !ok {
		normal = n.normalize(t)
		n.done[t] = normal
	}
	return normal
}

func (n *Normalizer) normalize(t *Term) *Term {
	if c, ok := n.CollectionOf(t); ok && t.Is(c.Concat, 2) {
		var parts []*Term
		for _, part := range c.Parts(t) {
			parts = c.appendParts(parts, n.Normal(part))
		}
		if c.Kind != ListKind {
			slices.SortStableFunc(parts, func(a, b *Term) int { return cmp.Compare(a.hash, b.hash) })
		}
		return c.Join(parts)
	}
	if t = t.Map(n.Normal); t.kind == KSequence && len(t.args) == 1 {
		return t.args[0]
	}
	return t
}

// CollectionOf returns the collection that any of the terms is built from.
func (n *Normalizer) CollectionOf(terms ...*Term) (Collection, bool) {
	for _, t := range terms {
		if t.kind == KApply && !t.IsCell() {
			if c, ok := n.signature.Collection(t.name); ok {
				return c, true
			}
		}
	}
	return Collection{}, false
}
