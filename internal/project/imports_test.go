package project

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

const module = "github.com/kcfgtool/kcfgtool/"

// packages returns, for each package of the module, one of go list's lists of import paths.
func packages(t *testing.T, field string) map[string][]string {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...")
	list.Dir = testenv.Root()
	out, err := list.Output()
	require.NoError(t, err)
	lists := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		lists[strings.TrimPrefix(paths[0], module)] = paths[1:]
	}
	return lists
}

func TestImportsPointDownTheTableInTheArchitecture(t *testing.T) {
	rows := captures("(?m)^\\| (`[^|]*`) \\|", testenv.Read(t, testenv.Root("docs", "architecture.md")))
	rowOf := func(path string) int {
		return slices.IndexFunc(rows, func(row string) bool {
			folder, _, _ := strings.Cut(path, "/")
			return strings.Contains(row, "`"+path+"`") || strings.Contains(row, "`"+folder+"/…`")
		})
	}
	for own, imports := range packages(t, "Imports") {
		require.GreaterOrEqual(t, rowOf(own), 0, "%s is not in the table", own)
		for _, path := range imports {
			if imported, ok := strings.CutPrefix(path, module); ok {
				assert.Greater(t, rowOf(imported), rowOf(own), "%s imports %s", own, imported)
			}
		}
	}
}

func TestTheProofSideLinksNothingFromKubernetes(t *testing.T) {
	var linking []string
	for own, dependencies := range packages(t, "Deps") {
		if slices.ContainsFunc(dependencies, func(path string) bool { return strings.Contains(path, "k8s.io/") }) {
			linking = append(linking, own)
		}
	}
	assert.Contains(t, linking, "explore/kube")
	for _, path := range linking {
		assert.Regexp(t, `^(explore/kube($|/)|examples/)`, path)
	}
}
