package apiserver

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// scalePaths say where a kind keeps what its scale subresource shows, as in ".spec.replicas".
type scalePaths struct{ spec, status, selector string }

var scaleKind = newKind(autoscalingv1.SchemeGroupVersion.WithKind("Scale"), reflect.TypeFor[autoscalingv1.Scale]())

func steps(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }

func (r *request) serveScale() (*Object, error) {
	old, err := r.existing()
	if err != nil {
		return nil, err
	}
	var wanted autoscalingv1.Scale
	switch r.given.Verb {
	case "get":
		if _, found, _ := unstructured.NestedFieldNoCopy(old.fields, steps(r.kind.scale.spec)...); !found {
			return nil, apierrors.NewInternalError(fmt.Errorf("the spec replicas field %q does not exist", r.kind.scale.spec))
		}
		return scaleOf(old), nil
	case "update":
		err = r.decodeBody(&wanted)
	case "patch":
		err = r.patchScale(old, &wanted)
	case "apply":
		err = notModelled("applying the subresource scale")
	default:
		err = r.unsupported()
	}
	switch {
	case err != nil:
		return nil, err
	case wanted.Name != r.key.Name:
		return nil, apierrors.NewBadRequest("the name of the Scale is not that of the request")
	case wanted.UID != "" && wanted.UID != old.meta.UID:
		return nil, r.conflict("the uid %s is not that of the stored object", wanted.UID)
	case wanted.Spec.Replicas < 0:
		return nil, apierrors.NewInvalid(scaleKind.GVK.GroupKind(), r.key.Name, validation.ValidateNonnegativeField(int64(wanted.Spec.Replicas), field.NewPath("spec", "replicas")))
	}
	d := old.draft()
	d.meta.ResourceVersion, d.body = cmp.Or(wanted.ResourceVersion, old.meta.ResourceVersion), runtime.DeepCopyJSON(d.body)
	if err := unstructured.SetNestedField(d.body, int64(wanted.Spec.Replicas), steps(r.kind.scale.spec)...); err != nil {
		return nil, apierrors.NewInternalError(err)
	}
	r.trackUpdate(d, old)
	if r.kind.schema != nil {
		defaulting.Default(d.body, r.kind.schema.structure)
	}
	scaled, err := r.replace(d, old)
	if err != nil {
		return nil, err
	}
	return scaleOf(scaled), nil
}

func (r *request) patchScale(old *Object, into *autoscalingv1.Scale) error {
	if err := r.checkPatch(); err != nil {
		return err
	}
	patched, err := patchJSON(scaleOf(old), r.given.PatchType, r.given.Body)
	if err == nil && utiljson.Unmarshal(patched, into) != nil {
		return apierrors.NewBadRequest("the patch does not give a Scale")
	}
	return err
}

func scaleOf(o *Object) *Object {
	paths := o.kind.scale
	wanted, _, _ := unstructured.NestedInt64(o.fields, steps(paths.spec)...)
	found, _, _ := unstructured.NestedInt64(o.fields, steps(paths.status)...)
	scale := &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: o.meta.Namespace, Name: o.meta.Name, UID: o.meta.UID,
			ResourceVersion: o.meta.ResourceVersion, CreationTimestamp: o.meta.CreationTimestamp,
		},
		Spec:   autoscalingv1.ScaleSpec{Replicas: int32(wanted)},
		Status: autoscalingv1.ScaleStatus{Replicas: int32(found)},
	}
	switch selector, _, _ := unstructured.NestedFieldNoCopy(o.fields, steps(paths.selector)...); selector := selector.(type) {
	case string:
		scale.Status.Selector = selector
	case map[string]any:
		if o.kind.is("ReplicationController") {
			selector = map[string]any{"matchLabels": selector}
		}
		var typed metav1.LabelSelector
		if runtime.DefaultUnstructuredConverter.FromUnstructured(selector, &typed) == nil {
			scale.Status.Selector = metav1.FormatLabelSelector(&typed)
		}
	}
	d := must(scaleKind.decodeTyped(scale))
	d.meta.Namespace = o.meta.Namespace
	return d.snapshot()
}
