package summary_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/summary"
	"github.com/kcfgtool/kcfgtool/term"
)

func load(t *testing.T, path string) *proof.Proof {
	p, err := proof.Load(path)
	require.NoError(t, err)
	return p
}

func pushedDown(t *testing.T, p *proof.Proof) *proof.Proof {
	result, err := pushdown.Run(t.Context(), p, pushdown.Options{})
	require.NoError(t, err)
	return result.Proof
}

// askPyk returns what pyk says of each proof's summary, after an edit to it.
func askPyk(t *testing.T, edit func(*summary.Module), proofs ...*proof.Proof) []string {
	var files []string
	dir := t.TempDir()
	for i, p := range proofs {
		module, err := summary.Of(p, summary.Options{Imports: []string{"VERIFICATION"}})
		require.NoError(t, err)
		edit(module)
		var rules bytes.Buffer
		require.NoError(t, module.WriteJSON(&rules))
		graph, err := json.Marshal(p.Graph)
		require.NoError(t, err)
		for j, text := range [][]byte{graph, rules.Bytes()} {
			files = append(files, filepath.Join(dir, fmt.Sprintf("%d-%d.json", i, j)))
			testenv.Write(t, files[len(files)-1], string(text))
		}
	}
	script := testenv.Read(t, filepath.Join("testdata", "same_as_pyk.py"))
	lines := strings.Split(strings.TrimSpace(string(testenv.Python(t, script, files...))), "\n")
	require.Len(t, lines, len(proofs))
	return lines
}

func agreeWithPyk(t *testing.T, proofs ...*proof.Proof) {
	for i, line := range askPyk(t, func(*summary.Module) {}, proofs...) {
		assert.Regexp(t, `^\d+ rules agree$`, line, proofs[i].ID)
	}
}

func TestRulesOfTheHardCasesMeanWhatPyksDo(t *testing.T) {
	t.Parallel()
	var proofs []*proof.Proof
	for _, path := range testenv.Cases(t, "*") {
		p := load(t, path)
		if _, err := summary.Of(p, summary.Options{}); err != nil {
			assert.Regexp(t, "not a Bool condition: .*#(Forall|Exists)", err.Error())
		} else if p.ID == "merge_ceil" {
			continue // pyk drops a #Ceil, which makes its rule differ from the edge
		} else if proofs = append(proofs, p); strings.HasPrefix(p.ID, "merge_") {
			proofs = append(proofs, pushedDown(t, p))
		}
	}
	require.Greater(t, len(proofs), 40)
	agreeWithPyk(t, proofs...)
}

func TestRulesOfRealProofsMeanWhatPyksDo(t *testing.T) {
	t.Parallel()
	agreeWithPyk(t, pushedDown(t, load(t, testenv.Corpus(t, "kontrol", "cse_f"))))
}

func TestTheComparisonWithPykCanFail(t *testing.T) {
	t.Parallel()
	p := pushedDown(t, load(t, testenv.Case("merge_basic")))
	edits := []func(r *summary.Rule){
		func(r *summary.Rule) { r.Ensures = append(r.Ensures, term.Var("X", term.SortBool)) },
		func(r *summary.Rule) { r.Requires = append(r.Requires, term.Var("X", term.SortBool)) },
		func(r *summary.Rule) { r.Body = p.Graph.Node(r.Source).Config },
	}
	edit := func(m *summary.Module) { edits[0](&m.Rules[0]); edits = edits[1:] }
	for i, line := range askPyk(t, edit, p, p, p) {
		assert.Regexp(t, "differs in .*"+[]string{"ensures", "requires", "right"}[i], line)
	}
}
