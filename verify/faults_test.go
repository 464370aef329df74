package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
)

func TestStoredPairs(t *testing.T) {
	for pair, want := range map[string]smt.Verdict{
		"renaming-split-changed.*.json":      smt.Undecided,
		"renamed-existential-refuted.*.json": smt.Proved,
		"conditional-term/*/abs":             smt.Proved,
	} {
		before, err := proof.Load(testenv.Fault(strings.Replace(pair, "*", "before", 1)))
		require.NoError(t, err)
		after, err := proof.Load(testenv.Fault(strings.Replace(pair, "*", "after", 1)))
		require.NoError(t, err)
		assert.Equal(t, want, judge(t, before, after).Verdict, pair)
	}
}

func TestWhatAnEdgePassesOverIsKept(t *testing.T) {
	for name, c := range map[string]struct{ before, right, wrong string }{
		"an assumption": {
			"1 {x: X}\n1 -1-> 2 if X < 0\n2 -1-> 3 {x: 0} only if X < -5",
			"1 {x: X}\n1 -2-> 3 {x: 0} if X < -5", "-5",
		},
		"an assumption on a variable that is gone": {
			"1 {x: X}\n1 -1-> 2 if X == 2 * H\n2 -1-> 3 {y: H} only if X == H + H - 0",
			"1 {x: X}\n1 -2-> 3 {y: H} if X == H + H - 0", "H - 0",
		},
		"that a divisor is not zero": {
			"1 {x: X}\n1 -1-> 2 {x: 1 / X}\n2 -1-> 3 {x: 0} if X < -5",
			"1 {x: X}\n1 -2-> 3 {x: 0} if X < -5", "-5",
		},
		"a sort": {
			"1 {x: X.KItem}\n1 -1-> 2 {x: X.Bool}\n2 -1-> 3 {x: f(X.Bool )}",
			"1 {x: X.KItem}\n1 -2-> 3 {x: f(X.Bool )}", "X.Bool ",
		},
	} {
		assert.Equal(t, smt.Proved, judge(t, withCases(c.before, nil), withCases(c.right, nil)).Verdict, name)
		forget := strings.NewReplacer(c.wrong, "5").Replace
		assert.Equal(t, smt.Refuted, judge(t, withCases(forget(c.before), nil), withCases(forget(c.right), nil)).Verdict, name)
	}
}

func TestAnEndMayKeepAnAssumptionThatItsCounterpartForgot(t *testing.T) {
	const forgets = "1 {x: X}\n1 -1-> 2 {y: H} if H < X\n2 -1-> 3 {y: 0} only if true\n3 -1-> 4 "
	assert.Equal(t, smt.Proved, judge(t, withCases(forgets+"{y: 1}", nil), withCases("1 {x: X}\n1 -3-> 4 {y: 1} if H < X", nil)).Verdict)
	assert.Equal(t, smt.Refuted, judge(t, withCases(forgets+"{y: H}", nil), withCases("1 {x: X}\n1 -3-> 4 {y: H} if H < X", nil)).Verdict)
}

func TestASplitOnSortsIsACondition(t *testing.T) {
	const ends = "\n3 -2-> 5 {pc: 2, x: 0}\n4 -2-> 6 {pc: 3, x: 0}"
	before := withCases("1 {pc: 0, x: X.KItem}\n1 -1-> 2 {pc: 1}\n2 splits 3 {x: X.Int}\n2 splits 4 {x: X.Bool}"+strings.ReplaceAll(ends, "-2", "-1"), nil)
	assert.NotEqual(t, smt.Proved, judge(t, before, withCases("1 {pc: 0, x: X.KItem}\n1 splits 3\n1 splits 4"+ends, nil)).Verdict)
}

func TestABranchKeepsTheSortThatItsSubstitutionGives(t *testing.T) {
	const graph = "1 {x: X.KItem}\n1 splits 2 with X = X.Int\n1 splits 3 {x: X.Bool} with X = X.Bool\n2 {x: X.Int}"
	before, after := sketch.Proof(graph), sketch.Proof(graph)
	after.Graph.Successor(1).(*kcfg.Split).Branches[1].CSubst.Subst = nil
	assert.NotEqual(t, smt.Proved, judge(t, before, after).Verdict)
}

