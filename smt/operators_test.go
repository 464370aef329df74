package smt

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/term"
)

// meaning computes an operator as K's domains.md defines it, or returns nil where it
// is undefined. Booleans are 0 and 1.
type meaning func(a, b *big.Int) *big.Int

func truthValue(holds bool) *big.Int {
	if holds {
		return big.NewInt(1)
	}
	return new(big.Int)
}

func total(f func(z, a, b *big.Int) *big.Int) meaning {
	return func(a, b *big.Int) *big.Int { return f(new(big.Int), a, b) }
}

func division(f func(z, a, b *big.Int) *big.Int) meaning {
	return func(a, b *big.Int) *big.Int {
		if b.Sign() == 0 {
			return nil
		}
		return f(new(big.Int), a, b)
	}
}

// byCount is an operator whose second operand must be natural.
func byCount(f func(z, a *big.Int, n uint) *big.Int) meaning {
	return func(a, b *big.Int) *big.Int {
		if b.Sign() < 0 {
			return nil
		}
		return f(new(big.Int), a, uint(b.Uint64()))
	}
}

func comparison(orders ...int) meaning {
	return func(a, b *big.Int) *big.Int { return truthValue(slices.Contains(orders, a.Cmp(b))) }
}

var interpreted = map[string]meaning{
	"_+Int_": total((*big.Int).Add), "_-Int_": total((*big.Int).Sub), "_*Int_": total((*big.Int).Mul),
	"_/Int_": division((*big.Int).Quo), "_%Int_": division((*big.Int).Rem),
	"_divInt_": division((*big.Int).Div), "_modInt_": division((*big.Int).Mod),

	"absInt(_)_INT-COMMON_Int_Int":       func(a, _ *big.Int) *big.Int { return new(big.Int).Abs(a) },
	"minInt(_,_)_INT-COMMON_Int_Int_Int": func(a, b *big.Int) *big.Int { return slices.MinFunc([]*big.Int{a, b}, (*big.Int).Cmp) },
	"maxInt(_,_)_INT-COMMON_Int_Int_Int": func(a, b *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{a, b}, (*big.Int).Cmp) },
	"_dividesInt__INT-COMMON_Bool_Int_Int": func(a, b *big.Int) *big.Int {
		if a.Sign() == 0 {
			return nil
		}
		return truthValue(new(big.Int).Rem(b, a).Sign() == 0)
	},

	"_<Int_": comparison(-1), "_<=Int_": comparison(-1, 0), "_>Int_": comparison(1), "_>=Int_": comparison(0, 1),
	"_==Int_": comparison(0), "_=/=Int_": comparison(-1, 1),

	"notBool_":  func(a, _ *big.Int) *big.Int { return truthValue(a.Sign() == 0) },
	"_andBool_": total((*big.Int).And), "_andThenBool_": total((*big.Int).And),
	"_orBool_": total((*big.Int).Or), "_orElseBool_": total((*big.Int).Or),
	"_xorBool_": total((*big.Int).Xor), "_impliesBool_": comparison(-1, 0),
	"_==Bool_": comparison(0), "_=/=Bool_": comparison(-1, 1),
}

// Of these the solver knows only where they are defined.
var uninterpreted = map[string]meaning{
	"_^Int_":  byCount(power),
	"_<<Int_": byCount((*big.Int).Lsh), "_>>Int_": byCount((*big.Int).Rsh),
	"_&Int_": total((*big.Int).And), "_|Int_": total((*big.Int).Or), "_xorInt_": total((*big.Int).Xor),
	"~Int_": func(a, _ *big.Int) *big.Int { return new(big.Int).Not(a) },
	"log2Int(_)_INT-COMMON_Int_Int": func(a, _ *big.Int) *big.Int {
		if a.Sign() <= 0 {
			return nil
		}
		return big.NewInt(int64(a.BitLen() - 1))
	},
}

func power(z, a *big.Int, n uint) *big.Int { return z.Exp(a, big.NewInt(int64(n)), nil) }

// Of this one it knows nothing.
const modularPower = "_^%Int__"

var (
	smallOperands = []*big.Int{big.NewInt(-7), big.NewInt(-2), big.NewInt(0), big.NewInt(1), big.NewInt(2), big.NewInt(7)}
	wideOperands  = append([]*big.Int{big.NewInt(-1), new(big.Int).Lsh(big.NewInt(1), 256), new(big.Int).Lsh(big.NewInt(-3), 70)}, smallOperands...)
)

func tokenOf(n *big.Int, of sort) *term.Term {
	if of == sortBool {
		return term.Token(strconv.FormatBool(n.Sign() != 0), term.SortBool)
	}
	return term.Token(n.String(), term.SortInt)
}

// point is an operator at one pair of operands.
type point struct {
	// The operands are literals, or variables that the premises fix: the translation differs.
	onLiterals, onVariables *term.Term
	premises                []*term.Term
	// right is nil where it is undefined.
	right, wrong *term.Term
}

