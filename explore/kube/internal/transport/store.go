package transport

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// A Store is the state of one cluster: its objects, and the history that watches follow. Its
// resourceVersions grow, its uids are random, and its time is that of [time.Now]. It is safe for
// concurrent use.
type Store struct {
	// OnChange, if set, is called after each write, on the writer's goroutine and with no lock
	// held: old is nil for a creation, new for a deletion.
	OnChange func(old, new *apiserver.Object)

	core        apiserver.Session
	lock        storeLock
	discovery   *discovery
	notModelled firstError

	mu      sync.Mutex
	seed    uint64
	objects map[schema.GroupKind]map[apiserver.Key]*apiserver.Object
	// creations counts them for each key, and for each prefix of generated names.
	creations map[apiserver.Key]int
	version   uint64
	// history holds the latest changes, up to version. The first reported of them have gone to OnChange.
	history  []change
	reported int
	watches  []*Watch
}

type change struct {
	version  uint64
	old, new *apiserver.Object
}

func (c change) key() apiserver.Key { return cmp.Or(c.new, c.old).Key() }

// firstVersion is long, so that a version that a controller stores can be told from other numbers.
// A run soon gains a digit, where comparing versions as text goes wrong.
const firstVersion = 9_999_999_990

// NewStore returns a cluster with no objects.
func NewStore(server *apiserver.Server) *Store {
	s := &Store{
		discovery: newDiscovery(server), version: firstVersion,
		objects: map[schema.GroupKind]map[apiserver.Key]*apiserver.Object{}, creations: map[apiserver.Key]int{},
	}
	return s.bind(server)
}

func (s *Store) bind(server *apiserver.Server) *Store {
	s.core, s.lock = apiserver.Session{Server: server, Store: storage{s}, Sequence: storage{s}}, storeLock{s}
	return s
}

// Clone returns a cluster with the same objects, and no history, watches, webhooks or OnChange.
// A new uid in it depends only on seed, on the object's key, and on how often that was created.
func (s *Store) Clone(seed uint64) *Store {
	s.mu.Lock()
	defer s.mu.Unlock()
	clone := &Store{discovery: s.discovery, seed: seed, version: s.version, objects: maps.Clone(s.objects), creations: maps.Clone(s.creations)}
	for kind, objects := range clone.objects {
		clone.objects[kind] = maps.Clone(objects)
	}
	return clone.bind(s.core.Server)
}

// Client returns a direct client. Of the session, it takes only Cache, Indexes and Around.
func (s *Store) Client(session Session) *Client {
	if session.Cache == nil || session.Cache == apiserver.Reader(s) {
		session.Cache = storage{s}
	}
	session.Admission = nil
	return &Client{session: session, core: &s.core, live: s, lock: s.lock, notModelled: &s.notModelled}
}

// Err returns the first [apiserver.ErrNotModelled] that a request gave, through either door.
func (s *Store) Err() error { return s.notModelled.get() }

// Version returns the resourceVersion of the last write.
func (s *Store) Version() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.version
}

// Get implements [apiserver.Reader].
func (s *Store) Get(key apiserver.Key) *apiserver.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return storage{s}.Get(key)
}

// List implements [apiserver.Reader].
func (s *Store) List(q *apiserver.Query) []*apiserver.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return storage{s}.List(q)
}

// storeLock is held for a request. It sets the time first, and reports the writes afterwards.
type storeLock struct{ s *Store }

func (l storeLock) Lock() {
	l.s.mu.Lock()
	l.s.core.Now = time.Now()
}

func (l storeLock) Unlock() {
	s := l.s
	changes := s.history[s.reported:]
	s.reported = len(s.history)
	s.mu.Unlock()
	if s.OnChange != nil {
		for _, c := range changes {
			s.OnChange(c.old, c.new)
		}
	}
}

// storage is a Store whose lock is held.
type storage struct{ *Store }

func (s storage) Get(key apiserver.Key) *apiserver.Object { return s.objects[key.Kind][key] }

func (s storage) List(q *apiserver.Query) (found []*apiserver.Object) {
	for kind, objects := range s.objects {
		if kind != q.Kind && !q.Kind.Empty() {
			continue
		}
		for _, o := range objects {
			if q.Matches(o) {
				found = append(found, o)
			}
		}
	}
	return found
}

// Mentioned need not look: the salt makes each token new.
func (storage) Mentioned(string) bool { return false }

func (s storage) NextVersion() string { return strconv.FormatUint(s.version+1, 10) }

func (s storage) Salt(key apiserver.Key) string { return fmt.Sprint(s.seed, s.creations[key]) }

func (s storage) Put(o *apiserver.Object) {
	key := o.Key()
	old := s.Get(key)
	if s.objects[key.Kind] == nil {
		s.objects[key.Kind] = map[apiserver.Key]*apiserver.Object{}
	}
	s.objects[key.Kind][key] = o
	if old == nil {
		s.creations[key]++
		if key.Name = o.Meta().GenerateName; key.Name != "" {
			s.creations[key]++
		}
	}
	s.record(old, o)
}

func (s storage) Delete(last *apiserver.Object) {
	delete(s.objects[last.Key().Kind], last.Key())
	s.record(last, nil)
}

func (s storage) record(old, new *apiserver.Object) {
	s.version++
	c := change{s.version, old, new}
	s.history = append(s.history, c)
	for _, w := range s.watches {
		w.see(c)
	}
}

// since returns the changes after a version, and false if the history does not reach back to it.
func (s storage) since(version uint64) ([]change, bool) {
	missed := s.version - min(version, s.version)
	if missed > uint64(len(s.history)) {
		return nil, false
	}
	return s.history[uint64(len(s.history))-missed:], true
}

// listBefore returns what a query selected before the last n writes to its kind, and the version then.
func (s storage) listBefore(q *apiserver.Query, n int) ([]*apiserver.Object, uint64) {
	objects, version := maps.Collect(maps.All(s.objects[q.Kind])), s.version
	for _, c := range slices.Backward(s.history) {
		if n > 0 && c.key().Kind == q.Kind {
			objects[c.key()], version = c.old, c.version-1
			n--
		}
	}
	return apiserver.Sorted(slices.DeleteFunc(slices.Collect(maps.Values(objects)), func(o *apiserver.Object) bool {
		return o == nil || !q.Matches(o)
	})), version
}
