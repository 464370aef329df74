package server

import "github.com/kcfgtool/kcfgtool/kdef"

// definitionCache finds and reads the definitions of requests.
type definitionCache struct {
	find        func(proofPath string) string
	assumeTotal []string
	files       kdef.Cache
}

// path returns the file of a proof's definition, or "".
func (c *definitionCache) path(proofPath string) string {
	if c.find == nil {
		return ""
	}
	return c.find(proofPath)
}

func (c *definitionCache) load(proofPath string) (*kdef.Definition, error) {
	definition, err := c.files.Load(c.path(proofPath))
	return definition.AssumeTotal(c.assumeTotal...), err
}
