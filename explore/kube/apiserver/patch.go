package apiserver

import (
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
	"k8s.io/utils/ptr"
)

func (r *request) checkPatch() error {
	patchType := r.given.PatchType
	switch {
	case patchType == types.ApplyCBORPatchType:
		return notModelled("a patch in CBOR")
	case patchType == types.JSONPatchType, patchType == types.MergePatchType, patchType == types.ApplyPatchType:
	case patchType == types.StrategicMergePatchType && r.kind.Builtin:
	default:
		return statusError(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
			fmt.Sprintf("%s does not accept a patch of type %s", r.kind.GVK.Kind, patchType))
	}
	if errs := metav1validation.ValidatePatchOptions(&r.given.Write, patchType); len(errs) > 0 {
		return apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "PatchOptions"}, "", errs)
	}
	return nil
}

func (r *request) patch() (*Object, error) {
	if err := r.checkPatch(); err != nil {
		return nil, err
	}
	if r.given.PatchType == types.ApplyPatchType {
		return r.apply(r.given.Body, ptr.Deref(r.given.Write.Force, false))
	}
	old, err := r.existing()
	if err != nil {
		return nil, err
	}
	patched, err := patchJSON(old, r.given.PatchType, r.given.Body)
	if err != nil {
		return nil, err
	}
	d, err := r.kind.decodeJSON(patched, pruneNulls)
	if err == nil {
		err = r.checkKnown(d)
	}
	if err != nil {
		return nil, apierrors.NewInvalid(r.kind.GVK.GroupKind(), r.key.Name, field.ErrorList{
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
