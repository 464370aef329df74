package pushdown_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/verify"
	"github.com/kcfgtool/kcfgtool/verify/verifytest"
)

const fork = `
	1 {pc: 0, x: X, y: Y}
	1 splits 3 if X < 0
	1 splits 4 if X >= 0
`

func TestALaterRoundSpeaksOfNoFreshVariable(t *testing.T) {
	p := sketch.Proof(fork + `
		3 -1-> 5 {pc: 1, x: 1, y: Z}
		4 -2-> 6 {pc: 1, x: 2}
		5 splits 7 if Z < 0
		5 splits 8 if Z >= 0
		7 -1-> 9 {pc: 2, x: 3}
		8 -2-> 10 {pc: 2, x: 4}
		6 -3-> 11 {pc: 2, x: 5}`)
	g := push(t, p, pushdown.Options{MergeOn: onPC.MergeOn, NoMinimize: true}).Proof.Graph
	assert.Equal(t, "1 =1,2=> 12; 12 =1,2,3=> 13; 13 splits 9 10 11", sketch.Shape(g))
	assert.Equal(t, sketch.Predicates("And(X < 0, Z < 0), And(X < 0, Z >= 0), X >= 0"), g.Successor(12).(*kcfg.Edge).Conditions())
	assert.False(t, g.Node(13).Vars().Has("MERGED_1"))
}

func TestAnInnerMergeIsTakenApartRatherThanNested(t *testing.T) {
	p := sketch.Proof(fork + `
		3 -1-> 5 {pc: 1}
		5 splits 6 if Y < 0
		5 splits 7 if Y >= 0
		6 -1-> 8 {pc: 9, x: 1}
		7 -2-> 9 {pc: 9, x: 2}
		4 -7-> 10 {pc: 9, x: 3}`)
	g := push(t, p, pushdown.Options{MergeOn: onPC.MergeOn, NoMinimize: true}).Proof.Graph
	assert.Equal(t, "1 =2,3,7=> 12; 12 splits 8 9 10", sketch.Shape(g))
	assert.Len(t, g.Node(12).Vars().Minus(g.Node(1).Vars()), 1)
}

func TestASecondRunWithAWiderHeuristicMergesTheRest(t *testing.T) {
	p := loadCase(t, "merge_partial")
	second, err := pushdown.Run(t.Context(), push(t, p, onPC).Proof, pushdown.Options{Mergeable: func(_, _ term.CTerm) bool { return true }})
	require.NoError(t, err)
	assert.Regexp(t, `^1 =5,5,5=> (\d+); \d+ covered by 2$`, sketch.Shape(second.Proof.Graph))
	verifytest.Equivalent(t, p, second.Proof)
}

func TestBranchesThatMeetGetAnEdgeStraightToTheirNode(t *testing.T) {
	p := sketch.Proof(fork + "3 -1-> 5 {pc: 1} only if true\n 4 -2-> 5")
	assert.Equal(t, "1 =1,2=> 5", sketch.Shape(push(t, p, onPC).Proof.Graph))
}

func TestWhatCannotBeGuardedStaysApart(t *testing.T) {
	for result, why := range map[string]string{
		"{pc: 1, y: 1 / Y}":                   "the divisor Y would go under a guard",
		"{pc: 1, y: 1 << Y}":                  "1 <<Int Y would go under a guard",
		"{pc: 1} if Exists(Z, Y == Z + Z)":    "#Exists Z",
		"{pc: 1, y: 1 / Y} if Not(1 / Y > 0)": "the divisor Y would go under a guard",
	} {
		r := push(t, sketch.Proof(fork+"3 -1-> 5 "+result+"\n 4 -2-> 6 {pc: 1}"), onPC)
		assert.Zero(t, r.After.MergedEdges, result)
		assert.Contains(t, fmt.Sprint(r.Apart), why)
	}
}

