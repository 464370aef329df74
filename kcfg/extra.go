package kcfg

import "slices"

// Extra returns the JSON under a top-level key that is not pyk's, or nil.
func (g *Graph) Extra(key string) []byte {
	if i := slices.IndexFunc(g.extra, func(f field) bool { return f.key == key }); i >= 0 {
		return g.extra[i].value
	}
	return nil
}

// SetExtra stores valid JSON under a top-level key that is not pyk's.
func (g *Graph) SetExtra(key string, value []byte) {
	others := slices.DeleteFunc(slices.Clone(g.extra), func(f field) bool { return f.key == key })
	g.extra = append(others, field{key, value})
}
