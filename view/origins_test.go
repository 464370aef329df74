package view_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/view"
)

func comparison(t testing.TB, before, after *proof.Proof, verdict view.Verdict) string {
	var page bytes.Buffer
	require.NoError(t, view.ComparisonPage(&page, before, after, verdict, view.Options{}))
	return page.String()
}

func pushedDown(t testing.TB, p *proof.Proof) *proof.Proof {
	result, err := pushdown.Run(t.Context(), p, pushdown.Options{})
	require.NoError(t, err)
	return result.Proof
}

func TestEachCoveredBranchIsTheOriginOfExactlyOneCase(t *testing.T) {
	proofs := []*proof.Proof{synth.Demo(), synth.Tree(40)}
	for _, path := range testenv.Proofs(t, "swapvm") {
		proofs = append(proofs, load(t, path))
	}
	for _, before := range proofs {
		after := pushedDown(t, before)
		var data struct {
			Proofs [2]struct {
				Nodes []struct {
					ID      kcfg.NodeID
					Origins []kcfg.NodeID
					Arrows  []struct {
						Target kcfg.NodeID
						Cases  []struct{ Origins []kcfg.NodeID }
					}
				}
			}
		}
		text := regexp.MustCompile(`application/json">(.*)</script>`).FindStringSubmatch(comparison(t, before, after, view.Verdict{}))[1]
		require.NoError(t, json.Unmarshal([]byte(text), &data))
		isCovered := func(p *proof.Proof, id kcfg.NodeID) bool {
			return slices.Equal(p.Graph.Targets(id), []kcfg.NodeID{p.Target})
		}
		var named []kcfg.NodeID
		for _, node := range data.Proofs[1].Nodes {
			assert.NotEmpty(t, node.Origins, "%s: node %d", before.ID, node.ID)
			for _, arrow := range node.Arrows {
				for _, c := range arrow.Cases {
					if assert.Len(t, c.Origins, 1, before.ID); isCovered(after, arrow.Target) {
						named = append(named, c.Origins...)
					}
				}
			}
		}
		assert.ElementsMatch(t, slices.DeleteFunc(before.Graph.IDs(), func(id kcfg.NodeID) bool { return !isCovered(before, id) }), named, before.ID)
	}
}
