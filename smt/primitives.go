package smt

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/crypto/sha3"

	"github.com/kcfgtool/kcfgtool/term"
)

// Functions on literals. Each returns term.Bottom where K has no value, and nil for a
// label that it does not know, or a result that is too large.

const (
	mostBits  = 1 << 14
	mostBytes = 1 << 16

	lengthBytes = "lengthBytes(_)_BYTES-HOOKED_Int_Bytes"
	plusBytes   = "_+Bytes__BYTES-HOOKED_Bytes_Bytes_Bytes"
)

func onBooleans(t *term.Term) *term.Term {
	args := t.Args()
	if len(args) == 0 || slices.ContainsFunc(args, func(arg *term.Term) bool { return arg != term.True && arg != term.False }) {
		return nil
	}
	a, b := args[0] == term.True, args[len(args)-1] == term.True
	switch t.Name() {
	case "notBool_":
		return boolean(!a)
	case "_andBool_", "_andThenBool_":
		return boolean(a && b)
	case "_orBool_", "_orElseBool_":
		return boolean(a || b)
	case "_xorBool_", "_=/=Bool_":
		return boolean(a != b)
	case "_==Bool_":
		return boolean(a == b)
	case "_impliesBool_":
		return boolean(!a || b)
	}
	return nil
}

var (
	arithmetic = map[string]func(z, a, b *big.Int) *big.Int{
		"_+Int_": (*big.Int).Add, "_-Int_": (*big.Int).Sub, "_*Int_": (*big.Int).Mul,
		"_/Int_": (*big.Int).Quo, "_%Int_": (*big.Int).Rem, "_divInt_": (*big.Int).Div, "_modInt_": (*big.Int).Mod,
		"_&Int_": (*big.Int).And, "_|Int_": (*big.Int).Or, "_xorInt_": (*big.Int).Xor,
	}
	// comparisons says whether each holds of less, equal and greater.
	comparisons = map[string][3]bool{
		"_<Int_": {true, false, false}, "_<=Int_": {true, true, false}, "_==Int_": {false, true, false},
		"_>Int_": {false, false, true}, "_>=Int_": {false, true, true}, "_=/=Int_": {true, false, true},
	}
)

func onIntegers(t *term.Term) *term.Term {
	var n []*big.Int
	for _, arg := range t.Args() {
		value, ok := intValue(arg)
		if !ok || value.BitLen() > mostBits {
			return nil
		}
		n = append(n, value)
	}
	if op, ok := builtinOperator(t); ok && op.domain.conditions(t) != nil {
		return term.Bottom
	}
	z := new(big.Int)
	if f := arithmetic[t.Name()]; f != nil {
		return integer(f(z, n[0], n[1]))
	}
	if holds, ok := comparisons[t.Name()]; ok {
		return boolean(holds[n[0].Cmp(n[1])+1])
	}
	switch name, _, _ := strings.Cut(t.Name(), "("); {
	case name == "~Int_":
		return integer(z.Not(n[0]))
	case name == "absInt":
		return integer(z.Abs(n[0]))
	case name == "minInt":
		return integer(slices.MinFunc(n, (*big.Int).Cmp))
	case name == "maxInt":
		return integer(slices.MaxFunc(n, (*big.Int).Cmp))
	case strings.HasPrefix(name, "_dividesInt_"):
		return boolean(z.Rem(n[1], n[0]).Sign() == 0)
	case name == "log2Int":
		return term.Int(n[0].BitLen() - 1)
	case name == "_>>Int_":
		return integer(z.Rsh(n[0], uint(atMostInt(n[1], mostBits+1))))
	case name == "_<<Int_" && atMostInt(n[1], mostBits) < mostBits:
		return integer(z.Lsh(n[0], uint(n[1].Int64())))
	case name == "powmod" && n[2].Sign() == 0:
		return zero
	case (name == "powmod" || name == "_^%Int__") && n[0].Sign() >= 0 && n[1].Sign() >= 0 && n[2].Sign() > 0:
		return integer(z.Exp(n[0], n[1], n[2]))
	}
	if power, ok := intValue(t); ok {
		return integer(power)
	}
	return nil
}

