package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

func TestViewWritesThePageWhateverTheVerdict(t *testing.T) {
	before, after := folderOf(t, caseNamed(t, "merge_three_way", "a")), t.TempDir()
	reportOf(t, exitOK, "pushdown", before, "-o", after)
	verdictOf := func(code exitCode, word string, args ...string) {
		t.Helper()
		page := filepath.Join(t.TempDir(), "page.html")
		got := kcfgtool(t, append([]string{"view", "-o", page}, args...)...)
		require.Equal(t, code, got.code, got.stderr)
		assert.Contains(t, got.stdout, word+": ")
		assert.Contains(t, testenv.Read(t, page), `"verdict":{"word":"`+word+`"`)
	}
	for _, pair := range [][2]string{{before, after}, {before + "/a", after}, {before, after + "/a"}, {before + "/a", after + "/a"}} {
		verdictOf(exitOK, "proved", pair[0], pair[1])
	}
	verdictOf(exitUndecided, "undecided", before, after, "--z3", filepath.Join(t.TempDir(), "none"))
	testenv.Edit(t, filepath.Join(after, "a", "kcfg", "kcfg.json"), `"depth":5`, `"depth":6`)
	verdictOf(exitFault, "refuted", before, after)
}

func TestViewOverwritesNothingUnasked(t *testing.T) {
	folder, page := folderOf(t, caseNamed(t, "merge_basic", "a")), filepath.Join(t.TempDir(), "page.html")
	assert.Contains(t, kcfgtool(t, "view", folder).stderr, "-o")
	assert.Contains(t, kcfgtool(t, "view", folder, "-o", page, "--dry-run", "--json").stdout, `"written": false`)
	assert.NoFileExists(t, page)

	require.NoError(t, os.WriteFile(page, []byte("mine"), 0o600))
	assert.Contains(t, kcfgtool(t, "view", folder, "-o", page).stderr, "--force")
	assert.Equal(t, "mine", testenv.Read(t, page))
	assert.Equal(t, exitOK, kcfgtool(t, "view", folder, "-o", page, "--force").code)
	assert.Equal(t, exitBadInput, kcfgtool(t, "view", folder, "-o", filepath.Join(folder, "a", "proof.json"), "--force").code)
}
