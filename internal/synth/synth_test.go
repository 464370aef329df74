package synth_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/verify/verifytest"
)

func TestTheStoredDemoIsTheGeneratedOne(t *testing.T) {
	stored, err := proof.Load(testenv.Root("testdata", "kcfg", "demo"))
	require.NoError(t, err)
	want, err := synth.Demo().Graph.MarshalJSON()
	require.NoError(t, err)
	got, err := stored.Graph.MarshalJSON()
	require.NoError(t, err)
	assert.True(t, string(want) == string(got), "run: go run ./bench/generate testdata/kcfg demo")
}

func TestGeneratedProofsPassAndAreWellFormed(t *testing.T) {
	for _, p := range []*proof.Proof{synth.Demo(), synth.Chain(10), synth.Tree(11), synth.RealSizedTree(5)} {
		assert.Equal(t, proof.Passed, p.Status(), p.ID)
		verifytest.Check(t, p)
	}
}
