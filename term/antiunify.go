package term

import "slices"

// Abstraction returns the variable that stands for one value from each term. The
// sort includes them all, and is "" if that is not known. It may return nil to
// give up.
type Abstraction func(values []*Term, sort Sort) *Term

// AntiUnify returns a term of which each given term is an instance, up to the
// normal form, or nil if abstract gave up.
//
// It keeps the cells, constructors and total functions that the terms share, because
// a prover's lemmas match on these. It stops at an Int or a Bool, where a variable
// inside would make linear arithmetic nonlinear. Entries of maps and sets are paired
// by key, and sequences keep their equal prefix.
func (n *Normalizer) AntiUnify(terms []*Term, abstract Abstraction) *Term {
	return antiUnifier{n, abstract}.generalize(terms, "")
}

// GoesInside reports whether AntiUnify keeps the head of terms that all have this one's.
func (n *Normalizer) GoesInside(t *Term) bool {
	if t.kind != KApply || t.IsCell() {
		return t.IsCell()
	}
	sort := n.signature.SortOf(t)
	return sort != SortInt && sort != SortBool && (n.signature.IsConstructor(t.name) || n.signature.IsTotal(t.name))
}

type antiUnifier struct {
	*Normalizer
	abstract Abstraction
}

func all(terms []*Term, holds func(*Term) bool) bool {
	return !slices.ContainsFunc(terms, func(t *Term) bool { return !holds(t) })
}

// generalize anti-unifies terms at a place whose declared sort may be known.
func (u antiUnifier) generalize(terms []*Term, declared Sort) *Term {
	first := terms[0]
	if all(terms, func(t *Term) bool { return u.Same(first, t) }) {
		return first
	}
	if slices.ContainsFunc(terms, func(t *Term) bool { return t.kind == KSequence }) {
		return u.sequences(terms)
	}
	if c, ok := u.collectionAt(terms, declared); ok {
		if c.Kind == ListKind {
			return u.lists(c, terms)
		}
		return u.unordered(c, terms)
	}
	if u.GoesInside(first) && all(terms, first.SameHead) {
		return u.arguments(terms)
	}
	return u.whole(terms, declared)
}

// collectionAt finds a collection that all the terms belong to.
func (u antiUnifier) collectionAt(terms []*Term, declared Sort) (Collection, bool) {
	c, ok := u.CollectionOf(terms...)
	if !ok && declared != "" {
		c, ok = u.signature.Collection("." + string(declared))
	}
	return c, ok && (declared == c.Sort || all(terms, func(t *Term) bool {
		own, built := u.CollectionOf(t)
		return built && own == c || t.IsCell() || u.signature.SortOf(t) == c.Sort
	}))
}

func (u antiUnifier) whole(terms []*Term, declared Sort) *Term {
	sort := u.signature.SortOf(terms[0])
	for _, t := range terms[1:] {
		sort = u.signature.Join(sort, u.signature.SortOf(t))
	}
	if declared != "" && (sort == "" || u.signature.Join(sort, declared) != declared) {
		sort = declared
	}
	return u.abstract(terms, sort)
}

func (u antiUnifier) arguments(terms []*Term) *Term {
	first := terms[0]
	args := make([]*Term, len(first.args))
	for i := range args {
		column := Each(terms, func(t *Term) *Term { return t.args[i] })
		if args[i] = u.generalize(column, u.signature.ArgSort(first.name, i)); args[i] == nil {
			return nil
		}
	}
	return first.WithArgs(args...)
}

func (u antiUnifier) sequences(terms []*Term) *Term {
	return u.prefixAndRest(split(terms, (*Term).Items), SortK, func(items []*Term) *Term { return Seq(items...) })
}

func (u antiUnifier) lists(c Collection, terms []*Term) *Term {
	lists := split(terms, c.Parts)
	inStep := func(a, b *Term) bool { return u.Same(a, b) || a.SameHead(b) && (c.IsElement(a) || u.GoesInside(a)) }
	for _, list := range lists {
		if !slices.EqualFunc(lists[0], list, inStep) {
			return u.prefixAndRest(lists, c.Sort, c.Join)
		}
	}
	parts := slices.Clone(lists[0])
	for i, first := range parts {
		if terms := column(lists, i); !all(terms, func(t *Term) bool { return u.Same(first, t) }) {
			if parts[i] = u.arguments(terms); parts[i] == nil {
				return nil
			}
		}
	}
	return c.Join(parts)
}

func (u antiUnifier) prefixAndRest(lists [][]*Term, sort Sort, join func([]*Term) *Term) *Term {
	prefix := lists[0]
	for _, list := range lists[1:] {
		n := 0
		for n < min(len(prefix), len(list)) && u.Same(prefix[n], list[n]) {
			n++
		}
		prefix = prefix[:n]
	}
	rests := make([]*Term, len(lists))
	for i, list := range lists {
		rests[i] = join(list[len(prefix):])
	}
	rest := u.abstract(rests, sort)
	if rest == nil {
		return nil
	}
	return join(append(slices.Clone(prefix), rest))
}

// unordered keeps the keys that all terms have, and one variable takes the rest.
func (u antiUnifier) unordered(c Collection, terms []*Term) *Term {
	lists := split(terms, c.Parts)
	keyOf := func(part *Term) *Term { return u.Normal(c.Key(part)) }
	byKey := map[*Term][]*Term{}
	for i, list := range lists {
		for _, part := range list {
			key := keyOf(part)
			if len(byKey[key]) > i {
				return u.abstract(terms, c.Sort) // a repeated key pairs with nothing
			}
			if len(byKey[key]) == i && (i == 0 || byKey[key][0].SameHead(part)) {
				byKey[key] = append(byKey[key], part)
			}
		}
	}
	isShared := func(part *Term) bool {
		paired := byKey[keyOf(part)]
		return len(paired) == len(terms) && paired[0].SameHead(part)
	}
	var parts []*Term
	for _, part := range lists[0] {
		if !isShared(part) {
			continue
		}
		if c.Key(part) != part {
			if part = u.arguments(byKey[keyOf(part)]); part == nil {
				return nil
			}
		}
		parts = append(parts, part)
	}
	rests := make([]*Term, len(lists))
	for i, list := range lists {
		// pyk takes a cell for an entry of a cell map only below a label of that map.
		if rests[i] = c.Join(slices.DeleteFunc(list, isShared)); rests[i].IsCell() {
			rests[i] = Apply(c.Concat, rests[i], Apply(c.Unit))
		}
	}
	if !all(rests, func(t *Term) bool { return t.Is(c.Unit, 0) }) {
		var rest *Term
		if _, isBuilt := u.CollectionOf(rests[0]); !isBuilt && u.GoesInside(rests[0]) && all(rests, rests[0].SameHead) {
			rest = u.arguments(rests) // such as M[K <- V]
		} else {
			rest = u.abstract(rests, c.Sort)
		}
		if rest == nil {
			return nil
		}
		parts = append(parts, rest)
	}
	return c.Join(parts)
}

func split(terms []*Term, parts func(*Term) []*Term) [][]*Term {
	lists := make([][]*Term, len(terms))
	for i, t := range terms {
		lists[i] = parts(t)
	}
	return lists
}

func column(lists [][]*Term, i int) []*Term {
	terms := make([]*Term, len(lists))
	for row, list := range lists {
		terms[row] = list[i]
	}
	return terms
}
