package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

func TestVerifyPairsProofsByName(t *testing.T) {
	before, after := folderOf(t, caseNamed(t, "merge_basic", "a"), caseNamed(t, "merge_three_way", "b")), t.TempDir()
	reportOf(t, exitOK, "pushdown", before, "--merge-on", "pc", "-o", after)
	assert.Equal(t, []string{"a", "b"}, idsOf(reportOf(t, exitOK, "verify", before, after)))
	for _, pair := range [][2]string{{before + "/b", after}, {before, after + "/b"}, {before + "/b", after + "/b"}} {
		assert.Equal(t, []string{"b"}, idsOf(reportOf(t, exitOK, "verify", pair[0], pair[1])))
	}

	require.NoError(t, os.Rename(filepath.Join(after, "b"), filepath.Join(after, "c")))
	unpaired := reportOf(t, exitBadInput, "verify", before, after)
	assert.Contains(t, unpaired.Proofs[1].Error, filepath.Join(after, "b"))
	assert.Contains(t, unpaired.Proofs[2].Error, filepath.Join(before, "c"))
	reportOf(t, exitOK, "verify", before, after, "--match", "a")

	testenv.Edit(t, filepath.Join(after, "a", "kcfg", "kcfg.json"), `"depth":5`, `"depth":6`)
	got := kcfgtool(t, "verify", before, after)
	assert.Equal(t, exitFault, got.code, "a fault outranks bad input")
	assert.Regexp(t, `refuted: node 7: .*6 steps`, got.stdout)
}

func TestVerifyIsUndecidedWithoutAnswers(t *testing.T) {
	before, after := testenv.Case("merge_three_way"), filepath.Join(t.TempDir(), "after.json")
	reportOf(t, exitOK, "pushdown", before, "--merge-on", "pc", "-o", after)
	assert.Equal(t, 1, reportOf(t, exitUndecided, "verify", before, after, "--z3", fakeZ3(t, "exit 1")).Total.Undecided)
}

func TestCheckFindsAGapInASplit(t *testing.T) {
	reportOf(t, exitOK, "check", testenv.Case("merge_basic"))
	got := kcfgtool(t, "check", testenv.Case("merge_not_exhaustive"))
	assert.Equal(t, exitFault, got.code)
	assert.Contains(t, got.stdout, "X = 0")
}

func TestEachProofHasItsOwnSMTFiles(t *testing.T) {
	folder, emitted := folderOf(t, caseNamed(t, "merge_three_way", "a"), caseNamed(t, "merge_basic", "b")), t.TempDir()
	for _, r := range reportOf(t, exitOK, "pushdown", folder, "--merge-on", "pc", "--dry-run", "--emit-smt", emitted).Proofs {
		scripts := testenv.Files(t, filepath.Join(emitted, r.ID))
		require.NotEmpty(t, scripts)
		for _, script := range scripts {
			assert.Contains(t, script, "(check-sat)")
		}
	}
}

func TestCheckSaysWhatItLeftToK(t *testing.T) {
	got := kcfgtool(t, "check", testenv.Corpus(t, "swapvm"), "--match", "revertsOnZeroBalanceOut")
	assert.Equal(t, exitOK, got.code)
	assert.Contains(t, got.stdout, "taken on trust: splits whose condition K took to be defined (1)")
}

func TestCheckDoesNotCallAFailedProofProved(t *testing.T) {
	got := kcfgtool(t, "check", testenv.Corpus(t, "kontrol"))
	assert.Equal(t, exitOK, got.code)
	assert.Contains(t, got.stdout, "test_assert_false():0 (FAILED)\n  no faults found")
	assert.Contains(t, got.stdout, "may still be FAILED")
	assert.NotContains(t, got.stdout, "proved")
}
