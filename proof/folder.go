package proof

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/kcfgtool/kcfgtool/internal/staging"
)

// IsDir reports whether path is a proof directory, be it damaged or unreadable.
func IsDir(path string) bool {
	return slices.ContainsFunc([]string{recordFile, indexFile}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(path, name))
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
	})
}

// List returns the proof directories in a folder, ordered by name.
func List(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var dirs []string
	for _, entry := range entries {
		if dir := filepath.Join(folder, entry.Name()); !strings.HasPrefix(entry.Name(), staging.Prefix) && IsDir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, inFile(folder, err)
}

// Latest keeps, of proof directories named TEST:VERSION as Kontrol's are, the
// latest version of each test. The name of the test must match the pattern,
// unless that singles out a version.
func Latest(dirs []string, pattern *regexp.Regexp) []string {
	latest := map[string]int{}
	for _, dir := range dirs {
		test, version := splitVersion(dir)
		latest[test] = max(latest[test], version)
	}
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		test, version := splitVersion(dir)
		if pattern.MatchString(test) {
			return version < latest[test]
		}
		return !pattern.MatchString(filepath.Base(dir))
	})
}

func splitVersion(dir string) (test string, version int) {
	name := filepath.Base(dir)
	if colon := strings.LastIndexByte(name, ':'); colon >= 0 {
		if version, err := strconv.Atoi(name[colon+1:]); err == nil && version >= 0 {
			return name[:colon], version
		}
	}
	return name, 0
}
