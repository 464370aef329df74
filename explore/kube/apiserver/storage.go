package apiserver

// Reader is a view of the stored objects.
type Reader interface {
	// Get returns nil if there is no such object.
	Get(Key) *Object
	// List returns the objects that the query matches, in any order. The slice is not changed.
	List(*Query) []*Object
}

// Storage holds the objects. A [Session] calls it from one goroutine at a time.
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

// A Sequence numbers writes, as etcd does, and makes uids and generated names random.
type Sequence interface {
	// NextVersion returns the resourceVersion of the write that is about to be stored.
	NextVersion() string
	// Salt returns a text that changes with each creation of key. For a generated name, the key holds its prefix.
	Salt(Key) string
}
