package standin

import (
	"cmp"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

var replicaSetKind = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")

type replicaSets struct{ ownership[*corev1.Pod] }

func setUpReplicaSets(mgr manager.Manager) error {
	pods, err := newOwnership(mgr, replicaSetKind, &corev1.Pod{}, &corev1.PodList{})
	if err != nil {
		return err
	}
	pods.ignores = func(pod *corev1.Pod) bool { return !isActive(pod) }
	return builder.ControllerManagedBy(mgr).Named("standin-replicaset").
		For(&appsv1.ReplicaSet{}, specChanged).
		Watches(&corev1.Pod{}, wake(pods, replicaSetKind, &appsv1.ReplicaSetList{}, func(s *appsv1.ReplicaSet) *metav1.LabelSelector { return s.Spec.Selector })).
		Complete(reconcile.AsReconciler(pods, replicaSets{pods}))
}

func (r replicaSets) Reconcile(ctx context.Context, set *appsv1.ReplicaSet) (reconcile.Result, error) {
	pods, err := r.claim(ctx, set, set.Spec.Selector, nil)
	if err != nil {
		return reconcile.Result{}, err
	}
	before, ready := set.DeepCopy(), count(pods, isReady)
	labelled := labels.SelectorFromValidatedSet(set.Spec.Template.Labels)
	set.Status = appsv1.ReplicaSetStatus{
		ObservedGeneration: set.Generation, Replicas: int32(len(pods)), ReadyReplicas: ready, AvailableReplicas: ready,
		FullyLabeledReplicas: count(pods, func(pod *corev1.Pod) bool { return labelled.Matches(labels.Set(pod.Labels)) }),
	}
	if surplus := len(pods) - int(*set.Spec.Replicas); !isDeleted(set) {
		slices.SortStableFunc(pods, leastUsefulFirst)
		for _, pod := range pods[:max(surplus, 0)] {
			err = cmp.Or(err, remove(ctx, r, pod))
		}
		for range -surplus {
			err = cmp.Or(err, r.Create(ctx, newPod(set, replicaSetKind, &set.Spec.Template, nil)))
		}
	}
	return reconcile.Result{}, cmp.Or(saveStatus(ctx, r, before, set), err)
}
