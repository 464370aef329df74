package minimize_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
)

func Example() {
	p, err := proof.Load("../testdata/kcfg/demo")
	if err != nil {
		log.Fatal(err)
	}
	result, err := minimize.Run(context.Background(), p, minimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Before.Rules, "rules become", result.After.Rules, "-", result.Verification.Verdict)
	// Output: 30 rules become 16 - proved
}

func run(t *testing.T, p *proof.Proof) *transform.Result {
	t.Helper()
	before := sketch.Shape(p.Graph)
	result, err := minimize.Run(t.Context(), p, minimize.Options{})
	require.NoError(t, err)
	assert.Equal(t, before, sketch.Shape(p.Graph), "the argument is left as it was")
	assert.NotContains(t, fmt.Sprint(result.Apart), "left out")
	return result
}

func runCase(t *testing.T, name string) *kcfg.Graph {
	p, err := proof.Load(testenv.Case(name))
	require.NoError(t, err)
	return run(t, p).Proof.Graph
}

func TestCases(t *testing.T) {
	const covers = "6 covered by 2; 7 covered by 2"
	for name, want := range map[string]string{
		"lift_basic":                    "1 splits 8 9; " + covers + "; 8 -10-> 6; 9 -10-> 7",
		"lift_split_subst":              "1 splits 8 9; " + covers + "; 8 -10-> 6; 9 -10-> 7",
		"lift_edge_alias_attr":          "1 -5-> 3; 3 -5-> 4; 4 covered by 2",
		"lift_edge_cover_target":        "1 -5-> 3; 3 -5-> 4; 4 chooses 5 6; 5 covered by 3; 6 covered by 2",
		"lift_edge_loop_body":           "1 splits 3 4; 3 -10-> 6; 4 -5-> 7; 6 covered by 1; 7 covered by 2",
		"lift_split_assume":             "1 -5-> 3; 3 splits 4 5; 4 -5-> 6; 5 -5-> 7; " + covers,
		"lift_split_fresh_variable":     "1 -5-> 3; 3 splits 4 5; 4 -5-> 6; 5 -5-> 7; " + covers,
		"lift_split_loop_head":          "1 -5-> 3; 3 splits 4 5; 4 -5-> 6; 5 -5-> 7; 6 covered by 3; 7 covered by 2",
		"lift_split_simplified_sibling": "1 splits 3 5 6; 3 -5-> 7; 5 -5-> 8; 6 -5-> 9; 7 covered by 2; 8 covered by 2; 9 covered by 2",
		"merged_by_pyk":                 "1 =5,5=> 7; 6 splits 8 9; 7 splits 5 6",
	} {
		assert.Empty(t, cmp.Diff(want, sketch.Shape(runCase(t, name))), name)
	}
}

func TestALiftedBranchKeepsItsSubstitution(t *testing.T) {
	g := runCase(t, "lift_split_subst")
	assert.Equal(t, term.Subst{"X": term.Int(0)}, g.Successor(1).(*kcfg.Split).Branches[0].CSubst.Subst)
	assert.Equal(t, []string{"Y >Int 0"}, sketch.Texts(g.Node(8).Constraints))
	assert.Equal(t, []string{"r1_3", "r4_6"}, g.Successor(8).(*kcfg.Edge).Cases[0].Rules)
}

