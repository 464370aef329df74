package proof_test

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// withoutNode3 returns a chain with an edge of a depth in the place of node 3.
func withoutNode3(p *proof.Proof, depth int) *proof.Proof {
	g := p.Graph.Clone()
	g.Remove(3)
	g.Link(1, kcfg.NewEdge(4, depth))
	return p.WithGraph(g)
}

func TestWhatIsUnknownIsKept(t *testing.T) {
	p := chain("p", 4)
	p.Graph.Mark(3, kcfg.Attrs{Terminal: true})
	dir := saved(t, p)
	const logs = `"logs":{"3":  [ {"tag": "\u0041"} ]}`
	testenv.Edit(t, filepath.Join(dir, "proof.json"), `"logs":{}`, logs+`,"mine":1e3`)
	testenv.Edit(t, filepath.Join(dir, "proof.json"), `"id":"p"`, `"id":"recorded"`)
	testenv.Write(t, filepath.Join(dir, "notes/a.txt"), "a")
	testenv.Write(t, filepath.Join(dir, "kcfg/nodes/3.json.bak"), "b")
	require.NoError(t, os.Symlink("notes/a.txt", filepath.Join(dir, "link")))
	require.NoError(t, os.Chmod(dir, 0o700))

	smaller, out := withoutNode3(load(t, dir), 2), t.TempDir()
	require.NoError(t, smaller.Save(out, proof.SaveOptions{}))
	require.NoError(t, smaller.SaveInPlace())

	files := testenv.Files(t, filepath.Dir(dir))
	assert.Equal(t, files, testenv.Files(t, out))
	assert.Equal(t, []string{
		"p/kcfg/kcfg.json", "p/kcfg/nodes/1.json", "p/kcfg/nodes/2.json", "p/kcfg/nodes/3.json.bak", "p/kcfg/nodes/4.json",
		"p/link", "p/notes/a.txt", "p/proof.json",
	}, slices.Sorted(maps.Keys(files)))
	for _, want := range []string{logs, `"mine":1e3`, `"id":"recorded"`, `"terminal":[]`} {
		assert.Contains(t, files["p/proof.json"], want)
	}
	info, err := os.Stat(dir)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode().Perm())
}

func TestOnlyForceReplacesAndOnlyAResult(t *testing.T) {
	dir, out := saved(t, chain("p", 4)), filepath.Dir(saved(t, chain("p", 5)))
	p, force := withoutNode3(load(t, dir), 2), proof.SaveOptions{Force: true}
	link, other := filepath.Join(t.TempDir(), "link"), t.TempDir()
	require.NoError(t, os.Symlink(filepath.Dir(dir), link))
	testenv.Write(t, filepath.Join(other, "p", "thesis.tex"), "years of work")
	input, result := testenv.Files(t, dir), testenv.Files(t, out)

	assert.ErrorIs(t, p.Save(out, proof.SaveOptions{}), proof.ErrExists)
	assert.ErrorIs(t, p.Save(out, proof.SaveOptions{DryRun: true}), proof.ErrExists)
	assert.NoError(t, p.Save(out, proof.SaveOptions{DryRun: true, Force: true}))
	assert.ErrorIs(t, p.Save(filepath.Dir(dir), force), proof.ErrIsInput)
	assert.ErrorIs(t, p.Save(link, force), proof.ErrIsInput)
	assert.ErrorIs(t, p.Save(filepath.Join(dir, "kcfg", "new"), force), proof.ErrIsInput)
	assert.ErrorIs(t, p.SaveFile(filepath.Join(dir, "proof.json"), force), proof.ErrIsInput)
	assert.ErrorContains(t, p.Save(filepath.Join(out, "p"), force), "not a folder of proofs")
	assert.ErrorContains(t, p.Save(other, force), "not a proof is in the way")
	assert.ErrorContains(t, p.SaveFile(other, force), "not a regular file")
	assert.ErrorContains(t, chain("../p", 3).Save(out, force), "cannot be the name")
	assert.Equal(t, input, testenv.Files(t, dir))
	assert.Equal(t, result, testenv.Files(t, out))

	require.NoError(t, p.Save(out, force))
	assert.Equal(t, testenv.Files(t, filepath.Dir(saved(t, p))), testenv.Files(t, out))
}

