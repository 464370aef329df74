package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Deployments stands in for the Deployment and ReplicaSet controllers. It keeps a ReplicaSet for
// each revision, and follows both strategies, maxSurge, maxUnavailable, paused and
// revisionHistoryLimit. minReadySeconds and progressDeadlineSeconds have no effect.
type Deployments struct{}

var deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment")

const (
	revisionKey = "deployment.kubernetes.io/revision"
	desiredKey  = "deployment.kubernetes.io/desired-replicas"
	mostKey     = "deployment.kubernetes.io/max-replicas"
)

// SetupWithManager registers the controllers "standin-deployment" and "standin-replicaset".
func (Deployments) SetupWithManager(mgr manager.Manager) error {
	return register(mgr, func(mgr manager.Manager) error {
		sets, err := newOwnership(mgr, deploymentKind, &appsv1.ReplicaSet{}, &appsv1.ReplicaSetList{})
		if err != nil {
			return err
		}
		r := deployments{sets}
		// Only the strategy Recreate waits for Pods, until they have gone or ended.
		gone := predicate.Funcs{
			CreateFunc: func(event.CreateEvent) bool { return false },
			UpdateFunc: func(e event.UpdateEvent) bool { return isFinished(e.ObjectNew.(*corev1.Pod)) },
		}
		return errors.Join(setUpReplicaSets(mgr), builder.ControllerManagedBy(mgr).Named("standin-deployment").
			For(&appsv1.Deployment{}, specChanged).
			Watches(&appsv1.ReplicaSet{}, wake(sets, deploymentKind, &appsv1.DeploymentList{}, func(d *appsv1.Deployment) *metav1.LabelSelector { return d.Spec.Selector })).
			Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(r.recreating), builder.WithPredicates(gone)).
			Complete(reconcile.AsReconciler(sets, r)))
	})
}

type deployments struct{ ownership[*appsv1.ReplicaSet] }

// recreating returns the Deployment of a Pod, if its strategy is Recreate.
func (r deployments) recreating(ctx context.Context, pod client.Object) []reconcile.Request {
	set, d := &appsv1.ReplicaSet{}, &appsv1.Deployment{}
	controls := func(owner, child client.Object, kind string) bool {
		ref := metav1.GetControllerOfNoCopy(child)
		return ref != nil && ref.Kind == kind && r.Get(ctx, client.ObjectKey{Namespace: pod.GetNamespace(), Name: ref.Name}, owner) == nil
	}
	if !controls(set, pod, replicaSetKind.Kind) || !controls(d, set, deploymentKind.Kind) || d.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(d)}}
}

// A rollout is one reconcile of a Deployment.
type rollout struct {
	client.Client
	*appsv1.Deployment
	// newest has the Deployment's template, and may be nil. The rest are old, oldest first.
	newest *appsv1.ReplicaSet
	old    []*appsv1.ReplicaSet
}

func (r deployments) Reconcile(ctx context.Context, d *appsv1.Deployment) (reconcile.Result, error) {
	sets, err := r.claim(ctx, d, d.Spec.Selector, nil)
	if err != nil {
		return reconcile.Result{}, err
	}
	slices.SortStableFunc(sets, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(number(a, revisionKey), number(b, revisionKey)) })
	before, o := d.DeepCopy(), &rollout{Client: r, Deployment: d, old: sets}
	if i := slices.IndexFunc(sets, o.hasTemplate); i >= 0 {
		o.newest = sets[i]
		o.old = slices.Delete(sets, i, i+1)
	}
	if !isDeleted(d) {
		if err := o.step(ctx); err != nil {
			return reconcile.Result{}, err
		}
	}
	o.setStatus()
	return reconcile.Result{}, saveStatus(ctx, r, before, d)
}

func (o *rollout) step(ctx context.Context) (err error) {
	if err := o.promoteNewest(ctx); err != nil {
		return err
	}
	switch resized := func(s *appsv1.ReplicaSet) bool {
		return size(s) > 0 && s.Annotations[desiredKey] != "" && number(s, desiredKey) != *o.Spec.Replicas
	}; {
	case o.Spec.Paused || slices.ContainsFunc(o.all(), resized):
		err = o.resize(ctx)
	case o.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		err = o.recreate(ctx)
	default:
		err = o.roll(ctx)
	}
	if err != nil || !o.Spec.Paused && !o.isComplete() {
		return err
	}
	for _, set := range o.old[:max(len(o.old)-int(*o.Spec.RevisionHistoryLimit), 0)] {
		if size(set) == 0 && set.Status.Replicas == 0 && set.Status.ObservedGeneration >= set.Generation {
			err = cmp.Or(err, remove(ctx, o.Client, set))
		}
	}
	return err
}

