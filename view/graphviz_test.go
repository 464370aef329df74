//go:build browser

package view_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/view"
)

// drawn is what Graphviz made of a graph.
type drawn struct {
	Objects []struct {
		Draw []struct{ Text string } `json:"_ldraw_"`
	}
	Edges []struct{ Class string }
}

func graphviz(t *testing.T, p *proof.Proof, options view.Options) drawn {
	var source, stderr bytes.Buffer
	require.NoError(t, view.DOT(&source, p, options))
	dot := exec.CommandContext(t.Context(), "dot", "-Tjson")
	dot.Stdin, dot.Stderr = &source, &stderr
	out, err := dot.Output()
	require.NoError(t, err, stderr.String())
	assert.Empty(t, stderr.String(), p.ID)
	var d drawn
	require.NoError(t, json.Unmarshal(out, &d))
	return d
}

func TestGraphvizDrawsEveryNodeAndArrow(t *testing.T) {
	proofs := []*proof.Proof{merged(t, "merge_three_way"), load(t, largestRealProof(t)), proof.FromGraph(kcfg.New())}
	for _, path := range testenv.Cases(t, "*") {
		proofs = append(proofs, load(t, path))
	}
	for _, p := range proofs {
		d, arrows := graphviz(t, p, view.Options{}), 0
		for _, id := range p.Graph.IDs() {
			arrows += len(p.Graph.Targets(id))
		}
		assert.Len(t, d.Objects, p.Graph.Len(), p.ID)
		assert.Len(t, d.Edges, arrows, p.ID)
	}
}

func TestGraphvizShowsUsersTextAsItIs(t *testing.T) {
	labelOf := func(p *proof.Proof) string {
		var label strings.Builder
		for _, op := range graphviz(t, p, view.Options{Full: true}).Objects[0].Draw {
			label.WriteString(op.Text)
		}
		return label.String()
	}
	assert.Contains(t, labelOf(awkwardProof()), "k: "+term.Printable(awkward))
	long := strings.Repeat("é7", 20_000)
	assert.Contains(t, labelOf(chainOf(state(cell("k", term.Token(long, "Id"))))), long)
}