func TestSubproofsAreSavedBeside(t *testing.T) {
	a, b, c := chain("a", 3), chain("b", 3), chain("c", 3)
	a.Subproofs, b.Subproofs, c.Subproofs = []*proof.Proof{chain("lemma", 3)}, []*proof.Proof{chain("lemma", 3)}, []*proof.Proof{chain("lemma", 4)}
	out := filepath.Dir(saved(t, a))
	require.NoError(t, b.Save(out, proof.SaveOptions{}))
	assert.Equal(t, asJSON(t, b), asJSON(t, load(t, filepath.Join(out, "b"))))
	assert.ErrorIs(t, c.Save(out, proof.SaveOptions{}), proof.ErrExists, "its lemma is another")
	assert.NoDirExists(t, filepath.Join(out, "c"))
}

func TestAFileKeepsItsForm(t *testing.T) {
	for wrapped, p := range map[bool]*proof.Proof{true: chain("p", 4), false: proof.FromGraph(chain("p", 4).Graph)} {
		path := filepath.Join(t.TempDir(), "p.json")
		require.NoError(t, p.SaveFile(path, proof.SaveOptions{}))
		require.NoError(t, withoutNode3(load(t, path), 2).SaveInPlace())
		assert.Equal(t, []kcfg.NodeID{1, 2, 4}, load(t, path).Graph.IDs())
		_, err := kcfg.Parse([]byte(testenv.Read(t, path)))
		assert.Equal(t, wrapped, err != nil)
	}
}

func TestInPlaceFollowsLinks(t *testing.T) {
	for _, path := range []string{"", ".", "../p"} {
		dir, link := saved(t, chain("p", 4)), filepath.Join(t.TempDir(), "link")
		require.NoError(t, os.Symlink(dir, link))
		t.Chdir(link)
		require.NoError(t, withoutNode3(load(t, cmp.Or(path, link)), 2).SaveInPlace())
		assert.Equal(t, 3, load(t, dir).Graph.Len())
	}
}

func TestWhatCouldNotBeReadBackIsNotWritten(t *testing.T) {
	p, deep, out := chain("p", 3), term.Int(0), t.TempDir()
	for range term.MaxDepth {
		deep = term.Apply("<k>", deep)
	}
	p.Graph.Add(term.CTerm{Config: deep})
	assert.ErrorIs(t, p.Save(out, proof.SaveOptions{}), term.ErrTooDeep)

	megabyte := term.Token(strings.Repeat("1", 1<<20), term.SortInt)
	p = chain("p", 3)
	p.Graph.Add(term.CTerm{Config: term.Apply("<k>", slices.Repeat([]*term.Term{megabyte}, proof.MaxFileSize>>20)...)})
	assert.ErrorIs(t, p.Save(out, proof.SaveOptions{}), proof.ErrTooLarge)
	assert.Empty(t, testenv.Files(t, out))
}

func TestAProversChangeIsNotOverwritten(t *testing.T) {
	for name, change := range map[string]func(dir string){
		"record":   func(dir string) { testenv.Edit(t, dir+"/proof.json", `"terminal":[]`, `"terminal":[4]`) },
		"node":     func(dir string) { testenv.Edit(t, dir+"/kcfg/nodes/4.json", `"4"`, `"44"`) },
		"new node": func(dir string) { testenv.Write(t, dir+"/kcfg/nodes/5.json", `{"id`) },
		"removal":  func(dir string) { require.NoError(t, os.Remove(dir+"/kcfg/nodes/4.json")) },
	} {
		dir := saved(t, chain("p", 4))
		p := load(t, dir)
		change(dir)
		want := testenv.Files(t, filepath.Dir(dir))
		assert.ErrorIs(t, withoutNode3(p, 2).SaveInPlace(), proof.ErrChanged, name)
		assert.Equal(t, want, testenv.Files(t, filepath.Dir(dir)), name)
	}
}

func TestOfSeveralSavesExactlyOneWins(t *testing.T) {
	dir, out := saved(t, chain("p", 20)), t.TempDir()
	p := load(t, dir)
	for _, c := range []struct {
		folder string
		save   func(*proof.Proof) error
		loss   error
	}{
		{out, func(p *proof.Proof) error { return p.Save(out, proof.SaveOptions{}) }, proof.ErrExists},
		{filepath.Dir(dir), (*proof.Proof).SaveInPlace, proof.ErrChanged},
	} {
		errs := make([]error, 6)
		var group sync.WaitGroup
		for i := range errs {
			group.Go(func() { errs[i] = c.save(withoutNode3(p, i+1)) })
		}
		group.Wait()
		winner := slices.Index(errs, nil)
		require.NotEqual(t, -1, winner)
		for _, err := range slices.Delete(errs, winner, winner+1) {
			assert.ErrorIs(t, err, c.loss)
		}
		assert.Equal(t, testenv.Files(t, filepath.Dir(saved(t, withoutNode3(p, winner+1)))), testenv.Files(t, c.folder))
	}
}