func (o *rollout) hasTemplate(set *appsv1.ReplicaSet) bool {
	template := set.Spec.Template.DeepCopy()
	delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return equality.Semantic.DeepEqual(template, &o.Spec.Template)
}

func (o *rollout) all() []*appsv1.ReplicaSet {
	if o.newest == nil {
		return slices.Clone(o.old)
	}
	return append(slices.Clone(o.old), o.newest)
}

// annotate gives the newest ReplicaSet the Deployment's annotations, and both the highest revision.
func (o *rollout) annotate() {
	revision := max(number(o.newest, revisionKey), 1)
	if len(o.old) > 0 {
		revision = max(revision, number(o.old[len(o.old)-1], revisionKey)+1)
	}
	metav1.SetMetaDataAnnotation(&o.ObjectMeta, revisionKey, fmt.Sprint(revision))
	for key, value := range o.Annotations {
		if key != corev1.LastAppliedConfigAnnotation && key != desiredKey && key != mostKey {
			metav1.SetMetaDataAnnotation(&o.newest.ObjectMeta, key, value)
		}
	}
}

func (o *rollout) promoteNewest(ctx context.Context) error {
	if o.newest == nil {
		return nil
	}
	before := maps.Clone(o.newest.Annotations)
	if o.annotate(); maps.Equal(before, o.newest.Annotations) {
		return nil
	}
	return o.Update(ctx, o.newest)
}

func (o *rollout) createNewest(ctx context.Context, replicas int32) error {
	hash := labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: templateHash(&o.Spec.Template)}
	spec := appsv1.ReplicaSetSpec{Replicas: &replicas, MinReadySeconds: o.Spec.MinReadySeconds, Selector: o.Spec.Selector.DeepCopy(), Template: *o.Spec.Template.DeepCopy()}
	spec.Selector.MatchLabels, spec.Template.Labels = labels.Merge(spec.Selector.MatchLabels, hash), labels.Merge(spec.Template.Labels, hash)
	o.newest = &appsv1.ReplicaSet{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: o.Namespace, Name: o.Name + "-" + hash[appsv1.DefaultDeploymentUniqueLabelKey], Labels: spec.Template.Labels,
		Annotations: o.sizeAnnotations(), OwnerReferences: controllerRef(o.Deployment, deploymentKind),
	}}
	o.annotate()
	return o.Create(ctx, o.newest)
}

func (o *rollout) isComplete() bool {
	wanted, all := *o.Spec.Replicas, o.all()
	return o.newest != nil && o.newest.Status.Replicas == wanted && sum(all, running) == wanted && sum(all, available) == wanted
}

func (o *rollout) setStatus() {
	all, status := o.all(), &o.Deployment.Status
	status.ObservedGeneration, status.Replicas, status.UpdatedReplicas = o.Generation, sum(all, running), 0
	status.ReadyReplicas, status.AvailableReplicas = sum(all, func(s *appsv1.ReplicaSet) int32 { return s.Status.ReadyReplicas }), sum(all, available)
	status.UnavailableReplicas = max(sum(all, size)-status.AvailableReplicas, 0)
	if o.newest != nil {
		status.UpdatedReplicas = running(o.newest)
	}
	availability := appsv1.DeploymentCondition{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable"}
	if _, unavailable := o.limits(); status.AvailableReplicas < *o.Spec.Replicas-unavailable {
		availability.Status, availability.Reason = corev1.ConditionFalse, "MinimumReplicasUnavailable"
	}
	const done = "NewReplicaSetAvailable"
	progress := appsv1.DeploymentCondition{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "ReplicaSetUpdated"}
	// A rollout that is done stays done when Pods are lost or added.
	wasDone := slices.ContainsFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == done })
	if o.Spec.Paused {
		progress.Status, progress.Reason = corev1.ConditionUnknown, "DeploymentPaused"
	} else if o.isComplete() || wasDone && status.Replicas == status.UpdatedReplicas && o.newest != nil && o.newest.Status.ObservedGeneration > 0 {
		progress.Reason = done
	}
	status.Conditions = []appsv1.DeploymentCondition{availability, progress}
}

func size(s *appsv1.ReplicaSet) int32      { return *s.Spec.Replicas }
func running(s *appsv1.ReplicaSet) int32   { return s.Status.Replicas }
func available(s *appsv1.ReplicaSet) int32 { return s.Status.AvailableReplicas }

func sum(sets []*appsv1.ReplicaSet, of func(*appsv1.ReplicaSet) int32) (total int32) {
	for _, set := range sets {
		total += of(set)
	}
	return total
}

// number reads an annotation, or gives 0.
func number(set *appsv1.ReplicaSet, key string) int32 {
	n, _ := strconv.ParseInt(set.Annotations[key], 10, 32)
	return int32(n)
}
