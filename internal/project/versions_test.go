//go:build versions

package project

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

// An operator that requires only controller-runtime has the oldest versions that any operator on it can have.
func TestAddingKcfgtoolToAnOperatorUpgradesNothing(t *testing.T) {
	for _, version := range []string{"v0.23.0", "v0.24.0", "v0.25.0"} {
		dir := t.TempDir()
		run := func(args ...string) string {
			command := exec.CommandContext(t.Context(), "go", args...)
			command.Dir, command.Stderr = dir, t.Output()
			out, err := command.Output()
			require.NoError(t, err, "go %v", args)
			return string(out)
		}
		// The modules include "go", whose version is the go directive.
		selected := func() map[string]string {
			versions := map[string]string{}
			for line := range strings.Lines(run("list", "-mod=mod", "-m", "-f", "{{.Path}} {{.Version}}", "all", "go")) {
				path, version, _ := strings.Cut(line, " ")
				versions[path] = version
			}
			return versions
		}
		start := fmt.Sprintf("module operator\ngo 1.25.0\nreplace %s => %q\n", strings.TrimSuffix(module, "/"), testenv.Root())
		require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(start), 0o600))
		run("get", "sigs.k8s.io/controller-runtime@"+version)
		before := selected()
		require.Contains(t, before, "k8s.io/client-go")

		run("mod", "edit", "-require", strings.TrimSuffix(module, "/")+"@v0.0.0")
		after := selected()
		require.Contains(t, after, "github.com/go-faster/jx")
		for path, was := range before {
			assert.Equal(t, was, after[path], "%s, with controller-runtime %s", path, version)
		}
	}
}
