package standin

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// StatefulSets stands in for the StatefulSet controller. It follows replicas, ordinals,
// podManagementPolicy and volumeClaimTemplates, and rolls Pods one at a time down to the partition.
// It keeps no ControllerRevisions, so every new Pod has the newest template, and it never deletes a claim.
type StatefulSets struct{}

// SetupWithManager registers the controller "standin-statefulset".
func (StatefulSets) SetupWithManager(mgr manager.Manager) error {
	if host, ok := mgr.(host); ok {
		return host.AddStandIn(StatefulSets{}.SetupWithManager)
	}
	return register(mgr, "statefulset", &appsv1.StatefulSet{}, syncStatefulSet)
}

func syncStatefulSet(ctx context.Context, w workload[*appsv1.StatefulSet]) error {
	set, status := w.owner, &w.owner.Status
	hash, err := templateHash(&set.Spec.Template)
	if err != nil {
		return err
	}
	status.ObservedGeneration, status.UpdateRevision = set.Generation, set.Name+"-"+hash
	status.Replicas, status.ReadyReplicas = int32(len(w.pods)), w.count(isReady)
	status.AvailableReplicas = status.ReadyReplicas
	status.UpdatedReplicas = w.count(hasRevision(status.UpdateRevision))
	if status.CurrentRevision == "" || status.UpdatedReplicas == status.Replicas && status.ReadyReplicas == status.Replicas {
		status.CurrentRevision = status.UpdateRevision
	}
	status.CurrentReplicas = w.count(hasRevision(status.CurrentRevision))
	return manageOrdinals(ctx, w)
}

func hasRevision(revision string) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && pod.Labels[appsv1.StatefulSetRevisionLabel] == revision
	}
}

func ordinalOf(pod corev1.Pod) int {
	ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
	return ordinal
}

// manageOrdinals fills gaps from the lowest ordinal up, then removes and updates from the highest down.
func manageOrdinals(ctx context.Context, w workload[*appsv1.StatefulSet]) error {
	spec := &w.owner.Spec
	first := int(ptr.Deref(spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	end, ordered, settled := first+int(*spec.Replicas), spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement, true
	for ordinal := first; ordinal < end; ordinal++ {
		var err error
		switch i := slices.IndexFunc(w.pods, func(pod corev1.Pod) bool { return ordinalOf(pod) == ordinal }); {
		case i < 0:
			err = createOrdinal(ctx, w, ordinal)
		case isFinished(&w.pods[i]):
			err = w.deletePod(ctx, &w.pods[i])
		case isActive(&w.pods[i]) && isReady(&w.pods[i]):
			continue
		}
		if settled = false; err != nil || ordered {
			return err
		}
	}
	slices.SortFunc(w.pods, func(a, b corev1.Pod) int { return ordinalOf(b) - ordinalOf(a) })
	for _, pod := range w.pods {
		if ordinal := ordinalOf(pod); ordinal < first || ordinal >= end {
			settled = false
			if err := w.deletePod(ctx, &pod); err != nil || ordered {
				return err
			}
		}
	}
	if !settled || spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType {
		return nil
	}
	partition := ptr.Deref(ptr.Deref(spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0)
	for _, pod := range w.pods {
		if ordinalOf(pod) >= first+int(partition) && !hasRevision(w.owner.Status.UpdateRevision)(&pod) {
			return w.deletePod(ctx, &pod)
		}
	}
	return nil
}

func createOrdinal(ctx context.Context, w workload[*appsv1.StatefulSet], ordinal int) error {
	set, name := w.owner, fmt.Sprintf("%s-%d", w.owner.Name, ordinal)
	pod, err := w.newPod(&set.Spec.Template, map[string]string{
		appsv1.StatefulSetPodNameLabel:  name,
		appsv1.PodIndexLabel:            strconv.Itoa(ordinal),
		appsv1.StatefulSetRevisionLabel: set.Status.UpdateRevision,
	})
	if err != nil {
		return err
	}
	pod.Name, pod.Spec.Hostname, pod.Spec.Subdomain = name, name, set.Spec.ServiceName
	for _, template := range set.Spec.VolumeClaimTemplates {
		claim := template.DeepCopy()
		claim.Namespace, claim.Name = set.Namespace, template.Name+"-"+name
		if set.Spec.Selector != nil {
			claim.Labels = labels.Merge(claim.Labels, set.Spec.Selector.MatchLabels)
		}
		if err := client.IgnoreAlreadyExists(w.Create(ctx, claim)); err != nil {
			return err
		}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
		}})
	}
	return w.Create(ctx, pod)
}
