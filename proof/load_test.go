package proof_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

func TestDamageIsBlamedOnItsFile(t *testing.T) {
	const record, index, node = "proof.json", "kcfg/kcfg.json", "kcfg/nodes/3.json"
	edit := func(old, replacement string) func(string) error {
		return func(path string) error { testenv.Edit(t, path, old, replacement); return nil }
	}
	resize := func(size int64) func(string) error { return func(path string) error { return os.Truncate(path, size) } }
	holds := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	pipe := func(path string) error { return errors.Join(os.Remove(path), syscall.Mkfifo(path, 0o600)) }
	for _, c := range []struct {
		file   string
		damage func(path string) error
		want   string
	}{
		{record, resize(30), "line 1, column 29: the JSON is truncated"},
		{record, resize(0), "truncated"},
		{record, os.Remove, "no such file"},
		{record, edit(`"init":1`, `"init":9`), `"init" names node 9`},
		{record, edit(`"init":1`, `"init":1,"init":3`), `"init" appears twice`},
		{record, edit(`"target":2`, `"target":0`), "no target"},
		{record, edit(`"terminal":[]`, `"terminal":[9]`), `"terminal" names node 9`},
		{record, edit(`"bounded":[],`, ``), `the key "bounded" is missing: an older pyk`},
		{record, edit(`APRProof`, `APRBMCProof`), `"APRBMCProof" is not a type`},
		{record, edit(`"subproof_ids":[]`, `"subproof_ids":["gone"]`), `subproof "gone" must lie beside`},
		{record, edit(`"subproof_ids":[]`, `"subproof_ids":["p"]`), `depends on itself`},
		{record, edit(`"subproof_ids":[]`, `"subproof_ids":["../p"]`), `cannot be the name`},
		{record, edit(`"logs":{}`, `"logs":`+strings.Repeat("[", 1<<20)), "depth"},
		{index, resize(40), "truncated"},
		{index, os.Remove, "does not exist"},
		{index, edit(`"target":3`, `"target":9`), "leads to node 9"},
		{index, edit(`"source":3`, `"source":1`), "node 1 has two successors"},
		{index, edit(`[1,2,`, `[1,1,2,`), "node 1 is listed twice"},
		{index, edit(`"stuck":[],`, ``), `the key "stuck" is missing`},
		{node, resize(100), "truncated"},
		{node, os.Remove, "no such file"},
		{node, holds("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"), "a Git LFS pointer"},
		{record, holds("\x1f\x8b\x08\x00"), "a gzip archive"},
		{record, holds("p/" + strings.Repeat("\x00", 255) + "ustar\x0000"), "a tar archive"},
		{node, pipe, "not a regular file"},
		{node, resize(proof.MaxFileSize + 1), "larger than the limit of 1024 MiB"},
		{node, edit(`"id":3`, `"id":4`), "holds node 4"},
	} {
		dir := saved(t, chain("p", 4))
		require.NoError(t, c.damage(filepath.Join(dir, c.file)))
		_, err := proof.Load(dir)
		var blame *proof.FileError
		require.ErrorAs(t, err, &blame, c.want)
		assert.Equal(t, filepath.Join(dir, c.file), blame.Path, c.want)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestWhatIsNotAProofIsExplained(t *testing.T) {
	dir := saved(t, chain("p", 3))
	testenv.Write(t, filepath.Join(dir, "empty.json"), "{}")
	testenv.Write(t, filepath.Join(dir, "other.json"), `{"format":"KAST"}`)
	for name, want := range map[string]string{
		"..":             "not a proof directory",
		"gone":           "no such file",
		"proof.json":     "name its directory",
		"kcfg/kcfg.json": "name the proof's directory",
		"empty.json":     "no nodes",
		"other.json":     "not a KCFG",
	} {
		_, err := proof.Load(filepath.Join(dir, name))
		assert.ErrorContains(t, err, want)
	}
}

func TestUnlistedNodeFilesAreIgnored(t *testing.T) {
	p := chain("p", 3)
	dir := saved(t, p)
	testenv.Write(t, filepath.Join(dir, "kcfg/nodes/9.json"), "half a no")
	assert.Equal(t, asJSON(t, p), asJSON(t, load(t, dir)))
}

func TestOutlineReadsNodesOnDemand(t *testing.T) {
	p := chain("p", 4)
	dir := saved(t, p)
	require.NoError(t, os.Remove(filepath.Join(dir, "kcfg/nodes/4.json")))
	outline, err := proof.Open(dir)
	require.NoError(t, err)
	assert.Equal(t, p.Graph.Size(), outline.Graph.Size())

	state, err := outline.State(3)
	require.NoError(t, err)
	assert.True(t, state.Equal(p.Graph.Node(3).CTerm))
	_, err = outline.State(4)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, outline.SaveInPlace(), "no configuration")
}

func TestOutlineRecoversConditions(t *testing.T) {
	var original struct {
		Merged json.RawMessage `json:"merged_edges"`
	}
	path := testenv.Case("merged_by_pyk")
	require.NoError(t, json.Unmarshal([]byte(testenv.Read(t, path)), &original))
	dir := saved(t, load(t, path))
	testenv.Edit(t, filepath.Join(dir, "kcfg/kcfg.json"), `"merged_edges"`, `"merged_edges":`+string(original.Merged)+`,"ours"`)

	whole := load(t, dir)
	outline, err := proof.Open(dir)
	require.NoError(t, err)
	require.Equal(t, 1, whole.Graph.Size().MergedEdges)
	for _, id := range whole.Graph.IDs() {
		if edge, ok := whole.Graph.Successor(id).(*kcfg.Edge); ok {
			require.NotNil(t, edge.Conditions())
			assert.Equal(t, edge.Conditions(), outline.Graph.Successor(id).(*kcfg.Edge).Conditions())
		}
	}
}

// FuzzParse checks that whatever is read is valid, and is written as what reads the same.
func FuzzParse(f *testing.F) {
	p := chain("p", 3)
	depth := 1
	p.Bounded, p.BMCDepth, p.Subproofs = []kcfg.NodeID{3}, &depth, []*proof.Proof{chain("lemma", 3)}
	whole, _ := p.MarshalJSON()
	bare, _ := p.Graph.MarshalJSON()
	f.Add(whole)
	f.Add(bare)
	f.Add([]byte(`{"id":"r","type":"RefutationProof","subproof_ids":[],"antecedent":{},"consequent":{},"csubst":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := proof.Parse(data)
		if err != nil {
			return
		}
		again, err := proof.Parse([]byte(asJSON(t, p)))
		require.NoError(t, err)
		require.Equal(t, p.Status(), again.Status())
		require.Equal(t, asJSON(t, p), asJSON(t, again))
	})
}
