package main

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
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

func TestAFolderGetsAnIndex(t *testing.T) {
	folder := folderOf(t, caseNamed(t, "merge_basic", "t%T.a(<b>):0"), unfinished(t, "t%T.a(<b>):1"), caseNamed(t, "merge_basic", "damaged"))
	require.NoError(t, os.Mkdir(filepath.Join(folder, "begun:0"), 0o777))
	testenv.Write(t, filepath.Join(folder, "damaged", "proof.json"), "{")
	t.Chdir(t.TempDir())
	for out, index := range map[string]string{"site": "site/index.html", "all #1.html": "all #1.html"} {
		got := kcfgtool(t, "view", folder, "-o", out)
		assert.Equal(t, exitBadInput, got.code)
		assert.Equal(t, "wrote "+index+" (the index of 2 pages)\n", got.stdout)
		page := testenv.Read(t, index)
		assert.Regexp(t, `(?s)UNSAVED.*ERROR.*truncated.*PASSED \(old\).*t%T.a\(&lt;b&gt;\):0.*FAILED`, page)
		links := regexp.MustCompile(`href="(.*?)"`).FindAllStringSubmatch(page, -1)
		require.Len(t, links, 2)
		for _, link := range links {
			path, err := url.PathUnescape(link[1])
			require.NoError(t, err)
			assert.FileExists(t, filepath.Join(filepath.Dir(index), path))
		}
		assert.Contains(t, kcfgtool(t, "view", folder, "-o", out).stderr, "--force")
	}
	assert.Equal(t, exitOK, kcfgtool(t, "view", folder, folder, "--match", "T.a", "-o", "pairs").code)
	assert.Contains(t, testenv.Read(t, "pairs/index.html"), ">proved<")
}

func TestThePageOfAFailedProofHasWhatExplainSays(t *testing.T) {
	p := unfinished(t, "a")
	leaf := *p.Graph.Node(5)
	leaf.CTerm = leaf.And(sketch.Predicates("X * 37 == -4551")...) // which only Z3 solves
	p.Graph.Put(leaf)
	folder, page := folderOf(t, p), filepath.Join(t.TempDir(), "page.html")
	notes := func(flags ...string) (lines []string) {
		require.Equal(t, exitOK, kcfgtool(t, append([]string{"view", folder, "-o", page, "--force"}, flags...)...).code)
		found := regexp.MustCompile(`"notes":(\[".*?"\])`).FindAllStringSubmatch(testenv.Read(t, page), -1)
		require.Len(t, found, 1)
		require.NoError(t, json.Unmarshal([]byte(found[0][1]), &lines))
		return lines
	}
	said, shown := kcfgtool(t, "explain", folder, "--node", "5").stdout, notes()
	assert.Contains(t, strings.Join(shown, "\n"), "X <Int 0")
	for _, line := range shown {
		assert.Contains(t, said, line)
	}
	assert.Equal(t, []string{"Z3 is needed to say why, and was not found"}, notes("--z3", filepath.Join(t.TempDir(), "none")))
}
