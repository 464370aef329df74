package verify_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/verify"
	"github.com/kcfgtool/kcfgtool/verify/verifytest"
)

// emitter gathers the SMT-LIB files of many runs.
type emitter struct {
	*testing.T
	dir        string
	runs       int
	definition *kdef.Definition
}

func (e *emitter) options() verify.Options {
	e.runs++
	return verify.Options{Definition: e.definition, EmitSMT: filepath.Join(e.dir, fmt.Sprint(e.runs))}
}

func (e *emitter) pushDownAndCheck(p *proof.Proof, options pushdown.Options) {
	options.Options = e.options()
	result, err := pushdown.Run(e.Context(), p, options)
	require.NoError(e, err)
	_, err = verify.Check(e.Context(), result.Proof, e.options())
	require.NoError(e, err)
}

func (e *emitter) load(path string) *proof.Proof {
	p, err := proof.Load(path)
	require.NoError(e, err)
	return p
}

// confirm demands that cvc5 agrees with the verdict in each file's name, and counts its answers.
func (e *emitter) confirm() map[string]int {
	script := testenv.Read(e, "testdata/cvc5_answers.py")
	var answers map[string]string
	require.NoError(e, json.Unmarshal(testenv.Python(e, script, e.dir), &answers))
	counts := map[string]int{}
	for path, answer := range answers {
		for suffix, want := range map[string]string{"-proved.smt2": "unsat", "-refuted.smt2": "sat"} {
			if strings.HasSuffix(path, suffix) && assert.Equal(e, want, answer, testenv.Read(e, path)) {
				counts[answer]++
			}
		}
	}
	e.Log(counts)
	return counts
}

func TestCvc5ConfirmsTheObligationsOfSmallProofs(t *testing.T) {
	t.Parallel()
	e := &emitter{T: t, dir: t.TempDir()}
	for _, path := range testenv.Cases(t, "*") {
		e.pushDownAndCheck(e.load(path), pushdown.Options{MergeOn: []string{"pc"}})
	}
	if !testing.Short() { // its nonlinear constraints take cvc5 seconds
		_, err := pushdown.Run(t.Context(), e.load(testenv.Root("testdata", "kcfg", "demo")), pushdown.Options{Options: e.options()})
		require.NoError(t, err)
	}
	var err error
	e.definition, err = kdef.Load("../kdef/testdata/compiled.json")
	require.NoError(t, err)
	// These need a constructor, a hook and a lemma.
	const fork = "1 {x: X}\n 1 splits 2 if %s\n 1 splits 3 if X <= 0"
	for _, condition := range []string{"X > 0, Not(Equals(some(X), none))", "double(X) > 0", "X > 0, size(some(X)) > -1"} {
		verifytest.Equivalent(t, sketch.Proof(fmt.Sprintf(fork, "X > 0")), sketch.Proof(fmt.Sprintf(fork, condition)), e.options())
	}
	for _, wrong := range [][2]string{{"X - 1", "X - 2"}, {"X > 0", "X > 1"}, {"X - 1", "X * X / X - 1 + X / 2"}} {
		_, err := verify.Equivalent(t.Context(), sketch.Proof(loop), sketch.Proof(strings.Replace(loop, wrong[0], wrong[1], 1)), e.options())
		require.NoError(t, err)
	}
	counts := e.confirm()
	assert.Greater(t, counts["unsat"], 500)
	assert.GreaterOrEqual(t, counts["sat"], 3, "a file must be able to fail")
}

func TestCvc5ConfirmsTheObligationsOfRealProofs(t *testing.T) {
	t.Parallel()
	e := &emitter{T: t, dir: t.TempDir()}
	paths := testenv.Proofs(t, "kontrol")
	if !testing.Short() {
		paths = append(paths, testenv.Proofs(t, "swapvm")...)
	}
	for _, path := range paths {
		e.pushDownAndCheck(e.load(path), pushdown.Options{})
	}
	assert.Greater(t, e.confirm()["unsat"], 20)
}

func TestARunReplacesOnlyTheFilesOfAnEarlierOne(t *testing.T) {
	used, clean := t.TempDir(), t.TempDir()
	emit := func(dir, after string) map[string]string {
		testenv.Write(t, filepath.Join(dir, "notes.smt2"), "a user's own")
		_, err := verify.Equivalent(t.Context(), sketch.Proof(loop), sketch.Proof(after), verify.Options{EmitSMT: dir})
		require.NoError(t, err)
		return testenv.Files(t, dir)
	}
	respelled := strings.Replace(loop, "X > 0", "0 < X", 1)
	wrong, right := emit(used, strings.Replace(loop, "X > 0", "X > 1", 1)), emit(used, respelled)
	assert.NotEqual(t, wrong, right)
	assert.Equal(t, emit(clean, respelled), right)
	assert.Contains(t, right, "notes.smt2")
}
