package proof

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/kcfgtool/kcfgtool/internal/staging"
)

// Inputs is what a run reads, and so must not write, under whatever name. The zero
// value is empty. It is safe for concurrent use.
type Inputs struct {
	mu sync.Mutex
	// unread holds the paths that are not yet in files. A run that writes nothing never looks at them.
	unread []string
	files  staging.Protected
}

// Add adds files and directories. For a proof directory, that includes the files
// that its own are links to.
func (in *Inputs) Add(paths ...string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.unread = append(in.unread, paths...)
}

// AddProof adds what a proof and its subproofs were loaded from.
func (in *Inputs) AddProof(p *Proof) {
	for _, q := range append(p.Dependencies(), p) {
		if q.origin != nil {
			in.Add(q.origin.named)
		}
	}
}

// CheckReplace fails with ErrIsInput if a path is an input, lies in one or holds one.
func (in *Inputs) CheckReplace(path string) error { return in.check(path, in.files.Overlaps) }

// CheckWriteIn fails with ErrIsInput if a directory is an input, or lies in one.
func (in *Inputs) CheckWriteIn(dir string) error { return in.check(dir, in.files.Contains) }

func (in *Inputs) check(path string, touches func(string) bool) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, input := range in.unread {
		in.protect(input)
	}
	if in.unread = nil; touches(path) {
		return &FileError{Path: path, Cause: ErrIsInput}
	}
	return nil
}

func (in *Inputs) protect(path string) {
	if path == "" {
		return
	}
	in.files.Add(path)
	for _, dir := range []string{".", graphDir, nodesDir} {
		entries, _ := os.ReadDir(filepath.Join(path, dir))
		for _, entry := range entries {
			if name := filepath.Join(dir, entry.Name()); entry.Type() == fs.ModeSymlink && isReadByPyk(name) {
				in.files.Add(filepath.Join(path, name))
			}
		}
	}
}
