package smt_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

func Example() {
	prover := smt.NewProver(context.Background(), nil, nil)
	defer prover.Close()
	atLeast := func(n int) *term.Term {
		return term.Holds(term.Apply("_>=Int_", term.Var("X", term.SortInt), term.Int(n)))
	}
	fmt.Println(prover.Implies([]*term.Term{atLeast(1)}, atLeast(0)).Verdict)
	result := prover.Implies([]*term.Term{atLeast(0)}, atLeast(1))
	fmt.Println(result.Verdict, result.Model)
	// Output:
	// proved
	// refuted map[X:0]
}

var noDefinition *kdef.Definition

func proverFor(t *testing.T, solver *smt.Solver, definition *kdef.Definition) *smt.Prover {
	p := smt.NewProver(t.Context(), solver, definition)
	t.Cleanup(p.Close)
	return p
}

// decideAll checks claims written as "premises |- goals".
func decideAll(t *testing.T, p *smt.Prover, claims map[string]smt.Verdict) {
	t.Helper()
	for claim, want := range claims {
		premises, goals, _ := strings.Cut(claim, "|-")
		result := p.Implies(sketch.Predicates(premises), sketch.Predicates(goals)...)
		assert.Equal(t, want, result.Verdict, "%s: %s", claim, result.Reason)
	}
	require.NoError(t, p.Err())
	require.NoError(t, p.Failure())
}

func TestImplies(t *testing.T) {
	decideAll(t, proverFor(t, nil, noDefinition.AssumeTotal("f")), map[string]smt.Verdict{
		"X < Y, Y < Z |- X < Z":                           smt.Proved,
		"X == Y |- f(X) == f(Y)":                          smt.Proved,
		"f(X) == f(Y) |- X == Y":                          smt.Undecided,
		"|- Not(Equals(a, b))":                            smt.Undecided,
		"f(Z) > 0, X > 0 |- X > 1":                        smt.Refuted,
		"f(X) > 0, X > 0 |- X > 1":                        smt.Undecided,
		"|- Or(1/X > 0, Equals(false, 1/X > 0))":          smt.Refuted,
		"X != 0 |- Or(1/X > 0, Equals(false, 1/X > 0))":   smt.Proved,
		"Not(1/X > 0) |- Equals(false, 1/X > 0)":          smt.Refuted,
		"Ceil(1/X) |- X != 0":                             smt.Proved,
		"|- Ceil(g(X))":                                   smt.Undecided,
		"|- (2^10) == 1024":                               smt.Proved,
		"|- X & 0 == 0":                                   smt.Undecided,
		"Forall(Z, Z < X) |- X == 7":                      smt.Proved,
		"X > 0 |- Exists(X, X < 0)":                       smt.Proved,
		"Forall(B.Bytes, f(B.Bytes) > 0) |- f(1) > 0":     smt.Undecided,
		`|- Equals("A", "\x41")`:                          smt.Proved,
		`|- Equals("A", "B")`:                             smt.Refuted,
		"|- Equals(Map{1: X, 2: Y}, Map{2: Y, 1: X})":     smt.Proved,
		"Equals(X.KItem, 3) |- X > 2":                     smt.Proved,
		`|- Equals(B.Bytes, "A")`:                         smt.Undecided,
		"Equals(V.KItem, true) |- Not(Equals(V.KItem,1))": smt.Proved,
	})
}

func TestADefinitionSaysMore(t *testing.T) {
	definition, err := kdef.Load("../kdef/testdata/compiled.json")
	require.NoError(t, err)
	p := proverFor(t, nil, definition)
	decideAll(t, p, map[string]smt.Verdict{
		"Equals(some(X), some(Y)) |- X == Y":                    smt.Proved,
		"|- Not(Equals(none, some(X)))":                         smt.Proved,
		"|- Equals(some(X), some(Y))":                           smt.Refuted,
		"|- Not(Equals(wrap(X), some(X)))":                      smt.Undecided,
		"|- double(X) == X + X":                                 smt.Proved,
		"|- power(2, 2) == 4":                                   smt.Undecided,
		"|- hostile(X) == 1":                                    smt.Undecided,
		"|- Or(unwrap(none) < 0, unwrap(none) >= 0)":            smt.Undecided,
		"|- Equals(both(one(1), one(2)), both(one(2), one(1)))": smt.Proved,
	})
	assert.Empty(t, p.Lemmas())
	decideAll(t, p, map[string]smt.Verdict{"|- size(some(X)) > -1": smt.Proved})
	assert.Equal(t, []string{"size-is-natural"}, p.Lemmas())
}

func TestNamesStayOutOfTheScript(t *testing.T) {
	p, name := proverFor(t, nil, nil), "X|)\n(assert false)("
	result := p.Implies(nil, term.Holds(term.Apply("_>Int_", term.Var(name, term.SortInt), term.Int(0))))
	assert.Equal(t, smt.Refuted, result.Verdict)
	assert.Contains(t, result.Model, name)
	assert.NotContains(t, p.Script(result, name), "\n(assert false)")
}

