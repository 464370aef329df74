package standin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// StatefulSets stands in for the StatefulSet controller. It keeps a ControllerRevision for each
// template, and follows replicas, ordinals, podManagementPolicy, both update strategies, the
// partition, claims and their retention. minReadySeconds and maxUnavailable have no effect.
type StatefulSets struct{}

var statefulSetKind = appsv1.SchemeGroupVersion.WithKind("StatefulSet")

// SetupWithManager registers the controller "standin-statefulset".
func (StatefulSets) SetupWithManager(mgr manager.Manager) error {
	return register(mgr, func(mgr manager.Manager) error {
		pods, podsErr := newOwnership(mgr, statefulSetKind, &corev1.Pod{}, &corev1.PodList{})
		revisions, revisionsErr := newOwnership(mgr, statefulSetKind, &appsv1.ControllerRevision{}, &appsv1.ControllerRevisionList{})
		return errors.Join(podsErr, revisionsErr, builder.ControllerManagedBy(mgr).Named("standin-statefulset").
			For(&appsv1.StatefulSet{}, specChanged).
			Watches(&corev1.Pod{}, wake(pods, statefulSetKind, &appsv1.StatefulSetList{}, func(s *appsv1.StatefulSet) *metav1.LabelSelector { return s.Spec.Selector })).
			Complete(reconcile.AsReconciler(pods, statefulSets{pods, revisions})))
	})
}

type statefulSets struct {
	pods      ownership[*corev1.Pod]
	revisions ownership[*appsv1.ControllerRevision]
}

// ordinals is one reconcile of a StatefulSet.
type ordinals struct {
	client.Client
	set             *appsv1.StatefulSet
	pods            map[int]*corev1.Pod
	first, end      int
	current, update *appsv1.ControllerRevision
}

func (r statefulSets) Reconcile(ctx context.Context, set *appsv1.StatefulSet) (reconcile.Result, error) {
	if isDeleted(set) {
		return reconcile.Result{}, nil
	}
	o := &ordinals{Client: r.pods, set: set, pods: map[int]*corev1.Pod{}, first: int(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)}
	o.end = o.first + int(*set.Spec.Replicas)
	pods, err := r.pods.claim(ctx, set, set.Spec.Selector, func(pod *corev1.Pod) bool { return o.ordinalOf(pod) >= 0 })
	if err != nil {
		return reconcile.Result{}, err
	}
	for _, pod := range pods {
		o.pods[o.ordinalOf(pod)] = pod
	}
	history, err := r.revisions.claim(ctx, set, set.Spec.Selector, nil)
	if err == nil {
		err = o.findRevisions(ctx, history)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	before := set.DeepCopy()
	o.setStatus(pods)
	return reconcile.Result{}, errors.Join(o.step(ctx), saveStatus(ctx, o, before, set), o.trimHistory(ctx, history, pods))
}

// ordinalOf is negative for a Pod whose name is not one of the set's.
func (o *ordinals) ordinalOf(pod *corev1.Pod) int {
	suffix, ok := strings.CutPrefix(pod.Name, o.set.Name+"-")
	if ordinal, err := strconv.Atoi(suffix); ok && err == nil {
		return ordinal
	}
	return -1
}

func (o *ordinals) isWanted(ordinal int) bool { return o.first <= ordinal && ordinal < o.end }

func (o *ordinals) rolls() bool {
	return o.set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType
}

func (o *ordinals) partition() int {
	return o.first + int(ptr.Deref(ptr.Deref(o.set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0))
}

func hasRevision(revision *appsv1.ControllerRevision) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool {
		return !isDeleted(pod) && pod.Labels[appsv1.StatefulSetRevisionLabel] == revision.Name
	}
}

func (o *ordinals) setStatus(pods []*corev1.Pod) {
	status, wanted := &o.set.Status, *o.set.Spec.Replicas
	status.ObservedGeneration, status.CollisionCount = o.set.Generation, ptr.To[int32](0)
	status.Replicas, status.ReadyReplicas = int32(len(pods)), count(pods, isReady)
	status.AvailableReplicas, status.UpdatedReplicas = status.ReadyReplicas, count(pods, hasRevision(o.update))
	if o.rolls() && status.UpdatedReplicas >= wanted && status.ReadyReplicas >= wanted {
		o.current = o.update
	}
	status.CurrentRevision, status.UpdateRevision, status.CurrentReplicas = o.current.Name, o.update.Name, count(pods, hasRevision(o.current))
}

func isHealthy(pod *corev1.Pod) bool { return pod != nil && isActive(pod) && isReady(pod) }

// step fills gaps from the lowest ordinal up, then removes and updates from the highest down.
func (o *ordinals) step(ctx context.Context) error {
	ordered := o.set.Spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement
	for ordinal := o.first; ordinal < o.end; ordinal++ {
		var err error
		switch pod := o.pods[ordinal]; {
		case pod == nil:
			err = o.createPod(ctx, ordinal)
		case isFinished(pod):
			err = remove(ctx, o, pod)
		case isHealthy(pod) || !ordered:
			err = o.ensureClaims(ctx, pod, false)
		}
		if err != nil || ordered && !isHealthy(o.pods[ordinal]) {
			return err
		}
	}
	surplus := where(slices.Sorted(maps.Keys(o.pods)), func(ordinal int) bool { return !o.isWanted(ordinal) })
	for _, ordinal := range surplus {
		if err := o.ensureClaims(ctx, o.pods[ordinal], false); err != nil {
			return err
		}
	}
	for i, ordinal := range slices.Backward(surplus) {
		// In order, a Pod that is not ready goes only if no Pod below it is unhealthy.
		if ordered && !isReady(o.pods[ordinal]) && slices.ContainsFunc(surplus[:i], func(lower int) bool { return !isHealthy(o.pods[lower]) }) {
			return nil
		}
		if err := remove(ctx, o, o.pods[ordinal]); err != nil || ordered {
			return err
		}
	}
	for ordinal := o.end - 1; o.rolls() && ordinal >= o.partition(); ordinal-- {
		pod := o.pods[ordinal]
		if pod != nil && !hasRevision(o.update)(pod) {
			return remove(ctx, o, pod)
		}
		if !isHealthy(pod) {
			break
		}
	}
	return nil
}

func (o *ordinals) createPod(ctx context.Context, ordinal int) error {
	revision, name := o.update, fmt.Sprintf("%s-%d", o.set.Name, ordinal)
	if o.rolls() && ordinal < o.partition() {
		revision = o.current
	}
	template, err := templateOf(revision)
	if err != nil {
		return err
	}
	pod := newPod(o.set, statefulSetKind, template, map[string]string{
		appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: strconv.Itoa(ordinal), appsv1.StatefulSetRevisionLabel: revision.Name,
	})
	pod.Name, pod.Spec.Hostname, pod.Spec.Subdomain = name, name, o.set.Spec.ServiceName
	var volumes []corev1.Volume
	for _, claim := range o.set.Spec.VolumeClaimTemplates {
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + name}
		volumes = append(volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}})
		pod.Spec.Volumes = where(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name != claim.Name })
	}
	pod.Spec.Volumes = append(volumes, pod.Spec.Volumes...)
	if err := o.ensureClaims(ctx, pod, true); err != nil {
		return err
	}
	return o.Create(ctx, pod)
}