func TestWhatStays(t *testing.T) {
	for name, c := range map[string]struct{ graph, want string }{
		"a join": {`
			1 {pc: 0, x: X}
			1 splits 3 if X < 0
			1 splits 4 if X >= 0
			3 -1-> 5 {pc: 1} only if true
			4 -2-> 5
			5 -3-> 6 {pc: 2}`, "1 splits 3 4; 3 -1-> 5; 4 -2-> 5; 5 -3-> 6"},
		"a name that is lost and used again": {`
			1 {x: X, y: 0} if X > 0
			1 -1-> 3 {x: 0} only if true
			3 -1-> 4 {x: X}
			4 -1-> 5 {y: 1}`, "1 -1-> 3; 3 -2-> 5"},
		"a name that comes back in another cell": {`
			1 {x: X, y: 0}
			1 -1-> 3 {x: 0}
			3 -1-> 4 {y: X}`, "1 -1-> 3; 3 -1-> 4"},
		"a name that comes back in the same cell": {`
			1 {x: X, y: 0}
			1 -1-> 3 {x: 0}
			3 -1-> 4 {x: X, y: 1}`, "1 -1-> 3; 3 -1-> 4"},
		"a divisor that the next edge overwrites": {`
			1 {x: X}
			1 -1-> 3 {x: 1 / X}
			3 -1-> 4 {x: 0}`, "1 -1-> 3; 3 -1-> 4"},
		"a split that covers its source only where that is defined": {`
			1 {x: X}
			1 -1-> 3 {x: 1 / X}
			3 splits 4 if X < 0
			3 splits 5 if X > 0`, "1 -1-> 3; 3 splits 4 5"},
		"but not an assumption that the next node implies": {`
			1 {x: X}
			1 -1-> 3 if X < 9
			3 -1-> 4 only if X < 0`, "1 -2-> 4"},
		"a split that renames": {`
			1 {pc: 0, x: X}
			1 -1-> 3 {pc: 1}
			3 splits 4 with X = X + 1
			3 splits 5 with X = 0`, "1 -1-> 3; 3 splits 4 5"},
		"but not a split that does without the edge's assumption": {`
			1 {pc: 0, x: X}
			1 -1-> 3 {pc: 1} if X > 5
			3 splits 4 if X < 9
			3 splits 5 if X >= 9`, "1 splits 6 7; 6 -1-> 4; 7 -1-> 5"},
		"a cycle that nothing leads to": {`
			1 {pc: 0}
			3 {pc: 1}
			3 -1-> 4 {pc: 2}
			4 -1-> 3`, "3 -1-> 4; 4 -1-> 3"},
	} {
		assert.Empty(t, cmp.Diff(c.want, sketch.Shape(run(t, sketch.Proof(c.graph)).Proof.Graph)), name)
	}
}

func TestNothingThatARuleSaysIsLost(t *testing.T) {
	for name, why := range map[string]string{
		"fresh-name-captured":         "introduces a variable ?V",
		"sort-narrowing-lost":         "narrows their sorts",
		"fused-edge-drops-assumption": "an edge assumes X <Int 0",
	} {
		p, err := proof.Load(testenv.Fault(name + ".json"))
		require.NoError(t, err)
		result := run(t, p)
		assert.Equal(t, sketch.Shape(p.Graph), sketch.Shape(result.Proof.Graph), name)
		assert.Contains(t, fmt.Sprint(result.Apart), why, name)
	}
}

func TestABoundedNodeStays(t *testing.T) {
	p := sketch.Proof("1 {pc: 0}\n 1 -1-> 3 {pc: 1}\n 3 -1-> 4 {pc: 2} is terminal\n 4 -1-> 5 {pc: 3}")
	p.Bounded = []kcfg.NodeID{3}
	assert.Equal(t, "1 -1-> 3; 3 -2-> 5", sketch.Shape(run(t, p).Proof.Graph))
}

func TestLargeGraphs(t *testing.T) {
	scale := 10
	if testing.Short() {
		scale = 1
	}
	chain := run(t, synth.Chain(10_000*scale))
	assert.Equal(t, 3, chain.After.Nodes)
	assert.Equal(t, 10_000*scale-2, chain.Proof.Graph.Successor(1).(*kcfg.Edge).Cases[0].Depth)
	leaves := 1000 * scale
	assert.Equal(t, kcfg.Size{Nodes: 2*leaves + 2, Rules: leaves, Splits: 1, Covers: leaves, Branches: leaves}, run(t, synth.Tree(leaves)).After)
}
