package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// SetupWithManager registers every stand-in, with Pods that never fail.
func SetupWithManager(mgr manager.Manager) error {
	return errors.Join(
		Jobs{}.SetupWithManager(mgr), StatefulSets{}.SetupWithManager(mgr),
		Deployments{}.SetupWithManager(mgr), Pods{}.SetupWithManager(mgr))
}

// A host is a simulation's manager, which runs stand-ins outside the operator's process.
type host interface {
	AddStandIn(func(manager.Manager) error) error
}

func register(mgr manager.Manager, setup func(manager.Manager) error) error {
	if host, ok := mgr.(host); ok {
		return host.AddStandIn(setup)
	}
	return setup(mgr)
}

// specChanged keeps a stand-in's own status writes from running it again, which spares the search a step that changes nothing.
var specChanged = builder.WithPredicates(predicate.GenerationChangedPredicate{})

// saveStatus writes the status of obj unless it is that of before.
func saveStatus(ctx context.Context, c client.Client, before, obj client.Object) error {
	if equality.Semantic.DeepEqual(before, obj) {
		return nil
	}
	return c.Status().Update(ctx, obj)
}

func controllerRef(owner client.Object, gvk schema.GroupVersionKind) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, gvk)}
}

// newPod returns a Pod from the template, with further labels, that owner controls.
func newPod(owner client.Object, gvk schema.GroupVersionKind, template *corev1.PodTemplateSpec, extra labels.Set) *corev1.Pod {
	template = template.DeepCopy()
	return &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: owner.GetNamespace(), GenerateName: owner.GetName() + "-", OwnerReferences: controllerRef(owner, gvk),
		Labels: labels.Merge(template.Labels, extra), Annotations: template.Annotations, Finalizers: template.Finalizers,
	}}
}

func remove(ctx context.Context, c client.Client, obj client.Object) error {
	if isDeleted(obj) {
		return nil
	}
	return client.IgnoreNotFound(c.Delete(ctx, obj))
}

func count(pods []*corev1.Pod, matches func(*corev1.Pod) bool) (n int32) {
	for _, pod := range pods {
		if matches(pod) {
			n++
		}
	}
	return n
}

func where[T any](items []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) })
}

func isDeleted(obj client.Object) bool { return obj.GetDeletionTimestamp() != nil }

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func isFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isActive(pod *corev1.Pod) bool { return !isFinished(pod) && !isDeleted(pod) }

// leastUsefulFirst orders Pods as a controller that has too many deletes them.
func leastUsefulFirst(a, b *corev1.Pod) int {
	progress := func(pod *corev1.Pod) int {
		return len(where([]bool{pod.Spec.NodeName != "", pod.Status.Phase == corev1.PodRunning, isReady(pod)}, func(holds bool) bool { return holds }))
	}
	return cmp.Or(cmp.Compare(progress(a), progress(b)), b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
}

func templateHash(template *corev1.PodTemplateSpec) string {
	data, _ := json.Marshal(template) // It came from JSON.
	return fmt.Sprintf("%08x", uint32(xxhash.Sum64(data)))
}

func conditionStatus(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}
