package apiserver

import (
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// A Namespace goes in three steps: a deletion marks it Terminating, the garbage collector deletes
// what is in it, and then empties spec.finalizers through the subresource finalize.

func namespaceKey(name string) Key {
	return Key{Kind: schema.GroupKind{Kind: namespaceKind}, Name: name}
}

// checkNamespace refuses a new object unless its Namespace exists and is not being deleted.
func (r *request) checkNamespace() error {
	if !r.kind.Namespaced || r.key.Namespace == metav1.NamespaceDefault { // That one cannot be deleted.
		return nil
	}
	switch namespace := r.Store.Get(namespaceKey(r.key.Namespace)); {
	case namespace == nil:
		return apierrors.NewNotFound(corev1.Resource("namespaces"), r.key.Namespace)
	case namespace.meta.DeletionTimestamp != nil && r.given.Verb != "seed":
		err := apierrors.NewForbidden(r.kind.Resource.GroupResource(), r.key.Name,
			fmt.Errorf("unable to create new content in namespace %s because it is being terminated", r.key.Namespace))
		err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause, Field: "metadata.namespace"}}
		return err
	}
	return nil
}

func (r *request) deleteNamespace(old *Object) (*Object, error) {
	if slices.Contains([]string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}, r.key.Name) {
		return nil, apierrors.NewForbidden(r.kind.Resource.GroupResource(), r.key.Name, errors.New("this namespace may not be deleted"))
	}
	if old.meta.DeletionTimestamp != nil {
		return old, nil
	}
	if err := r.approve(admissionv1.Delete, nil, old); err != nil {
		return nil, err
	}
	return rewrite(r, old, func(namespace *corev1.Namespace) {
		namespace.DeletionTimestamp, namespace.Status.Phase = ptr.To(r.now()), corev1.NamespaceTerminating
	}), nil
}

// finalize takes spec.finalizers from the request.
func (r *request) finalize() (*Object, error) {
	var wanted corev1.Namespace
	if err := r.decodeBody(&wanted); err != nil {
		return nil, err
	}
	old, err := r.existing()
	if err != nil {
		return nil, err
	}
	if old.meta.DeletionTimestamp != nil && len(old.meta.Finalizers)+len(wanted.Spec.Finalizers) == 0 {
		r.remove(old)
		return old, nil
	}
	return rewrite(r, old, func(namespace *corev1.Namespace) { namespace.Spec = wanted.Spec }), nil
}

// holdsContents reports whether d is a Namespace that is not yet known to be empty.
func (d *draft) holdsContents() bool {
	return d.kind.is(namespaceKind) && len(d.typed().(*corev1.Namespace).Spec.Finalizers) > 0
}