func TestSyntaxSettlesWithoutASolver(t *testing.T) {
	p := proverFor(t, smt.NewSolver(smt.Options{Path: "no-such-z3"}), noDefinition.AssumeTotal("f"))
	conditions := sketch.Predicates("Equals(X, 0), And(X != 0, f(Y)), And(!(X == 0), !f(Y))")
	assert.Equal(t, smt.Proved, p.Exclusive(nil, conditions).Verdict)
	assert.Equal(t, smt.Proved, p.Exhaustive(nil, conditions).Verdict)
	require.NoError(t, p.Err())

	assert.Equal(t, smt.Undecided, p.Implies(nil, sketch.Predicates("X < X + 1")...).Verdict)
	assert.ErrorIs(t, p.Err(), smt.ErrNotFound)
	assert.ErrorContains(t, p.Err(), "--z3")
}

func TestCases(t *testing.T) {
	p := proverFor(t, nil, nil)
	for conditions, want := range map[string][2]smt.Verdict{
		"X < 0, X == 0, X > 0":                              {smt.Proved, smt.Proved},
		"X <= 0, X >= 0":                                    {smt.Refuted, smt.Proved},
		"X < 0, X > 0":                                      {smt.Proved, smt.Refuted},
		"X < 0, X < 0, X >= 0":                              {smt.Refuted, smt.Proved},
		"X < 0, And(X < 0, Y < 0), X >= 0":                  {smt.Refuted, smt.Proved},
		"And(X < 0, Y < 0), And(Y >= 0, X < 0), X >= 0":     {smt.Proved, smt.Proved},
		"And(X < 0, Y < 0), And(X < 0, Y > 0), X >= 0":      {smt.Proved, smt.Refuted},
		"Or(X < 0, X < 1, X < 2, X < 3), Or(X >= 3, X > 9)": {smt.Proved, smt.Proved},
	} {
		preds := sketch.Predicates(conditions)
		assert.Equal(t, want, [2]smt.Verdict{p.Exclusive(nil, preds).Verdict, p.Exhaustive(nil, preds).Verdict}, conditions)
	}
}

func TestTheCasesOfAWideNodeAreAskedAboutOneByOne(t *testing.T) {
	var cases, node, conditions []*term.Term
	for i := range 200 {
		cases = append(cases, sketch.Predicates(fmt.Sprint("X == ", i))...)
		node = append(node, term.Implies(cases[i], sketch.Term(fmt.Sprintf("Equals(V, %d)", i))))
		conditions = append(conditions, sketch.Predicates(fmt.Sprintf("And(X == %d, Equals(V, %[1]d), Y < %[1]d), And(X == %[1]d, Y >= %[1]d)", i))...)
	}
	node = append(node, term.Or(cases...))
	p := proverFor(t, nil, nil)
	assert.Equal(t, smt.Proved, p.Exhaustive(node, conditions).Verdict)
	assert.Less(t, p.Queries(), 20)
	for name, gap := range map[string][]*term.Term{"half a case": conditions[1:], "a whole case": conditions[2:]} {
		assert.Equal(t, smt.Refuted, p.Exhaustive(node, gap).Verdict, name)
	}
	assert.Equal(t, smt.Refuted, p.Exhaustive(node[1:], conditions).Verdict, "nothing gives V its value in the first case")
}

func TestASolverThatMisbehavesDecidesNothing(t *testing.T) {
	for name, script := range map[string]string{
		"dies":            "exit 1",
		"hangs":           "exec sleep 60",
		"reports a fault": `while read -r line; do case $line in *echo*) printf '(error "x")\nunsat\nend-of-reply\n';; esac; done`,
		"answers twice":   `while read -r line; do case $line in *echo*) printf 'unsat\nunsat\nend-of-reply\n';; esac; done`,
	} {
		path := filepath.Join(t.TempDir(), "z3")
		require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
		p := proverFor(t, smt.NewSolver(smt.Options{Path: path, Timeout: 200 * time.Millisecond}), nil)
		for n := range 10 {
			assert.Equal(t, smt.Undecided, p.Implies(nil, sketch.Predicates(fmt.Sprint("X > ", n))...).Verdict, name)
		}
		assert.Error(t, p.Failure(), name)
		assert.Equal(t, 3, p.Queries(), "%s: it is given up on", name)
	}
}

func TestCancellationStopsAProver(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := smt.NewProver(ctx, nil, nil)
	defer p.Close()
	cancel()
	assert.Equal(t, smt.Undecided, p.Implies(nil, sketch.Predicates("X < X + 1")...).Verdict)
	assert.ErrorIs(t, p.Err(), context.Canceled)
}
