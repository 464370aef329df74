package transport

import (
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// Form is a way to hold an object in Go. A cache keeps separate informers and indexes for each.
type Form int

// The forms of an object.
const (
	Typed Form = iota
	Unstructured
	MetadataOnly
)

// FormOf returns the form of an object or a list.
func FormOf(obj runtime.Object) Form {
	switch obj.(type) {
	case runtime.Unstructured:
		return Unstructured
	case *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
		return MetadataOnly
	}
	return Typed
}

// As returns a private copy of the object in the given form.
func As(o *apiserver.Object, form Form) (client.Object, error) {
	obj, err := shared(o, form)
	if err != nil {
		return nil, err
	}
	return obj.DeepCopyObject().(client.Object), nil
}

// shared returns the object in the given form without copying it.
func shared(o *apiserver.Object, form Form) (client.Object, error) {
	switch form {
	case Unstructured:
		return &unstructured.Unstructured{Object: o.Fields()}, nil
	case MetadataOnly:
		partial := &metav1.PartialObjectMetadata{ObjectMeta: *o.Meta()}
		partial.SetGroupVersionKind(o.Kind().GVK)
		return partial, nil
	}
	typed, err := o.Typed()
	if err != nil {
		return nil, err
	}
	return typed.(client.Object), nil
}

// copyInto overwrites target, in any form, with a private copy of o.
func copyInto(o *apiserver.Object, target client.Object) error {
	switch target := target.(type) {
	case runtime.Unstructured:
		target.SetUnstructuredContent(runtime.DeepCopyJSON(o.Fields()))
	case *metav1.PartialObjectMetadata:
		o.Meta().DeepCopyInto(&target.ObjectMeta)
		target.SetGroupVersionKind(o.Kind().GVK)
	default:
		typed, err := o.Typed()
		if err != nil {
			return err
		}
		if reflect.TypeOf(typed) != reflect.TypeOf(target) {
			return fmt.Errorf("%v is stored as %v and cannot be read as %T", o.Key(), o.Kind().GVK.GroupVersion(), target)
		}
		reflect.ValueOf(target).Elem().Set(reflect.ValueOf(typed.DeepCopyObject()).Elem())
	}
	return nil
}

// answer copies the server's answer into the caller's object. A typed one gets the given type
// information, since the real client decodes none.
func answer(o *apiserver.Object, into client.Object, typeMeta schema.GroupVersionKind) error {
	err := copyInto(o, into)
	if FormOf(into) == Typed {
		into.GetObjectKind().SetGroupVersionKind(typeMeta)
	}
	return err
}
