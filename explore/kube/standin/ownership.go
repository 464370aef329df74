package standin

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// An ownership is the tie between a kind of controller and the kind C of its children. A controller
// adopts an orphan that its selector matches, and releases a child that it no longer matches.
type ownership[C client.Object] struct {
	client.Client
	owner   schema.GroupVersionKind
	newList func() client.ObjectList
	// ignores, if set, says which children are neither adopted, released nor returned.
	ignores func(C) bool
}

// The index narrows each read, so that the search can tell that two workloads are independent.
func (o ownership[C]) index() string { return "standin-" + o.owner.Kind }

const orphan = "none"

func newOwnership[C client.Object](mgr manager.Manager, owner schema.GroupVersionKind, child C, list client.ObjectList) (ownership[C], error) {
	o := ownership[C]{Client: mgr.GetClient(), owner: owner, newList: func() client.ObjectList { return list.DeepCopyObject().(client.ObjectList) }}
	return o, mgr.GetFieldIndexer().IndexField(context.Background(), child, o.index(), func(obj client.Object) []string {
		switch ref := metav1.GetControllerOfNoCopy(obj); {
		case ref == nil:
			return []string{orphan}
		case ref.Kind == owner.Kind:
			return []string{"of " + ref.Name}
		}
		return nil
	})
}

func listOf[T client.Object](ctx context.Context, c client.Reader, list client.ObjectList, options ...client.ListOption) (items []T, err error) {
	if err := c.List(ctx, list, options...); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(obj runtime.Object) error {
		items = append(items, obj.(T))
		return nil
	})
	slices.SortFunc(items, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	return items, err
}

// controlledBy returns the children of any controller with that name, past or present.
func (o ownership[C]) controlledBy(ctx context.Context, owner client.ObjectKey) ([]C, error) {
	return listOf[C](ctx, o, o.newList(), client.InNamespace(owner.Namespace), client.MatchingFields{o.index(): "of " + owner.Name})
}

// claim returns the children of owner, after adopting and releasing. Fits, if set, narrows the selector.
func (o ownership[C]) claim(ctx context.Context, owner client.Object, selection *metav1.LabelSelector, fits func(C) bool) (children []C, err error) {
	selector, err := metav1.LabelSelectorAsSelector(selection)
	if err != nil {
		return nil, err
	}
	owned, err := o.controlledBy(ctx, client.ObjectKeyFromObject(owner))
	if err != nil {
		return nil, err
	}
	orphans, err := listOf[C](ctx, o, o.newList(), client.InNamespace(owner.GetNamespace()), client.MatchingFields{o.index(): orphan}, client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return nil, err
	}
	for i, child := range slices.Concat(owned, orphans) {
		if o.ignores != nil && o.ignores(child) {
			continue
		}
		matches, isOwn := selector.Matches(labels.Set(child.GetLabels())) && (fits == nil || fits(child)), metav1.IsControlledBy(child, owner)
		switch refs := child.GetOwnerReferences(); {
		case isDeleted(owner):
		case isOwn && !matches:
			child.SetOwnerReferences(where(refs, func(ref metav1.OwnerReference) bool { return ref.UID != owner.GetUID() }))
			err = o.Update(ctx, child)
		case i >= len(owned) && matches && !isDeleted(child):
			child.SetOwnerReferences(append(refs, controllerRef(owner, o.owner)...))
			isOwn, err = true, o.Update(ctx, child)
		}
		if err != nil {
			return nil, err
		}
		if isOwn && matches {
			children = append(children, child)
		}
	}
	return children, nil
}

// wake enqueues the controller of a child, or those that might adopt an orphan.
func wake[T client.Object](c client.Reader, owner schema.GroupVersionKind, owners client.ObjectList, selection func(T) *metav1.LabelSelector) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, child client.Object) (requests []reconcile.Request) {
		add := func(name string) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: child.GetNamespace(), Name: name}})
		}
		if ref := metav1.GetControllerOfNoCopy(child); ref != nil || isDeleted(child) {
			if ref != nil && ref.Kind == owner.Kind && ref.APIVersion == owner.GroupVersion().String() {
				add(ref.Name)
			}
			return requests
		}
		candidates, _ := listOf[T](ctx, c, owners.DeepCopyObject().(client.ObjectList), client.InNamespace(child.GetNamespace())) // A cache's list cannot fail.
		for _, candidate := range candidates {
			if selector, err := metav1.LabelSelectorAsSelector(selection(candidate)); err == nil && selector.Matches(labels.Set(child.GetLabels())) {
				add(candidate.GetName())
			}
		}
		return requests
	})
}
