package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// Session is the world as one client sees it. Only Store is required.
type Session struct {
	// Store takes every write, and every read that a manager's client would send to the server.
	Store apiserver.Storage
	// Cache answers the reads that a manager's client would take from its cache. If nil, Store does.
	Cache apiserver.Reader
	// Unsorted leaves a cached list in the order that Cache gives it.
	Unsorted bool
	// Now is the time on creation and deletion timestamps. If zero, it is the start of 2000.
	Now time.Time
	// Indexes are the cache's field indexes.
	Indexes Indexes
	// Admission holds the webhooks that see the client's writes.
	Admission *apiserver.Admission
	// Around, if set, wraps each call. It may refuse the call by returning an error without calling do.
	Around func(call apiserver.Call, do func() error) error
}

// Client is a controller-runtime client, as a manager gives it: typed and metadata-only reads come
// from the cache. It is safe for concurrent use, and each call is atomic.
type Client struct {
	session Session
	core    *apiserver.Session
	// live may be read outside a call.
	live apiserver.Reader
	// lock is held for each call.
	lock        sync.Locker
	notModelled *firstError
}

var _ client.Client = (*Client)(nil)

// NewServer is [apiserver.New], for controller-runtime's objects.
func NewServer(scheme *runtime.Scheme, clusterScoped []client.Object, manifests []string) (*apiserver.Server, error) {
	config := apiserver.Config{Scheme: scheme, Manifests: manifests}
	for _, obj := range clusterScoped {
		config.ClusterScoped = append(config.ClusterScoped, obj)
	}
	return apiserver.New(config)
}

// NewClient returns a client on the session's storage.
func NewClient(server *apiserver.Server, session Session) *Client {
	if session.Cache == nil {
		session.Cache = session.Store
	}
	if session.Now.IsZero() {
		session.Now = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	core := &apiserver.Session{Server: server, Store: session.Store, Now: session.Now, Admission: session.Admission}
	return &Client{session: session, core: core, live: session.Store, lock: new(sync.Mutex), notModelled: new(firstError)}
}

// firstError keeps the first error that wraps [apiserver.ErrNotModelled].
type firstError struct{ first atomic.Pointer[error] }

func (f *firstError) note(err error) error {
	if errors.Is(err, apiserver.ErrNotModelled) {
		f.first.CompareAndSwap(nil, ptr.To(err))
	}
	return err
}

func (f *firstError) get() error { return ptr.Deref(f.first.Load(), nil) }

// NotModelled returns the first [apiserver.ErrNotModelled] that a call gave, even if its caller dropped it.
func (c *Client) NotModelled() error { return c.notModelled.get() }

// Scheme implements [client.Client].
func (c *Client) Scheme() *runtime.Scheme { return c.core.Server.Scheme() }

// RESTMapper implements [client.Client].
func (c *Client) RESTMapper() meta.RESTMapper { return c.core.Server.RESTMapper() }

// GroupVersionKindFor implements [client.Client].
func (c *Client) GroupVersionKindFor(obj runtime.Object) (schema.GroupVersionKind, error) {
	return apiutil.GVKForObject(obj, c.Scheme())
}

// IsObjectNamespaced implements [client.Client].
func (c *Client) IsObjectNamespaced(obj runtime.Object) (bool, error) {
	k, err := c.core.Server.KindOf(obj)
	return err == nil && k.Namespaced, err
}

// serve runs one call under the lock.
func (c *Client) serve(call apiserver.Call, handle func() error) error {
	do := func() error {
		c.lock.Lock()
		defer c.lock.Unlock()
		return c.notModelled.note(handle())
	}
	if c.session.Around == nil {
		return do()
	}
	return c.session.Around(call, do)
}

// do gives a request to the server, within a call.
func (c *Client) do(ctx context.Context, req *apiserver.Request) (apiserver.Response, error) {
	if c.session.Admission != nil && req.Writes() {
		ctx = context.WithValue(ctx, writerKey{}, c)
	}
	return c.core.Do(ctx, req)
}

// send addresses a request to the object that key names and obj gives the kind of, and makes the call.
func (c *Client) send(ctx context.Context, req *apiserver.Request, obj runtime.Object, key client.ObjectKey) (response apiserver.Response, err error) {
	if req.Kind, err = c.core.Server.KindOf(obj); err != nil {
		return response, err
	}
	req.Key = req.Kind.Key(key.Namespace, key.Name)
	collection := req.Verb == "list" || req.Verb == "deletecollection"
	creates := req.Subresource == "" && (req.Verb == "create" || req.Verb == "seed")
	if !collection && !creates && (key.Name == "" || len(rest.IsValidPathSegmentName(key.Name)) > 0) {
		return response, fmt.Errorf("%s %s: %q is not a resource name", req.Verb, req.Kind.GVK.Kind, key.Name)
	}
	call := req.Call
	if creates {
		call.Verb, call.Key.Name = "create", cmp.Or(key.Name, obj.(client.Object).GetGenerateName())
	}
	if !collection && req.Kind.Namespaced && key.Namespace == "" {
		return response, fmt.Errorf("%v: the kind is namespaced, but the namespace is empty", call)
	}
	if err := ctx.Err(); err != nil || isDropped(req) {
		return response, err
	}
	err = c.serve(call, func() (err error) {
		response, err = c.do(ctx, req)
		return err
	})
	return response, err
}

func newRequest(verb, subresource string) *apiserver.Request {
	return &apiserver.Request{Call: apiserver.Call{Verb: verb, Subresource: subresource}}
}

// isDropped reports whether a request writes an Event. Events are for people, and no controller should depend on them.
func isDropped(req *apiserver.Request) bool {
	return req.Kind.Builtin && req.Kind.GVK.Kind == "Event" && req.Writes()
}
