package standin

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cespare/xxhash/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Pods stands in for the scheduler and the kubelet. In one step a Pod gets a node and becomes
// Running and Ready. In a second, one whose restartPolicy is not Always ends. A Pod that is deleted
// while it runs is terminating until a further step stops it.
type Pods struct {
	// Fails says which Pods end as Failed. If it is nil, all succeed.
	Fails func(*corev1.Pod) bool
	// NeverStarts says which Pods stay Pending, as if their image did not exist.
	NeverStarts func(*corev1.Pod) bool
}

// SetupWithManager registers the controller "standin-pod".
func (p Pods) SetupWithManager(mgr manager.Manager) error {
	hasWork := predicate.NewPredicateFuncs(func(o client.Object) bool {
		pod := o.(*corev1.Pod)
		return isStopping(pod) || needsNode(pod) || p.nextPhase(pod) != pod.Status.Phase
	})
	hasWork.DeleteFunc = func(event.DeleteEvent) bool { return false }
	return register(mgr, func(mgr manager.Manager) error {
		return builder.ControllerManagedBy(mgr).Named("standin-pod").
			For(&corev1.Pod{}, builder.WithPredicates(hasWork)).
			Complete(reconcile.AsReconciler(mgr.GetClient(), kubelet{p, mgr.GetClient()}))
	})
}

func (p Pods) nextPhase(pod *corev1.Pod) corev1.PodPhase {
	switch {
	case isDeleted(pod) && !isFinished(pod):
		return corev1.PodFailed
	case isFinished(pod), len(pod.Spec.SchedulingGates) > 0, p.NeverStarts != nil && p.NeverStarts(pod):
		return pod.Status.Phase
	case pod.Status.Phase != corev1.PodRunning, pod.Spec.RestartPolicy == corev1.RestartPolicyAlways:
		return corev1.PodRunning
	case p.Fails != nil && p.Fails(pod):
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

func needsNode(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && isActive(pod) && len(pod.Spec.SchedulingGates) == 0
}

func isStopping(pod *corev1.Pod) bool { return ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0 }

type kubelet struct {
	Pods
	client client.Client
}

func (k kubelet) Reconcile(ctx context.Context, pod *corev1.Pod) (_ reconcile.Result, err error) {
	if needsNode(pod) {
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID}, Target: corev1.ObjectReference{Kind: "Node", Name: "node"}}
		if err := k.client.SubResource("binding").Create(ctx, pod, binding); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		if err := k.client.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
	}
	// With no finalizer to keep it, a stopped Pod is gone before anyone could act on its last phase.
	if phase := k.nextPhase(pod); phase != pod.Status.Phase && (!isDeleted(pod) || len(pod.Finalizers) > 0) {
		setPhase(pod, phase)
		err = k.client.Status().Update(ctx, pod)
	}
	if err == nil && isStopping(pod) {
		err = k.client.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	}
	return reconcile.Result{}, client.IgnoreNotFound(err)
}

func setPhase(pod *corev1.Pod, phase corev1.PodPhase) {
	status, running := &pod.Status, phase == corev1.PodRunning
	status.Phase, status.ContainerStatuses = phase, nil
	status.Conditions = where(status.Conditions, func(c corev1.PodCondition) bool { return c.Type != corev1.PodReady })
	status.Conditions = append(status.Conditions, corev1.PodCondition{Type: corev1.PodReady, Status: conditionStatus(running), LastTransitionTime: metav1.Now()})
	if running && status.PodIP == "" {
		// A generated name depends on the order of creation, so it must leave no trace here.
		name := pod.Name
		if pod.Labels[appsv1.StatefulSetPodNameLabel] == "" {
			name = cmp.Or(pod.GenerateName, name)
		}
		hash := xxhash.Sum64String(pod.Namespace + "/" + name)
		status.PodIP = fmt.Sprintf("10.244.%d.%d", byte(hash>>8), byte(hash))
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
	for _, container := range pod.Spec.Containers {
		state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
		switch phase {
		case corev1.PodSucceeded:
			state = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}}
		case corev1.PodFailed:
			state = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1}}
		}
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: running, State: state})
	}
}
