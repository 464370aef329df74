package standin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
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

// workload is one reconcile of an object that owns Pods.
type workload[T client.Object] struct {
	client.Client
	owner T
	pods  []corev1.Pod
}

type syncFunc[T client.Object] func(context.Context, workload[T]) error

// register sets up a controller that lets sync manage an owner's Pods and set its status.
// Its own status writes do not run it again, which spares the search a step that changes nothing.
func register[T client.Object](mgr manager.Manager, name string, kind T, sync syncFunc[T]) error {
	name = "standin-" + name
	// An index narrows the read, so that the search can tell that two workloads are independent.
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.Pod{}, name, controllerUID); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).Named(name).
		For(kind, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&corev1.Pod{}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), workloadReconciler[T]{mgr.GetClient(), name, sync}))
}

func controllerUID(obj client.Object) []string {
	if ref := metav1.GetControllerOf(obj); ref != nil {
		return []string{string(ref.UID)}
	}
	return nil
}

type workloadReconciler[T client.Object] struct {
	client client.Client
	index  string
	sync   syncFunc[T]
}

func (r workloadReconciler[T]) Reconcile(ctx context.Context, owner T) (reconcile.Result, error) {
	if owner.GetDeletionTimestamp() != nil {
		return reconcile.Result{}, nil
	}
	var pods corev1.PodList
	if err := r.client.List(ctx, &pods, client.InNamespace(owner.GetNamespace()), client.MatchingFields{r.index: string(owner.GetUID())}); err != nil {
		return reconcile.Result{}, err
	}
	if err := r.sync(ctx, workload[T]{r.client, owner, pods.Items}); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, r.client.Status().Update(ctx, owner)
}

// newPod returns a Pod from the template, with further labels, that the workload controls.
func (w workload[T]) newPod(template *corev1.PodTemplateSpec, extra labels.Set) (*corev1.Pod, error) {
	template = template.DeepCopy()
	pod := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: w.owner.GetNamespace(), Annotations: template.Annotations, Finalizers: template.Finalizers,
		Labels: labels.Merge(template.Labels, extra),
	}}
	return pod, controllerutil.SetControllerReference(w.owner, pod, w.Scheme())
}

func (w workload[T]) deletePod(ctx context.Context, pod *corev1.Pod) error {
	if pod.DeletionTimestamp != nil {
		return nil
	}
	return client.IgnoreNotFound(w.Delete(ctx, pod))
}

func (w workload[T]) count(matches func(*corev1.Pod) bool) (n int32) {
	for i := range w.pods {
		if matches(&w.pods[i]) {
			n++
		}
	}
	return n
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func isFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isActive(pod *corev1.Pod) bool { return !isFinished(pod) && pod.DeletionTimestamp == nil }

func templateHash(template *corev1.PodTemplateSpec) (string, error) {
	data, err := json.Marshal(template)
	return fmt.Sprintf("%08x", uint32(xxhash.Sum64(data))), err
}

func conditionStatus(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}
