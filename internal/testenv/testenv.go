// Package testenv finds what tests need: pyk, real proofs and the project's cases.
package testenv

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns a path below the project's root.
func Root(parts ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", filepath.Join(parts...))
}

// Case returns the path of a small hard case, such as "merge_basic".
func Case(name string) string { return Root("testdata", "kcfg", "cases", name+".json") }

// Fault returns the path of a small proof that is easy to get wrong, such as "refute-after".
func Fault(name string) string { return Root("testdata", "kcfg", "faults", name) }

// Cases returns the paths of the cases whose names match a pattern, such as "lift_*".
func Cases(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(Case(pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

// Corpus returns a path among the real proofs, such as Corpus(t, "kontrol", "cse_f").
// It skips the test if KCFG_CORPUS is not set.
func Corpus(t testing.TB, parts ...string) string {
	t.Helper()
	root := os.Getenv("KCFG_CORPUS")
	if root == "" {
		t.Skip("KCFG_CORPUS is not set")
	}
	path := filepath.Join(root, filepath.Join(parts...))
	_, err := os.Stat(path)
	require.NoError(t, err)
	return path
}

// Proofs returns the proof directories in a folder of the corpus, such as "swapvm".
func Proofs(t testing.TB, folder string) []string {
	t.Helper()
	records, err := filepath.Glob(filepath.Join(Corpus(t, folder), "*", "proof.json"))
	require.NoError(t, err)
	require.NotEmpty(t, records)
	for i, record := range records {
		records[i] = filepath.Dir(record)
	}
	return records
}

// Python runs a script with KCFG_PYTHON, which has pyk, and returns what it printed.
func Python(t testing.TB, script string, args ...string) []byte {
	t.Helper()
	python := cmp.Or(os.Getenv("KCFG_PYTHON"), "python3")
	command := exec.CommandContext(t.Context(), python, append([]string{"-c", script}, args...)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	require.NoError(t, err, "KCFG_PYTHON must name a Python that has kframework, as `make test` arranges\n%s", &stderr)
	return out
}
