package standin

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Deployments stands in for the Deployment and ReplicaSet controllers. A Deployment owns its Pods
// directly. On a new template it starts all the new Pods, and deletes the old ones once those are
// ready; under the strategy Recreate it deletes the old ones first.
type Deployments struct{}

// SetupWithManager registers the controller "standin-deployment".
func (Deployments) SetupWithManager(mgr manager.Manager) error {
	if host, ok := mgr.(host); ok {
		return host.AddStandIn(Deployments{}.SetupWithManager)
	}
	return register(mgr, "deployment", &appsv1.Deployment{}, syncDeployment)
}

func syncDeployment(ctx context.Context, w workload[*appsv1.Deployment]) error {
	spec, wanted := &w.owner.Spec, *w.owner.Spec.Replicas
	hash, err := templateHash(&spec.Template)
	if err != nil {
		return err
	}
	isNew := func(pod *corev1.Pod) bool { return pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == hash }
	updated := w.count(func(pod *corev1.Pod) bool { return isActive(pod) && isNew(pod) })
	ready := w.count(func(pod *corev1.Pod) bool { return isActive(pod) && isReady(pod) })
	newAreReady := w.count(func(pod *corev1.Pod) bool { return isActive(pod) && isNew(pod) && isReady(pod) }) >= wanted
	progress := "ReplicaSetUpdated"
	if newAreReady && w.count(isActive) == wanted {
		progress = "NewReplicaSetAvailable"
	}
	w.owner.Status = appsv1.DeploymentStatus{
		ObservedGeneration: w.owner.Generation, Replicas: w.count(isActive), UpdatedReplicas: updated,
		ReadyReplicas: ready, AvailableReplicas: ready, UnavailableReplicas: max(wanted-ready, 0),
		Conditions: []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: conditionStatus(ready >= wanted)},
			{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: progress},
		},
	}

	recreate, waits := spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType, false
	for i := range w.pods {
		switch pod := &w.pods[i]; {
		case !isNew(pod) && (recreate || newAreReady):
			waits, err = recreate, w.deletePod(ctx, pod)
		case isNew(pod) && isActive(pod) && updated > wanted:
			updated, err = updated-1, w.deletePod(ctx, pod)
		}
		if err != nil {
			return err
		}
	}
	for ; updated < wanted && !waits; updated++ {
		pod, err := w.newPod(&spec.Template, map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: hash})
		if err != nil {
			return err
		}
		pod.GenerateName = w.owner.Name + "-" + hash + "-"
		if err := w.Create(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}
