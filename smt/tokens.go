package smt

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// intValue returns the value of an integer literal, or of a small power of literals.
func intValue(t *term.Term) (*big.Int, bool) {
	if t.Kind() == term.KToken && t.Sort() == term.SortInt {
		return new(big.Int).SetString(t.Name(), 10)
	}
	if !t.Is("_^Int_", 2) {
		return nil, false
	}
	base, isBase := intValue(t.Args()[0])
	exponent, isExponent := intValue(t.Args()[1])
	if !isBase || !isExponent || exponent.Sign() < 0 || exponent.BitLen() > 20 || exponent.Int64()*int64(base.BitLen()) > mostBits {
		return nil, false
	}
	return base.Exp(base, exponent, nil), true
}

func numeral(n *big.Int) string {
	if n.Sign() < 0 {
		return "(- " + new(big.Int).Neg(n).String() + ")"
	}
	return n.String()
}

// decodedToken returns the value of a token that is neither Int nor Bool, as a
// string that is equal for equal values of its sort.
func decodedToken(definition *kdef.Definition, t *term.Term) (string, bool) {
	switch t.Sort() {
	case "String":
		return unquote(t.Name())
	case "Bytes":
		return unquote(strings.TrimPrefix(t.Name(), "b"))
	}
	return t.Name(), definition.HasPlainTokens(t.Sort())
}

// unquote reads a K string, in which \xe9 and \u00e9 are one code point.
func unquote(quoted string) (string, bool) {
	if len(quoted) < 2 || quoted[0] != '"' || quoted[len(quoted)-1] != '"' {
		return "", false
	}
	var decoded strings.Builder
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil {
			return "", false
		}
		decoded.WriteRune(r)
		rest = tail
	}
	return decoded.String(), true
}
