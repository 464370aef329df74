package explain_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/explain"
	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

const overflow = `
	1 {k: execute, statusCode: STATUS.StatusCode, output: ""} if 0 <= KV0_a, KV0_a < (2^256), KV1_b == 7
	2 {k: halt, statusCode: STATUS_F.StatusCode, output: OUT_F.Bytes} if foundry_success(STATUS_F.StatusCode, 0, false, false, false, false)
	1 splits 3 if chop(KV0_a + KV1_b) == 6
	1 splits 4 if chop(KV0_a + KV1_b) != 6
	3 -9-> 5 {k: halt, statusCode: EVMC_REVERT_NETWORK_EndStatusCode, output: %s} is terminal
	4 -9-> 6 {k: halt, statusCode: EVMC_SUCCESS_NETWORK_EndStatusCode}
	6 covered by 2`

// failing returns a test that reverts where a sum wraps around.
func failing(output string) *proof.Proof {
	p := sketch.Proof(fmt.Sprintf(overflow, output))
	// To a sketch, a capitalised name is a variable.
	constants := term.BottomUp(func(t *term.Term) *term.Term {
		switch {
		case strings.HasPrefix(t.Name(), "EVMC_"):
			return term.Apply(t.Name())
		case t.Name() == "cat":
			return term.Apply("_+Bytes__BYTES-HOOKED_Bytes_Bytes_Bytes", t.Args()...)
		}
		return t
	})
	for _, id := range p.Graph.IDs() {
		node := *p.Graph.Node(id)
		node.CTerm = node.Map(constants)
		p.Graph.Put(node)
	}
	return p
}

func Example() {
	p := failing(`cat("NH{q", buf(32, 17))`)
	explained, err := explain.Of(context.Background(), p.Outline(), explain.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(explained.Leaves[0].Lines(), "\n"))
	// Output:
	// node 5 is failing at halt
	//   where   chop(KV0_a +Int KV1_b) ==Int 6
	//   status  EVMC_REVERT
	//   output  Panic(0x11): arithmetic overflow or underflow
	//   misses  foundry_success: the status must be EVMC_SUCCESS
	//   values  a = 2**256-1, b = 7
	//           (checked: they reach the node, and miss the target)
}

func leaves(t *testing.T, p *proof.Proof, nodes ...string) []*explain.Leaf {
	t.Helper()
	explained, err := explain.Of(t.Context(), p.Outline(), explain.Options{Nodes: nodes})
	require.NoError(t, err)
	return explained.Leaves
}

func TestOutputsAreDecoded(t *testing.T) {
	const message = `"\x08\xc3\x79\xa0"`
	for output, want := range map[string]string{
		`cat("NH{q", buf(32, 99))`:                "Panic(0x63)",
		`cat("\x01\x02\x03\x04", buf(32, KV1_b))`: "custom error 0x01020304(7)",
		`cat(buf(32, 1), buf(32, KV0_a))`:         "1, 2**256-1",
		`"ab"`:                                    "",
		`cat(cat(` + message + `, buf(32, 32)), cat(buf(32, 3), cat("no\n", buf(29, 0))))`: `Error("no\n")`,
		// A length, or an offset, that leads past the end.
		`cat(cat(` + message + `, buf(32, 32)), buf(32, 1))`: "custom error 0x08c379a0(32, 1)",
		`cat(` + message + `, buf(32, KV0_a))`:               "custom error 0x08c379a0(2**256-1)",
	} {
		assert.Equal(t, want, leaves(t, failing(output))[0].Output.Decoded, output)
	}
	assert.Equal(t, &explain.Output{Term: "KV1_b +Int 1", Decoded: "8"}, leaves(t, failing("KV1_b + 1"))[0].Output)
	assert.Equal(t, &explain.Output{Term: "f(KV0_a)"}, leaves(t, failing("f(KV0_a)"))[0].Output)
}

func TestValuesAreOnlyAsTrustedAsTheyAreChecked(t *testing.T) {
	for condition, want := range map[string]string{
		"X & 255 == 7, X > 255, X < 300":   "values  X = 263\n          (checked: they reach the node)",
		"hash(X) > 5, X == 2":              "values  X = 2\n          (not checked: they lean on hash, which cannot be evaluated)",
		"keccak(buf(32, X)) == 5":          "values  none found",
		"Y > 0, X > Y, X > 3, chop(X) < 0": "infeasible: no input reaches it\n  where   Y >Int 0; X >Int Y; X >Int 3; chop(X) <Int 0\n  because chop(X) <Int 0",
	} {
		p := sketch.Proof("1 {x: X, y: Y}\n 1 splits 2 if " + condition + "\n 1 splits 3 if false")
		assert.Contains(t, strings.Join(leaves(t, p, "2")[0].Lines(), "\n"), want)
	}
}

func TestValuesSatisfyWhatTheLeafHasForgotten(t *testing.T) {
	for graph, want := range map[string]map[string]string{
		"1 {x: X} if X == 5\n 1 -1-> 9 {x: 0} only if true":                                       {"X": "5"},
		"1 {x: X}\n 1 splits 9 with X = 4\n 1 splits 3 if X != 4":                                 {"X": "4"},
		"1 {x: X} if X == 5\n 1 -1-> 2 {x: 0} only if true\n 2 -1-> 9 {x: X} if X == 6":           {"X@2": "5", "X": "6"},
		"1 {x: X}\n 1 splits 9 with X = X + 1 if X == 6\n 1 splits 3 if X != 7":                   {"X@1": "7", "X": "6"},
		"1 {x: X} if X == 5\n 2 {x: I}\n 1 -1-> 3 {x: X + 1}\n 3 covered by 2\n 2 -1-> 9 {pc: 1}": {"X": "5", "I": "6"},
	} {
		leaf := leaves(t, sketch.Proof(graph), "9")[0]
		assert.Equal(t, smt.Checked, leaf.Model, graph)
		assert.Equal(t, want, leaf.Values, graph)
	}
}

