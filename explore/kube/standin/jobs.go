package standin

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Jobs stands in for the Job controller. It follows parallelism, completions, completionMode,
// backoffLimit and suspend, and retries a failed Pod at once. It counts the Pods that exist, so it
// forgets one that is deleted after it has ended. Deadlines, TTLs and policies have no effect.
type Jobs struct{}

// SetupWithManager registers the controller "standin-job".
func (Jobs) SetupWithManager(mgr manager.Manager) error {
	if host, ok := mgr.(host); ok {
		return host.AddStandIn(Jobs{}.SetupWithManager)
	}
	return register(mgr, "job", &batchv1.Job{}, syncJob)
}

func syncJob(ctx context.Context, w workload[*batchv1.Job]) error {
	job, status := w.owner, &w.owner.Status
	if hasCondition(job, batchv1.JobComplete) || hasCondition(job, batchv1.JobFailed) {
		return nil
	}
	status.Succeeded = w.count(func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded })
	status.Failed = w.count(func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodFailed })
	status.Active = w.count(isActive)
	status.Ready = ptr.To(w.count(func(pod *corev1.Pod) bool { return isActive(pod) && isReady(pod) }))

	wanted := *job.Spec.Parallelism
	if job.Spec.Completions != nil {
		wanted = min(wanted, *job.Spec.Completions-status.Succeeded)
	} else if status.Succeeded > 0 {
		wanted = min(wanted, status.Active) // a work queue: after one success, the rest only finish
	}
	switch {
	case status.Failed > *job.Spec.BackoffLimit:
		wanted = 0
		setCondition(job, batchv1.JobFailureTarget, true, batchv1.JobReasonBackoffLimitExceeded)
		setCondition(job, batchv1.JobFailed, true, batchv1.JobReasonBackoffLimitExceeded)
	case status.Succeeded >= ptr.Deref(job.Spec.Completions, 1) && status.Active == 0:
		setCondition(job, batchv1.JobSuccessCriteriaMet, true, batchv1.JobReasonCompletionsReached)
		setCondition(job, batchv1.JobComplete, true, batchv1.JobReasonCompletionsReached)
		status.CompletionTime = ptr.To(metav1.Now())
	case *job.Spec.Suspend:
		wanted, status.StartTime = 0, nil
		setCondition(job, batchv1.JobSuspended, true, "JobSuspended")
	case hasCondition(job, batchv1.JobSuspended):
		setCondition(job, batchv1.JobSuspended, false, "JobResumed")
	}
	if status.StartTime == nil && !*job.Spec.Suspend {
		status.StartTime = ptr.To(metav1.Now())
	}
	return scaleJob(ctx, w, max(wanted, 0))
}

func scaleJob(ctx context.Context, w workload[*batchv1.Job], wanted int32) error {
	job, status := w.owner, &w.owner.Status
	taken := map[string]bool{}
	for i := range w.pods {
		switch pod := &w.pods[i]; {
		case isActive(pod) && status.Active > wanted:
			if err := w.deletePod(ctx, pod); err != nil {
				return err
			}
			if status.Active--; isReady(pod) {
				*status.Ready--
			}
		case isActive(pod), pod.Status.Phase == corev1.PodSucceeded:
			taken[pod.Annotations[batchv1.JobCompletionIndexAnnotation]] = true
		}
	}
	for index := 0; status.Active < wanted; index++ {
		if taken[strconv.Itoa(index)] {
			continue
		}
		pod, err := w.newPod(&job.Spec.Template, nil)
		if err != nil {
			return err
		}
		pod.GenerateName = job.Name + "-"
		if *job.Spec.CompletionMode == batchv1.IndexedCompletion {
			pod.Spec.Hostname = fmt.Sprintf("%s-%d", job.Name, index)
			pod.GenerateName = pod.Spec.Hostname + "-"
			metav1.SetMetaDataLabel(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
		}
		if err := w.Create(ctx, pod); err != nil {
			return err
		}
		status.Active++
	}
	return nil
}

func hasCondition(job *batchv1.Job, kind batchv1.JobConditionType) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == kind && c.Status == corev1.ConditionTrue
	})
}

func setCondition(job *batchv1.Job, kind batchv1.JobConditionType, holds bool, reason string) {
	if hasCondition(job, kind) != holds {
		others := slices.DeleteFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == kind })
		job.Status.Conditions = append(others, batchv1.JobCondition{Type: kind, Status: conditionStatus(holds), Reason: reason, LastTransitionTime: metav1.Now()})
	}
}
