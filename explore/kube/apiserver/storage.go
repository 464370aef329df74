package apiserver

// Reader is a view of the stored objects.
type Reader interface {
	// Get returns nil if there is no such object.
	Get(Key) *Object
	// List returns the objects that the query matches, in any order. The slice is not changed.
	List(*Query) []*Object
}

// Storage holds the objects. A [Client] calls it from one goroutine at a time.
type Storage interface {
	Reader
	// Mentioned reports whether any object that a reconciler could still see mentions the token.
	// New uids and generated names are chosen among those that nothing mentions.
	Mentioned(token string) bool
	// Put stores an object that is new or differs from the stored one.
	Put(*Object)
	// Delete removes an object, which is given as it is stored.
	Delete(last *Object)
}

// Memory is a [Storage] on a map. It is not safe for use by two clients at once.
type Memory struct {
	// OnChange, if set, is called after each write: old is nil for a creation, new for a deletion.
	OnChange func(old, new *Object)

	objects map[Key]*Object
}

// NewMemory returns an empty store.
func NewMemory() *Memory { return &Memory{objects: map[Key]*Object{}} }

// Get implements [Reader].
func (m *Memory) Get(key Key) *Object { return m.objects[key] }

// List implements [Reader].
func (m *Memory) List(q *Query) []*Object {
	var found []*Object
	for _, o := range m.objects {
		if q.Matches(o) {
			found = append(found, o)
		}
	}
	return found
}

// Mentioned implements [Storage].
func (m *Memory) Mentioned(token string) bool {
	for _, o := range m.objects {
		if o.Mentions(token) {
			return true
		}
	}
	return false
}

// Put implements [Storage].
func (m *Memory) Put(o *Object) {
	old := m.objects[o.Key()]
	m.objects[o.Key()] = o
	if m.OnChange != nil {
		m.OnChange(old, o)
	}
}

// Delete implements [Storage].
func (m *Memory) Delete(last *Object) {
	delete(m.objects, last.Key())
	if m.OnChange != nil {
		m.OnChange(last, nil)
	}
}
