package server

import (
	"os"
	"sync"

	"github.com/kcfgtool/kcfgtool/kdef"
)

// definitionCache keeps the last definition for as long as its file stays the same.
type definitionCache struct {
	find func(proofPath string) string

	mu         sync.Mutex
	file       os.FileInfo
	definition *kdef.Definition
}

// path returns the file of a proof's definition, or "".
func (c *definitionCache) path(proofPath string) string {
	if c.find == nil {
		return ""
	}
	return c.find(proofPath)
}

// load returns nil, which is a valid definition, if the proof has none.
func (c *definitionCache) load(proofPath string) (*kdef.Definition, error) {
	path := c.path(proofPath)
	if path == "" {
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if c.file == nil || !os.SameFile(file, c.file) || !file.ModTime().Equal(c.file.ModTime()) || file.Size() != c.file.Size() {
		definition, err := kdef.Load(path)
		if err != nil {
			return nil, err
		}
		c.file, c.definition = file, definition
	}
	return c.definition, nil
}
