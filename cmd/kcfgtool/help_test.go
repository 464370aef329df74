package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
)

// runInProject runs the commands in a text, in a new Kontrol project, after some others.
func runInProject(t *testing.T, text string, first ...string) {
	t.Chdir(t.TempDir())
	require.NoError(t, caseNamed(t, "merge_basic", "test%Token.test_transfer():0").Save("out/proofs", proof.SaveOptions{}))
	testenv.Write(t, "graph.json", testenv.Read(t, testenv.Case("merge_three_way")))
	shown := regexp.MustCompile(`(?m)^ *kcfgtool [^A-Z\n]*$`).FindAllString(text, -1)
	require.NotEmpty(t, shown)
	for _, line := range append(first, shown...) {
		got := kcfgtool(t, strings.Fields(line)[1:]...)
		assert.Equal(t, exitOK, got.code, "%s\n%s", line, got.stderr)
	}
}

func TestTheManualsCommandsRun(t *testing.T) {
	for _, page := range []string{"README.md", "docs/commands.md", "docs/viewing.md", "docs/gate.md", "docs/diff.md", "docs/rules.md"} {
		runInProject(t, testenv.Read(t, testenv.Root(page)))
	}
}

func TestExamplesInHelpRun(t *testing.T) {
	results := []string{"kcfgtool pushdown out/proofs -o small", "kcfgtool pushdown graph.json -o merged.json"}
	runInProject(t, newRootCommand().Example)
	for _, command := range newRootCommand().Commands() {
		if name := command.Name(); name == "minimize" || name == "pushdown" { // their examples write those results
			runInProject(t, command.Example)
		} else {
			runInProject(t, command.Example, results...)
		}
	}
}

func TestCompletion(t *testing.T) {
	assert.Contains(t, kcfgtool(t, "completion", "bash").stdout, "__start_kcfgtool")
	assert.Contains(t, kcfgtool(t, "__complete", "pushdown", "--merge").stdout, "--merge-on")
}
