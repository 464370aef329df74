package pushdown_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/verify/verifytest"
	"github.com/kcfgtool/kcfgtool/view"
)

// resaved returns a proof as pyk saves it again: without the conditions of merged edges.
func resaved(t *testing.T, p *proof.Proof) *proof.Proof {
	text, err := p.Graph.MarshalJSON()
	require.NoError(t, err)
	g, err := kcfg.Parse(regexp.MustCompile(`"condition":`).ReplaceAll(text, []byte(`"dropped":`)))
	require.NoError(t, err)
	return p.WithGraph(g)
}

func TestResultsOfFormat1StillOpenAndTakeTheNewForm(t *testing.T) {
	paths, err := filepath.Glob(testenv.Root("testdata", "kcfg", "format1", "*"))
	require.NoError(t, err)
	require.Len(t, paths, 9)
	for _, path := range paths {
		name, options := strings.TrimSuffix(filepath.Base(path), ".json"), onPC
		original := testenv.Case(name)
		if name == "demo" {
			original, options = testenv.Root("testdata", "kcfg", "demo"), pushdown.Options{}
		}
		before := load(t, original)
		want := push(t, before, options).After
		for _, stored := range []*proof.Proof{load(t, path), resaved(t, load(t, path))} {
			verifytest.Equivalent(t, before, stored)
			var shown strings.Builder
			require.NoError(t, view.Text(&shown, stored, view.Details{}, view.Options{}))
			assert.Contains(t, shown.String(), "MERGED_1", name)
			expanded, err := pushdown.Expand(t.Context(), stored, options.Options)
			require.NoError(t, err)
			assert.Zero(t, expanded.After.MergedEdges, name)

			renewed := push(t, stored, options)
			verifytest.Equivalent(t, before, renewed.Proof)
			assert.Equal(t, want, renewed.After, name)
			assert.Empty(t, renewed.Warnings, name)
		}
	}
}

func TestAMergeIsReadBackAsItWasWritten(t *testing.T) {
	for _, path := range testenv.Cases(t, "merge_*") {
		for _, options := range []pushdown.Options{onPC, asImplications} {
			p := push(t, load(t, path), options).Proof
			again := resaved(t, p)
			verifytest.Equivalent(t, load(t, path), again, options.Options)
			for _, id := range p.Graph.IDs() {
				if m := again.Graph.Merge(id); m != nil {
					node := p.Graph.Node(p.Graph.Targets(id)[0])
					assert.ElementsMatch(t, sketch.Texts(node.Constraints), sketch.Texts(m.Node().Constraints), path)
				}
			}
		}
	}
}
