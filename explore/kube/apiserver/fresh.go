package apiserver

import (
	"crypto/sha256"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
)

// A real server draws uids and name suffixes at random, and so does a session with a Sequence.
// Without one, each is the first of a fixed series that nothing mentions. So an object differs from
// its predecessor whenever anything could compare the two, and yet a cycle of deleting and creating
// comes back to the same state.

func (s *Session) draw(key Key, seed func() string, format func(hash [sha256.Size]byte) string) string {
	if s.Sequence != nil {
		seed = func() string { return key.String() + " " + s.Sequence.Salt(key) }
	}
	for i, seed := 0, seed(); ; i++ {
		token := format(sha256.Sum256(fmt.Appendf(nil, "%s %d", seed, i)))
		if !s.retired[token] && !s.Store.Mentioned(token) {
			return token
		}
	}
}

func (s *Session) freshUID(key Key) types.UID {
	return types.UID(s.draw(key, key.String, func(h [sha256.Size]byte) string {
		return fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
	}))
}

// freshName seeds its series with the request, so that different requests with one prefix get
// the same names in whichever order they come.
func (s *Session) freshName(d *draft) string {
	const alphabet, suffixLength, maxPrefix = "bcdfghjklmnpqrstvwxz2456789", 5, 58
	prefix := d.meta.GenerateName[:min(len(d.meta.GenerateName), maxPrefix)]
	return s.draw(d.kind.Key(d.meta.Namespace, d.meta.GenerateName), func() string { return string(d.json()) }, func(h [sha256.Size]byte) string {
		name := []byte(prefix)
		for _, b := range h[:suffixLength] {
			name = append(name, alphabet[int(b)%len(alphabet)])
		}
		return string(name)
	})
}

func (s *Session) retire(o *Object) {
	if s.retired == nil {
		s.retired = map[string]bool{}
	}
	s.retired[string(o.meta.UID)], s.retired[o.meta.Name] = true, true
}
