package smt_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

var withKEVMLabels = term.BottomUp(func(t *term.Term) *term.Term {
	label, ok := map[string]string{
		"or": "_|Int_", "xor": "_xorInt_", "shr": "_>>Int_", "divWord": "_/Word__EVM-TYPES_Int_Int_Int",
		"slice": "#range", "length": "lengthBytes(_)_BYTES-HOOKED_Int_Bytes", "cat": "_+Bytes__BYTES-HOOKED_Bytes_Bytes_Bytes",
		"success": "EVMC_SUCCESS_NETWORK_EndStatusCode", "revert": "EVMC_REVERT_NETWORK_EndStatusCode",
	}[t.Name()]
	if ok && t.Kind() == term.KApply {
		return term.Apply(label, t.Args()...)
	}
	return t
})

func kevmPredicates(text string) []*term.Term {
	return term.Each(term.Each(sketch.Predicates(text), withKEVMLabels), withMapLabels)
}

func TestSolve(t *testing.T) {
	solver := smt.NewSolver(smt.Options{})
	defer solver.Close()
	for text, want := range map[string]smt.Feasibility{
		"X > 5, X < 7": smt.Checked,
		"X > 5, X < 6": smt.Infeasible,
		"X > 0, Y > 0, X < 2^256, chop(X + Y) < X": smt.Checked,
		"chop(X) < 0":                                              smt.Infeasible,
		"bool2Word(X < 3) == 1, X > 2":                             smt.Infeasible,
		"divWord(X, Y) == 7, Y > 100":                              smt.Checked,
		"divWord(X, Y) == 7, Y == 0":                               smt.Infeasible,
		"X > 1, Y > 1, X * Y == 91":                                smt.Checked,
		"X > 1, divWord(chop(X * Y), X) != Y, Y > 1":               smt.Checked,
		"X > 0, Y >= 0, or(X, Y) == 0":                             smt.Infeasible,
		"X > 9, Y > X, X & Y == 5":                                 smt.Checked,
		"X >= 0, Y >= 0, xor(X, Y) == 0, X != Y":                   smt.Infeasible,
		"X & 240 == 48, X & 15 == 9":                               smt.Checked,
		"X & 240 == 49":                                            smt.Infeasible,
		"shr(X, 8) == 3, X & 255 == 1":                             smt.Checked,
		"N > 3, (X << N) == 1024":                                  smt.Checked,
		"N > 3, (2 ^ N) > 5":                                       smt.Checked,
		"asWord(slice(B.Bytes, 4, 32)) == 258":                     smt.Checked,
		"asWord(slice(B.Bytes, 4, 1)) > 255":                       smt.Infeasible,
		"length(B.Bytes) < 4, asWord(slice(B.Bytes, 4, 2)) > 0":    smt.Infeasible,
		`Equals(cat("a", buf(2, X)), "abc"), X >= 0`:               smt.Checked,
		`Equals(seq(slice(B.Bytes, 1, 2)), seq("bc"))`:             smt.Checked,
		`Equals(cat("a", buf(2, X)), "bbc")`:                       smt.Infeasible,
		`Equals(B.Bytes, cat("a", buf(2, X))), X > 7`:              smt.Checked,
		"lookup(S.Map, X) > 5, lookup(S.Map, X + 1) == 2":          smt.Checked,
		"lookup(S.Map, keccak(buf(32, X))) == 9, X > 3":            smt.Checked,
		"lookup(set(S.Map, X, 4), X) == 5":                         smt.Infeasible,
		"has(X, M.Map), !has(Y, M.Map)":                            smt.Checked,
		"Equals(get(M.Map, X), 3)":                                 smt.Checked,
		"foundry_success(success, X, false, false, false, B.Bool)": smt.Checked,
		"foundry_success(revert, X, false, false, false, false)":   smt.Infeasible,
		"f(X) > 5, X > 7":                                          smt.Unchecked,
		"keccak(buf(32, X)) == 5":                                  smt.NotFound,
		"Not(chop(1/X) >= 0)":                                      smt.Checked,
		"Not(length(buf(4, 1/X)) == 4)":                            smt.Checked,
		"Not(lookup(Map{X: 1, Y: 1}, X) == 1)":                     smt.Checked,
	} {
		constraints, p := kevmPredicates(text), smt.NewProver(t.Context(), solver, nil)
		solution := p.Solve(constraints)
		require.NoError(t, p.Failure(), text)
		p.Close()
		assert.Equal(t, want, solution.Feasibility, "%s: %s", text, solution.Reason)
		if want == smt.Checked {
			holds, _ := smt.NewEvaluator(nil, solution.Values).Value(term.And(constraints...))
			assert.Equal(t, term.True, holds, text)
		}
	}
	assert.Equal(t, "f", proverFor(t, solver, nil).Solve(kevmPredicates("f(X) > 5")).Unknown[0].Name())
}