func TestOneNodeCannotHoldANameAtTwoSorts(t *testing.T) {
	for sort, want := range map[string]smt.Verdict{"Int": smt.Proved, "Bool": smt.Refuted} {
		before := withCases("1 {x: X}\n1 splits 2 if X != 0\n1 splits 3 if X == 0\n2 -1-> 4 {x: H.Int}\n3 -1-> 5 {x: H."+sort+"}", nil)
		after := withCases(`1 {x: X}
			1 -1-> 6 {x: V.KItem} if Or(X != 0, X == 0), Implies(X != 0, Equals(V.KItem, H.Int)), Implies(X == 0, Equals(V.KItem, H.`+sort+`))`,
			map[kcfg.NodeID]string{1: "X != 0, X == 0"})
		assert.Equal(t, want, judge(t, before, after).Verdict, sort)
	}
}

func TestBelowARenamingThePathSpeaksOfAnotherVariable(t *testing.T) {
	const graph = "1 {x: X} if X > 5\n1 splits 2 with X = X + 9 only if X > -4\n1 splits 3 if X < 0\n2 -1-> 4 {x: 0}"
	after := sketch.Proof(graph)
	after.Graph.Put(kcfg.Node{ID: 2, CTerm: after.Graph.Node(2).And(sketch.Predicates("X > 0")...)})
	assert.Equal(t, smt.Refuted, judge(t, sketch.Proof(graph), after).Verdict)
}

func TestOnlyAHarmlessRenamingIsNoDifference(t *testing.T) {
	const graph = `1 {x: X, y: 0}
		2 {x: R, y: S}
		1 splits 3 if X < 0
		1 splits 4 if X >= 0
		3 -1-> 5 {x: A, y: B} if A < B
		4 -1-> 6 {y: A } if A  > 0
		5 covered by 2`
	for _, c := range []struct {
		renaming []string
		want     smt.Verdict
	}{
		{[]string{"A", "B", "B", "A"}, smt.Proved},
		{[]string{"A }", "C}", "A  ", "C"}, smt.Proved},
		{[]string{"R", "FINAL"}, smt.Proved},
		{[]string{"B", "A"}, smt.Refuted},
		{[]string{"A }", "X}", "A  ", "X"}, smt.Refuted},
		{[]string{"A < B", "B < A"}, smt.Refuted},
	} {
		after := sketch.Proof(strings.NewReplacer(c.renaming...).Replace(graph))
		assert.Equal(t, c.want, judge(t, sketch.Proof(graph), after).Verdict, c.renaming)
	}
}

func TestAFreshVariablesSortMustBeShownToIncludeItsValues(t *testing.T) {
	before := withCases("1 {x: X, a: A.Even, b: B.Odd}\n1 splits 2 if X != 0\n1 splits 3 if X == 0\n2 -1-> 4 {x: A.Even}\n3 -1-> 5 {x: B.Odd}", nil)
	for sort, want := range map[string]smt.Verdict{"KItem": smt.Proved, "Even": smt.Undecided, "Int": smt.Refuted} {
		after := withCases(strings.ReplaceAll(`1 {x: X, a: A.Even, b: B.Odd}
			1 -1-> 6 {x: V} if Or(X != 0, X == 0), Implies(X != 0, Equals(V, A.Even)), Implies(X == 0, Equals(V, B.Odd))`, "V", "V."+sort),
			map[kcfg.NodeID]string{1: "X != 0, X == 0"})
		assert.Equal(t, want, judge(t, before, after).Verdict, sort)
	}
}

func TestWhatIsUnderAGuardMustBeDefinedInEveryCase(t *testing.T) {
	before := withCases("1 {x: X}\n1 splits 2 if X != 0\n1 splits 3 if X == 0\n2 -1-> 4 {x: 6 / X}\n3 -1-> 5 {x: 0}", nil)
	for divisor, want := range map[string]smt.Verdict{"ite(X == 0, 1, X)": smt.Proved, "X": smt.Refuted} {
		after := withCases(`1 {x: X}
			1 -1-> 6 {x: V} if Or(X != 0, X == 0), Implies(X != 0, Equals(V, 6 / `+divisor+`)), Implies(X == 0, Equals(V, 0))`,
			map[kcfg.NodeID]string{1: "X != 0, X == 0"})
		assert.Equal(t, want, judge(t, before, after).Verdict, divisor)
	}
}
