package apiserver

import (
	"crypto/sha256"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
)

// A real server draws uids and name suffixes at random. Here each is the first of a fixed sequence
// that nothing mentions. So an object differs from its predecessor whenever anything could compare
// the two, and yet a cycle of deleting and creating comes back to the same state.

func (c *Client) firstUnused(seed string, format func(hash [sha256.Size]byte) string) string {
	for i := 0; ; i++ {
		token := format(sha256.Sum256(fmt.Appendf(nil, "%s %d", seed, i)))
		if !c.retired[token] && !c.session.Store.Mentioned(token) {
			return token
		}
	}
}

func (c *Client) freshUID(key Key) types.UID {
	return types.UID(c.firstUnused(key.String(), func(h [sha256.Size]byte) string {
		return fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
	}))
}

// freshName seeds its sequence with the request, so that different requests with one prefix get
// the same names in whichever order they come.
func (c *Client) freshName(d *draft) string {
	const alphabet, suffixLength, maxPrefix = "bcdfghjklmnpqrstvwxz2456789", 5, 58
	prefix := d.meta.GenerateName[:min(len(d.meta.GenerateName), maxPrefix)]
	return c.firstUnused(string(d.json()), func(h [sha256.Size]byte) string {
		name := []byte(prefix)
		for _, b := range h[:suffixLength] {
			name = append(name, alphabet[int(b)%len(alphabet)])
		}
		return string(name)
	})
}

func (c *Client) retire(o *Object) {
	if c.retired == nil {
		c.retired = map[string]bool{}
	}
	c.retired[string(o.meta.UID)], c.retired[o.meta.Name] = true, true
}
