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

// isUnsaved reports whether a path that is no proof directory was meant to become
// one. pyk makes the directories when it begins a proof, and the files later.
func isUnsaved(path string) bool {
	if _, err := os.Stat(filepath.Join(path, nodesDir)); err == nil {
		return true
	}
	info, err := os.Stat(path)
	return versioned.MatchString(filepath.Base(path)) && (err != nil || info.IsDir())
}

// List returns the proof directories in a folder, ordered by name.
func List(folder string) ([]string, error) {
	saved, _, err := listFolder(folder)
	return saved, err
}

func listFolder(folder string) (saved, unsaved []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		switch dir := filepath.Join(folder, entry.Name()); {
		case strings.HasPrefix(entry.Name(), staging.Prefix):
		case IsDir(dir):
			saved = append(saved, dir)
		case isUnsaved(dir):
			unsaved = append(unsaved, dir)
		}
	}
	return saved, unsaved, inFile(folder, err)
}

// NameOf returns the last name of a path, even of ".". For a proof directory that is its id.
func NameOf(path string) string {
	absolute, _ := filepath.Abs(path)
	return filepath.Base(absolute)
}

var versioned = regexp.MustCompile(`(?s)^(.*):(\d{1,9})$`)

// SplitVersion takes apart an id of the form TEST:VERSION, as Kontrol's are. Any
// other id is a test's name, with the version 0.
func SplitVersion(id string) (test string, version int) {
	if parts := versioned.FindStringSubmatch(id); parts != nil {
		version, _ = strconv.Atoi(parts[2])
		return parts[1], version
	}
	return id, 0
}

// Latest keeps, of proof directories named TEST:VERSION, the latest version of each test.
func Latest(dirs []string) []string {
	latest := latestVersions(dirs)
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		test, version := SplitVersion(filepath.Base(dir))
		return version < latest[test]
	})
}

func latestVersions(dirs []string) map[string]int {
	latest := map[string]int{}
	for _, dir := range dirs {
		test, version := SplitVersion(filepath.Base(dir))
		latest[test] = max(latest[test], version)
	}
	return latest
}
