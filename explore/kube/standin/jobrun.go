package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A jobRun is one reconcile of a Job that is not over.
type jobRun struct {
	jobs
	job  *batchv1.Job
	pods []*corev1.Pod
}

func (r *jobRun) isIndexed() bool { return *r.job.Spec.CompletionMode == batchv1.IndexedCompletion }

func indexOf(pod *corev1.Pod) int {
	index, _ := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	return index
}

func isTerminating(pod *corev1.Pod) bool { return isDeleted(pod) && !isFinished(pod) }

func (r *jobRun) step(ctx context.Context) error {
	job, spec, status := r.job, &r.job.Spec, &r.job.Status
	if err := r.countEnded(ctx); err != nil {
		return err
	}
	active := where(r.pods, isActive)
	wanted := *spec.Parallelism
	if spec.Completions != nil {
		wanted = max(min(wanted, *spec.Completions-status.Succeeded), 0)
	} else if status.Succeeded > 0 {
		wanted = min(wanted, int32(len(active))) // a work queue: after one success, the rest only finish
	}
	switch left, hasDeadline := untilDeadline(job); {
	case condition(job, batchv1.JobFailureTarget) != nil, condition(job, batchv1.JobSuccessCriteriaMet) != nil:
	case status.Failed > *spec.BackoffLimit:
		setCondition(job, batchv1.JobFailureTarget, true, batchv1.JobReasonBackoffLimitExceeded)
	case hasDeadline && left <= 0:
		setCondition(job, batchv1.JobFailureTarget, true, batchv1.JobReasonDeadlineExceeded)
	case status.Succeeded >= ptr.Deref(spec.Completions, 1) && len(active) == 0:
		setCondition(job, batchv1.JobSuccessCriteriaMet, true, batchv1.JobReasonCompletionsReached)
	case *spec.Suspend:
		wanted = 0
		setCondition(job, batchv1.JobSuspended, true, "JobSuspended")
	case status.StartTime == nil || condition(job, batchv1.JobSuspended) != nil:
		status.StartTime = ptr.To(metav1.Now())
		setCondition(job, batchv1.JobSuspended, false, "JobResumed")
	}
	failing, succeeding := condition(job, batchv1.JobFailureTarget), condition(job, batchv1.JobSuccessCriteriaMet)
	if failing != nil || succeeding != nil {
		wanted = 0
	}

	slices.SortStableFunc(active, leastUsefulFirst)
	surplus := active[:max(len(active)-int(wanted), 0)]
	for _, pod := range surplus {
		if failing != nil {
			status.Failed++
		}
		if err := cmp.Or(r.untrack(ctx, pod), remove(ctx, r, pod)); err != nil {
			return err
		}
	}
	active = active[len(surplus):]
	status.Active, status.Ready = int32(len(active)), ptr.To(count(active, isReady))
	status.Terminating = ptr.To(count(r.pods, isTerminating) + int32(len(surplus)))
	switch {
	case *status.Terminating > 0 && (wanted == 0 || *spec.PodReplacementPolicy == batchv1.Failed):
		return r.createPods(ctx, wanted-*status.Terminating)
	case failing != nil:
		setCondition(job, batchv1.JobFailed, true, failing.Reason)
	case succeeding != nil:
		status.CompletionTime = ptr.To(metav1.Now())
		setCondition(job, batchv1.JobComplete, true, succeeding.Reason)
	}
	return r.createPods(ctx, wanted)
}

// countEnded adds the Pods that have ended to the status. One that is deleted while it runs has failed.
func (r *jobRun) countEnded(ctx context.Context) error {
	spec, status := &r.job.Spec, &r.job.Status
	for _, pod := range r.pods {
		succeeded := pod.Status.Phase == corev1.PodSucceeded
		if !isTracked(pod) || isActive(pod) || isTerminating(pod) && *spec.PodReplacementPolicy == batchv1.Failed {
			continue
		}
		if succeeded && spec.SuccessPolicy != nil || !succeeded && (spec.PodFailurePolicy != nil || spec.BackoffLimitPerIndex != nil) {
			return reconcile.TerminalError(errors.New("the stand-in for Jobs follows no podFailurePolicy, successPolicy or backoffLimitPerIndex"))
		}
		if err := r.untrack(ctx, pod); err != nil {
			return err
		}
		switch {
		case !succeeded:
			status.Failed++
		case r.isIndexed():
			done := parseIndexes(status.CompletedIndexes).Insert(indexOf(pod))
			status.Succeeded, status.CompletedIndexes = int32(done.Len()), formatIndexes(sets.List(done))
		default:
			status.Succeeded++
		}
	}
	return nil
}

func (r *jobRun) createPods(ctx context.Context, wanted int32) error {
	job, taken := r.job, parseIndexes(r.job.Status.CompletedIndexes)
	for _, pod := range where(r.pods, isTracked) {
		taken.Insert(indexOf(pod))
	}
	for index := 0; job.Status.Active < wanted; index++ {
		pod := newPod(job, jobKind, &job.Spec.Template, nil)
		pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
		if r.isIndexed() {
			if taken.Has(index) {
				continue
			}
			pod.Spec.Hostname = fmt.Sprintf("%s-%d", job.Name, index)
			pod.GenerateName = pod.Spec.Hostname + "-"
			metav1.SetMetaDataLabel(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
		}
		if err := r.Create(ctx, pod); err != nil {
			return err
		}
		job.Status.Active++
	}
	return nil
}

// parseIndexes reads a list such as "0,2-4".
func parseIndexes(text string) sets.Set[int] {
	indexes := sets.New[int]()
	for item := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(item, "-")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		for index := first; err == nil && index <= last; index++ {
			indexes.Insert(index)
		}
	}
	return indexes
}

// formatIndexes writes three or more in a row as a range.
func formatIndexes(sorted []int) string {
	var items []string
	for len(sorted) > 0 {
		n := 1
		for n < len(sorted) && sorted[n] == sorted[0]+n {
			n++
		}
		if n < 3 {
			items, sorted = append(items, strconv.Itoa(sorted[0])), sorted[1:]
		} else {
			items, sorted = append(items, fmt.Sprint(sorted[0], "-", sorted[n-1])), sorted[n:]
		}
	}
	return strings.Join(items, ",")
}
