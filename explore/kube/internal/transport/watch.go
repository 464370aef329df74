package transport

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// An Event is one message of a watch.
type Event struct {
	Type   watch.EventType
	Object *apiserver.Object

	// version is that of the write, which for a deletion is not the object's own.
	version uint64
}

// A Watch is an open watch request. It never times out.
type Watch struct {
	conn   *Conn
	query  *apiserver.Query
	text   string
	format format
	stream *stream
	// The store's lock guards pending.
	pending []Event
}

// Watches returns the connection's open watches, in the order of their strings.
func (c *Conn) Watches() (open []*Watch) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	for _, w := range c.store.watches {
		if w.conn == c {
			open = append(open, w)
		}
	}
	return open
}

func (c *Conn) watch(ctx context.Context, req *apiserver.Request, format format) (*http.Response, error) {
	q, err := req.Kind.Query(req.Key.Namespace, &req.List)
	if err != nil {
		return nil, err
	}
	w := &Watch{conn: c, query: q, text: q.String(), format: format, stream: newStream(ctx)}
	if format.metadataOnly {
		w.text += " (metadata)"
	}
	from := req.List.ResourceVersion
	version, err := strconv.ParseUint(cmp.Or(from, "0"), 10, 64)
	if err != nil {
		return nil, apierrors.NewBadRequest("the resourceVersion is not a number: " + from)
	}
	if ptr.Deref(req.List.SendInitialEvents, version == 0) {
		version = w.sendInitialState(req.List.SendInitialEvents != nil)
	} else if version == 0 {
		version = c.store.version
	}
	at := sort.Search(len(c.store.watches), func(i int) bool { return c.store.watches[i].text > w.text })
	c.store.watches = slices.Insert(c.store.watches, at, w)
	missed, known := storage{c.store}.since(version)
	if !known {
		w.expire()
	}
	for _, change := range missed {
		w.see(change)
	}
	return streamResponse(http.StatusOK, watchBody{w}), nil
}

func (w *Watch) sendInitialState(markEnd bool) uint64 {
	objects, version := w.conn.initialState(w.query)
	for _, o := range objects {
		w.send(Event{Type: watch.Added, Object: o})
	}
	if markEnd {
		w.write(watch.Bookmark, fmt.Sprintf(`{%s,"metadata":{"resourceVersion":"%d","annotations":{%q:"true"}}}`,
			w.format.typeMeta(""), version, metav1.InitialEventsAnnotationKey))
	}
	return version
}

// see turns a change into an event. An object that enters or leaves the selection is added or deleted.
func (w *Watch) see(c change) {
	event := Event{Type: watch.Modified, Object: c.new, version: c.version}
	switch was, is := c.old != nil && w.query.Matches(c.old), c.new != nil && w.query.Matches(c.new); {
	case !was && !is:
		return
	case !was:
		event.Type = watch.Added
	case !is:
		event.Type, event.Object = watch.Deleted, c.old
	}
	if w.conn.HoldEvents {
		w.pending = append(w.pending, event)
	} else {
		w.send(event)
	}
}

func (w *Watch) send(event Event) {
	if w.conn.store.notModelled.note(w.format.kind.CheckVersion(event.Object)) != nil {
		return
	}
	object := w.format.object(event.Object)
	if event.Type == watch.Deleted {
		// No other field can hold the object's own version, which was new when it was written.
		const member = `"resourceVersion":"`
		object = strings.Replace(object, member+event.Object.Meta().ResourceVersion+`"`, member+strconv.FormatUint(event.version, 10)+`"`, 1)
	}
	w.write(event.Type, object)
}

func (w *Watch) write(eventType watch.EventType, object string) {
	w.stream.write(`{"type":"`, string(eventType), `","object":`, object, "}\n")
}

// String gives, for example, "Pod in default".
func (w *Watch) String() string { return w.text }

// Kind returns the kind that is watched.
func (w *Watch) Kind() schema.GroupKind { return w.query.Kind }

func (w *Watch) locked() (unlock func()) {
	w.conn.store.mu.Lock()
	return w.conn.store.mu.Unlock
}

// Pending returns the number of events that wait to be delivered.
func (w *Watch) Pending() int {
	defer w.locked()()
	return len(w.pending)
}

// Next returns the first pending event, or the zero Event.
func (w *Watch) Next() Event {
	defer w.locked()()
	if len(w.pending) == 0 {
		return Event{}
	}
	return w.pending[0]
}

// Deliver sends the first pending event, if there is one.
func (w *Watch) Deliver() {
	defer w.locked()()
	if len(w.pending) > 0 {
		w.send(w.pending[0])
		w.pending = w.pending[1:]
	}
}

// Break ends the watch and drops its pending events. An informer resumes from the last one it got.
func (w *Watch) Break() {
	defer w.locked()()
	w.end()
}

// Expire ends the watch with 410 Gone. An informer lists again, and so misses the pending events.
func (w *Watch) Expire() {
	defer w.locked()()
	w.expire()
}

func (w *Watch) expire() {
	w.write(watch.Error, encodeStatus(apierrors.NewResourceExpired("too old resource version").ErrStatus))
	w.end()
}

func (w *Watch) end() {
	s := w.conn.store
	s.watches, w.pending = slices.DeleteFunc(s.watches, func(other *Watch) bool { return other == w }), nil
	w.stream.close()
}

// watchBody is the client's end of a watch.
type watchBody struct{ w *Watch }

func (b watchBody) Read(p []byte) (int, error) { return b.w.stream.read(p) }

func (b watchBody) Close() error {
	b.w.Break()
	return nil
}

// A stream is a pipe whose writer never waits.
type stream struct {
	ctx  context.Context
	wake chan struct{}

	mu     sync.Mutex
	unread bytes.Buffer
	closed bool
}

func newStream(ctx context.Context) *stream { return &stream{ctx: ctx, wake: make(chan struct{}, 1)} }

func (s *stream) write(texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		for _, text := range texts {
			s.unread.WriteString(text)
		}
		s.signal()
	}
}

func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.closed = true
		s.signal()
	}
}

func (s *stream) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *stream) read(p []byte) (int, error) {
	for {
		s.mu.Lock()
		n, err := s.unread.Read(p)
		closed := s.closed
		s.mu.Unlock()
		if err == nil || closed {
			return n, err
		}
		select {
		case <-s.wake:
		case <-s.ctx.Done():
			return 0, s.ctx.Err()
		}
	}
}
