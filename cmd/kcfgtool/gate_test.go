package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

func TestGateFailsOnAFailedProofAndWritesItsReport(t *testing.T) {
	folder, report := folderOf(t, caseNamed(t, "merge_basic", "a"), unfinished(t, "b\x1b")), filepath.Join(t.TempDir(), "report.xml")
	assert.Equal(t, outcome{code: exitFault, stdout: `rejected: b\x1b
  failed: the target is missed at node 5
  pending: the prover has yet to go on from node 6
passed: 1 of 2
`}, kcfgtool(t, "gate", folder, "--junit", report))
	assert.Contains(t, testenv.Read(t, report), `failures="1"`)

	assert.Equal(t, exitOK, kcfgtool(t, "gate", folder, "--match", "a", "--junit", report).code)
	assert.Contains(t, testenv.Read(t, report), `failures="0"`)

	testenv.Write(t, report, "years of work")
	assert.Contains(t, kcfgtool(t, "gate", folder, "--junit", report).stderr, "no JUnit report")
	assert.Contains(t, kcfgtool(t, "gate", folder, "--junit", filepath.Join(folder, "a", "report.xml")).stderr, "would change the input")
	assert.Equal(t, "years of work", testenv.Read(t, report))
}

func TestDiffExitCodes(t *testing.T) {
	old, renewed := folderOf(t, caseNamed(t, "merge_basic", "a:0")), folderOf(t, unfinished(t, "a:1"))
	assert.Equal(t, outcome{stdout: "no change\n"}, kcfgtool(t, "diff", old, old))
	got := kcfgtool(t, "diff", old, renewed, "--json")
	assert.Equal(t, exitFault, got.code)
	assert.Contains(t, got.stdout, `"status": "failing"`)
	testenv.Write(t, filepath.Join(renewed, "a:1/kcfg/nodes/5.json"), "{")
	got = kcfgtool(t, "diff", old, renewed)
	assert.Equal(t, exitBadInput, got.code)
	assert.Contains(t, got.stderr, "5.json")
}

func TestNoCommandSucceedsOnAFolderOfUnsavedProofs(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "a:0"), 0o777))
	for _, args := range [][]string{{"check", folder}, {"verify", folder, folder}, {"show", folder}, {"pushdown", folder, "--in-place"}} {
		got := kcfgtool(t, args...)
		assert.Equal(t, exitBadInput, got.code, args)
		assert.Contains(t, got.stderr, "begun and never saved", args)
	}
	assert.Equal(t, exitFault, kcfgtool(t, "gate", folder).code)
}
