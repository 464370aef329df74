//go:build install

package install

import (
	"debug/buildinfo"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/verify/verifytest"
)

const module = "github.com/kcfgtool/kcfgtool"

func run(t *testing.T, command ...string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var stderr strings.Builder
	process.Stderr = &stderr
	output, err := process.Output()
	require.NoError(t, err, "%q\n%s%s", command, output, &stderr)
	return strings.TrimSpace(string(output))
}

func inDist(t *testing.T, pattern string) string {
	paths, err := filepath.Glob(testenv.Root("dist", pattern))
	require.NoError(t, err)
	require.Len(t, paths, 1, "`make dist` makes %s", pattern)
	return paths[0]
}

// unpack returns the directory that holds a platform's binary.
func unpack(t *testing.T, system, architecture string) string {
	dir := t.TempDir()
	run(t, "tar", "-xzf", inDist(t, "kcfgtool-*-"+system+"-"+architecture+".tar.gz"), "-C", dir, "--strip-components=1")
	return dir
}

func TestEachPlatformHasAStaticBinary(t *testing.T) {
	for _, system := range []string{"linux", "darwin"} {
		for _, architecture := range []string{"amd64", "arm64"} {
			binary := filepath.Join(unpack(t, system, architecture), "kcfgtool")
			info, err := buildinfo.ReadFile(binary)
			require.NoError(t, err)
			for _, setting := range []string{"GOOS=" + system, "GOARCH=" + architecture, "CGO_ENABLED=0"} {
				assert.Contains(t, info.String(), setting)
			}
			if system == "linux" {
				file, err := elf.Open(binary)
				require.NoError(t, err)
				assert.Nil(t, file.Section(".interp"))
				require.NoError(t, file.Close())
			}
		}
	}
}

// assertShrinks runs a command that takes a proof and an output folder.
func assertShrinks(t *testing.T, command func(proofDir, folder string) []string) {
	t.Helper()
	proofDir, folder := filepath.Join(t.TempDir(), "demo"), t.TempDir()
	require.NoError(t, os.CopyFS(proofDir, os.DirFS(testenv.Root("testdata", "kcfg", "demo"))))
	run(t, command(proofDir, folder)...)

	before, err := proof.Load(proofDir)
	require.NoError(t, err)
	after, err := proof.Load(filepath.Join(folder, "demo"))
	require.NoError(t, err)
	want, err := pushdown.Run(t.Context(), before, pushdown.Options{})
	require.NoError(t, err)
	assert.Less(t, after.Graph.Size().Rules, before.Graph.Size().Rules)
	assert.Equal(t, want.After, after.Graph.Size())
	verifytest.Equivalent(t, before, after)
}

// assertInstalled uses the command in bin, from the shell and through a Python package.
func assertInstalled(t *testing.T, bin, python, requirement string) {
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	require.FileExists(t, filepath.Join(bin, "kcfgtool"))
	assert.Regexp(t, `^kcfgtool version v\d+\.\d+\.\d+$`, run(t, "kcfgtool", "--version"))
	assertShrinks(t, func(proofDir, folder string) []string {
		return []string{"kcfgtool", "pushdown", proofDir, "-o", folder}
	})

	run(t, python, "-m", "pip", "install", "--no-compile", requirement)
	assertShrinks(t, func(proofDir, folder string) []string {
		return []string{python, "-I", testenv.Root("internal", "install", "testdata", "frontend.py"), proofDir, folder}
	})
	run(t, python, "-m", "pip", "uninstall", "--yes", "kcfgtool")
}

// publish commits the working tree to a new repository, and returns its URL. Go
// fetches the module from there, into a cache that ends with the test.
func publish(t *testing.T, tag string) string {
	repository := t.TempDir()
	run(t, "git", "init", "--quiet", "--bare", repository)
	git := []string{"git", "--git-dir", repository, "--work-tree", testenv.Root(), "-C", testenv.Root()}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "gitconfig"))
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	url := "file://" + repository
	for key, value := range map[string]string{"user.name": "test", "user.email": "test@example.invalid", "url." + url + ".insteadOf": "https://" + module} {
		run(t, "git", "config", "--global", key, value)
	}
	run(t, append(git, "add", "--all")...)
	run(t, append(git, "commit", "--quiet", "--message", "Snapshot")...)
	run(t, append(git, "tag", tag)...)

	downloaded := "file://" + filepath.Join(run(t, "go", "env", "GOMODCACHE"), "cache", "download")
	t.Setenv("GOPROXY", downloaded+","+run(t, "go", "env", "GOPROXY"))
	t.Setenv("GOPRIVATE", module)
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw -trimpath") // with -trimpath, what `make dist` compiled is reused
	t.Setenv("CGO_ENABLED", "0")
	return url
}

func TestInstallOutsideTheCheckout(t *testing.T) {
	t.Chdir(t.TempDir())
	venv := t.TempDir()
	run(t, "python3", "-m", "venv", venv)
	python := filepath.Join(venv, "bin", "python")

	t.Run("from the packages", func(t *testing.T) {
		assertInstalled(t, unpack(t, runtime.GOOS, runtime.GOARCH), python, inDist(t, "kcfgtool-*.whl"))
	})

	t.Run("from a git URL", func(t *testing.T) {
		const tag = "v0.0.1"
		url, bin := publish(t, tag), t.TempDir()
		t.Setenv("GOBIN", bin)
		run(t, "go", "install", module+"/cmd/kcfgtool@"+tag)
		assertInstalled(t, bin, python, "git+"+url+"@"+tag+"#subdirectory=python")

		require.NoError(t, os.CopyFS(".", os.DirFS(testenv.Root("internal", "install", "testdata", "frontend"))))
		run(t, "go", "mod", "init", "example.invalid/frontend")
		run(t, "go", "get", module+"/pushdown@"+tag)
		run(t, "go", "build", "-o", "frontend")
		assert.NotContains(t, run(t, "go", "version", "-m", "frontend"), "k8s.io")
		assertShrinks(t, func(proofDir, folder string) []string { return []string{"./frontend", proofDir, folder} })
	})
}