// atMostInt returns the lesser of a limit and a number that is not negative.
func atMostInt(n *big.Int, limit int) int {
	if n.Cmp(big.NewInt(int64(limit))) > 0 {
		return limit
	}
	return int(n.Int64())
}

// size returns the value of a literal that can be a length or an offset of bytes.
func size(t *term.Term) (int, bool) {
	n, ok := intValue(t)
	if !ok || n.Sign() < 0 || atMostInt(n, mostBytes+1) > mostBytes {
		return 0, false
	}
	return int(n.Int64()), true
}

// BytesOf returns the content of a literal of sort Bytes.
func BytesOf(t *term.Term) ([]byte, bool) {
	if t.Is(".Bytes_BYTES-HOOKED_Bytes", 0) {
		return nil, true
	}
	if t.Kind() != term.KToken || t.Sort() != "Bytes" {
		return nil, false
	}
	text, ok := unquote(strings.TrimPrefix(t.Name(), "b"))
	data := make([]byte, 0, len(text))
	for _, r := range text {
		ok, data = ok && r < 256, append(data, byte(r))
	}
	return data, ok
}

func bytesToken(data []byte) *term.Term {
	text := []byte(`b"`)
	for _, b := range data {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			text = fmt.Appendf(text, `\x%02x`, b)
		} else {
			text = append(text, b)
		}
	}
	return term.Token(string(text)+`"`, "Bytes")
}

// window returns some bytes from an offset on, with zeros past the end.
func window(data []byte, start, width int) []byte {
	part := make([]byte, width)
	copy(part, data[min(start, len(data)):])
	return part
}

func onBytes(t *term.Term) *term.Term {
	if _, ok := BytesOf(t); ok {
		return bytesToken(nil)
	}
	// Each argument is read by its sort, so the others stay empty.
	var data [][]byte
	var sizes []int
	var number *big.Int
	for i, arg := range t.Args() {
		content, isBytes := BytesOf(arg)
		n, isSize := size(arg)
		switch {
		case isBytes:
			data = append(data, content)
		case t.Name() == "#asByteStack" || t.Name() == "buf" && i == 1:
			if number, _ = intValue(arg); number == nil || number.Sign() < 0 {
				return nil
			}
		case isSize:
			sizes = append(sizes, n)
		default:
			return nil
		}
	}
	takes := func(label string, bytes, ints int) bool {
		return t.Name() == label && len(data) == bytes && len(sizes) == ints
	}
	switch {
	case takes(lengthBytes, 1, 0):
		return term.Int(len(data[0]))
	case takes(plusBytes, 2, 0) && len(data[0])+len(data[1]) <= mostBytes:
		return bytesToken(slices.Concat(data...))
	case takes("asWord", 1, 0):
		return integer(new(big.Int).SetBytes(data[0][max(0, len(data[0])-32):]))
	case takes("#asInteger", 1, 0):
		return integer(new(big.Int).SetBytes(data[0]))
	case takes("#asByteStack", 0, 0):
		return bytesToken(number.Bytes())
	case takes("buf", 0, 1):
		padded := append(make([]byte, sizes[0]), number.Bytes()...)
		return bytesToken(padded[len(padded)-sizes[0]:])
	case takes("#range", 1, 2):
		return bytesToken(window(data[0], sizes[0], sizes[1]))
	case takes("#padToWidth", 1, 1):
		return bytesToken(append(make([]byte, max(0, sizes[0]-len(data[0]))), data[0]...))
	case takes("#padRightToWidth", 1, 1):
		return bytesToken(window(data[0], 0, max(sizes[0], len(data[0]))))
	case takes("keccak", 1, 0):
		hash := sha3.NewLegacyKeccak256()
		hash.Write(data[0])
		return integer(new(big.Int).SetBytes(hash.Sum(nil)))
	}
	return nil
}
