package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Session is the world as one client sees it. Only Store is required.
type Session struct {
	// Store takes every write, and every read that a manager's client would send to the server.
	Store Storage
	// Cache answers the reads that a manager's client would take from its cache. If nil, Store does.
	Cache Reader
	// Now is the time on creation and deletion timestamps. If zero, it is the start of 2000.
	Now time.Time
	// Indexes are the cache's field indexes.
	Indexes Indexes
	// Admission holds the webhooks that see the client's writes.
	Admission *Admission
	// Around, if set, wraps each call. It may refuse the call by returning an error without calling do.
	Around func(call Call, do func() error) error
}

// Call describes one call of a client.
type Call struct {
	// Verb is get, list, create, update, patch, apply, delete or deletecollection.
	Verb        string
	Subresource string
	// Key has no name for a collection, and the generateName of an object that has no name yet.
	Key Key
}

// Writes reports whether the call may change an object.
func (c Call) Writes() bool { return c.Verb != "get" && c.Verb != "list" }

// String gives, for example, "update status of Pod default/web-0".
func (c Call) String() string {
	target := strings.TrimSuffix(c.Key.String(), "/")
	if c.Subresource != "" {
		return fmt.Sprintf("%s %s of %s", c.Verb, c.Subresource, target)
	}
	return c.Verb + " " + target
}

// Client is a controller-runtime client, as a manager gives it: typed and metadata-only reads come
// from the cache. It is safe for concurrent use, and each call is atomic.
type Client struct {
	server  *Server
	session Session

	mu sync.Mutex
	// retired holds the uids and names of what this client deleted or only pretended to create, which its user may remember.
	retired     map[string]bool
	notModelled *atomic.Pointer[error]
}

var _ client.Client = (*Client)(nil)

// Client returns a client on the session's storage.
func (s *Server) Client(session Session) *Client {
	if session.Cache == nil {
		session.Cache = session.Store
	}
	if session.Now.IsZero() {
		session.Now = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return &Client{server: s, session: session, notModelled: new(atomic.Pointer[error])}
}

// NotModelled returns the first [ErrNotModelled] that a call gave, even if its caller dropped it.
func (c *Client) NotModelled() error {
	if err := c.notModelled.Load(); err != nil {
		return *err
	}
	return nil
}

// Scheme implements [client.Client].
func (c *Client) Scheme() *runtime.Scheme { return c.server.scheme }

// RESTMapper implements [client.Client].
func (c *Client) RESTMapper() meta.RESTMapper { return c.server.mapper }

// GroupVersionKindFor implements [client.Client].
func (c *Client) GroupVersionKindFor(obj runtime.Object) (schema.GroupVersionKind, error) {
	return apiutil.GVKForObject(obj, c.server.scheme)
}

// IsObjectNamespaced implements [client.Client].
func (c *Client) IsObjectNamespaced(obj runtime.Object) (bool, error) {
	k, err := c.server.kindOf(obj)
	return err == nil && k.namespaced, err
}

// serve runs one call under the lock.
func (c *Client) serve(call Call, handle func() error) error {
	do := func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.note(handle())
	}
	if c.session.Around == nil {
		return do()
	}
	return c.session.Around(call, do)
}

func (c *Client) note(err error) error {
	if errors.Is(err, ErrNotModelled) {
		c.notModelled.CompareAndSwap(nil, ptr.To(err))
	}
	return err
}

// request is one call to the server, as opposed to the cache, about one object.
type request struct {
	*Client
	ctx         context.Context
	kind        *kind
	key         Key
	subresource string
	manager     string
	dryRun      bool
}

// send addresses a request to the object that key names and obj gives the kind of.
func (c *Client) send(ctx context.Context, verb, subresource string, obj client.Object, key client.ObjectKey, handle func(*request) error) error {
	k, err := c.server.kindOf(obj)
	if err != nil {
		return err
	}
	r := &request{Client: c, ctx: ctx, kind: k, key: k.key(key.Namespace, key.Name), subresource: subresource}
	call := Call{verb, subresource, r.key}
	if verb == "create" {
		call.Key.Name = cmp.Or(key.Name, obj.GetGenerateName())
	} else if key.Name == "" || len(rest.IsValidPathSegmentName(key.Name)) > 0 {
		return fmt.Errorf("%s %s: %q is not a resource name", verb, k.gvk.Kind, key.Name)
	}
	if k.namespaced && key.Namespace == "" {
		return fmt.Errorf("%v: the kind is namespaced, but the namespace is empty", call)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.serve(call, func() error {
		if err := r.checkSubresource(); err != nil {
			return err
		}
		return handle(r)
	})
}

// setOptions takes the options that all writes share.
func (r *request) setOptions(dryRun []string, manager, fieldValidation string) error {
	r.dryRun, r.manager = len(dryRun) > 0, cmp.Or(manager, "manager")
	if fieldValidation == metav1.FieldValidationStrict {
		return notModelled("strict field validation")
	}
	return nil
}

// stored returns the request's object, or nil.
func (r *request) stored() (*Object, error) {
	o := r.session.Store.Get(r.key)
	if o == nil {
		return nil, nil
	}
	return o, r.kind.checkVersion(o)
}

func (k *kind) checkVersion(o *Object) error {
	if o.kind.gvk != k.gvk {
		return notModelled("converting %v from %s to %s", o.Key(), o.kind.gvk.Version, k.gvk.Version)
	}
	return nil
}

func (c *Client) now() metav1.Time { return metav1.NewTime(c.session.Now).Rfc3339Copy() }

// answer copies the server's answer into the caller's object. A typed one gets the given type
// information, since the real client decodes none.
func answer(o *Object, into client.Object, typeMeta schema.GroupVersionKind) error {
	err := o.copyInto(into)
	if FormOf(into) == Typed {
		into.GetObjectKind().SetGroupVersionKind(typeMeta)
	}
	return err
}
