package smt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// withMapLabels gives short names to the labels that a sketch cannot spell.
var withMapLabels = term.BottomUp(func(t *term.Term) *term.Term {
	if label, ok := map[string]string{"toInt": "project:Int", "get": "Map:lookup", "set": "Map:update", "has": "_in_keys(_)_MAP_Bool_KItem_Map"}[t.Name()]; ok {
		return term.Apply(label, t.Args()...)
	}
	return t
})

func TestDefinedness(t *testing.T) {
	p := proverFor(t, nil, nil)
	// configuration; constraints; term
	for claim, want := range map[string]smt.Verdict{
		"0; ; X / 2":          smt.Proved,
		"0; ; X / Y":          smt.Refuted,
		"0; Y > 0; X / Y":     smt.Proved,
		"Z / Y; ; X % Y":      smt.Proved,
		"0; ; 1 << X":         smt.Refuted,
		"0; ; toInt(X)":       smt.Proved,
		"0; ; toInt(V.KItem)": smt.Refuted,
		"0; isInt(seq(V.KItem)); toInt(seq(V.KItem))": smt.Proved,
		"0; ; chop(X)":                                       smt.Proved,
		"0; ; chop(X, Y)":                                    smt.Undecided,
		"0; ; f(X)":                                          smt.Undecided,
		"g(f(X)); ; f(X)":                                    smt.Proved,
		"f(X); X == Y; f(Y)":                                 smt.Proved,
		"f(X); ; f(Y)":                                       smt.Undecided,
		"0; f(X) > 0; f(X)":                                  smt.Proved,
		"0; Not(f(X) > 0); f(X)":                             smt.Undecided,
		"0; Or(f(X) > 0, X > 0); f(X)":                       smt.Undecided,
		"0; Equals(f(X), g(X)); f(X)":                        smt.Undecided,
		"0; ; Forall(Z, 1/Z > 0)":                            smt.Refuted,
		"0; ; Map{1: X, 2: Y}":                               smt.Proved,
		"0; ; Map{1: X, 1: Y}":                               smt.Refuted,
		"0; ; Map{X: 1, Y: 2}":                               smt.Refuted,
		"0; X < Y; Map{X: 1, Y: 2}":                          smt.Proved,
		"0; X < Y; Map{X: 1/X, Y: 2}":                        smt.Refuted,
		"0; ; Map{X: 1, M.Map}":                              smt.Undecided,
		"Map{X: 1, M.Map}; ; Map{M.Map, X: 2}":               smt.Proved,
		"Map{X: 1, M.Map}; ; Map{Y: 2, M.Map}":               smt.Undecided,
		"0; !has(X, M.Map); Map{X: 1, M.Map}":                smt.Proved,
		"Map{1: 1, M.Map, N.Map}; ; Map{1: 2, N.Map, M.Map}": smt.Proved,
		"0; ; Map{M.Map, N.Map}":                             smt.Undecided,
		"0; ; Set{X, Y}":                                     smt.Refuted,
		`0; ; Set{"A", "\x41"}`:                              smt.Refuted,
		"0; ; List{X, X, L.List}":                            smt.Proved,
		"0; ; get(M.Map, X)":                                 smt.Undecided,
		"0; has(X, M.Map); get(M.Map, X)":                    smt.Proved,
		"0; ; get(set(M.Map, X, 1), X)":                      smt.Proved,
		"0; X > 0, X < 3; get(Map{1: 0, 2: 0}, X)":           smt.Proved,
		"0; X > 0; get(Map{1: 0, 2: 0}, X)":                  smt.Refuted,

		"0; ; AccountCellMap{account{acctID: 1}, account{acctID: 2}}":      smt.Proved,
		"0; ; AccountCellMap{account{acctID: 1}, account{acctID: X}}":      smt.Refuted,
		"0; X > 1; AccountCellMap{account{acctID: 1}, account{acctID: X}}": smt.Proved,
	} {
		parts := strings.Split(claim, ";")
		state := term.CTerm{Config: sketch.Term(parts[0]), Constraints: sketch.Predicates(parts[1])}.Map(withMapLabels)
		value, in := withMapLabels(sketch.Term(parts[2])), p.DefinedIn(state)
		assert.Equal(t, want, in.Decide(value).Verdict, claim)
		assert.Equal(t, want == smt.Proved, in.Doubt(value) == nil, claim)
		if !smt.IsLogical(value) {
			assert.Equal(t, want, p.Implies(p.Premises(state), term.Ceil(value)).Verdict, "as a #Ceil: %s", claim)
		}
	}
	require.NoError(t, p.Failure())
}

