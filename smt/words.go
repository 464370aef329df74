package smt

import (
	"math/big"
	"strings"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// KEVM's functions on words, in terms of K's own. An #if is strict, so each arm must
// be defined everywhere.

func binary(label string) func(a, b *term.Term) *term.Term {
	return func(a, b *term.Term) *term.Term { return term.Apply(label, a, b) }
}

var (
	plus, minus, times = binary("_+Int_"), binary("_-Int_"), binary("_*Int_")
	floorDiv, modulo   = binary("_divInt_"), binary("_modInt_")
	lessThan, atMost   = binary("_<Int_"), binary("_<=Int_")
	sameInt, sameValue = binary("_==Int_"), binary("_==K_")
	andBool, orBool    = binary("_andBool_"), binary("_orBool_")
	shiftLeft          = binary("_<<Int_")
	shiftRight         = binary("_>>Int_")

	zero, one = term.Int(0), term.Int(1)
)

func integer(n *big.Int) *term.Term { return term.Token(n.String(), term.SortInt) }

func powerOfTwo(bits int) *term.Term { return integer(new(big.Int).Lsh(big.NewInt(1), uint(bits))) }

func choose(test, a, b *term.Term) *term.Term {
	switch test {
	case term.True:
		return a
	case term.False:
		return b
	}
	return term.Apply("ite", test, a, b)
}

// between says that low <= x < high.
func between(low, x, high *term.Term) *term.Term { return andBool(atMost(low, x), lessThan(x, high)) }

func chop(x *term.Term) *term.Term   { return modulo(x, powerOfTwo(256)) }
func bit(b *term.Term) *term.Term    { return choose(b, one, zero) }
func isWord(x *term.Term) *term.Term { return between(zero, x, powerOfTwo(256)) }

func signed(x *term.Term) *term.Term {
	return choose(lessThan(x, powerOfTwo(255)), x, minus(x, powerOfTwo(256)))
}

// orZero divides, and gives 0 for the divisor 0.
func orZero(label string, a, b *term.Term) *term.Term {
	if n, ok := intValue(b); ok && n.Sign() != 0 {
		return term.Apply(label, a, b)
	}
	return choose(sameInt(b, zero), zero, term.Apply(label, a, choose(sameInt(b, zero), one, b)))
}

// where is f(n) if the test holds, and else other. It keeps from f an n that fails the test.
func where(test, n *term.Term, f func(n *term.Term) *term.Term, other *term.Term) *term.Term {
	return choose(test, f(choose(test, n, zero)), other)
}

// wordFunctions holds each function by the start of its label. With one argument, b is nil.
var wordFunctions = map[string]func(a, b *term.Term) *term.Term{
	"chop":      func(a, _ *term.Term) *term.Term { return chop(a) },
	"bool2Word": func(a, _ *term.Term) *term.Term { return bit(a) },
	"word2Bool": func(a, _ *term.Term) *term.Term { return not(sameInt(a, zero)) },
	"#addr":     func(a, _ *term.Term) *term.Term { return modulo(a, powerOfTwo(160)) },
	"sgn": func(a, _ *term.Term) *term.Term {
		return choose(isWord(a), choose(lessThan(signed(a), zero), term.Int(-1), one), zero)
	},
	"abs": func(a, _ *term.Term) *term.Term {
		return choose(isWord(a), choose(lessThan(signed(a), zero), minus(zero, signed(a)), a), zero)
	},
	"_+Word__":   func(a, b *term.Term) *term.Term { return chop(plus(a, b)) },
	"_-Word__":   func(a, b *term.Term) *term.Term { return chop(minus(a, b)) },
	"_*Word__":   func(a, b *term.Term) *term.Term { return chop(times(a, b)) },
	"_/Word__":   func(a, b *term.Term) *term.Term { return orZero("_/Int_", a, b) },
	"_%Word__":   func(a, b *term.Term) *term.Term { return orZero("_modInt_", a, b) },
	"_/sWord__":  func(a, b *term.Term) *term.Term { return chop(orZero("_/Int_", signed(a), signed(b))) },
	"_%sWord__":  func(a, b *term.Term) *term.Term { return chop(orZero("_%Int_", signed(a), signed(b))) },
	"_^Word__":   func(a, b *term.Term) *term.Term { return term.Apply("powmod", a, b, powerOfTwo(256)) },
	"_<Word__":   func(a, b *term.Term) *term.Term { return bit(lessThan(a, b)) },
	"_>Word__":   func(a, b *term.Term) *term.Term { return bit(lessThan(b, a)) },
	"_<=Word__":  func(a, b *term.Term) *term.Term { return bit(atMost(a, b)) },
	"_>=Word__":  func(a, b *term.Term) *term.Term { return bit(atMost(b, a)) },
	"_==Word__":  func(a, b *term.Term) *term.Term { return bit(sameInt(a, b)) },
	"_s<Word__":  func(a, b *term.Term) *term.Term { return bit(lessThan(signed(a), signed(b))) },
	"_&Word__":   binary("_&Int_"),
	"_|Word__":   binary("_|Int_"),
	"_xorWord__": binary("_xorInt_"),
	"~Word__":    func(a, _ *term.Term) *term.Term { return term.Apply("_xorInt_", a, minus(powerOfTwo(256), one)) },
	"_<<Byte__":  func(a, b *term.Term) *term.Term { return shiftLeft(a, times(term.Int(8), b)) },
	"_>>Byte__":  func(a, b *term.Term) *term.Term { return shiftRight(a, times(term.Int(8), b)) },
	"_<<Word__": func(a, b *term.Term) *term.Term {
		return choose(lessThan(a, zero), zero, where(between(zero, b, term.Int(256)), b, func(n *term.Term) *term.Term { return chop(shiftLeft(a, n)) }, zero))
	},
	"_>>Word__": func(a, b *term.Term) *term.Term {
		return choose(lessThan(a, zero), zero, where(atMost(zero, b), b, func(n *term.Term) *term.Term { return shiftRight(a, n) }, zero))
	},
	"_>>sWord__": func(a, b *term.Term) *term.Term {
		return choose(isWord(a), where(atMost(zero, b), b, func(n *term.Term) *term.Term { return chop(shiftRight(signed(a), n)) }, zero), zero)
	},
	"_up/Int__": func(a, b *term.Term) *term.Term {
		return choose(atMost(b, zero), zero, orZero("_/Int_", plus(a, minus(b, one)), b))
	},
	"byte": func(a, b *term.Term) *term.Term {
		return where(between(zero, a, term.Int(32)), a, func(n *term.Term) *term.Term {
			return modulo(shiftRight(b, minus(term.Int(248), times(term.Int(8), n))), term.Int(256))
		}, zero)
	},
	"signextend": func(a, b *term.Term) *term.Term {
		return where(between(zero, a, term.Int(32)), a, func(n *term.Term) *term.Term {
			half := shiftLeft(term.Int(128), times(term.Int(8), n))
			return chop(minus(modulo(plus(b, half), times(term.Int(2), half)), half))
		}, b)
	},
}

// unfoldWord returns what a function of KEVM or Kontrol equals, wherever the Bool term
// requires is true. For any other term it returns nil.
func unfoldWord(definition *kdef.Definition, t *term.Term) (value, requires *term.Term) {
	if !definition.IsStandard(t) {
		return nil, nil
	}
	args := t.Args()
	if t.Name() == "foundry_success" {
		succeeded := andBool(sameValue(args[0], term.Apply("EVMC_SUCCESS_NETWORK_EndStatusCode")), sameInt(args[1], zero))
		return andBool(succeeded, not(anyOf(args[2:]))), term.True
	}
	name, _, _ := strings.Cut(strings.Replace(t.Name(), "WORD_", "EVM-TYPES_", 1), "EVM-TYPES_")
	f := wordFunctions[name]
	switch {
	case f == nil:
		return nil, nil
	case len(args) == 1:
		return f(args[0], nil), term.True
	case name == "_/sWord__" || name == "_%sWord__" || name == "_s<Word__":
		return f(args[0], args[1]), andBool(isWord(args[0]), isWord(args[1]))
	}
	return f(args[0], args[1]), term.True
}