func TestValuesMissTheTargetIfAnyDo(t *testing.T) {
	const claim = "1 {k: execute, x: X} if X >= 0, X < 10\n 2 {k: halt, x: R} if R != %d\n 1 -1-> 3 {k: halt, x: X + 1} is stuck"
	leaf := leaves(t, sketch.Proof(fmt.Sprintf(claim, 8)))[0]
	assert.Equal(t, []string{"X +Int 1 =/=Int 8"}, leaf.Misses)
	assert.Equal(t, []explain.Argument{{Name: "X", Variable: "X", Value: "7"}}, leaf.Arguments)
	assert.True(t, leaf.Counterexample)

	leaf = leaves(t, sketch.Proof(fmt.Sprintf(claim, 80)))[0]
	assert.True(t, leaf.FitsTarget)
	assert.False(t, leaf.Counterexample)

	leaf = leaves(t, sketch.Proof("1 {x: X, y: 0}\n 2 {x: X, y: 2}\n 1 -1-> 3 {x: X + 0, y: 1} is stuck"))[0]
	assert.Equal(t, []string{"y is 1, and must be 2"}, leaf.Misses)
}

func TestAMergedLeafTakesOneOfItsCases(t *testing.T) {
	p := sketch.Proof(`
		1 {k: execute, output: buf(32, 0), x: X}
		2 {k: halt, output: buf(32, R), x: X} if R == 1
		1 splits 3 if X < 5
		1 splits 4 if X >= 5
		3 -1-> 5 {k: halt, output: buf(32, 1)} is terminal
		4 -2-> 6 {k: halt, output: buf(32, 2)} is terminal`)
	for _, implications := range []bool{false, true} {
		result, err := pushdown.Run(t.Context(), p, pushdown.Options{MergeOpen: true, Implications: implications})
		require.NoError(t, err)
		merged := result.Proof.Graph.Targets(1)[0]
		require.NotNil(t, result.Proof.Graph.Merge(1))
		leaf := leaves(t, result.Proof, fmt.Sprint(merged))[0]
		assert.Equal(t, []explain.Merge{{Source: 1, Cases: 2, Taken: 2, Condition: "X >=Int 5"}}, leaf.Merges)
		assert.Equal(t, "2", leaf.Output.Decoded)
		assert.Len(t, leaf.Arguments, 1)

		for _, below := range leaves(t, result.Proof) {
			assert.Empty(t, below.Merges, "the split below picks the case")
			assert.Len(t, below.Conditions, 1)
		}
	}
}

func TestASubproofThatHasNotPassedIsNamed(t *testing.T) {
	p, sub := sketch.Proof("1 {x: X}\n 2 {x: R}\n 1 -1-> 3\n 3 covered by 2"), failing(`""`)
	p.ID, sub.ID, p.Subproofs = "caller", "callee", []*proof.Proof{sub}
	explained, err := explain.Of(t.Context(), p.Outline(), explain.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"caller (FAILED)", "  its subproof callee is FAILED"}, explained.Lines())
}

func TestNodesThatDoNotExistAreRefused(t *testing.T) {
	for name, want := range map[string]string{"99": "has no node 99", "0": "has no node 0", "@end": "neither a node's id"} {
		_, err := explain.Of(t.Context(), failing(`""`).Outline(), explain.Options{Nodes: []string{name}})
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryOpenLeafOfTheRealProofsHasCheckedValues(t *testing.T) {
	count, confirming := 0, smt.NewProver(t.Context(), nil, nil)
	defer confirming.Close()
	for _, folder := range []string{"kontrol", "swapvm"} {
		proofs, err := proof.Select(testenv.Corpus(t, folder), "")
		require.NoError(t, err)
		result, err := explain.Run(t.Context(), proofs, explain.Options{})
		require.NoError(t, err)
		for i, p := range result.Proofs {
			require.Empty(t, p.Error)
			outline, err := proofs.Open(proofs.Current()[i])
			require.NoError(t, err)
			for _, leaf := range p.Leaves {
				count++
				assert.Equal(t, smt.Checked, leaf.Model, "%s: node %d", p.ID, leaf.Node)
				assert.LessOrEqual(t, len(leaf.Lines()), 14)
				assertHolds(t, confirming, outline, leaf)
			}
		}
	}
	assert.Equal(t, 92, count)
}

// assertHolds asks Z3 whether the printed integers contradict the leaf's constraints.
func assertHolds(t *testing.T, prover *smt.Prover, p *proof.Outline, leaf *explain.Leaf) {
	state, err := p.State(leaf.Node)
	require.NoError(t, err)
	values := term.Subst{}
	for _, v := range term.FreeVars(state.Constraints...) {
		if v.Sort() == term.SortInt {
			require.Contains(t, leaf.Values, v.Name())
			values[v.Name()] = term.Token(leaf.Values[v.Name()], term.SortInt)
		}
	}
	assert.False(t, prover.Contradictory(term.Each(state.Constraints, values.Applier())), "%s: node %d", p.ID, leaf.Node)
}
