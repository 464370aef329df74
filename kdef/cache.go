package kdef

import (
	"os"
	"sync"
)

// Cache keeps the last definition for as long as its file stays the same. Its zero
// value is ready, and it is safe for concurrent use.
type Cache struct {
	mu   sync.Mutex
	file os.FileInfo
	load func() (*Definition, error)
}

// Load reads a compiled.json file. For the path "" it returns nil, which is a valid definition.
func (c *Cache) Load(path string) (*Definition, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	if c.file == nil || !os.SameFile(file, c.file) || !file.ModTime().Equal(c.file.ModTime()) || file.Size() != c.file.Size() {
		c.file, c.load = file, sync.OnceValues(func() (*Definition, error) { return Load(path) })
	}
	load := c.load
	c.mu.Unlock()
	return load()
}
