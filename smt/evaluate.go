package smt

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// Evaluator computes terms from the values of their variables, without a solver. It
// knows K's integers, Booleans, maps and sets, and KEVM's words and bytes.
type Evaluator struct {
	definition *kdef.Definition
	normalizer *term.Normalizer
	values     term.Subst
	done       map[*term.Term]outcome
}

// outcome is a value, or term.Bottom for none, or else the subterm that is not known.
type outcome struct{ value, unknown *term.Term }

// NewEvaluator returns an evaluator for some values, which must be ground.
func NewEvaluator(definition *kdef.Definition, values term.Subst) *Evaluator {
	return &Evaluator{definition, term.NewNormalizer(definition), values, map[*term.Term]outcome{}}
}

// Value returns the value of a term, which is true or false for a predicate, and
// term.Bottom if it has none. If it is not known, unknown is the function or variable in the way.
func (e *Evaluator) Value(t *term.Term) (value, unknown *term.Term) {
	o := e.evaluate(t)
	return o.value, o.unknown
}

func (e *Evaluator) evaluate(t *term.Term) outcome {
	o, ok := e.done[t]
	if !ok {
		if o = e.compute(t); o == (outcome{}) {
			o.unknown = t
		}
		e.done[t] = o
	}
	return o
}

func boolean(b bool) *term.Term {
	if b {
		return term.True
	}
	return term.False
}

func (e *Evaluator) compute(t *term.Term) outcome {
	switch {
	case t.Kind() == term.KToken:
		return outcome{value: e.canonical(t)}
	case t.Kind() == term.KVariable && e.values[t.Name()] != nil:
		return e.evaluate(e.values[t.Name()])
	case t.Kind() != term.KApply && t.Kind() != term.KSequence, t.IsQuantifier():
		return outcome{}
	case IsLogical(t):
		return e.predicate(t)
	}
	operands := t.Args()
	c, isConcatenation := concatenation(e.definition, t)
	if isConcatenation {
		operands = c.Parts(t)
	}
	var args []*term.Term
	var unknown *term.Term
	for _, operand := range operands {
		o := e.evaluate(operand)
		if IsLogical(operand) {
			return outcome{}
		} else if o.value == term.Bottom {
			return o
		}
		args, unknown = append(args, o.value), cmp.Or(unknown, o.unknown)
	}
	switch {
	case unknown != nil:
		return outcome{unknown: unknown}
	case isConcatenation:
		return outcome{value: e.join(c, args)}
	}
	applied := t.WithArgs(args...)
	if value, requires := unfoldWord(e.definition, applied); value != nil && e.evaluate(requires).value == term.True {
		return e.evaluate(value)
	}
	return outcome{value: e.apply(applied)}
}

// canonical spells equal tokens alike.
func (e *Evaluator) canonical(t *term.Term) *term.Term {
	if n, ok := intValue(t); ok {
		return integer(n)
	}
	if data, ok := BytesOf(t); ok {
		return bytesToken(data)
	}
	switch value, ok := decodedToken(e.definition, t); {
	case ok && t.Sort() == "String":
		return term.Token(strconv.QuoteToASCII(value), "String")
	case ok && t.Sort() != "Bytes" || t == term.True || t == term.False:
		return t
	}
	return nil
}

func (e *Evaluator) predicate(t *term.Term) outcome {
	var args []outcome
	for _, arg := range t.Args() {
		if isConnective(t) != IsLogical(arg) {
			return outcome{}
		}
		args = append(args, e.evaluate(arg))
	}
	negation := func(o outcome) outcome {
		if o.value != nil {
			o.value = not(o.value)
		}
		return o
	}
	either := func(a, b outcome) outcome {
		if a.value == term.False || b.value == term.True {
			return b
		}
		return a
	}
	switch t.Name() {
	case "#Top", "#Bottom":
		return outcome{value: boolean(t.IsTop())}
	case "#Not":
		return negation(args[0])
	case "#Or":
		return either(args[0], args[1])
	case "#Implies":
		return either(negation(args[0]), args[1])
	case "#And":
		return negation(either(negation(args[0]), negation(args[1])))
	}
	if unknown := cmp.Or(args[0].unknown, args[len(args)-1].unknown); unknown != nil {
		return outcome{unknown: unknown}
	} else if t.Name() == "#Ceil" {
		return outcome{value: boolean(args[0].value != term.Bottom)}
	}
	return outcome{value: boolean(args[0].value == args[1].value)}
}

