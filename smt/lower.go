package smt

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/kcfgtool/kcfgtool/term"
)

// lowering rewrites words, bits, bytes and storage as integer arithmetic. What it cannot
// rewrite stays a function, with some true facts about it. So each solution of the
// constraints is one of the lowered constraints, though not the other way round.
type lowering struct {
	*Prover
	ground *Evaluator
	done   map[*term.Term]*term.Term
	// facts are true of every solution.
	facts []*term.Term
	// wishes keep a solution small enough to evaluate.
	wishes []*term.Term
	// inexact holds the applications of which the solver may get the value wrong.
	inexact []*term.Term
	// described holds the terms that have their facts.
	described term.Set
	// entries holds what is asked of each variable of sort Map.
	entries map[string][]entry
}

func (p *Prover) newLowering() *lowering {
	return &lowering{
		Prover: p, ground: NewEvaluator(p.definition, nil),
		done: map[*term.Term]*term.Term{}, described: term.Set{}, entries: map[string][]entry{},
	}
}

func (l *lowering) lower(t *term.Term) *term.Term {
	if len(t.Args()) == 0 || t.IsQuantifier() {
		return t
	}
	lowered := l.done[t]
	if lowered == nil {
		lowered = l.rewrite(t)
		l.done[t] = lowered
	}
	return lowered
}

func (l *lowering) rewrite(t *term.Term) *term.Term {
	if t.IsGround() && !IsLogical(t) {
		if value, _ := l.ground.Value(t); value != nil && value != term.Bottom {
			return value
		}
	}
	if t.Is("#Equals", 2) && l.isTotal(t) {
		if same := l.sameBytes(t.Args()[0], t.Args()[1]); same != nil {
			return term.Holds(l.lower(same))
		}
	}
	if !l.definition.IsStandard(t) {
		return t.Map(l.lower)
	}
	if value, requires := unfoldWord(l.definition, t); requires == term.True {
		return l.lower(l.strictly(t, value))
	} else if value != nil {
		fact := term.Implies(term.Holds(l.lower(requires)), Equal(t.Map(l.lower), l.lower(value)))
		l.facts = append(l.facts, fact)
		return t.Map(l.lower)
	}
	for _, exact := range []func(*term.Term) *term.Term{l.bitwise, l.ofBytes, l.ofMaps} {
		if value := exact(t); value != nil {
			return l.lower(l.strictly(t, value))
		}
	}
	lowered := t.Map(l.lower)
	if op, _ := builtinOperator(t); op.value == "" && !isEquality(t) && sortOf(l.definition.SortOf(t)) != sortK || isNonlinear(lowered) {
		l.inexact = append(l.inexact, t)
		l.bound(lowered)
	}
	return lowered
}

// strictly keeps a value undefined where an argument of the term that it stands for is.
func (l *lowering) strictly(t, value *term.Term) *term.Term {
	for _, arg := range t.Args() {
		if !l.isTotal(arg) {
			value = term.Apply("ite", sameAsItself(arg), value, value)
		}
	}
	return value
}

// sameAsItself is true where a term is defined. The sequence keeps it from being lowered as bytes.
func sameAsItself(t *term.Term) *term.Term { return sameValue(term.Seq(t, t), term.Seq(t, t)) }

// partOf names an Int that says something of a variable. No name in a proof has a zero byte.
func partOf(v *term.Term, role string, index int) *term.Term {
	return term.Var(v.Name()+"\x00"+role+strconv.Itoa(index), term.SortInt)
}

// isNew reports whether a term is met for the first time.
func (l *lowering) isNew(t *term.Term) bool {
	defer func() { l.described[t] = true }()
	return !l.described[t]
}

func (l *lowering) state(about, fact *term.Term) {
	l.facts = append(l.facts, term.Implies(term.Ceil(about), term.Holds(fact)))
}

// bound states what is easy to say of a function that stays.
func (l *lowering) bound(t *term.Term) {
	args, implies := t.Args(), binary("_impliesBool_")
	switch name := t.Name(); {
	case name == "_&Int_":
		for _, arg := range args {
			l.state(t, implies(atMost(zero, arg), andBool(atMost(zero, t), atMost(t, arg))))
		}
		l.state(t, implies(sameInt(args[0], args[1]), sameInt(t, args[0])))
		for _, bits := range []int{1, 8, 160, 256} {
			fits := func(x *term.Term) *term.Term { return between(zero, x, powerOfTwo(bits)) }
			l.state(t, implies(andBool(fits(args[0]), fits(args[1])), fits(minus(plus(args[0], args[1]), t))))
		}
	case name == "_>>Int_":
		l.state(t, implies(atMost(zero, args[0]), andBool(atMost(zero, t), atMost(t, args[0]))))
		shiftsAllOut := andBool(atMost(term.Int(256), args[1]), between(minus(zero, powerOfTwo(256)), args[0], powerOfTwo(256)))
		l.state(t, implies(shiftsAllOut, sameInt(t, minus(zero, bit(lessThan(args[0], zero))))))
	case name == "_<<Int_" || name == "_^Int_":
		l.state(t, implies(atMost(zero, args[0]), atMost(zero, t)))
		l.wishes = append(l.wishes, term.Holds(atMost(args[1], term.Int(256))))
	case name == "keccak" || name == "asWord" || isStorageLookup(t):
		l.state(t, isWord(t))
	case name == lengthBytes:
		l.state(t, atMost(zero, t))
	}
}