func TestWhatAStateHasIsDefinedWithoutASolver(t *testing.T) {
	p := proverFor(t, smt.NewSolver(smt.Options{Path: "no-such-z3"}), nil)
	in := p.DefinedIn(term.CTerm{Config: sketch.Term("c{x: f(X / Y), m: Map{X: 1, Y: 2, M.Map}}"), Constraints: sketch.Predicates("g(Z) > 0")})
	assert.True(t, in.Has(sketch.Term("f(X / Y) + g(Z)"), sketch.Term("Map{Y: 3, X: Z / Y, M.Map}")))

	maps, _ := term.StandardCollection(".Map")
	var entries []*term.Term
	for i := range 12_000 {
		entries = append(entries, sketch.Term(fmt.Sprintf("Map{%d: X}", i)))
	}
	assert.True(t, in.Has(maps.Join(entries)))
	require.NoError(t, p.Err())
}

func TestNothingIsProvedFromATermThatIsNotOneValue(t *testing.T) {
	p := proverFor(t, nil, nil)
	x, one := sketch.Term("X"), term.Int(1)
	for _, premise := range []*term.Term{term.Equals(x, term.And(one, term.Top)), term.Not(term.Ceil(term.Bottom))} {
		assert.NotEqual(t, smt.Proved, p.Implies([]*term.Term{premise}, sketch.Predicates("X == 5")...).Verdict, premise)
	}
	lookups := term.Each(sketch.Predicates(`get(M.Map, 1) > 0, Equals(get(M.Map, 2), "A")`), withMapLabels)
	assert.False(t, p.Contradictory(lookups), "a map may hold values of several sorts")
	assert.False(t, p.Contradictory(sketch.Predicates("unsatisfiable")))
}

func TestALemmaMakesNothingDefined(t *testing.T) {
	const x, f = `{"node": "KVariable", "name": "X", "sort": {"name": "Int"}}`, `"node": "KApply", "label": {"name": "f", "params": []}`
	definition, err := kdef.Parse([]byte(`{"term": {"mainModule": "M", "modules": [{"name": "M", "localSentences": [
		{"node": "KRule", "att": {"att": {"smt-lemma": ""}}, "body": {"node": "KRewrite", "lhs": {` + f + `, "args": [` + x + `]}, "rhs": ` + x + `}}]}]}}`))
	require.NoError(t, err)
	decideAll(t, proverFor(t, nil, definition), map[string]smt.Verdict{
		"|- Ceil(f(Y))":           smt.Undecided,
		"Ceil(f(Y)) |- f(Y) == Y": smt.Proved,
	})
}

func TestAdviceIsGivenOnlyWhereItHelps(t *testing.T) {
	assert.Equal(t, "the label is unknown: give its --definition, or --assume-total 'f'", smt.Advice(nil, sketch.Term("f(X)")))
	assert.Equal(t, "it is declared partial: if it is total, say --assume-total 'byte'", smt.Advice(nil, sketch.Term("byte(X, Y)")))
	for _, text := range []string{"X / Y", "Map{X: 1, Y: 2}", "chop(X)", "Ceil(X)"} {
		assert.Empty(t, smt.Advice(nil, sketch.Term(text)), text)
	}
}
