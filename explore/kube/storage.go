package kube

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/term"
)

// A catalog pairs each version of an object with its term, so that either is converted once.
type catalog struct {
	terms    sync.Map // from JSON
	objects  sync.Map // from term
	tokens   sync.Map // from each uid and generated name, see generated.go
	versions sync.Map // from each resourceVersion
	essences essences
}

// term leaves out the resourceVersion, which is a function of the rest.
func (c *catalog) term(o *apiserver.Object) *term.Term {
	if t, ok := c.terms.Load(o.JSON()); ok {
		return t.(*term.Term)
	}
	fields := maps.Clone(o.Fields())
	metadata := maps.Clone(metadataOf(fields))
	delete(metadata, "resourceVersion")
	fields["metadata"] = metadata
	t := explore.Encode(fields)
	c.noteTokens(o)
	c.versions.Store(o.Meta().ResourceVersion, true)
	c.objects.Store(t, o)
	c.terms.Store(o.JSON(), t)
	return t
}

// object returns nil for nil.
func (c *catalog) object(t *term.Term) *apiserver.Object {
	stored, _ := c.objects.Load(t)
	o, _ := stored.(*apiserver.Object)
	return o
}

func metadataOf(fields map[string]any) map[string]any {
	metadata, _ := fields["metadata"].(map[string]any)
	return metadata
}

func keyOf(key apiserver.Key) explore.Key {
	return explore.Key{Kind: key.Kind.String(), Name: path(key.Namespace, key.Name)}
}

func path(namespace, name string) string {
	if namespace == "" && !strings.Contains(name, "/") {
		return name
	}
	return namespace + "/" + name
}

// storage puts the API server on a transaction of the search.
type storage struct {
	*catalog
	tx *explore.Tx
}

func (c *catalog) on(tx *explore.Tx) *storage { return &storage{catalog: c, tx: tx} }

func (s *storage) Get(key apiserver.Key) *apiserver.Object { return s.object(s.tx.Get(keyOf(key))) }

func (s *storage) List(q *apiserver.Query) (found []*apiserver.Object) {
	for _, o := range s.tx.List(s.selector(q.Kind.String(), q.String(), q.Matches)) {
		found = append(found, s.object(o.Value))
	}
	return found
}

func (s *storage) Mentioned(token string) bool {
	if len(token) == uidLength && len(uidStarts(token[:uidPrefix])) > 0 {
		return s.tx.Anywhere(explore.Selector{Word: token[:uidPrefix]})
	}
	return s.tx.Anywhere(s.selector("", "mentions "+token, func(o *apiserver.Object) bool { return o.Mentions(token) }))
}

func (s *storage) Put(o *apiserver.Object) {
	if _, known := s.terms.Load(o.JSON()); !known && s.storesVersion(o) {
		s.tx.Abort(fmt.Errorf("storing a resourceVersion in %v, where it may be compared with a later one: %w", o.Key(), apiserver.ErrNotModelled))
	}
	s.tx.Put(keyOf(o.Key()), s.term(o))
}

// storesVersion reports whether o holds the resourceVersion of an earlier object. In the search those do not grow.
func (c *catalog) storesVersion(o *apiserver.Object) bool {
	for digits := range strings.FieldsFuncSeq(o.JSON(), func(r rune) bool { return r < '0' || r > '9' }) {
		if len(digits) > 10 && digits != o.Meta().ResourceVersion {
			if _, found := c.versions.Load(digits); found {
				return true
			}
		}
	}
	return false
}

func (s *storage) Delete(last *apiserver.Object) { s.tx.Delete(keyOf(last.Key())) }

func (c *catalog) selector(kind, id string, matches func(*apiserver.Object) bool) explore.Selector {
	return explore.Selector{Kind: kind, ID: id, Match: func(_ explore.Key, value *term.Term) bool { return matches(c.object(value)) }}
}