func TestADivisionInAConditionIsGuarded(t *testing.T) {
	p := sketch.Proof(`
		1 {pc: 0, x: X, y: Y}
		1 splits 3 if X != 0, 9 / X < Y
		1 splits 4 if X != 0, 9 / X >= Y
		1 splits 5 if X == 0
		3 -1-> 6 {pc: 1}
		4 -2-> 7 {pc: 2}
		5 -3-> 8 {pc: 1, y: 0}`)
	g := push(t, p, onPC).Proof.Graph
	for _, id := range g.IDs() {
		if id > 8 {
			assert.NotContains(t, fmt.Sprint(g.Node(id).Constraints), "/Int X", "node %d", id)
		}
	}
	assert.Equal(t, 1, g.Size().MergedEdges)
}

func TestADefinitionOpensConstructorsAndClosesPartialFunctions(t *testing.T) {
	definition, err := kdef.Load("../kdef/testdata/compiled.json")
	require.NoError(t, err)
	defined := onPC
	defined.Definition = definition
	merge := func(options pushdown.Options, a, b string) (*term.Term, []string) {
		result := push(t, sketch.Proof(fork+"3 -1-> 5 {pc: 1, y: "+a+"}\n 4 -2-> 6 {pc: 1, y: "+b+"}"), options)
		if _, merged := mergedNode(result.Proof.Graph); merged != nil {
			return merged.Cells("<y>")[0].Args()[0], result.AssumedTotal
		}
		return nil, nil
	}
	for _, c := range [][3]string{{"some(1)", "some(2)", "some(MERGED_1)"}, {"some(1)", "2", "MERGED_1.Value"}, {"wrap(1)", "wrap(2)", "wrap(MERGED_1)"}} {
		content, assumed := merge(defined, c[0], c[1])
		assert.Equal(t, sketch.Term(c[2]), content)
		assert.Empty(t, assumed)
	}
	content, _ := merge(defined, "unwrap(some(Y))", "2")
	assert.Nil(t, content)
	assuming := onPC
	assuming.Definition = assuming.Definition.AssumeTotal("some", "unwrap")
	content, assumed := merge(assuming, "unwrap(some(Y))", "2")
	assert.Equal(t, term.Var("MERGED_1", ""), content)
	assert.Equal(t, []string{"some", "unwrap"}, assumed)
}

func TestAHeuristicIsAskedAFewTimesForEachBranchAndNeverTwice(t *testing.T) {
	const leaves = 300
	asked := map[[2]kcfg.NodeID]int{}
	result := push(t, synth.Tree(leaves), pushdown.Options{MergeableNodes: func(a, b *kcfg.Node) (bool, error) {
		asked[[2]kcfg.NodeID{min(a.ID, b.ID), max(a.ID, b.ID)}]++
		return sketch.Cell(a, "statusCode") == sketch.Cell(b, "statusCode"), nil
	}})
	assert.Equal(t, 2, result.After.Rules)
	assert.Less(t, len(asked), 10*leaves)
	for pair, times := range asked {
		require.Equal(t, 1, times, pair)
	}
}

func TestErrors(t *testing.T) {
	p, broken := loadCase(t, "merge_basic"), errors.New("broken")
	_, err := pushdown.Run(t.Context(), p, pushdown.Options{MergeOn: []string{"pcc"}})
	assert.ErrorIs(t, err, pushdown.ErrNoSuchCell)
	_, err = pushdown.Run(t.Context(), p, pushdown.Options{MergeableNodes: func(_, _ *kcfg.Node) (bool, error) { return true, broken }})
	assert.ErrorIs(t, err, broken)
}

func TestManyRoundsAskTheSolverLittle(t *testing.T) {
	const leaves = 300
	result, err := pushdown.Run(t.Context(), synth.Tree(leaves), pushdown.Options{MergeOn: []string{"k", "statusCode"}, NoMinimize: true})
	require.NoError(t, err)
	assert.Less(t, result.After.Nodes, 20)
	assert.Less(t, result.Verification.SolverQueries, leaves/10)
	checked, err := verify.Check(t.Context(), result.Proof, verify.Options{})
	require.NoError(t, err)
	assert.Equal(t, smt.Proved, checked.Verdict)
	assert.Less(t, checked.SolverQueries, leaves/5)
}
