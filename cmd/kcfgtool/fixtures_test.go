package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
)

// reportOf runs a command with --json, which must end with the code.
func reportOf(t *testing.T, want exitCode, args ...string) *reporter {
	t.Helper()
	got := kcfgtool(t, append(args, "--json")...)
	require.Equal(t, int(want), int(got.code), "%v\n%.3000s%s", args, got.stdout, got.stderr)
	result := new(reporter)
	require.NoError(t, json.Unmarshal([]byte(got.stdout), result))
	return result
}

func loadProof(t *testing.T, path string) *proof.Proof {
	t.Helper()
	p, err := proof.Load(path)
	require.NoError(t, err)
	return p
}

// caseNamed returns one of the small hard cases as a proof with an id.
func caseNamed(t *testing.T, name, id string, subproofs ...*proof.Proof) *proof.Proof {
	p := loadProof(t, testenv.Case(name))
	p.ID, p.Subproofs = id, subproofs
	return p
}

func folderOf(t *testing.T, proofs ...*proof.Proof) string {
	t.Helper()
	folder := t.TempDir()
	for _, p := range proofs {
		require.NoError(t, p.Save(folder, proof.SaveOptions{}))
	}
	return folder
}

// fakeZ3 returns a shell script to give as --z3.
func fakeZ3(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "z3")
	testenv.Write(t, path, "#!/bin/sh\n"+script+"\n")
	require.NoError(t, os.Chmod(path, 0o755))
	return path
}
