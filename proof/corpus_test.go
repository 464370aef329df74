package proof_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

func TestRealProofsSurviveSaving(t *testing.T) {
	out, statuses := t.TempDir(), map[proof.Status]int{}
	for _, dir := range testenv.Proofs(t, "kontrol") {
		p, err := proof.Load(dir)
		require.NoError(t, err)
		require.NoError(t, p.Save(out, proof.SaveOptions{}))
		assert.Equal(t, asJSON(t, p), asJSON(t, load(t, filepath.Join(out, p.ID))), p.ID)
		if p.ID != "cse_f" {
			statuses[p.Status()]++
		}
	}
	assert.Equal(t, map[proof.Status]int{proof.Passed: 3, proof.Failed: 2}, statuses)
}

func TestOlderFormatsAreNamed(t *testing.T) {
	for name, want := range map[string]string{
		"AssertTest.setUp()":      `proof.json: the key "bounded" is missing`,
		"SIMPLE-SPEC.statement.1": `proof.json: the key "bounded" is missing`,
		"single-file-2023.json":   `single-file-2023.json: the key "kcfg" is missing`,
	} {
		_, err := proof.Load(testenv.Corpus(t, "older", name))
		assert.ErrorIs(t, err, kcfg.ErrOlderFormat)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkLoadSwapVM(b *testing.B) {
	dirs := testenv.Proofs(b, "swapvm")
	for b.Loop() {
		for _, dir := range dirs {
			_, err := proof.Load(dir)
			require.NoError(b, err, filepath.Base(dir))
		}
	}
}
