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
	testenv.Write(t, "graph.json", testenv.Files(t, testenv.Case("merge_three_way"))["."])
	shown := regexp.MustCompile(`(?m)^ *kcfgtool [^A-Z\n]*$`).FindAllString(text, -1)
	require.NotEmpty(t, shown)
	for _, line := range append(first, shown...) {
		got := kcfgtool(t, strings.Fields(line)[1:]...)
		assert.Equal(t, exitOK, got.code, "%s\n%s", line, got.stderr)
	}
}

func TestTheManualsCommandsRun(t *testing.T) {
	runInProject(t, testenv.Files(t, testenv.Root("docs", "commands.md"))["."])
}

func TestExamplesInHelpRun(t *testing.T) {
	results := []string{"kcfgtool pushdown out/proofs -o small", "kcfgtool pushdown graph.json -o merged.json"}
	runInProject(t, newRootCommand().Example)
	for name, first := range map[string][]string{"minimize": nil, "pushdown": nil, "check": nil, "expand": results, "verify": results} {
		runInProject(t, kcfgtool(t, name, "--help").stdout, first...)
	}
}

func TestCompletion(t *testing.T) {
	assert.Contains(t, kcfgtool(t, "completion", "bash").stdout, "__start_kcfgtool")
	assert.Contains(t, kcfgtool(t, "__complete", "pushdown", "--merge").stdout, "--merge-on")
}
