package transport

import "github.com/kcfgtool/kcfgtool/explore/kube/apiserver"

// Memory is a [apiserver.Storage] on a map. It is not safe for use by two clients at once.
type Memory struct {
	// OnChange, if set, is called after each write: old is nil for a creation, new for a deletion.
	OnChange func(old, new *apiserver.Object)

	objects map[apiserver.Key]*apiserver.Object
}

// NewMemory returns an empty store.
func NewMemory() *Memory { return &Memory{objects: map[apiserver.Key]*apiserver.Object{}} }

// Get implements [apiserver.Reader].
func (m *Memory) Get(key apiserver.Key) *apiserver.Object { return m.objects[key] }

// List implements [apiserver.Reader].
func (m *Memory) List(q *apiserver.Query) []*apiserver.Object {
	var found []*apiserver.Object
	for _, o := range m.objects {
		if q.Matches(o) {
			found = append(found, o)
		}
	}
	return found
}

// Mentioned implements [apiserver.Storage].
func (m *Memory) Mentioned(token string) bool {
	for _, o := range m.objects {
		if o.Mentions(token) {
			return true
		}
	}
	return false
}

// Put implements [apiserver.Storage].
func (m *Memory) Put(o *apiserver.Object) {
	old := m.objects[o.Key()]
	m.objects[o.Key()] = o
	if m.OnChange != nil {
		m.OnChange(old, o)
	}
}

// Delete implements [apiserver.Storage].
func (m *Memory) Delete(last *apiserver.Object) {
	delete(m.objects, last.Key())
	if m.OnChange != nil {
		m.OnChange(last, nil)
	}
}
