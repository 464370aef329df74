package install

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

func TestTheProofSideLinksNothingFromKubernetes(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.ImportPath}} {{.Deps}}", "./...")
	list.Dir = testenv.Root()
	output, err := list.Output()
	require.NoError(t, err)

	var linking []string
	for line := range strings.Lines(string(output)) {
		if path, dependencies, _ := strings.Cut(line, " "); strings.Contains(dependencies, "k8s.io/") {
			linking = append(linking, strings.TrimPrefix(path, "github.com/kcfgtool/kcfgtool/"))
		}
	}
	assert.Contains(t, linking, "explore/kube")
	for _, path := range linking {
		assert.Regexp(t, `^(explore/kube|examples|bench)($|/)`, path)
	}
}
