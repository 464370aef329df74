package pushdown_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
)

// pykSaw is what testdata/pyk_resumes.py reports. Sizes are bytes of JSON.
type pykSaw struct {
	Fresh          []string
	Ensures, Rules int
	Refutations    map[kcfg.NodeID][]string
	History        map[kcfg.NodeID][]kcfg.NodeID
	Orphans        []kcfg.NodeID
	Status         proof.Status
}

func askPyk(t *testing.T, proofs ...*proof.Proof) (saw []pykSaw) {
	t.Helper()
	var paths []string
	for _, p := range proofs {
		folder := t.TempDir()
		require.NoError(t, p.Save(folder, proof.SaveOptions{}))
		paths = append(paths, filepath.Join(folder, p.ID))
	}
	require.NoError(t, json.Unmarshal(testenv.Python(t, testenv.Read(t, "testdata/pyk_resumes.py"), paths...), &saw))
	return saw
}

func load(t *testing.T, path string) *proof.Proof {
	p, err := proof.Load(path)
	require.NoError(t, err)
	return p
}

// resumable reads a sketch as a proof that a prover saved. Node 2 is its target.
func resumable(text string) *proof.Proof {
	return &proof.Proof{ID: "p", Graph: sketch.Proof(text + "\n2 {pc: 99}").Graph, Init: 1, Target: 2}
}

func TestAProverThatResumesFindsWhatItFoundBefore(t *testing.T) {
	t.Parallel()
	proofs := []*proof.Proof{
		load(t, testenv.Fault("refute-after")),
		load(t, testenv.Fault("pending-loses-bmc-count-and-refute")),
		// Flattened, the last split would substitute.
		resumable("1 {pc: 0, x: X, y: Y}\n1 splits 3 with X = 0\n1 splits 4 if X != 0\n3 splits 5 if Y < 0\n3 splits 6 if Y >= 0"),
		resumable("1 {pc: 0, x: X, y: Y}\n1 splits 3 with X = 0\n1 splits 4 if X != 0\n3 -1-> 7 {pc: 1}\n7 splits 5 if Y < 0\n7 splits 6 if Y >= 0"),
		// Lifted, it would lose the assumption that refutes node 5.
		resumable("1 {pc: 0, y: Y}\n1 -1-> 3 {pc: 1} if Y > 0\n3 splits 5 if Y < 0\n3 splits 6 if Y >= 0"),
	}
	for _, path := range testenv.Proofs(t, "swapvm") {
		if strings.Contains(path, "NeverFires") || strings.Contains(path, "Unreachable_exactIn") && strings.HasSuffix(path, ":1") {
			proofs = append(proofs, load(t, path))
		}
	}
	n := len(proofs)
	for _, p := range proofs[:n] {
		proofs = append(proofs, push(t, p, pushdown.Options{}).Proof)
	}
	saw := askPyk(t, proofs...)
	for i, before := range saw[:n] {
		after, name := saw[n+i], fmt.Sprint(i, " ", proofs[i].ID)
		require.NotEmpty(t, before.Refutations, name)
		for leaf, contradictory := range before.Refutations {
			assert.Equal(t, contradictory == nil, after.Refutations[leaf] == nil, "%s: node %d", name, leaf)
			assert.Subset(t, after.Refutations[leaf], contradictory, "%s: node %d", name, leaf)
		}
		assert.Equal(t, before.History, after.History, name)
		assert.Equal(t, before.Status, after.Status, name)
		assert.Len(t, after.Orphans, len(before.Orphans), name)
	}
	assert.NotEmpty(t, saw[1].History[5], "loops are bounded in this proof")
}

func TestPykOrphansNoMergedOpenLeaf(t *testing.T) {
	t.Parallel()
	var proofs []*proof.Proof
	merged := map[string]int{}
	for _, name := range []string{"bytes", "log", "mapentry", "newaccount", "storage"} {
		result := push(t, load(t, testenv.Fault("collections/"+name)), pushdown.Options{MergeOn: []string{"k"}, MergeOpen: true})
		proofs, merged[name] = append(proofs, result.Proof), result.After.MergedEdges
	}
	assert.Equal(t, map[string]int{"bytes": 1, "log": 0, "mapentry": 0, "newaccount": 0, "storage": 1}, merged)
	for i, saw := range askPyk(t, proofs...) {
		assert.Empty(t, saw.Orphans, proofs[i].ID)
		assert.Equal(t, proof.Pending, saw.Status, proofs[i].ID)
	}
}

func TestRealRulesAreSmallAndHaveNoFreshVariable(t *testing.T) {
	t.Parallel()
	var proofs []*proof.Proof
	for _, path := range append(testenv.Proofs(t, "swapvm"), testenv.Corpus(t, "kontrol", "cse_f")) {
		result, err := pushdown.Run(t.Context(), load(t, path), pushdown.Options{})
		require.NoError(t, err)
		if result.After.MergedEdges > 0 {
			proofs = append(proofs, result.Proof)
		}
	}
	require.Len(t, proofs, 8)
	for i, saw := range askPyk(t, proofs...) {
		assert.Empty(t, saw.Fresh, proofs[i].ID)
		assert.Less(t, saw.Ensures, 5000, proofs[i].ID)
		t.Log(saw.Ensures, saw.Rules, proofs[i].ID)
	}
}

func TestTheRuleOfIndependentConditionsGrowsLinearly(t *testing.T) {
	t.Parallel()
	var proofs []*proof.Proof
	for _, n := range []int{2, 4, 6, 8} {
		proofs = append(proofs, push(t, synth.Independent(n), pushdown.Options{}).Proof)
	}
	saw := askPyk(t, proofs...)
	step := saw[1].Rules - saw[0].Rules
	assert.Positive(t, step)
	assert.InDeltaSlice(t, []int{step, step}, []int{saw[2].Rules - saw[1].Rules, saw[3].Rules - saw[2].Rules}, 10)
	assert.Empty(t, saw[3].Fresh)
}
