package wiring

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// route makes a call on the client of the reconcile, handler or webhook that is running.
func (w *Wiring) route(ctx context.Context, call func(*transport.Client) error) error {
	c, _ := ctx.Value(clientKey{}).(*transport.Client)
	if c == nil {
		c = w.current.Load()
	}
	if c == nil {
		return w.refuse("a call to the manager's client outside any reconcile, event handler or webhook")
	}
	return call(c)
}

type routedReader struct {
	w      *Wiring
	reader func(*transport.Client) client.Reader
}

func (r routedReader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return r.reader(c).Get(ctx, key, obj, opts...) })
}

func (r routedReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return r.reader(c).List(ctx, list, opts...) })
}

// routedClient is the one client that a reconciler keeps from setup on.
type routedClient struct{ w *Wiring }

func (r routedClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return c.Get(ctx, key, obj, opts...) })
}

func (r routedClient) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return c.List(ctx, list, opts...) })
}

func (r routedClient) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return c.Create(ctx, obj, opts...) })
}

func (r routedClient) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return c.Update(ctx, obj, opts...) })
}

func (r routedClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return c.Patch(ctx, obj, patch, opts...) })
}

func (r routedClient) Apply(ctx context.Context, obj runtime.ApplyConfiguration, opts ...client.ApplyOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return c.Apply(ctx, obj, opts...) })
}

func (r routedClient) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return c.Delete(ctx, obj, opts...) })
}

func (r routedClient) DeleteAllOf(ctx context.Context, obj client.Object, opts ...client.DeleteAllOfOption) error {
	return r.w.route(ctx, func(c *transport.Client) error { return c.DeleteAllOf(ctx, obj, opts...) })
}

func (r routedClient) Status() client.SubResourceWriter { return r.SubResource("status") }

func (r routedClient) SubResource(name string) client.SubResourceClient {
	return routedSubresource{r.w, name}
}

func (r routedClient) Scheme() *runtime.Scheme     { return r.w.server.Scheme() }
func (r routedClient) RESTMapper() meta.RESTMapper { return r.w.server.RESTMapper() }

func (r routedClient) GroupVersionKindFor(obj runtime.Object) (schema.GroupVersionKind, error) {
	return apiutil.GVKForObject(obj, r.Scheme())
}

func (r routedClient) IsObjectNamespaced(obj runtime.Object) (bool, error) {
	return apiutil.IsObjectNamespaced(obj, r.Scheme(), r.RESTMapper())
}

type routedSubresource struct {
	w    *Wiring
	name string
}

func (r routedSubresource) route(ctx context.Context, call func(client.SubResourceClient) error) error {
	return r.w.route(ctx, func(c *transport.Client) error { return call(c.SubResource(r.name)) })
}

func (r routedSubresource) Get(ctx context.Context, obj, into client.Object, opts ...client.SubResourceGetOption) error {
	return r.route(ctx, func(c client.SubResourceClient) error { return c.Get(ctx, obj, into, opts...) })
}

func (r routedSubresource) Create(ctx context.Context, obj, body client.Object, opts ...client.SubResourceCreateOption) error {
	return r.route(ctx, func(c client.SubResourceClient) error { return c.Create(ctx, obj, body, opts...) })
}

func (r routedSubresource) Update(ctx context.Context, obj client.Object, opts ...client.SubResourceUpdateOption) error {
	return r.route(ctx, func(c client.SubResourceClient) error { return c.Update(ctx, obj, opts...) })
}

func (r routedSubresource) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
	return r.route(ctx, func(c client.SubResourceClient) error { return c.Patch(ctx, obj, patch, opts...) })
}

func (r routedSubresource) Apply(ctx context.Context, obj runtime.ApplyConfiguration, opts ...client.SubResourceApplyOption) error {
	return r.route(ctx, func(c client.SubResourceClient) error { return c.Apply(ctx, obj, opts...) })
}
