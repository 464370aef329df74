package smt

import (
	"strings"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// The solver has no theory of maps and sets. It is told what a key's membership in one
// that is written out comes to:
//
//	K in_keys(1 |-> A  M)      becomes      K ==K 1 orBool K in_keys(M)

const inKeys = "_in_keys(_)_MAP_Bool_KItem_Map"

func concatenation(definition *kdef.Definition, t *term.Term) (term.Collection, bool) {
	if t.Kind() != term.KApply || len(t.Args()) != 2 || t.IsCell() {
		return term.Collection{}, false
	}
	c, ok := definition.Collection(t.Name())
	return c, ok && t.Name() == c.Concat
}

// membershipLabel returns the function that asks whether a collection has a key, or "".
func membershipLabel(c term.Collection) string {
	switch {
	case c.Sort == "Map":
		return inKeys
	case c.Sort == "Set":
		return "Set:in"
	case strings.HasSuffix(string(c.Sort), "CellMap"):
		return string(c.Sort) + ":in_keys"
	}
	return ""
}

// membership takes apart a term that asks whether a collection has a key.
func membership(t *term.Term) (c term.Collection, key *term.Term, ok bool) {
	if t.Kind() != term.KApply || len(t.Args()) != 2 {
		return c, nil, false
	}
	sort, _, found := strings.Cut(t.Name(), ":in")
	if t.Name() == inKeys {
		sort, found = "Map", true
	}
	if found {
		c, ok = term.StandardCollection("." + sort)
	}
	return c, t.Args()[0], ok && membershipLabel(c) == t.Name()
}

// keyOf returns the key of an element, or nil if the part stands for any number of them.
func keyOf(c term.Collection, part *term.Term) *term.Term {
	switch {
	case !c.IsElement(part):
		return nil
	case c.Kind == term.SetKind && part.IsCell():
		return part
	}
	return part.Args()[0]
}

// membershipByCases returns a question of membership by the collection's parts, and
// any other term as it is. The two agree where the collection is defined.
func membershipByCases(definition *kdef.Definition, t *term.Term) *term.Term {
	c, key, ok := membership(t)
	if !ok {
		return t
	}
	var cases []*term.Term
	parts := c.Parts(t.Args()[1])
	for len(parts) > 0 {
		part, holds := parts[0], (*term.Term)(nil)
		parts = parts[1:]
		switch own := keyOf(c, part); {
		case own != nil:
			holds = sameKey(definition, key, own)
		case part.Is("Map:update", 3):
			holds, parts = sameKey(definition, key, part.Args()[1]), append(parts, c.Parts(part.Args()[0])...)
		case part.Is("_|Set__SET_Set_Set_Set", 2):
			holds, parts = term.False, append(append(parts, c.Parts(part.Args()[0])...), c.Parts(part.Args()[1])...)
		case part.Is("_[_<-undef]", 2):
			holds = term.Apply("_andBool_", not(sameKey(definition, key, part.Args()[1])), t.WithArgs(key, part.Args()[0]))
		default:
			holds = t.WithArgs(key, part)
		}
		if holds == term.True {
			return holds
		}
		if holds != term.False {
			cases = append(cases, holds)
		}
	}
	return anyOf(cases)
}

func anyOf(cases []*term.Term) *term.Term {
	switch len(cases) {
	case 0:
		return term.False
	case 1:
		return cases[0]
	}
	return term.Apply("_orBool_", anyOf(cases[:len(cases)/2]), anyOf(cases[len(cases)/2:]))
}

func not(t *term.Term) *term.Term {
	switch t {
	case term.True:
		return term.False
	case term.False:
		return term.True
	}
	return term.Apply("notBool_", t)
}

// sameKey returns the Bool term that two keys are equal, in one spelling.
func sameKey(definition *kdef.Definition, a, b *term.Term) *term.Term {
	for isCell(a) && a.SameHead(b) && len(a.Args()) == 1 {
		a, b = a.Args()[0], b.Args()[0]
	}
	x, isLiteral := literalKey(definition, a)
	y, isOtherLiteral := literalKey(definition, b)
	switch {
	case a == b || isLiteral && isOtherLiteral && x == y:
		return term.True
	case isLiteral && isOtherLiteral:
		return term.False
	case a.Hash() > b.Hash():
		a, b = b, a
	}
	return term.Apply("_==K_", a, b)
}

// literalKey returns a value that two literals share exactly if they are equal.
func literalKey(definition *kdef.Definition, t *term.Term) (symbol, bool) {
	if n, ok := intValue(t); ok {
		return symbol{name: n.String(), params: string(term.SortInt)}, true
	}
	switch {
	case t == term.True || t == term.False || len(t.Args()) == 0 && IsConstructor(definition, t):
		return symbol{of: t}, true
	case t.Kind() == term.KToken:
		value, ok := decodedToken(definition, t)
		return symbol{name: value, params: string(t.Sort())}, ok
	case isCell(t) && len(t.Args()) == 1:
		key, ok := literalKey(definition, t.Args()[0])
		key.params += t.Name()
		return key, ok
	}
	return symbol{}, false
}

// disjointness returns the predicates that no two parts of a map or set share a key.
func disjointness(definition *kdef.Definition, c term.Collection, t *term.Term) (conditions []*term.Term, known bool) {
	if c.Kind == term.ListKind {
		return nil, true
	}
	var literals, symbolic, rests []*term.Term
	seen := map[symbol]bool{}
	for _, part := range c.Parts(t) {
		key := keyOf(c, part)
		if key == nil {
			rests = append(rests, part)
		} else if value, ok := literalKey(definition, key); !ok {
			symbolic = append(symbolic, key)
		} else if seen[value] {
			return []*term.Term{term.Bottom}, true
		} else {
			seen[value], literals = true, append(literals, key)
		}
	}
	// The pairs grow with the square of the keys.
	const mostPairs = 50_000
	keys := append(symbolic, literals...) //nolint:gocritic // symbolic is a prefix of keys
	if len(keys) == 0 && len(rests) > 1 || len(rests) > 0 && len(keys) > 0 && membershipLabel(c) == "" ||
		len(keys)*(len(symbolic)+len(rests)) > mostPairs {
		return nil, false
	}
	for i, key := range keys {
		for _, other := range symbolic[:min(i, len(symbolic))] {
			conditions = append(conditions, not(sameKey(definition, key, other)))
		}
		for _, rest := range rests {
			conditions = append(conditions, not(membershipByCases(definition, term.Apply(membershipLabel(c), key, rest))))
		}
	}
	if conditions = needs(conditions...); len(rests) > 1 {
		conditions = append(conditions, term.Ceil(c.Join(rests)))
	}
	return conditions, true
}
