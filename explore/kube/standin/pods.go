package standin

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Pods stands in for the kubelet. In one step a Pod becomes Running and Ready. In a second, one
// whose restartPolicy is not Always ends. Pods are not bound to nodes, so they go as soon as they
// are deleted; one that names a node takes a further step to go.
type Pods struct {
	// Fails says which Pods end as Failed. If it is nil, all succeed.
	Fails func(*corev1.Pod) bool
}

// SetupWithManager registers the controller "standin-pod".
func (p Pods) SetupWithManager(mgr manager.Manager) error {
	if host, ok := mgr.(host); ok {
		return host.AddStandIn(p.SetupWithManager)
	}
	hasWork := predicate.NewPredicateFuncs(func(o client.Object) bool {
		pod := o.(*corev1.Pod)
		return isStopping(pod) || p.nextPhase(pod) != pod.Status.Phase
	})
	hasWork.DeleteFunc = func(event.DeleteEvent) bool { return false }
	return builder.ControllerManagedBy(mgr).Named("standin-pod").
		For(&corev1.Pod{}, builder.WithPredicates(hasWork)).
		Complete(reconcile.AsReconciler(mgr.GetClient(), kubelet{p, mgr.GetClient()}))
}

func (p Pods) nextPhase(pod *corev1.Pod) corev1.PodPhase {
	switch {
	case !isActive(pod) || len(pod.Spec.SchedulingGates) > 0:
		return pod.Status.Phase
	case pod.Status.Phase != corev1.PodRunning, pod.Spec.RestartPolicy == corev1.RestartPolicyAlways:
		return corev1.PodRunning
	case p.Fails != nil && p.Fails(pod):
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

func isStopping(pod *corev1.Pod) bool {
	return pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds > 0
}

type kubelet struct {
	Pods
	client client.Client
}

func (k kubelet) Reconcile(ctx context.Context, pod *corev1.Pod) (reconcile.Result, error) {
	if isStopping(pod) {
		return reconcile.Result{}, client.IgnoreNotFound(k.client.Delete(ctx, pod, client.GracePeriodSeconds(0)))
	}
	phase := k.nextPhase(pod)
	if phase == pod.Status.Phase {
		return reconcile.Result{}, nil
	}
	pod.Status.Phase = phase
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: conditionStatus(phase == corev1.PodRunning)}}
	return reconcile.Result{}, k.client.Status().Update(ctx, pod)
}