func TestAnotherLanguagesChopIsNotKEVMs(t *testing.T) {
	p := proverFor(t, nil, noDefinition.For(sketch.Term("generatedTop{generatedCounter: 0}")))
	assert.Equal(t, smt.Unchecked, p.Solve(sketch.Predicates("chop(X) < 0")).Feasibility)
}

func TestKeccak(t *testing.T) {
	value, _ := smt.NewEvaluator(nil, nil).Value(sketch.Term(`keccak("Panic(uint256)")`))
	hash, _ := new(big.Int).SetString(value.Name(), 10)
	assert.Equal(t, "4e487b71", hash.Text(16)[:8])
}

// evm holds the opcodes as the Yellow Paper defines them, in the order of KEVM's arguments.
func evm() map[string]func(a, b *big.Int) *big.Int {
	z := func() *big.Int { return new(big.Int) }
	pow256 := z().Lsh(big.NewInt(1), 256)
	signed := func(a *big.Int) *big.Int { return z().Sub(a, z().Mul(pow256, big.NewInt(int64(a.Bit(255))))) }
	bit := func(b bool) *big.Int { return big.NewInt(map[bool]int64{true: 1}[b]) }
	dividing := func(f func(a, b *big.Int) *big.Int) func(a, b *big.Int) *big.Int {
		return func(a, b *big.Int) *big.Int {
			if b.Sign() == 0 {
				return b
			}
			return f(a, b)
		}
	}
	small := func(n *big.Int) uint { return uint(map[bool]uint64{true: n.Uint64(), false: 999}[n.BitLen() < 10]) }
	word := func(name string) string { return "_" + name + "Word__EVM-TYPES_Int_Int_Int" }
	return map[string]func(a, b *big.Int) *big.Int{
		word("+"): z().Add, word("-"): z().Sub, word("*"): z().Mul, word("&"): z().And, word("|"): z().Or, word("xor"): z().Xor,
		word("/"): dividing(z().Div), word("%"): dividing(z().Mod),
		word("/s"):  dividing(func(a, b *big.Int) *big.Int { return z().Quo(signed(a), signed(b)) }),
		word("%s"):  dividing(func(a, b *big.Int) *big.Int { return z().Rem(signed(a), signed(b)) }),
		word("^"):   func(a, b *big.Int) *big.Int { return z().Exp(a, b, pow256) },
		word("<"):   func(a, b *big.Int) *big.Int { return bit(a.Cmp(b) < 0) },
		word(">"):   func(a, b *big.Int) *big.Int { return bit(a.Cmp(b) > 0) },
		word("<="):  func(a, b *big.Int) *big.Int { return bit(a.Cmp(b) <= 0) },
		word(">="):  func(a, b *big.Int) *big.Int { return bit(a.Cmp(b) >= 0) },
		word("=="):  func(a, b *big.Int) *big.Int { return bit(a.Cmp(b) == 0) },
		word("s<"):  func(a, b *big.Int) *big.Int { return bit(signed(a).Cmp(signed(b)) < 0) },
		word("<<"):  func(a, b *big.Int) *big.Int { return z().Lsh(a, small(b)) },
		word(">>"):  func(a, b *big.Int) *big.Int { return z().Rsh(a, small(b)) },
		word(">>s"): func(a, b *big.Int) *big.Int { return z().Rsh(signed(a), small(b)) },
		"byte": func(a, b *big.Int) *big.Int {
			return big.NewInt(int64(append(b.FillBytes(make([]byte, 32)), 0)[min(32, small(a))]))
		},
		"signextend": func(a, b *big.Int) *big.Int {
			extended := z().Set(b)
			for i := 8*small(a) + 8; i < 256; i++ {
				extended.SetBit(extended, int(i), b.Bit(int(8*small(a)+7)))
			}
			return extended
		},
	}
}