// apply returns the value of a head on values, or nil if it is not known.
func (e *Evaluator) apply(t *term.Term) *term.Term {
	args := t.Args()
	c, isCollection := e.definition.Collection(t.Name())
	switch {
	case t.Kind() == term.KSequence:
		return e.normalizer.Normal(t)
	case IsConstructor(e.definition, t), isCollection && (t.Is(c.Unit, 0) || c.IsElement(t)):
		return t
	case isEquality(t):
		return boolean(args[0] == args[1] == (t.Name() == "_==K_"))
	case t.Is("isInt", 1), t.Is("isBool", 1):
		return boolean("is"+string(args[0].Sort()) == t.Name())
	case t.Is("project:Int", 1), t.Is("project:Bool", 1):
		return choose(boolean("project:"+string(args[0].Sort()) == t.Name()), args[0], term.Bottom)
	case t.Is("ite", 3) && (args[0] == term.True || args[0] == term.False):
		return choose(args[0], args[1], args[2])
	}
	if c, key, ok := membership(t); ok {
		return boolean(entryOf(c, args[1], key) != nil)
	}
	if !e.definition.IsStandard(t) {
		return nil
	}
	return cmp.Or(onBooleans(t), onIntegers(t), onBytes(t), e.onMaps(t))
}

// join concatenates collections, which is undefined if a key repeats.
func (e *Evaluator) join(c term.Collection, values []*term.Term) *term.Term {
	var parts []*term.Term
	for _, value := range values {
		parts = append(parts, c.Parts(value)...)
	}
	keys := term.SetOf(term.Each(parts, func(part *term.Term) *term.Term { return keyOf(c, part) }))
	switch {
	case keys[nil]:
		return nil
	case c.Kind != term.ListKind && len(keys) < len(parts):
		return term.Bottom
	}
	return e.normalizer.Normal(c.Join(parts))
}

func entryOf(c term.Collection, collection, key *term.Term) *term.Term {
	for _, part := range c.Parts(collection) {
		if keyOf(c, part) == key {
			return part
		}
	}
	return nil
}

var plainMap, _ = term.StandardCollection(".Map")

func isStorageLookup(t *term.Term) bool {
	return t.Is("lookup", 2) || t.Is("#lookup(_,_)_EVM-TYPES_Int_Map_Int", 2)
}

func (e *Evaluator) onMaps(t *term.Term) *term.Term {
	args := t.Args()
	if len(args) < 2 || e.definition.SortOf(args[0]) != "Map" {
		return nil
	}
	entry := entryOf(plainMap, args[0], args[1])
	others := slices.DeleteFunc(plainMap.Parts(args[0]), func(part *term.Term) bool { return part == entry })
	switch name := t.Name(); {
	case name == "Map:update":
		return e.join(plainMap, append(others, term.Apply(plainMap.Element, args[1], args[2])))
	case name == "_[_<-undef]":
		return e.join(plainMap, others)
	case entry != nil && (name == "Map:lookup" || name == "Map:lookupOrDefault"):
		return entry.Args()[1]
	case name == "Map:lookup":
		return term.Bottom
	case name == "Map:lookupOrDefault":
		return args[2]
	case isStorageLookup(t) && entry != nil && entry.Args()[1].Sort() == term.SortInt:
		return e.evaluate(chop(entry.Args()[1])).value
	case isStorageLookup(t):
		return zero
	}
	return nil
}
