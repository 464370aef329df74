package builtin

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func init() {
	fields[batchv1.JobSpec](rules{
		"parallelism completions activeDeadlineSeconds backoffLimit backoffLimitPerIndex maxFailedIndexes ttlSecondsAfterFinished": nonNegative,
		"completionMode": oneOf("NonIndexed Indexed"), "podReplacementPolicy": oneOf("TerminatingOrFailed Failed"), "managedBy": domainPath(63),
	})
	check(checkJobSpec)
	check(func(c *checker, job *batchv1.Job) {
		checkSelects(c, job.Spec.Selector, &job.Spec.Template)
		if c.old == nil && !*job.Spec.ManualSelector {
			generated := map[string]string{batchv1.ControllerUidLabel: string(job.UID)}
			c.refuseIf(!equality.Semantic.DeepEqual(job.Spec.Selector, &metav1.LabelSelector{MatchLabels: generated}) && !selectsOnlyGenerated(job), "spec.selector", "needs manualSelector")
		}
		if n := ptr.Deref(job.Spec.Completions, 0); isIndexed(&job.Spec) && n > 0 {
			c.apply("metadata.name", fmt.Sprint(job.Name, "-", n-1), dnsLabel)
		}
	})
	checkUpdate(checkJobUpdate)
	fields[batchv1.PodFailurePolicyRule](rules{"action": need(oneOf("FailJob FailIndex Ignore Count"))})
	fields[batchv1.PodFailurePolicyOnExitCodesRequirement](rules{"operator": need(oneOf("In NotIn")), "values": need(distinct())})
	fields[batchv1.PodFailurePolicyOnPodConditionsPattern](rules{"type": need(qualified), "status": oneOf("True False Unknown")})
	check(func(c *checker, r *batchv1.PodFailurePolicyRule) {
		c.refuseIf((r.OnExitCodes != nil) == (len(r.OnPodConditions) > 0), "", "exactly one of onExitCodes and onPodConditions must be set")
		if codes := r.OnExitCodes; codes != nil {
			c.refuseIf(!slices.IsSorted(codes.Values) || codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn && slices.Contains(codes.Values, 0), "onExitCodes.values", "must be sorted, and In must not have 0")
		}
	})
	fields[batchv1.SuccessPolicy](rules{"rules": required})

	fields[batchv1.CronJobSpec](rules{
		"schedule":          need(textThat(isSchedule, "must be a cron schedule")),
		"concurrencyPolicy": oneOf("Allow Forbid Replace"),
		"timeZone":          textThat(regexp.MustCompile(`^[A-Z][\w+-]{1,13}(/[\w+-]{1,14})*$`).MatchString, "must name a time zone"),
		"startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit": nonNegative,
	})
	check(func(c *checker, cron *batchv1.CronJob) {
		job := &cron.Spec.JobTemplate.Spec
		c.refuseIf(c.old == nil && len(cron.Name) > 52, "metadata.name", "must have no more than 52 characters")
		c.refuseIf(job.Selector != nil || ptr.Deref(job.ManualSelector, false), "spec.jobTemplate.spec.selector", "is always generated")
	})
}

func domainPath(most int) rule {
	return text(func(s string) []string {
		if problem := first(utilvalidation.IsDomainPrefixedPath(nil, s)); problem != "" || len(s) > most {
			return []string{cmp.Or(problem, "is too long")}
		}
		return nil
	})
}

func isIndexed(spec *batchv1.JobSpec) bool {
	return ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion
}

func selectsOnlyGenerated(job *batchv1.Job) bool {
	selector, err := metav1.LabelSelectorAsSelector(job.Spec.Selector)
	return err == nil && selector.Matches(labels.Set(jobLabels(job)))
}

