package smt

import (
	"cmp"
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// A variable of sort Map becomes the entries that are asked for, if their keys and values are Ints.

// entry holds the Int variables for one question to a map. It is in the map unless present is 0.
type entry struct{ key, value, present *term.Term }

func (l *lowering) ofMaps(t *term.Term) *term.Term {
	args := t.Args()
	switch {
	case isStorageLookup(t):
		return l.storageLookup(t)
	case t.Name() == inKeys && args[1].Kind() == term.KVariable:
		l.ask(args[1], args[0], zero, bit(t.Map(l.lower)))
	case t.Name() == "Map:lookup" && args[0].Kind() == term.KVariable:
		l.ask(args[0], args[1], t.Map(l.lower), one)
	case membershipByCases(l.definition, t) != t:
		return membershipByCases(l.definition, t)
	}
	return nil
}

// ask names the answers to a question, so that the solver's model tells them.
func (l *lowering) ask(v, key, value, present *term.Term) {
	n := len(l.entries[v.Name()])
	e := entry{partOf(v, "key", n), partOf(v, "value", n), partOf(v, "present", n)}
	l.entries[v.Name()] = append(l.entries[v.Name()], e)
	for _, same := range [][2]*term.Term{{e.key, l.lower(key)}, {e.value, value}, {e.present, present}} {
		// A wish, since the key or value may be no Int.
		l.wishes = append(l.wishes, term.Implies(term.Ceil(same[1]), Equal(same[0], same[1])))
	}
}

// storageLookup works out KEVM's lookup, which gives 0 for a missing key.
func (l *lowering) storageLookup(t *term.Term) *term.Term {
	storage, key := t.Args()[0], t.Args()[1]
	orElse := func(own, value, others *term.Term) *term.Term {
		if l.definition.SortOf(value) != term.SortInt {
			return nil
		}
		return choose(sameKey(l.definition, key, own), chop(value), t.WithArgs(others, key))
	}
	switch parts := plainMap.Parts(storage); {
	case len(parts) == 0:
		return zero
	case storage.Is("Map:update", 3):
		return orElse(storage.Args()[1], storage.Args()[2], storage.Args()[0])
	case storage.Kind() == term.KVariable:
		l.ask(storage, key, t.Map(l.lower), t.Map(l.lower))
	case len(parts) <= widest:
		if i := slices.IndexFunc(parts, func(part *term.Term) bool { return part.Is(plainMap.Element, 2) }); i >= 0 {
			first := parts[i].Args()
			return orElse(first[0], first[1], plainMap.Join(slices.Delete(parts, i, i+1)))
		}
	}
	return nil
}

// mapIn puts a variable together from the values of its entries.
func (l *lowering) mapIn(values term.Subst, v *term.Term) *term.Term {
	valueOf := func(part *term.Term) *term.Term { return cmp.Or(values[part.Name()], zero) }
	var keys []*term.Term
	content := map[*term.Term]*term.Term{}
	for _, e := range l.entries[v.Name()] {
		if key := valueOf(e.key); valueOf(e.present) != zero && cmp.Or(content[key], zero) == zero {
			if content[key] == nil {
				keys = append(keys, key)
			}
			content[key] = valueOf(e.value)
		}
	}
	return plainMap.Join(term.Each(keys, func(key *term.Term) *term.Term { return term.Apply(plainMap.Element, key, content[key]) }))
}