// ensureClaims gives a Pod's claims the owner that the retention policy asks for, which is how they get deleted.
func (o *ordinals) ensureClaims(ctx context.Context, pod *corev1.Pod, create bool) error {
	var owner []metav1.OwnerReference
	switch policy := o.set.Spec.PersistentVolumeClaimRetentionPolicy; {
	case policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType && !o.isWanted(o.ordinalOf(pod)):
		owner = controllerRef(pod, corev1.SchemeGroupVersion.WithKind("Pod"))
	case policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType:
		owner = controllerRef(o.set, statefulSetKind)
	}
	for _, template := range o.set.Spec.VolumeClaimTemplates {
		claim, key := &corev1.PersistentVolumeClaim{}, client.ObjectKey{Namespace: pod.Namespace, Name: template.Name + "-" + pod.Name}
		err := o.Get(ctx, key, claim)
		others := where(claim.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID != o.set.UID && ref.UID != pod.UID })
		switch refs := append(others, owner...); {
		case apierrors.IsNotFound(err) && create:
			claim = template.DeepCopy()
			claim.Namespace, claim.Name, claim.OwnerReferences = key.Namespace, key.Name, owner
			claim.Labels = labels.Merge(claim.Labels, o.set.Spec.Selector.MatchLabels)
			err = o.Create(ctx, claim)
		case err != nil:
		case create && (isDeleted(claim) || slices.ContainsFunc(others, func(ref metav1.OwnerReference) bool { return ref.Kind == "Pod" })):
			err = fmt.Errorf("the claim %s is being deleted", claim.Name)
		case !slices.ContainsFunc(others, func(ref metav1.OwnerReference) bool { return ptr.Deref(ref.Controller, false) }) && !equality.Semantic.DeepEqual(refs, claim.OwnerReferences):
			claim.OwnerReferences = refs
			err = o.Update(ctx, claim)
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
