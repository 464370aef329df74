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

func TestImportsPointDownTheTableInTheArchitecture(t *testing.T) {
	rows := captures("(?m)^\\| (`[^|]*`) \\|", testenv.Read(t, testenv.Root("docs", "architecture.md")))
	rowOf := func(path string) int {
		return slices.IndexFunc(rows, func(row string) bool {
			folder, _, _ := strings.Cut(path, "/")
			return strings.Contains(row, "`"+path+"`") || strings.Contains(row, "`"+folder+"/…`")
		})
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = testenv.Root()
	out, err := list.Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		own := strings.TrimPrefix(paths[0], module)
		require.GreaterOrEqual(t, rowOf(own), 0, "%s is not in the table", own)
		for _, path := range paths[1:] {
			if imported, ok := strings.CutPrefix(path, module); ok {
				assert.Greater(t, rowOf(imported), rowOf(own), "%s imports %s", own, imported)
			} else if strings.Contains(path, "k8s.io/") {
				assert.Regexp(t, `^(explore/kube|examples/)`, own, "it imports %s", path)
			}
		}
	}
}