func pointsOf(label string, compute meaning, operands []*big.Int) (points []point) {
	op := operators[label]
	if op.args[0] == sortBool {
		operands = []*big.Int{truthValue(false), truthValue(true)}
	}
	seconds := operands
	if len(op.args) == 1 {
		seconds = operands[:1]
	}
	for _, a := range operands {
		for _, b := range seconds {
			at := point{wrong: tokenOf(new(big.Int), op.result)}
			var literals, variables []*term.Term
			for i, of := range op.args {
				literals = append(literals, tokenOf([]*big.Int{a, b}[i], of))
				variables = append(variables, term.Var([]string{"A", "B"}[i], term.Sort(of)))
				at.premises = append(at.premises, term.Equals(variables[i], literals[i]))
			}
			at.onLiterals, at.onVariables = term.Apply(label, literals...), term.Apply(label, variables...)
			if value := compute(a, b); value != nil {
				at.right, at.wrong = tokenOf(value, op.result), tokenOf(new(big.Int).Xor(value, big.NewInt(1)), op.result)
			}
			points = append(points, at)
		}
	}
	return points
}

func (at point) assertVerdict(t *testing.T, p *Prover, want Verdict, claim func(*term.Term) *term.Term) {
	t.Helper()
	assert.Equal(t, want, p.Implies(nil, claim(at.onLiterals)).Verdict, "%v", claim(at.onLiterals))
	assert.Equal(t, want, p.Implies(at.premises, claim(at.onVariables)).Verdict, "%v where %v", claim(at.onVariables), at.premises)
}

func is(value *term.Term) func(*term.Term) *term.Term {
	return func(t *term.Term) *term.Term { return term.Equals(value, t) }
}

func isUndefined(t *term.Term) *term.Term { return term.Not(term.Ceil(t)) }

func newTestProver(t *testing.T) *Prover {
	p := NewProver(t.Context(), nil, nil)
	t.Cleanup(func() {
		assert.NoError(t, p.Failure())
		p.Close()
	})
	return p
}

func TestEveryOperatorHasAMeaningToBeTestedAgainst(t *testing.T) {
	tested := slices.Concat(slices.Collect(maps.Keys(interpreted)), slices.Collect(maps.Keys(uninterpreted)), []string{modularPower}, sortTests)
	require.ElementsMatch(t, slices.Collect(maps.Keys(operators)), tested)
}

func TestOperatorsAgreeWithBigIntegers(t *testing.T) {
	p, operands := newTestProver(t), wideOperands
	if testing.Short() {
		operands = smallOperands[:3]
	}
	for label, compute := range interpreted {
		for _, at := range pointsOf(label, compute, operands) {
			at.assertVerdict(t, p, Refuted, is(at.wrong))
			if at.right == nil {
				at.assertVerdict(t, p, Proved, isUndefined)
			} else {
				at.assertVerdict(t, p, Proved, is(at.right))
			}
		}
	}
}

func TestUninterpretedOperatorsHaveOnlyTheirDomain(t *testing.T) {
	p := newTestProver(t)
	for label, compute := range uninterpreted {
		for _, at := range pointsOf(label, compute, smallOperands) {
			if at.right == nil {
				at.assertVerdict(t, p, Proved, isUndefined)
				continue
			}
			at.assertVerdict(t, p, Proved, term.Ceil)
			assert.Equal(t, Undecided, p.Implies(at.premises, is(at.right)(at.onVariables)).Verdict, "%v", at.onLiterals)
			assert.Equal(t, Undecided, p.Implies(at.premises, is(at.wrong)(at.onVariables)).Verdict, "%v", at.onLiterals)
		}
	}
	for _, modulus := range []int{0, 5} {
		assert.Equal(t, Undecided, p.Implies(nil, term.Ceil(term.Apply(modularPower, term.Int(2), term.Int(3), term.Int(modulus)))).Verdict)
	}
}

func TestPowersOfLiteralsAreComputed(t *testing.T) {
	p := newTestProver(t)
	for _, at := range pointsOf("_^Int_", byCount(power), smallOperands) {
		if at.right != nil {
			assert.Equal(t, Proved, p.Implies(nil, is(at.right)(at.onLiterals)).Verdict, "%v", at.onLiterals)
			assert.Equal(t, Refuted, p.Implies(nil, is(at.wrong)(at.onLiterals)).Verdict, "%v", at.onLiterals)
		}
	}
}

var sortTests = []string{"isInt", "isBool", "project:Int", "project:Bool"}

func TestSortTestsAndProjections(t *testing.T) {
	p, v := newTestProver(t), term.Var("V", term.SortKItem)
	for _, label := range sortTests {
		for _, value := range []*term.Term{term.Int(3), term.True, term.Token(`"a"`, "String")} {
			at := point{onLiterals: term.Apply(label, term.Seq(value)), onVariables: term.Apply(label, term.Seq(v)), premises: []*term.Term{Equal(v, value)}}
			fits := strings.HasSuffix(label, string(value.Sort()))
			want, claim := boolean(fits), is(boolean(fits))
			if strings.HasPrefix(label, "project:") {
				want, claim = term.Bottom, isUndefined
				if fits {
					want, claim = value, is(value)
				}
			}
			at.assertVerdict(t, p, Proved, claim)
			got, _ := NewEvaluator(nil, nil).Value(at.onLiterals)
			assert.Equal(t, want, got, "%v", at.onLiterals)
		}
	}
}

func TestTheEvaluatorAgreesWithBigIntegers(t *testing.T) {
	for _, meanings := range []map[string]meaning{interpreted, uninterpreted} {
		for label, compute := range meanings {
			for _, at := range pointsOf(label, compute, smallOperands) {
				got, _ := NewEvaluator(nil, nil).Value(at.onLiterals)
				assert.Equal(t, cmp.Or(at.right, term.Bottom), got, "%v", at.onLiterals)
			}
		}
	}
}
