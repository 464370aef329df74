package verify_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/verify"
	"github.com/kcfgtool/kcfgtool/verify/verifytest"
)

func assertFault(t *testing.T, p *proof.Proof, fault string) {
	t.Helper()
	result, err := verify.Check(t.Context(), p, verify.Options{})
	require.NoError(t, err)
	assert.Equal(t, smt.Refuted, result.Verdict, fault)
	assert.Contains(t, result.String(), fault)
}

func TestCheckFindsFaults(t *testing.T) {
	verifytest.Check(t, sketch.Proof(loop))
	for fault, change := range map[string][2]string{
		"node 3: its split is not exhaustive":         {"X <= 0", "X < 0"},
		"node 3: the branches of its split overlap":   {"X <= 0", "X <= 1"},
		"node 10: it is an orphan":                    {"8 covered by 2", "8 covered by 2\n 10 {pc: 0}"},
		"node 9: its constraints are unsatisfiable":   {"{pc: 7}", "{pc: 7} if X > 3"},
		"node 5: <pc> is not that of its split's":     {"3 splits 5", "3 splits 5 {pc: 5}"},
		"node 8: a constraint does not fit its cover": {"x: X_F}", "x: X_F} if X_F == 0"},
	} {
		assertFault(t, sketch.Proof(strings.Replace(loop, change[0], change[1], 1)), fault)
	}
	p := sketch.Proof(loop)
	p.Graph.Link(6, &kcfg.Cover{Target: 3, CSubst: term.CSubst{Subst: term.Subst{"X": sketch.Term("X - 2")}}})
	assertFault(t, p, "node 6: <x> does not fit its cover by node 3")
}

func TestCheckComparesAMergedNodeWithItsEdge(t *testing.T) {
	for fault, constraints := range map[string]string{
		"<y> differs from case 2":                  "Or(X < 0, X >= 0), Implies(X < 0, Equals(MERGED_1, 1)), Implies(X >= 0, Equals(MERGED_1, 3))",
		"node 5: a constraint differs from case 1": "Or(X < 0, X >= 0), Implies(X < 0, Equals(MERGED_1, 1))",
		"its implications overlap":                 "Or(X < 1, X >= 0), Implies(X < 1, Equals(MERGED_1, 1)), Implies(X >= 0, Equals(MERGED_1, 2))",
		"a constraint differs from case 1 of":      "X > -5, Or(X < 0, X >= 0), Implies(X < 0, Equals(MERGED_1, 1)), Implies(X >= 0, Equals(MERGED_1, 2))",
	} {
		p := pushedDown(t, testenv.Case("merge_basic"), pushdown.Options{KeepSplits: true})
		node := *p.Graph.Node(7)
		node.Constraints = sketch.Predicates(constraints)
		p.Graph.Put(node)
		if fault == "<y> differs from case 2" {
			split := *p.Graph.Successor(7).(*kcfg.Split)
			split.Branches[1].CSubst.Subst = term.Subst{"MERGED_1": term.Int(3)}
		}
		assertFault(t, p, fault)
	}
}

func pushedDown(t *testing.T, path string, options pushdown.Options) *proof.Proof {
	p, err := proof.Load(path)
	require.NoError(t, err)
	result, err := pushdown.Run(t.Context(), p, options)
	require.NoError(t, err)
	return result.Proof
}

func TestCheckRaisesNoFalseAlarmOnTheCases(t *testing.T) {
	for _, path := range testenv.Cases(t, "merge_*") {
		if filepath.Base(path) != "merge_not_exhaustive.json" {
			for _, implications := range []bool{filepath.Base(path) == "merge_overlap.json", true} {
				options := pushdown.Options{MergeOn: []string{"pc"}, Implications: implications}
				verifytest.Check(t, pushedDown(t, path, options))
				options.KeepSplits, options.NoMinimize = true, true
				verifytest.Check(t, pushedDown(t, path, options))
			}
		}
	}
}

func TestCheckRaisesNoFalseAlarmOnRealProofs(t *testing.T) {
	paths := slices.Concat(testenv.Proofs(t, "kontrol"), testenv.Proofs(t, "swapvm"))
	if testing.Short() {
		paths = paths[:8]
	}
	for _, path := range paths {
		p, err := proof.Load(path)
		require.NoError(t, err)
		verifytest.Check(t, p)
		verifytest.Check(t, pushedDown(t, path, pushdown.Options{}))
		verifytest.Check(t, pushedDown(t, path, pushdown.Options{NoMinimize: true}))
		verifytest.Check(t, pushedDown(t, path, pushdown.Options{Implications: true, MergeOpen: true}))
	}
}
