package proof_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/proof"
)

func names(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

func TestAPatternIsKontrols(t *testing.T) {
	folder := t.TempDir()
	for _, id := range []string{"t%T.a():1", "t%T.a():10", "t%T.a():9", "t%T.ab():0", "t%T.c(uint8[]):0", "t%T.c(uint8):0", "t%U.$d():0"} {
		require.NoError(t, chain(id, 3).Save(folder, proof.SaveOptions{}))
	}
	for pattern, want := range map[string][]string{
		"T.a":         {"t%T.a():10", "t%T.ab():0"},
		"T.a()":       {"t%T.a():10"},
		`T\.a\(\)`:    {"t%T.a():10"},
		"T.a():1":     {"t%T.a():1"},
		":9":          {"t%T.a():9"},
		"c(uint8[])":  {"t%T.c(uint8[]):0"},
		"c(uint8)$":   {"t%T.c(uint8):0"},
		`c(uint\d[])`: {"t%T.c(uint8[]):0"},
		"ab()|U.*()":  {"t%T.ab():0", "t%U.$d():0"},
		"U.$d()":      {"t%U.$d():0"},
		"1":           nil,
		"T.(a|c)":     nil,
		"*\\":         nil,
	} {
		found, err := proof.Select(folder, pattern)
		if want == nil {
			assert.ErrorContains(t, err, "no proof matches", pattern)
		} else if assert.NoError(t, err, pattern) {
			assert.Equal(t, want, names(found.Paths), pattern)
		}
	}
}

func TestAnUnsavedVersionIsTheLatest(t *testing.T) {
	folder := filepath.Dir(saved(t, chain("T.a():0", 3)))
	require.NoError(t, os.MkdirAll(filepath.Join(folder, "T.a():1/kcfg/nodes"), 0o777))
	require.NoError(t, os.Mkdir(filepath.Join(folder, "notes"), 0o777))

	all, err := proof.Select(folder, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"T.a():0"}, names(all.Paths))
	assert.Equal(t, []string{"T.a():1"}, names(all.Unsaved))

	latest, err := proof.Select(folder, "T.a")
	require.NoError(t, err)
	require.Equal(t, []string{"T.a():1"}, names(latest.Paths))
	_, err = latest.Load(latest.Paths[0])
	assert.ErrorIs(t, err, proof.ErrUnsaved)
}

func TestASelectionReadsASubproofOnce(t *testing.T) {
	a, b, lemma := chain("a", 3), chain("b", 3), chain("lemma", 3)
	a.Subproofs, b.Subproofs = []*proof.Proof{lemma}, []*proof.Proof{lemma}
	folder := filepath.Dir(saved(t, a))
	require.NoError(t, b.Save(folder, proof.SaveOptions{}))
	all, err := proof.Select(folder, "")
	require.NoError(t, err)
	a, err = all.Load(all.PathOf("a"))
	require.NoError(t, err)
	b, err = all.Load(all.PathOf("b"))
	require.NoError(t, err)
	assert.Same(t, a.Subproofs[0], b.Subproofs[0])
}
