package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/explain"
	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
)

func TestExplainOnARealFailure(t *testing.T) {
	got := kcfgtool(t, "explain", testenv.Corpus(t, "kontrol"), "--match", "test_assert_false")
	assert.Equal(t, exitOK, got.code)
	assert.Contains(t, got.stdout, "status  EVMC_REVERT\n    output  Panic(0x01): an assert failed\n")
}

func TestExplainGoesOnPastAProofThatItCannotRead(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a", "b"} {
		p := sketch.Proof("1 {x: X}\n 2 {x: 0}\n 1 -1-> 3 if X > 5")
		p.ID = name
		require.NoError(t, p.Save(folder, proof.SaveOptions{}))
	}
	require.NoError(t, os.Truncate(filepath.Join(folder, "a", "kcfg", "nodes", "1.json"), 9))
	got := kcfgtool(t, "explain", folder, "--json")
	assert.Equal(t, exitBadInput, got.code)
	assert.Contains(t, got.stderr, "1.json")
	var result explain.Result
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &result))
	assert.Equal(t, smt.Checked, result.Proofs[1].Leaves[0].Model)

	assert.Contains(t, kcfgtool(t, "explain", folder, "--node", "1").stderr, "nodes can be named only in one")
}
