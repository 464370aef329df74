package staging

import (
	"os"
	"path/filepath"
)

// Absolute is filepath.Abs, but right about ".." in a working directory that was
// entered through a link.
func Absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(dir, path), err
}

// Overlap reports whether two paths are the same or one lies in the other,
// through whatever links.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }

// Within reports whether inner is outer or lies in it.
func Within(inner, outer string) bool {
	outerInfo, err := os.Stat(outer)
	if err != nil {
		return false
	}
	path, _ := Absolute(inner)
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outerInfo) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
		path = filepath.Dir(path)
	}
}
