package standin

import (
	"cmp"
	"context"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Jobs stands in for the Job controller. It follows parallelism, completions, completionMode,
// backoffLimit, suspend, podReplacementPolicy, activeDeadlineSeconds and ttlSecondsAfterFinished,
// and replaces a failed Pod at once. It gives up, with an error, where a podFailurePolicy, a
// successPolicy or a backoffLimitPerIndex would decide.
type Jobs struct{}

var jobKind = batchv1.SchemeGroupVersion.WithKind("Job")

// SetupWithManager registers the controller "standin-job".
func (Jobs) SetupWithManager(mgr manager.Manager) error {
	return register(mgr, func(mgr manager.Manager) error {
		pods, err := newOwnership(mgr, jobKind, &corev1.Pod{}, &corev1.PodList{})
		if err != nil {
			return err
		}
		// The finalizer of a Pod that has lost its Job is removed under the Pod's own name.
		strays := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, pod client.Object) []reconcile.Request {
			if !isTracked(pod.(*corev1.Pod)) || metav1.GetControllerOfNoCopy(pod) != nil {
				return nil
			}
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: strayPrefix + pod.GetName()}}}
		})
		return builder.ControllerManagedBy(mgr).Named("standin-job").
			For(&batchv1.Job{}, specChanged).Owns(&corev1.Pod{}).Watches(&corev1.Pod{}, strays).
			Complete(jobs{pods})
	})
}

const strayPrefix = "pod:"

type jobs struct{ ownership[*corev1.Pod] }

// A Pod keeps a finalizer until it has been counted, so that deleting it loses nothing.
func isTracked(pod *corev1.Pod) bool {
	return controllerutil.ContainsFinalizer(pod, batchv1.JobTrackingFinalizer)
}

func (r jobs) untrack(ctx context.Context, pods ...*corev1.Pod) error {
	for _, pod := range pods {
		if controllerutil.RemoveFinalizer(pod, batchv1.JobTrackingFinalizer) {
			if err := r.Update(ctx, pod); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

func (r jobs) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if name, isStray := strings.CutPrefix(req.Name, strayPrefix); isStray {
		pod := &corev1.Pod{}
		if err := r.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: name}, pod); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		return reconcile.Result{}, r.untrack(ctx, pod)
	}
	job := &batchv1.Job{}
	if err := r.Get(ctx, req.NamespacedName, job); client.IgnoreNotFound(err) != nil || ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return reconcile.Result{}, err
	}
	pods, err := r.controlledBy(ctx, req.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	counts := func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, job) && !isDeleted(job) && !isOver(job) }
	if err := r.untrack(ctx, where(pods, func(pod *corev1.Pod) bool { return !counts(pod) })...); err != nil || job.UID == "" || isDeleted(job) {
		return reconcile.Result{}, err
	}
	if before := job.DeepCopy(); !isOver(job) {
		err := (&jobRun{r, job, where(pods, counts)}).step(ctx)
		if err = cmp.Or(saveStatus(ctx, r, before, job), err); err != nil {
			return reconcile.Result{}, err
		}
	}
	return r.expire(ctx, job)
}

// expire waits for the deadline of a Job that runs, and deletes one whose time to live has passed.
func (r jobs) expire(ctx context.Context, job *batchv1.Job) (reconcile.Result, error) {
	if !isOver(job) {
		left, _ := untilDeadline(job)
		return reconcile.Result{RequeueAfter: max(left, 0)}, nil
	}
	ttl := job.Spec.TTLSecondsAfterFinished
	if ttl == nil {
		return reconcile.Result{}, nil
	}
	ended := cmp.Or(condition(job, batchv1.JobComplete), condition(job, batchv1.JobFailed)).LastTransitionTime
	if left := time.Until(ended.Add(time.Duration(*ttl) * time.Second)); left > 0 {
		return reconcile.Result{RequeueAfter: left}, nil
	}
	return reconcile.Result{}, client.IgnoreNotFound(r.Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationForeground)))
}

func untilDeadline(job *batchv1.Job) (left time.Duration, has bool) {
	if job.Spec.ActiveDeadlineSeconds == nil || job.Status.StartTime == nil || *job.Spec.Suspend {
		return 0, false
	}
	return time.Until(job.Status.StartTime.Add(time.Duration(*job.Spec.ActiveDeadlineSeconds) * time.Second)), true
}

func isOver(job *batchv1.Job) bool {
	return condition(job, batchv1.JobComplete) != nil || condition(job, batchv1.JobFailed) != nil
}

// condition returns nil unless it holds.
func condition(job *batchv1.Job, kind batchv1.JobConditionType) *batchv1.JobCondition {
	for i, c := range job.Status.Conditions {
		if c.Type == kind && c.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

func setCondition(job *batchv1.Job, kind batchv1.JobConditionType, holds bool, reason string) {
	if (condition(job, kind) != nil) != holds {
		others := where(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type != kind })
		job.Status.Conditions = append(others, batchv1.JobCondition{Type: kind, Status: conditionStatus(holds), Reason: reason, LastTransitionTime: metav1.Now()})
	}
}
