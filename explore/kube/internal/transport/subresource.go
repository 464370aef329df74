package transport

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// Status implements [client.StatusClient].
func (c *Client) Status() client.SubResourceWriter { return c.SubResource("status") }

// SubResource implements [client.SubResourceClientConstructor].
func (c *Client) SubResource(name string) client.SubResourceClient { return subresourceClient{c, name} }

type subresourceClient struct {
	c    *Client
	name string
}

func (s subresourceClient) Get(ctx context.Context, obj, into client.Object, _ ...client.SubResourceGetOption) error {
	return s.c.get(ctx, s.name, client.ObjectKeyFromObject(obj), obj, into)
}

func (s subresourceClient) Create(ctx context.Context, obj, body client.Object, opts ...client.SubResourceCreateOption) error {
	body.SetName(cmp.Or(body.GetName(), obj.GetName()))
	return s.c.create(ctx, s.name, obj, body, &(&client.SubResourceCreateOptions{}).ApplyOptions(opts).CreateOptions)
}

func (s subresourceClient) Update(ctx context.Context, obj client.Object, opts ...client.SubResourceUpdateOption) error {
	options := (&client.SubResourceUpdateOptions{}).ApplyOptions(opts)
	body := cmp.Or(options.SubResourceBody, obj)
	body.SetName(cmp.Or(body.GetName(), obj.GetName()))
	return s.c.update(ctx, s.name, obj, body, &options.UpdateOptions)
}

func (s subresourceClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
	options := (&client.SubResourcePatchOptions{}).ApplyOptions(opts)
	return s.c.patch(ctx, s.name, obj, cmp.Or(options.SubResourceBody, obj), patch, options.AsPatchOptions())
}

func (s subresourceClient) Apply(ctx context.Context, obj runtime.ApplyConfiguration, opts ...client.SubResourceApplyOption) error {
	options := (&client.SubResourceApplyOptions{}).ApplyOpts(opts)
	if options.SubResourceBody != nil {
		return s.c.notModelled.note(fmt.Errorf("applying a separate body to the subresource %s: %w", s.name, apiserver.ErrNotModelled))
	}
	return s.c.apply(ctx, s.name, obj, options.AsPatchOptions())
}
