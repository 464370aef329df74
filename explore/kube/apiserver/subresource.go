package apiserver

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// serveSubresource answers for any but status, which is the object itself.
func (r *request) serveSubresource() (*Object, error) {
	served := slices.Contains(r.kind.Subresources(), r.subresource)
	switch {
	case r.kind.is(namespaceKind) && r.subresource == "finalize" && r.given.Verb == "update":
		return r.finalize()
	case !served && (r.kind.schema != nil || r.kind.Builtin && r.subresource == "scale"):
		return nil, r.notFound()
	case !served:
		return nil, notModelled("the subresource %s of %s", r.subresource, r.kind.GVK.Kind)
	case r.subresource == "scale":
		return r.serveScale()
	case r.given.Verb != "create":
		return nil, r.unsupported()
	case r.subresource == "binding":
		return nil, r.bind()
	}
	return nil, r.evict()
}

// decodeBody reads the body of a request to a subresource, which is not of the request's kind.
func (r *request) decodeBody(into runtime.Object) (err error) {
	data := r.given.Body
	if r.given.Object != nil {
		data, err = json.Marshal(r.given.Object)
	}
	if err == nil {
		err = utiljson.Unmarshal(data, into)
	}
	if err != nil {
		return apierrors.NewBadRequest(fmt.Sprintf("the body cannot be read as a %s: %v", reflect.TypeOf(into).Elem().Name(), err))
	}
	return nil
}

// rewrite stores a built-in object as edit leaves it, with no admission and no validation.
func rewrite[T runtime.Object](r *request, old *Object, edit func(T)) *Object {
	obj := must(old.Typed()).DeepCopyObject()
	edit(obj.(T))
	return r.commit(must(old.kind.decodeTyped(obj)), old)
}
