package apiserver

import (
	"cmp"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// bind gives a Pod its node.
func (r *request) bind() error {
	var binding corev1.Binding
	if err := r.decodeBody(&binding); err != nil {
		return err
	}
	if binding.Target.Name == "" {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Binding"}, r.key.Name, field.ErrorList{field.Required(field.NewPath("target", "name"), "")})
	}
	old, err := r.existing()
	if err != nil {
		return err
	}
	switch pod := must(old.Typed()).(*corev1.Pod); {
	case binding.UID != "" && binding.UID != pod.UID:
		return r.conflict("the uid %s is not that of the stored object", binding.UID)
	case pod.DeletionTimestamp != nil, pod.Spec.NodeName != "", len(pod.Spec.SchedulingGates) > 0:
		return r.conflict("the Pod is being deleted, has a node, or has scheduling gates")
	}
	rewrite(r, old, func(pod *corev1.Pod) {
		pod.Spec.NodeName = binding.Target.Name
		r.setCondition(pod, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue})
	})
	return nil
}

func (r *request) setCondition(pod *corev1.Pod, condition corev1.PodCondition) {
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type && c.Status == condition.Status }) {
		return
	}
	condition.LastTransitionTime = r.now()
	others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type })
	pod.Status.Conditions = append(others, condition)
}

// evict deletes a Pod if its PodDisruptionBudget allows that.
func (r *request) evict() error {
	var eviction policyv1.Eviction
	if err := r.decodeBody(&eviction); err != nil {
		return err
	}
	options := cmp.Or(eviction.DeleteOptions, &metav1.DeleteOptions{})
	if r.dryRun = r.dryRun || len(options.DryRun) > 0; r.dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	old, err := r.existing()
	if err != nil {
		return err
	}
	if err := r.checkPreconditions(old, options.Preconditions); err != nil {
		return err
	}
	options.Preconditions = nil
	pod := must(old.Typed()).(*corev1.Pod)
	if phase := pod.Status.Phase; pod.DeletionTimestamp == nil && phase != corev1.PodPending && phase != corev1.PodSucceeded && phase != corev1.PodFailed {
		if err := r.spendBudget(pod); err != nil {
			return err
		}
	}
	old = rewrite(r, old, func(pod *corev1.Pod) {
		r.setCondition(pod, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting",
		})
	})
	_, err = r.delete(old, options)
	return err
}

func (r *request) spendBudget(pod *corev1.Pod) error {
	q := &Query{Kind: schema.GroupKind{Group: policyv1.GroupName, Kind: "PodDisruptionBudget"}, Namespace: pod.Namespace}
	budgets := slices.DeleteFunc(slices.Clone(r.Store.List(q)), func(o *Object) bool {
		selector, err := metav1.LabelSelectorAsSelector(must(o.Typed()).(*policyv1.PodDisruptionBudget).Spec.Selector)
		return err != nil || !selector.Matches(labels.Set(pod.Labels))
	})
	if len(budgets) == 0 {
		return nil
	}
	if len(budgets) > 1 {
		return statusError(http.StatusInternalServerError, "", "the Pod has more than one PodDisruptionBudget, which eviction does not support")
	}
	old := r.Store.Get(budgets[0].Key()) // Storage is promised a Get before each write.
	budget := must(old.Typed()).(*policyv1.PodDisruptionBudget)
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	switch status := budget.Status; {
	case !ready && ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow,
		!ready && status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0:
		return nil
	case status.ObservedGeneration < budget.Generation, status.DisruptionsAllowed <= 0:
		err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", 0)
		err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: "The disruption budget " + budget.Name + " allows no disruption"}}
		return err
	}
	rewrite(r, old, func(budget *policyv1.PodDisruptionBudget) {
		budget.Status.DisruptionsAllowed--
		if budget.Status.DisruptedPods == nil {
			budget.Status.DisruptedPods = map[string]metav1.Time{}
		}
		budget.Status.DisruptedPods[pod.Name] = r.now()
	})
	return nil
}
