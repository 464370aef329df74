package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

// pages returns the text of the README and of each page of the manual, by path.
func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob(testenv.Root("docs", "*.md"))
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, testenv.Root("README.md")) {
		texts[path] = testenv.Read(t, path)
	}
	return texts
}

// captures returns the first group of each match.
func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestLinksLeadSomewhere(t *testing.T) {
	for page, text := range pages(t) {
		for _, link := range captures(`\]\(([^):]+)\)`, text) {
			path, anchor, _ := strings.Cut(link, "#")
			target := page
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
			}
			if _, err := os.Stat(target); assert.NoError(t, err, page) && anchor != "" {
				heading := "(?im)^#+ " + strings.ReplaceAll(anchor, "-", "[- ]") + "$"
				assert.True(t, regexp.MustCompile(heading).MatchString(testenv.Read(t, target)), "%s links to %s", page, link)
			}
		}
	}
}

func TestTheReadmeLinksEveryPage(t *testing.T) {
	readme := testenv.Read(t, testenv.Root("README.md"))
	for page := range pages(t) {
		if name := filepath.Base(page); name != "README.md" {
			assert.Contains(t, captures(`\(docs/([^)]+)\)`, readme), name)
		}
	}
}

func TestGoSnippetsAreQuotedFromExamples(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, "//", "")), " ") }
	var examples string
	for _, pattern := range []string{"*", "*/*", "*/*/*", "*/*/*/*"} {
		paths, err := filepath.Glob(testenv.Root(pattern, "example_test.go"))
		require.NoError(t, err)
		for _, path := range paths {
			examples += words(testenv.Read(t, path))
		}
	}
	for page, text := range pages(t) {
		languages := "go"
		if name := filepath.Base(page); name == "README.md" || name == "explorer.md" {
			languages = "go|text" // their text blocks are what the examples print
		}
		for _, snippet := range captures("(?s)```(?:"+languages+")\n(.*?)```", text) {
			assert.True(t, strings.Contains(examples, words(snippet)), "%s:\n%s", page, snippet)
		}
	}
}

func TestMakeHasEveryTargetThatIsNamed(t *testing.T) {
	help, err := exec.Command("make", "--no-print-directory", "-C", testenv.Root(), "help").Output()
	require.NoError(t, err)
	targets := captures(`(?m)^(\S+)`, string(help))
	for page, text := range pages(t) {
		assert.Subset(t, targets, captures("(?m)(?:^|`)make ([a-z-]+)(?:$|`)", text), page)
	}
}