func checkJobSpec(c *checker, spec *batchv1.JobSpec) {
	restart := spec.Template.Spec.RestartPolicy
	c.apply("template.spec.restartPolicy", restart, oneOf("OnFailure Never"))
	if isIndexed(spec) {
		c.apply("completions", spec.Completions, required)
		c.apply("parallelism", spec.Parallelism, between(0, 100_000))
		c.refuseIf(ptr.Deref(spec.MaxFailedIndexes, 0) > ptr.Deref(spec.Completions, 0), "maxFailedIndexes", "must not be above completions")
	} else {
		c.refuseIf(spec.BackoffLimitPerIndex != nil || spec.SuccessPolicy != nil, "completionMode", "must be Indexed for backoffLimitPerIndex or successPolicy")
	}
	c.refuseIf(spec.MaxFailedIndexes != nil && spec.BackoffLimitPerIndex == nil, "backoffLimitPerIndex", "is required for maxFailedIndexes")
	if spec.PodFailurePolicy != nil {
		c.refuseIf(restart != corev1.RestartPolicyNever, "template.spec.restartPolicy", "must be Never for a podFailurePolicy")
		c.apply("podReplacementPolicy", spec.PodReplacementPolicy, oneOf("Failed"))
		for _, r := range spec.PodFailurePolicy.Rules {
			c.refuseIf(r.Action == batchv1.PodFailurePolicyActionFailIndex && spec.BackoffLimitPerIndex == nil, "podFailurePolicy", "FailIndex needs backoffLimitPerIndex")
		}
	}
}

func checkJobUpdate(c *checker, before, after *batchv1.Job) {
	was, now := before.Spec.DeepCopy(), &after.Spec
	if *was.Suspend && before.Status.StartTime == nil {
		was, now := &was.Template, &now.Template
		was.Labels, was.Annotations, was.Spec.SchedulingGates = now.Labels, now.Annotations, now.Spec.SchedulingGates
		was.Spec.NodeSelector, was.Spec.Affinity, was.Spec.Tolerations = now.Spec.NodeSelector, now.Spec.Affinity, now.Spec.Tolerations
	}
	if !isIndexed(now) || !ptr.Equal(now.Completions, now.Parallelism) {
		c.frozen("spec.completions", was.Completions, now.Completions)
	}
	c.frozen("spec.template", was.Template, now.Template)
	c.frozen("spec.selector", was.Selector, now.Selector)
	c.frozen("spec.completionMode", was.CompletionMode, now.CompletionMode)
	c.frozen("spec.podFailurePolicy", was.PodFailurePolicy, now.PodFailurePolicy)
	c.frozen("spec.successPolicy", was.SuccessPolicy, now.SuccessPolicy)
	c.frozen("spec.backoffLimitPerIndex", was.BackoffLimitPerIndex, now.BackoffLimitPerIndex)
	c.frozen("spec.managedBy", was.ManagedBy, now.ManagedBy)
}

var (
	scheduleItem   = regexp.MustCompile(`^(?:[*?]|(\d+|[A-Za-z]{3})(?:-(\d+|[A-Za-z]{3}))?)(?:/0*[1-9]\d*)?$`)
	scheduleRanges = [][2]int{{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 6}}
)

// isSchedule lets any three letters pass as the name of a month or a day.
func isSchedule(schedule string) bool {
	if every, ok := strings.CutPrefix(schedule, "@every "); ok {
		_, err := time.ParseDuration(every)
		return err == nil
	}
	columns := strings.Fields(schedule)
	if len(columns) != len(scheduleRanges) {
		return slices.Contains(strings.Fields("@yearly @annually @monthly @weekly @daily @midnight @hourly"), schedule)
	}
	for i, column := range columns {
		for item := range strings.SplitSeq(column, ",") {
			bounds := scheduleItem.FindStringSubmatch(item)
			if bounds == nil || slices.ContainsFunc(bounds[1:], func(bound string) bool {
				n, err := strconv.Atoi(bound)
				return err == nil && (n < scheduleRanges[i][0] || n > scheduleRanges[i][1])
			}) {
				return false
			}
		}
	}
	return true
}

func jobLabels(job *batchv1.Job) map[string]string {
	uid := string(job.UID)
	return map[string]string{batchv1.ControllerUidLabel: uid, "controller-uid": uid, batchv1.JobNameLabel: job.Name, "job-name": job.Name}
}

// generateSelector ties a new Job to its Pods by its uid, unless its selector is manual.
func generateSelector(job *batchv1.Job) {
	if *job.Spec.ManualSelector {
		return
	}
	template := &job.Spec.Template
	// A Job with no labels shares those of its template, if that has any.
	shared := len(template.Labels) > 0 && maps.Equal(job.Labels, template.Labels)
	template.Labels = labels.Merge(jobLabels(job), template.Labels)
	orPointer(&job.Spec.Selector, metav1.LabelSelector{})
	job.Spec.Selector.MatchLabels = labels.Merge(labels.Set{batchv1.ControllerUidLabel: string(job.UID)}, job.Spec.Selector.MatchLabels)
	if shared || len(job.Labels) == 0 {
		job.Labels = template.Labels
	}
}
