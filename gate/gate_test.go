package gate_test

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

const start = `
	1 {x: X}
	2 {x: Y}
	1 splits 3 if X < 0
	1 splits 4 if X >= 0
`

func proofOf(id, ends string, changes ...func(*proof.Proof)) *proof.Proof {
	p := sketch.Proof(start + strings.ReplaceAll(ends, ";", "\n"))
	p.ID = id
	for _, change := range changes {
		change(p)
	}
	return p
}

const honest = "3 covered by 2; 4 covered by 2"

func on(subproofs ...*proof.Proof) func(*proof.Proof) {
	return func(p *proof.Proof) { p.Subproofs = subproofs }
}

// hollow returns a folder with a proof in each state.
func hollow(t *testing.T) string {
	folder := t.TempDir()
	lemma := proofOf("lemma:0", "", func(p *proof.Proof) { p.Admitted = true })
	for _, p := range []*proof.Proof{
		proofOf("T.honest():0", honest),
		proofOf("T.half_vacuous():0", "3 covered by 2; 4 -1-> 5 is vacuous"),
		proofOf("T.fixed():9", "3 covered by 2; 4 -1-> 5 is stuck"),
		proofOf("T.fixed():10", honest),
		proofOf("T.fails():0", "3 covered by 2; 4 -1-> 5 is terminal"),
		proofOf("T.pending():0", "3 covered by 2"),
		proofOf("T.loop():0", "3 covered by 2", func(p *proof.Proof) { p.Bounded = []kcfg.NodeID{4} }),
		proofOf("T.loop_more():0", "3 covered by 2", func(p *proof.Proof) { p.Bounded = []kcfg.NodeID{4} }),
		proofOf("T.vacuous():0", "3 -1-> 5 is vacuous; 4 -1-> 6 is vacuous"),
		proofOf("T.empty():0", "3 -1-> 5 is vacuous; 4 -1-> 6 if false; 6 covered by 2"),
		proofOf("T.top():0", honest, on(proofOf("middle:0", honest, on(lemma)))),
		proofOf("T.begun():0", honest),
		proofOf("T.damaged():0", honest),
	} {
		require.NoError(t, p.Save(folder, proof.SaveOptions{}))
	}
	require.NoError(t, os.MkdirAll(filepath.Join(folder, "T.begun():1/kcfg/nodes"), 0o777))
	require.NoError(t, os.Remove(filepath.Join(folder, "T.damaged():0/kcfg/nodes/1.json")))
	testenv.Write(t, filepath.Join(folder, "T.fixed():9.node-infeasible-5/proof.json"),
		`{"id":"r","type":"RefutationProof","subproof_ids":[],"antecedent":{},"consequent":{}}`)
	return folder
}

func run(t *testing.T, folder, match string, allow ...string) *gate.Result {
	proofs, err := proof.Select(folder, match)
	require.NoError(t, err)
	result, err := gate.Run(t.Context(), proofs, gate.Options{Allow: allow})
	require.NoError(t, err)
	return result
}

func TestOnlyWhatHasReallyPassedPasses(t *testing.T) {
	result := run(t, hollow(t), "")
	got := map[string]string{}
	for _, v := range result.Proofs {
		got[v.ID] = ""
		for _, reason := range v.Reasons {
			got[v.ID] += strings.TrimSpace(string(reason.State) + " " + reason.Subproof)
		}
		assert.Equal(t, got[v.ID] == "", v.Passed, v.ID)
	}
	assert.False(t, result.Passed)
	assert.Equal(t, map[string]string{
		"T.honest():0": "", "T.half_vacuous():0": "", "T.fixed():10": "",
		"T.fails():0": "failed", "T.pending():0": "pending", "T.loop():0": "bounded", "T.loop_more():0": "bounded",
		"T.vacuous():0": "vacuous", "T.empty():0": "vacuous", "T.begun():1": "unsaved", "T.damaged():0": "unreadable",
		"lemma:0": "admitted", "middle:0": "admitted lemma:0", "T.top():0": "admitted lemma:0",
	}, got)
}

func TestExceptions(t *testing.T) {
	folder := hollow(t)
	for _, c := range []struct {
		match, allow string
		passes       bool
	}{
		{"loop", "bounded", true},
		{"loop", "bounded=loop", false}, // a name is no prefix
		{"loop()", "bounded=loop", true},
		{"loop", "T.loop.*", true},
		{"loop()", "pending=loop", false},
		{"loop()", "T.loop():1", false},
		{"top", "admitted=lemma", true},
		{"top", "middle", true},
		{"top|lemma", "top", false},
		{"begun", "unsaved", true},
	} {
		assert.Equal(t, c.passes, run(t, folder, c.match, c.allow).Passed, c)
	}
	assert.Equal(t, []string{"failed"}, run(t, folder, "loop", "bounded", "failed").Unused)
	for _, bad := range []string{"", "bounded=", "bonded=loop"} {
		_, err := gate.Run(t.Context(), proof.SelectLoaded(proofOf("p", honest)), gate.Options{Allow: []string{bad}})
		assert.ErrorContains(t, err, "cannot allow")
	}
}

func TestJUnit(t *testing.T) {
	var text strings.Builder
	require.NoError(t, run(t, hollow(t), "honest|fails|loop()", "bounded").WriteJUnit(&text))
	type outcome struct {
		Message string `xml:"message,attr"`
	}
	type testCase struct {
		Name    string  `xml:"name,attr"`
		Failure outcome `xml:"failure"`
		Skipped outcome `xml:"skipped"`
	}
	var report struct {
		Cases []testCase `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal([]byte(text.String()), &report))
	assert.Equal(t, []testCase{
		{Name: "fails():0", Failure: outcome{"failed: the target is missed at node 5"}},
		{Name: "honest():0"},
		{Name: "loop():0", Skipped: outcome{"bounded: a loop bound cut it short at node 4 (allowed)"}},
	}, report.Cases)
}

func TestListNeverTakesAnOldVersionForTheLatest(t *testing.T) {
	folder := hollow(t)
	for _, c := range []struct {
		path, match string
		want        map[string]bool
	}{
		{"", "begun", map[string]bool{"T.begun():1": true}},
		{"", "begun():0", map[string]bool{"T.begun():0": false}},
		{"T.fixed():9", "", map[string]bool{"T.fixed():9": false}},
	} {
		proofs, err := proof.Select(filepath.Join(folder, c.path), c.match)
		require.NoError(t, err)
		rows, err := gate.List(t.Context(), proofs)
		require.NoError(t, err)
		require.Len(t, rows, 1)
		assert.Equal(t, c.want, map[string]bool{rows[0].ID: rows[0].Latest})
	}
}
