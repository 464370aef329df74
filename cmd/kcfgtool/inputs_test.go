package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
)

// linkFiles copies a tree as `cp -rs` does.
func linkFiles(t *testing.T, from, to string) {
	for name := range testenv.Files(t, from) {
		target, err := filepath.Abs(filepath.Join(from, name))
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o777))
		require.NoError(t, os.Symlink(target, filepath.Join(to, name)))
	}
}

func TestNothingWritesToAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	sub := caseNamed(t, "merge_basic", "sub")
	for _, id := range []string{"a", "b"} {
		require.NoError(t, caseNamed(t, "merge_basic", id, sub).Save("in", proof.SaveOptions{}))
	}
	testenv.Write(t, "in/compiled.json", testenv.Read(t, testenv.Corpus(t, "definition", "compiled.json")))
	linkFiles(t, "in", "copy")
	linkFiles(t, "copy", "second")
	require.NoError(t, os.Mkdir("crossed", 0o777))
	for link, target := range map[string]string{"crossed/a": "../in/b", "crossed/b": "../in/a", "crossed/sub": "../in/sub", "deep": "in/a/kcfg"} {
		require.NoError(t, os.Symlink(target, link))
	}
	state := func() []map[string]string {
		return []map[string]string{testenv.Files(t, "in"), testenv.Files(t, "copy")}
	}
	before := state()
	for _, line := range []string{
		"pushdown copy -o in --force",
		"pushdown copy/a -o in --force",
		"pushdown second -o in --force",
		"pushdown second -o copy --force",
		"pushdown crossed --match ^a -o in --force",
		"pushdown in -o in/a/out",
		"pushdown in -o in/out",
		"pushdown in --match ^b -o in/a/out",
		"pushdown in/a -o in/sub/out",
		"pushdown in/a -o deep/out",
		"pushdown in --dry-run --emit-smt in/sub/smt",
		"check in/a --emit-smt in/sub/smt",
		"verify copy/a in/a --emit-smt in/sub/smt",
		"view in/a -o in/sub/proof.json --force",
		"view copy/a -o in/a/proof.json --force",
		"view in/a -o deep/../proof.json --force",
		"view in/a -o gone/../deep/kcfg.json --force",
		"view in --match ^a -o in/b/proof.json --force",
		"view copy/a in/a -o in/sub/kcfg/kcfg.json --force",
		"view in/a --definition in/compiled.json -o in/compiled.json --force",
	} {
		got := kcfgtool(t, strings.Fields(line)...)
		assert.Equal(t, exitBadInput, got.code, line)
		assert.Contains(t, got.stderr, "would change the input", line)
		require.Equal(t, before, state(), line)
	}
	reportOf(t, exitOK, "pushdown", "copy", "--in-place")
	assert.Equal(t, before[0], testenv.Files(t, "in"), "the links are replaced, not what they lead to")
}

func TestInPlaceKeepsOwnersAndModes(t *testing.T) {
	folder := folderOf(t, caseNamed(t, "merge_basic", "p"))
	owner, group := os.Getuid(), os.Getgid()
	if owner == 0 {
		owner, group = 1234, 5678
	}
	modeOf := func(name string, isDir bool) fs.FileMode {
		switch {
		case name == "proof.json":
			return 0o440
		case isDir:
			return fs.ModeDir | fs.ModeSetgid | 0o777
		}
		return 0o666
	}
	walk := func(visit func(path string, info fs.FileInfo)) {
		require.NoError(t, filepath.Walk(filepath.Join(folder, "p"), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				visit(path, info)
			}
			return err
		}))
	}
	walk(func(path string, info fs.FileInfo) {
		require.NoError(t, os.Chown(path, owner, group))
		require.NoError(t, os.Chmod(path, modeOf(info.Name(), info.IsDir())))
	})
	require.True(t, reportOf(t, exitOK, "pushdown", folder, "--in-place").Proofs[0].Written)
	walk(func(path string, info fs.FileInfo) {
		stat := info.Sys().(*syscall.Stat_t)
		assert.Equal(t, []any{owner, group, modeOf(info.Name(), info.IsDir())}, []any{int(stat.Uid), int(stat.Gid), info.Mode()}, path)
	})
}

func TestDropLogs(t *testing.T) {
	folder, out := folderOf(t, caseNamed(t, "merge_basic", "p")), t.TempDir()
	testenv.Edit(t, filepath.Join(folder, "p/proof.json"), `"logs":{}`, `"logs": {"1": ["kept"], "3": ["stale"]}`)
	reportOf(t, exitOK, "pushdown", folder, "-o", out)
	assert.Contains(t, testenv.Read(t, filepath.Join(out, "p/proof.json")), "stale")
	reportOf(t, exitOK, "pushdown", out, "--in-place", "--drop-logs")
	assert.Contains(t, testenv.Read(t, filepath.Join(out, "p/proof.json")), `"logs":{"1":["kept"]}`)
}

func TestASubproofsFaultReachesTheProofsAboveIt(t *testing.T) {
	chain := func(last string) string {
		return folderOf(t, caseNamed(t, "merge_basic", "a", caseNamed(t, "merge_basic", "b", caseNamed(t, last, "c"))))
	}
	assert.Equal(t, 3, reportOf(t, exitFault, "verify", chain("merge_basic"), chain("merge_three_way")).Total.Refuted)
	assert.Equal(t, 3, reportOf(t, exitFault, "check", chain("merge_not_exhaustive")).Total.Refuted)
}