// bitwise writes every bit operator by &Int, and that by division if it has a literal mask.
func (l *lowering) bitwise(t *term.Term) *term.Term {
	args := t.Args()
	if t.Name() == "~Int_" {
		return minus(term.Int(-1), args[0])
	}
	if !slices.Contains([]string{"_|Int_", "_xorInt_", "_&Int_", "_<<Int_", "_>>Int_"}, t.Name()) {
		return nil
	}
	a, b := args[0], args[1]
	bits, isSmall := size(l.lower(b))
	switch isSmall = isSmall && bits < mostBits; {
	case t.Name() == "_|Int_":
		return minus(plus(a, b), term.Apply("_&Int_", a, b))
	case t.Name() == "_xorInt_":
		return minus(plus(a, b), times(term.Int(2), term.Apply("_&Int_", a, b)))
	case t.Name() == "_<<Int_" && isSmall:
		return times(a, powerOfTwo(bits))
	case t.Name() == "_>>Int_" && isSmall:
		return floorDiv(a, powerOfTwo(bits))
	case t.Name() != "_&Int_":
		return nil
	}
	for i, arg := range args {
		if mask, ok := intValue(l.lower(arg)); ok && mask.BitLen() <= 512 {
			return masked(args[1-i], mask)
		}
	}
	return nil
}

// masked adds up, for each run of ones in the mask, the bits of x below its end less those below its start.
func masked(x *term.Term, mask *big.Int) *term.Term {
	sum := zero
	if mask.Sign() < 0 {
		sum = x
	}
	for i := 1; i <= mask.BitLen(); i++ {
		if below := modulo(x, powerOfTwo(i)); mask.Bit(i-1) > mask.Bit(i) {
			sum = plus(sum, below)
		} else if mask.Bit(i-1) < mask.Bit(i) {
			sum = minus(sum, below)
		}
	}
	return sum
}

// stateLowBits gives the last byte of an &Int exactly, and bounds the rest, which settles it for small numbers.
func (l *lowering) stateLowBits(t *term.Term) {
	args, low, unit := t.Args(), zero, term.Int(256)
	for i := range 8 {
		has := func(x *term.Term) *term.Term { return atMost(powerOfTwo(i), modulo(x, powerOfTwo(i+1))) }
		low = plus(low, choose(andBool(has(args[0]), has(args[1])), powerOfTwo(i), zero))
	}
	l.state(t, sameInt(modulo(t, unit), low))
}

// pin returns predicates that give the operands in the way of an inexact application the
// values that they have under an evaluator, and states what the application then equals.
func (l *lowering) pin(t *term.Term, e *Evaluator, side int) []*term.Term {
	if t.Name() == "_&Int_" && l.isNew(t) {
		l.stateLowBits(l.lower(t))
	}
	args := slices.Clone(t.Args())
	var pins []*term.Term
	for i, arg := range t.Args() {
		if _, isBuiltin := builtinOperator(t); isBuiltin && len(args) == 2 && t.Name() != "_^Int_" {
			if commutes := t.Name() == "_&Int_" || t.Name() == "_*Int_"; commutes && i != side || !commutes && i == 0 {
				continue
			}
		}
		value, _ := e.Value(arg)
		if value == nil || value.Kind() != term.KToken {
			return nil
		}
		args[i], pins = value, append(pins, l.lower(term.Holds(sameValue(arg, value))))
	}
	fact := term.Implies(term.And(pins...), Equal(l.lower(t), l.lower(t.WithArgs(args...))))
	l.facts = append(l.facts, fact)
	return pins
}

func isNonlinear(t *term.Term) bool {
	op, isBuiltin := builtinOperator(t)
	isLiteral := func(i int) bool { _, ok := intValue(t.Args()[i]); return ok }
	return t.Is("_*Int_", 2) && !isLiteral(0) && !isLiteral(1) || isBuiltin && op.domain == nonZeroDivisor && !isLiteral(1)
}
