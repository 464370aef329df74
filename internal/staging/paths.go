package staging

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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

// resolve returns where a path leads, whether or not its end exists. It follows a
// link before it applies "..", as the system does.
func resolve(path string) string {
	resolved := "/"
	if !filepath.IsAbs(path) {
		resolved, _ = Absolute(".")
	}
	for name := range strings.SplitSeq(path, "/") {
		resolved = filepath.Join(resolved, name)
		if _, err := os.Readlink(resolved); err == nil {
			if target, err := filepath.EvalSymlinks(resolved); err == nil {
				resolved = target
			}
		}
	}
	return resolved
}

// entry is resolve for all but the last name, which a rename does not follow.
func entry(path string) string {
	dir, name := split(path)
	return filepath.Join(resolve(dir), name)
}

// split is filepath.Split for a path that may end in a slash.
func split(path string) (dir, name string) {
	return filepath.Split(cmp.Or(strings.TrimRight(path, "/"), path))
}

// identity is the same for all names of one file.
type identity struct{ device, inode uint64 }

func identityOf(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on macOS
}

// Protected is a set of files and directories that no write may change. The zero
// value is empty.
type Protected struct {
	members map[identity]bool
	// above holds the directories that the way to a member leads through.
	above   map[identity]bool
	climbed map[string]bool
}

// Add protects what is at a path, and each link on the way there.
func (p *Protected) Add(path string) {
	if p.members == nil {
		p.members, p.above, p.climbed = map[identity]bool{}, map[identity]bool{}, map[string]bool{}
	}
	p.follow(path, p.members, 0)
}

func (p *Protected) follow(path string, into map[identity]bool, hops int) {
	const mostHops = 40 // as many as the system follows
	dir, _ := split(path)
	path = entry(path)
	info, err := os.Lstat(path)
	if err != nil || hops > mostHops {
		return
	}
	into[identityOf(info)] = true
	for _, parent := range []string{dir, filepath.Dir(path)} {
		if !p.climbed[parent] {
			p.climbed[parent] = true
			p.follow(parent, p.above, hops)
		}
	}
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + "/" + target
		}
		p.follow(target, into, hops+1)
	}
}

// Contains reports whether a path is protected, or lies in what is.
func (p *Protected) Contains(path string) bool {
	for _, path := range []string{entry(path), resolve(path)} {
		for ; path != "/" && path != "."; path = filepath.Dir(path) {
			if info, err := os.Lstat(path); err == nil && p.members[identityOf(info)] {
				return true
			}
		}
	}
	return false
}

// Overlaps reports whether putting something at a path would change what is protected.
func (p *Protected) Overlaps(path string) bool {
	info, err := os.Lstat(entry(path))
	return err == nil && p.above[identityOf(info)] || p.Contains(path)
}
