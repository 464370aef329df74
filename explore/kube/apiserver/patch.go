package apiserver

import (
	"context"
	"fmt"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Patch implements [client.Writer].
func (c *Client) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return c.patch(ctx, "", obj, obj, patch, (&client.PatchOptions{}).ApplyOptions(opts).AsPatchOptions())
}

func (c *Client) patch(ctx context.Context, subresource string, obj, body client.Object, patch client.Patch, options *metav1.PatchOptions) error {
	data, err := patch.Data(body)
	if err != nil {
		return err
	}
	verb := "patch"
	if patch.Type() == types.ApplyPatchType {
		verb = "apply"
	}
	return c.send(ctx, verb, subresource, obj, client.ObjectKeyFromObject(obj), func(r *request) error {
		patched, err := r.patch(patch.Type(), data, options)
		if err != nil {
			return err
		}
		return answer(patched, body, body.GetObjectKind().GroupVersionKind())
	})
}

func (r *request) patch(patchType types.PatchType, data []byte, options *metav1.PatchOptions) (*Object, error) {
	switch {
	case patchType == types.ApplyCBORPatchType:
		return nil, notModelled("a patch in CBOR")
	case patchType == types.JSONPatchType, patchType == types.MergePatchType, patchType == types.ApplyPatchType:
	case patchType == types.StrategicMergePatchType && r.kind.builtin:
	default:
		return nil, statusError(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
			fmt.Sprintf("%s does not accept a patch of type %s", r.kind.gvk.Kind, patchType))
	}
	if errs := metav1validation.ValidatePatchOptions(options, patchType); len(errs) > 0 {
		return nil, apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "PatchOptions"}, "", errs)
	}
	if err := r.setOptions(options.DryRun, options.FieldManager, options.FieldValidation); err != nil {
		return nil, err
	}
	if patchType == types.ApplyPatchType {
		return r.apply(data, options.Force != nil && *options.Force)
	}
	old, err := r.existing()
	if err != nil {
		return nil, err
	}
	patched, err := patchJSON(old, patchType, data)
	if err != nil {
		return nil, err
	}
	d, err := r.kind.decodeJSON(patched, pruneNulls)
	if err != nil {
		return nil, apierrors.NewInvalid(r.kind.gvk.GroupKind(), r.key.Name, field.ErrorList{
			field.Invalid(field.NewPath("patch"), field.OmitValueType{}, err.Error()),
		})
	}
	r.trackUpdate(d, old)
	return r.replace(d, old)
}

func patchJSON(old *Object, patchType types.PatchType, data []byte) (patched []byte, err error) {
	switch patchType {
	case types.MergePatchType:
		patched, err = jsonpatch.MergePatch([]byte(old.json), data)
	case types.StrategicMergePatchType:
		patched, err = strategicpatch.StrategicMergePatch([]byte(old.json), data, old.kind.newTyped())
	default:
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(data); err != nil {
			break
		}
		if patched, err = operations.Apply([]byte(old.json)); err != nil {
			return nil, statusError(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid, err.Error())
		}
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return patched, nil
}
