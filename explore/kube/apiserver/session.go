package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// A Session answers requests on one storage. It is not safe for concurrent use.
type Session struct {
	Server *Server
	Store  Storage
	// Sequence, if set, gives growing resourceVersions and random uids.
	Sequence Sequence
	// Now is the time on creation and deletion timestamps.
	Now time.Time
	// Admission holds the webhooks that see the writes.
	Admission *Admission

	// retired holds the uids and names of what this session deleted or only pretended to create, which its user may remember.
	retired map[string]bool
}

// Call says what a request is about.
type Call struct {
	// Verb is get, list, watch, create, update, patch, apply, delete or deletecollection. The verb
	// seed creates an object of the starting state, with its status.
	Verb        string
	Subresource string
	// Key has no name for a collection, and the generateName of an object that has no name yet.
	Key Key
	// Digest is a hash of the rest of a request that came over HTTP.
	Digest uint64
	// Cached is set for a read that a cache answers, and that never reaches the server.
	Cached bool
}

// Writes reports whether the call may change an object.
func (c Call) Writes() bool { return c.Verb != "get" && c.Verb != "list" && c.Verb != "watch" }

// String gives, for example, "update status of Pod default/web-0".
func (c Call) String() string {
	target := strings.TrimSuffix(c.Key.String(), "/")
	if c.Subresource != "" {
		return fmt.Sprintf("%s %s of %s", c.Verb, c.Subresource, target)
	}
	return c.Verb + " " + target
}

// A Request is a call with its body and options.
type Request struct {
	Call
	Kind *Kind
	// Object is the body. If it is nil, Body holds JSON or a patch.
	Object    runtime.Object
	Body      []byte
	PatchType types.PatchType

	// Write also holds the options of a create and of an update.
	Write  metav1.PatchOptions
	List   metav1.ListOptions
	Delete metav1.DeleteOptions
}

// A Response holds an object, the items of a collection, or neither.
type Response struct {
	Object   *Object
	Created  bool
	Items    []*Object
	Continue string
}

// request is a Request while it is served.
type request struct {
	*Session
	ctx         context.Context
	given       *Request
	kind        *Kind
	key         Key
	subresource string
	manager     string
	dryRun      bool
	created     bool
}

// errOvertaken starts a request again, as a real server does.
var errOvertaken = errors.New("the object changed while a webhook ran")

// Do answers any request but a watch. Its errors are API statuses, or wrap [ErrNotModelled].
func (s *Session) Do(ctx context.Context, req *Request) (Response, error) {
	for {
		r := &request{
			Session: s, ctx: ctx, given: req, kind: req.Kind, key: req.Key, subresource: req.Subresource,
			manager: cmp.Or(req.Write.FieldManager, "manager"), dryRun: len(req.Write.DryRun) > 0,
		}
		response, err := r.serve()
		if !errors.Is(err, errOvertaken) {
			response.Created = r.created
			return response, err
		}
		if ctx.Err() != nil {
			return Response{}, apierrors.NewTimeoutError(err.Error(), 0)
		}
	}
}

func (r *request) serve() (response Response, err error) {
	if r.subresource != "" && r.subresource != "status" {
		response.Object, err = r.serveSubresource()
		return response, err
	}
	if r.subresource != "" && !r.kind.hasStatus {
		return response, r.notFound()
	}
	verb := r.given.Verb
	if r.subresource != "" && !slices.Contains([]string{"get", "update", "patch", "apply"}, verb) {
		return response, r.unsupported()
	}
	switch verb {
	case "get":
		response.Object, err = r.existing()
	case "list":
		response.Items, response.Continue, err = r.list()
	case "create":
		response.Object, err = r.create()
	case "seed":
		response.Object, err = r.seed()
	case "update":
		response.Object, err = r.update()
	case "patch", "apply":
		response.Object, err = r.patch()
	case "delete":
		response.Object, err = r.deleteOne()
	case "deletecollection":
		response.Items, err = r.deleteCollection()
	default:
		err = r.unsupported()
	}
	return response, err
}

func (r *request) unsupported() error {
	return apierrors.NewMethodNotSupported(r.kind.Resource.GroupResource(), r.given.Verb)
}

// decode returns the request's body, in the request's namespace.
func (r *request) decode() (*draft, error) {
	d, err := r.kind.decode(r.given)
	if err != nil {
		return nil, err
	}
	if err := r.checkKnown(d); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if or(&d.meta.Namespace, r.key.Namespace); d.meta.Namespace != r.key.Namespace {
		return nil, apierrors.NewBadRequest("the namespace of the object is not that of the request")
	}
	return d, nil
}

// checkKnown refuses fields that decoding dropped, if the request asks for that.
func (r *request) checkKnown(d *draft) error {
	if r.given.Write.FieldValidation == metav1.FieldValidationStrict && len(d.unknown) > 0 {
		return fmt.Errorf("strict decoding error: %s", strings.Join(d.unknown, ", "))
	}
	return nil
}

// stored returns the request's object, or nil.
func (r *request) stored() (*Object, error) {
	o := r.Store.Get(r.key)
	if o == nil {
		return nil, nil
	}
	return o, r.kind.CheckVersion(o)
}

// existing returns the request's object, or NotFound.
func (r *request) existing() (*Object, error) {
	o, err := r.stored()
	if o == nil {
		return nil, r.notFound()
	}
	return o, err
}

func (r *request) notFound() error {
	return apierrors.NewNotFound(r.kind.Resource.GroupResource(), r.key.Name)
}

// isOvertaken reports whether old was replaced while a webhook ran. Only a storage with a sequence lets others write then.
func (r *request) isOvertaken(old *Object) bool {
	return r.Sequence != nil && old != nil && r.Store.Get(r.key) != old
}

// list returns one page, and the token of the next, which is the last key given out.
func (r *request) list() (page []*Object, next string, err error) {
	options := &r.given.List
	q, err := r.kind.Query(r.key.Namespace, options)
	if err != nil {
		return nil, "", err
	}
	page = Sorted(r.Store.List(q))
	if options.Continue != "" {
		page = slices.DeleteFunc(page, func(o *Object) bool { return o.Key().path() <= options.Continue })
	}
	// A real server answers a list at version 0 from its cache, whole.
	if options.Limit > 0 && int64(len(page)) > options.Limit && options.ResourceVersion != "0" {
		page = page[:options.Limit]
		next = page[len(page)-1].Key().path()
	}
	for _, o := range page {
		if err := r.kind.CheckVersion(o); err != nil {
			return nil, "", err
		}
	}
	return page, next, nil
}

// CheckVersion refuses an object that was written in another version of the kind.
func (k *Kind) CheckVersion(o *Object) error {
	if o.kind.GVK != k.GVK {
		return notModelled("converting %v from %s to %s", o.Key(), o.kind.GVK.Version, k.GVK.Version)
	}
	return nil
}

func (s *Session) now() metav1.Time { return metav1.NewTime(s.Now).Rfc3339Copy() }

func or[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }
