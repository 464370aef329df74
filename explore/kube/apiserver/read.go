package apiserver

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Get implements [client.Reader].
func (c *Client) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return c.readerFor(obj).Get(ctx, key, obj, opts...)
}

// List implements [client.Reader]. Items are in the order of their namespaces and names.
func (c *Client) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return c.readerFor(list).List(ctx, list, opts...)
}

// APIReader returns a reader that always asks the server.
func (c *Client) APIReader() client.Reader { return serverReader{c} }

// CacheReader returns a reader that always asks the cache.
func (c *Client) CacheReader() client.Reader { return cacheReader{c} }

func (c *Client) readerFor(obj runtime.Object) client.Reader {
	if FormOf(obj) == Unstructured {
		return serverReader{c}
	}
	return cacheReader{c}
}

type serverReader struct{ c *Client }

func (s serverReader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	return s.c.get(ctx, "", key, obj, obj)
}

func (c *Client) get(ctx context.Context, subresource string, key client.ObjectKey, obj, into client.Object) error {
	return c.send(ctx, "get", subresource, obj, key, func(r *request) error {
		o, err := r.existing()
		if err != nil {
			return err
		}
		return answer(o, into, schema.GroupVersionKind{})
	})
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
	return apierrors.NewNotFound(r.kind.resource.GroupResource(), r.key.Name)
}

func (s serverReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	k, err := s.c.server.kindOf(list)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	options := (&client.ListOptions{}).ApplyOptions(opts)
	return s.c.serve(Call{Verb: "list", Key: k.key(options.Namespace, "")}, func() error {
		q, err := serverQuery(k, options)
		if err != nil {
			return err
		}
		found, next := sorted(s.c.session.Store.List(q)), ""
		// A continue token is the last key given out.
		found = slices.DeleteFunc(found, func(o *Object) bool { return o.Key().path() <= options.Continue })
		if options.Limit > 0 && int64(len(found)) > options.Limit {
			found = found[:options.Limit]
			next = found[len(found)-1].Key().path()
		}
		return k.fillList(list, found, next, false)
	})
}

type cacheReader struct{ c *Client }

func (r cacheReader) Get(_ context.Context, name client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	k, err := r.c.server.kindOf(obj)
	if err != nil {
		return err
	}
	key := k.key(name.Namespace, name.Name)
	return r.c.serve(Call{Verb: "get", Key: key}, func() error {
		o := r.c.session.Cache.Get(key)
		if o == nil {
			return apierrors.NewNotFound(schema.GroupResource{Group: k.gvk.Group, Resource: k.gvk.Kind}, key.Name)
		}
		if err := k.checkVersion(o); err != nil {
			return err
		}
		return o.copyInto(obj)
	})
}

func (r cacheReader) List(_ context.Context, list client.ObjectList, opts ...client.ListOption) error {
	k, err := r.c.server.kindOf(list)
	if err != nil {
		return err
	}
	options := (&client.ListOptions{}).ApplyOptions(opts)
	return r.c.serve(Call{Verb: "list", Key: k.key(options.Namespace, "")}, func() error {
		q, err := cacheQuery(k, FormOf(list), options, r.c.session.Indexes)
		if err != nil {
			return err
		}
		found := sorted(r.c.session.Cache.List(q))
		if options.Limit > 0 && int64(len(found)) > options.Limit {
			found = found[:options.Limit]
		}
		return k.fillList(list, found, "continue-not-supported", true)
	})
}

// sorted returns a copy of objects in the order of etcd's keys.
func sorted(objects []*Object) []*Object {
	return slices.SortedFunc(slices.Values(objects), func(a, b *Object) int {
		if a.meta.Namespace != b.meta.Namespace {
			return strings.Compare(a.meta.Namespace+"/", b.meta.Namespace+"/")
		}
		return a.Key().Compare(b.Key())
	})
}

func (k *kind) fillList(list client.ObjectList, found []*Object, next string, cached bool) error {
	form := FormOf(list)
	items := make([]runtime.Object, len(found))
	for i, o := range found {
		if err := k.checkVersion(o); err != nil {
			return err
		}
		item, err := o.As(form)
		if err != nil {
			return err
		}
		if form == Typed && k.builtin && !cached {
			item.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
		}
		items[i] = item
	}
	list.SetContinue(next)
	return meta.SetList(list, items)
}
