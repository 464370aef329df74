package testenv

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Files returns the contents of every file at or below a path, by relative name.
func Files(t testing.TB, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		name, _ := filepath.Rel(root, path)
		files[name] = string(data)
		return err
	}))
	return files
}

// Read returns the contents of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// Write writes a file, and makes its directory.
func Write(t testing.TB, path, contents string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o666))
}

// Edit replaces the first occurrence of a text in a file.
func Edit(t testing.TB, path, old, replacement string) {
	t.Helper()
	contents := Read(t, path)
	require.Contains(t, contents, old)
	Write(t, path, strings.Replace(contents, old, replacement, 1))
}
