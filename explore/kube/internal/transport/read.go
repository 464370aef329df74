package transport

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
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
	response, err := c.send(ctx, newRequest("get", subresource), obj, key)
	if err != nil {
		return err
	}
	return answer(response.Object, into, schema.GroupVersionKind{})
}

func (s serverReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	req, options := newRequest("list", ""), (&client.ListOptions{}).ApplyOptions(opts)
	req.List = *options.AsListOptions()
	response, err := s.c.send(ctx, req, list, client.ObjectKey{Namespace: options.Namespace})
	if err != nil {
		return err
	}
	return fillList(req.Kind, list, response.Items, response.Continue, false)
}

type cacheReader struct{ c *Client }

func (r cacheReader) Get(_ context.Context, name client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	k, err := r.c.core.Server.KindOf(obj)
	if err != nil {
		return err
	}
	key := k.Key(name.Namespace, name.Name)
	return r.c.serve(apiserver.Call{Verb: "get", Key: key, Cached: true}, func() error {
		o := r.c.session.Cache.Get(key)
		if o == nil {
			return apierrors.NewNotFound(schema.GroupResource{Group: k.GVK.Group, Resource: k.GVK.Kind}, key.Name)
		}
		if err := k.CheckVersion(o); err != nil {
			return err
		}
		return copyInto(o, obj)
	})
}

func (r cacheReader) List(_ context.Context, list client.ObjectList, opts ...client.ListOption) error {
	k, err := r.c.core.Server.KindOf(list)
	if err != nil {
		return err
	}
	options := (&client.ListOptions{}).ApplyOptions(opts)
	return r.c.serve(apiserver.Call{Verb: "list", Key: k.Key(options.Namespace, ""), Cached: true}, func() error {
		q, err := cacheQuery(k, FormOf(list), options, r.c.session.Indexes)
		if err != nil {
			return err
		}
		found := r.c.session.Cache.List(q)
		if !r.c.session.Unsorted {
			found = apiserver.Sorted(found)
		}
		if options.Limit > 0 && int64(len(found)) > options.Limit {
			found = found[:options.Limit]
		}
		return fillList(k, list, found, "continue-not-supported", true)
	})
}

func fillList(k *apiserver.Kind, list client.ObjectList, found []*apiserver.Object, next string, cached bool) error {
	form := FormOf(list)
	items := make([]runtime.Object, len(found))
	for i, o := range found {
		if err := k.CheckVersion(o); err != nil {
			return err
		}
		item, err := As(o, form)
		if err != nil {
			return err
		}
		if form == Typed && k.Builtin && !cached {
			item.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
		}
		items[i] = item
	}
	list.SetContinue(next)
	return meta.SetList(list, items)
}