func TestWordsAgreeWithTheEVM(t *testing.T) {
	pow256 := new(big.Int).Lsh(big.NewInt(1), 256)
	var words []*big.Int
	for _, n := range []int64{0, 1, 2, 7, 30, 31, 32, 128, 255, 256, 0x80ff, -1, -2, -7, -256} {
		words = append(words, new(big.Int).Mod(big.NewInt(n), pow256))
	}
	words = append(words, new(big.Int).Rsh(pow256, 1))
	token := func(n *big.Int) *term.Term { return term.Token(n.String(), term.SortInt) }
	p, x := proverFor(t, nil, nil), sketch.Term("X")
	for label, f := range evm() {
		random := rand.New(rand.NewPCG(uint64(len(label)), 1))
		for _, a := range words {
			for _, b := range words {
				want := token(new(big.Int).Mod(f(a, b), pow256))
				got, _ := smt.NewEvaluator(nil, nil).Value(term.Apply(label, token(a), token(b)))
				require.Equal(t, want.Name(), got.Name(), "%s(%s, %s)", label, a, b)
				if random.IntN(100) == 0 {
					other := []*term.Term{term.Equals(x, token(a)), term.Not(term.Equals(want, term.Apply(label, x, token(b))))}
					assert.Equal(t, smt.Infeasible, p.Solve(other).Feasibility, "for the solver, %s(%s, %s)", label, a, b)
				}
			}
		}
	}
}

// Constraints that some values satisfy must never be called infeasible, whatever the lowering makes of them.
func TestLoweringLosesNoSolution(t *testing.T) {
	p, random := proverFor(t, nil, nil), rand.New(rand.NewPCG(1, 2))
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	var number, bytes func(depth int) string
	number = func(depth int) string {
		if depth == 0 {
			return pick("X", "Y", "3", "-2", "240", "65535")
		}
		a, b := number(depth-1), number(random.IntN(depth))
		return pick("("+a+" & "+b+")", "or("+a+", "+b+")", "xor("+a+", "+b+")", "chop("+a+")", "shr("+a+", 3)", "divWord("+a+", "+b+")",
			"asWord("+bytes(depth-1)+")", "length("+bytes(depth-1)+")", "lookup(set(S.Map, Y, "+a+"), "+b+")")
	}
	bytes = func(depth int) string {
		if depth == 0 {
			return pick("B.Bytes", `"ab"`, `""`)
		}
		return pick("cat("+bytes(depth-1)+", "+bytes(depth-1)+")", "buf("+pick("0", "1", "3")+", "+number(depth-1)+")",
			"slice("+bytes(depth-1)+", "+pick("0", "1", "4")+", "+pick("0", "2", "5")+")")
	}
	tried := 0
	for range 150 {
		values := term.Subst{"X": term.Int(random.IntN(600) - 100), "Y": term.Int(random.IntN(5)), "B": sketch.Term(`"xyz"`), "S": sketch.Term("Map{3: 9}")}
		subject := withMapLabels(withKEVMLabels(sketch.Term(pick(number(3), bytes(3)))))
		if value, _ := smt.NewEvaluator(nil, values).Value(subject); value != nil {
			constraints := append(kevmPredicates(`Equals(slice(B.Bytes, 0, 3), "xyz"), length(B.Bytes) == 3`),
				term.Equals(sketch.Term("X"), values["X"]), term.Equals(sketch.Term("Y"), values["Y"]), term.Equals(subject, value))
			require.NotEqual(t, smt.Infeasible, p.Solve(constraints).Feasibility, constraints)
			tried++
		}
	}
	assert.Greater(t, tried, 100)
}
