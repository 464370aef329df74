package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// Create implements [client.Writer].
func (c *Client) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	if FormOf(obj) == MetadataOnly {
		return errors.New("an object cannot be created from its metadata alone")
	}
	return c.create(ctx, "", obj, obj, (&client.CreateOptions{}).ApplyOptions(opts))
}

func (c *Client) create(ctx context.Context, subresource string, obj, body client.Object, opts *client.CreateOptions) error {
	req, options := newRequest("create", subresource), opts.AsCreateOptions()
	req.Object, req.Write = body, metav1.PatchOptions{DryRun: options.DryRun, FieldManager: options.FieldManager, FieldValidation: options.FieldValidation}
	response, err := c.send(ctx, req, obj, client.ObjectKeyFromObject(obj))
	if err != nil || response.Object == nil {
		return err
	}
	return answer(response.Object, body, schema.GroupVersionKind{})
}

// Seed stores a starting state. It is Create, except that an object is left as it is and keeps its
// status, uid, generation and timestamps, and that an owner reference with no uid gets that of the
// stored owner. It first stores the Namespaces: those given, default, and any that an object is in.
func (c *Client) Seed(ctx context.Context, objects ...client.Object) error {
	given, needed := map[int]bool{}, []string{metav1.NamespaceDefault}
	for i, obj := range objects {
		key, err := c.core.Server.KeyOf(obj)
		if given[i] = key.Kind == namespaces; err == nil && given[i] {
			err = c.seed(ctx, obj)
		}
		if err != nil {
			return seedError(i, err)
		}
		needed = append(needed, key.Namespace)
	}
	for _, name := range needed {
		// An object in an ill-named Namespace is refused below, for lack of it.
		if len(utilvalidation.IsDNS1123Label(name)) == 0 && c.live.Get(apiserver.Key{Kind: namespaces, Name: name}) == nil {
			if err := c.seed(ctx, namespaceObject(name)); err != nil {
				return fmt.Errorf("Objects: the Namespace %s: %w", name, err) //nolint:staticcheck // It is the name of a field.
			}
		}
	}
	for i, obj := range objects {
		if given[i] {
			continue
		}
		if err := c.seed(ctx, obj); err != nil {
			return seedError(i, err)
		}
	}
	return nil
}

func seedError(i int, err error) error {
	return fmt.Errorf("Objects[%d]: %w", i, err) //nolint:staticcheck // It is the name of a field.
}

var namespaces = schema.GroupKind{Kind: "Namespace"}

// namespaceObject is unstructured, since the user's scheme need not have the type.
func namespaceObject(name string) client.Object {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": namespaces.Kind, "metadata": map[string]any{"name": name}}}
}

func (c *Client) seed(ctx context.Context, obj client.Object) error {
	req := newRequest("seed", "")
	req.Object = obj
	_, err := c.send(ctx, req, obj, client.ObjectKeyFromObject(obj))
	return err
}

// Update implements [client.Writer].
func (c *Client) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	return c.update(ctx, "", obj, obj, (&client.UpdateOptions{}).ApplyOptions(opts))
}

func (c *Client) update(ctx context.Context, subresource string, obj, body client.Object, opts *client.UpdateOptions) error {
	if FormOf(obj) == MetadataOnly {
		return errors.New("an object cannot be updated from its metadata alone: patch it")
	}
	req, options := newRequest("update", subresource), opts.AsUpdateOptions()
	req.Object, req.Write = body, metav1.PatchOptions{DryRun: options.DryRun, FieldManager: options.FieldManager, FieldValidation: options.FieldValidation}
	return c.exchange(ctx, req, obj, body)
}

// exchange sends a request about obj, and overwrites body with the answer.
func (c *Client) exchange(ctx context.Context, req *apiserver.Request, obj, body client.Object) error {
	response, err := c.send(ctx, req, obj, client.ObjectKeyFromObject(obj))
	if err != nil || response.Object == nil {
		return err
	}
	return answer(response.Object, body, body.GetObjectKind().GroupVersionKind())
}

// Patch implements [client.Writer].
func (c *Client) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return c.patch(ctx, "", obj, obj, patch, (&client.PatchOptions{}).ApplyOptions(opts).AsPatchOptions())
}

func (c *Client) patch(ctx context.Context, subresource string, obj, body client.Object, patch client.Patch, options *metav1.PatchOptions) (err error) {
	req := newRequest(patchVerb(patch.Type()), subresource)
	req.PatchType, req.Write = patch.Type(), *options
	if req.Body, err = patch.Data(body); err != nil {
		return err
	}
	return c.exchange(ctx, req, obj, body)
}

func patchVerb(patchType types.PatchType) string {
	if patchType == types.ApplyPatchType {
		return "apply"
	}
	return "patch"
}

// Apply implements [client.Writer]. A custom kind needs its manifest.
func (c *Client) Apply(ctx context.Context, obj runtime.ApplyConfiguration, opts ...client.ApplyOption) error {
	return c.apply(ctx, "", obj, (&client.ApplyOptions{}).ApplyOptions(opts).AsPatchOptions())
}

func (c *Client) apply(ctx context.Context, subresource string, obj runtime.ApplyConfiguration, options *metav1.PatchOptions) (err error) {
	req, target := newRequest("apply", subresource), &metav1.PartialObjectMetadata{}
	req.PatchType, req.Write = types.ApplyPatchType, *options
	if req.Body, err = json.Marshal(obj); err != nil {
		return err
	}
	if err := utiljson.Unmarshal(req.Body, target); err != nil {
		return err
	}
	response, err := c.send(ctx, req, target, client.ObjectKeyFromObject(target))
	if err != nil || response.Object == nil {
		return err
	}
	return json.Unmarshal([]byte(response.Object.JSON()), obj)
}

// Delete implements [client.Writer].
func (c *Client) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	req := newRequest("delete", "")
	req.Delete = *(&client.DeleteOptions{}).ApplyOptions(opts).AsDeleteOptions()
	_, err := c.send(ctx, req, obj, client.ObjectKeyFromObject(obj))
	return err
}

// DeleteAllOf implements [client.Writer].
func (c *Client) DeleteAllOf(ctx context.Context, obj client.Object, opts ...client.DeleteAllOfOption) error {
	req, options := newRequest("deletecollection", ""), (&client.DeleteAllOfOptions{}).ApplyOptions(opts)
	req.List, req.Delete = *options.AsListOptions(), *options.AsDeleteOptions()
	_, err := c.send(ctx, req, obj, client.ObjectKey{Namespace: options.Namespace})
	return err
}
