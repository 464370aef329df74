package apiserver

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
func (o *Object) As(form Form) (client.Object, error) {
	shared, err := o.shared(form)
	if err != nil {
		return nil, err
	}
	return shared.DeepCopyObject().(client.Object), nil
}

// shared returns the object in the given form without copying it.
func (o *Object) shared(form Form) (client.Object, error) {
	switch form {
	case Unstructured:
		return &unstructured.Unstructured{Object: o.fields}, nil
	case MetadataOnly:
		partial := &metav1.PartialObjectMetadata{ObjectMeta: o.meta}
		partial.SetGroupVersionKind(o.kind.gvk)
		return partial, nil
	}
	return o.typed()
}
