package builtin

import (
	"math"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func init() {
	const counts = "replicas minReadySeconds revisionHistoryLimit"
	fields[appsv1.ReplicaSetSpec](rules{"replicas minReadySeconds": nonNegative})
	check(func(c *checker, s *appsv1.ReplicaSetSpec) { checkLongRunning(c, s.Selector, &s.Template) })
	checkUpdate(func(c *checker, was, now *appsv1.ReplicaSet) {
		c.frozen("spec.selector", was.Spec.Selector, now.Spec.Selector)
	})

	fields[appsv1.DeploymentSpec](rules{counts: nonNegative})
	fields[appsv1.DeploymentStrategy](rules{"type": oneOf("Recreate RollingUpdate")})
	fields[appsv1.RollingUpdateDeployment](rules{"maxUnavailable": amount(100), "maxSurge": amount(math.MaxInt)})
	check(func(c *checker, s *appsv1.DeploymentSpec) {
		checkLongRunning(c, s.Selector, &s.Template)
		c.refuseIf(*s.ProgressDeadlineSeconds <= s.MinReadySeconds, "progressDeadlineSeconds", "must be above minReadySeconds")
		if rolling := s.Strategy.RollingUpdate; rolling != nil {
			c.refuseIf(s.Strategy.Type == appsv1.RecreateDeploymentStrategyType, "strategy.rollingUpdate", "may not be set if the type is Recreate")
			c.refuseIf(isNone(rolling.MaxSurge) && isNone(rolling.MaxUnavailable), "strategy.rollingUpdate", "maxSurge and maxUnavailable may not both be 0")
		}
	})
	checkUpdate(func(c *checker, was, now *appsv1.Deployment) {
		c.frozen("spec.selector", was.Spec.Selector, now.Spec.Selector)
	})

	fields[appsv1.DaemonSetSpec](rules{"minReadySeconds revisionHistoryLimit": nonNegative})
	fields[appsv1.DaemonSetUpdateStrategy](rules{"type": oneOf("OnDelete RollingUpdate")})
	check(func(c *checker, s *appsv1.DaemonSetSpec) {
		checkLongRunning(c, s.Selector, &s.Template)
		if rolling := s.UpdateStrategy.RollingUpdate; s.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
			c.apply("updateStrategy.rollingUpdate", []*intstr.IntOrString{rolling.MaxSurge, rolling.MaxUnavailable}, each(amount(100)))
			c.refuseIf(isNone(rolling.MaxSurge) == isNone(rolling.MaxUnavailable), "updateStrategy.rollingUpdate", "exactly one of maxSurge and maxUnavailable must be 0")
		}
	})
	checkUpdate(func(c *checker, was, now *appsv1.DaemonSet) {
		c.frozen("spec.selector", was.Spec.Selector, now.Spec.Selector)
	})

	fields[appsv1.StatefulSetSpec](rules{"replicas minReadySeconds": nonNegative, "podManagementPolicy": oneOf("OrderedReady Parallel"), "serviceName": dnsLabel})
	fields[appsv1.StatefulSetUpdateStrategy](rules{"type": oneOf("OnDelete RollingUpdate")})
	fields[appsv1.RollingUpdateStatefulSetStrategy](rules{"partition": nonNegative})
	fields[appsv1.StatefulSetOrdinals](rules{"start": nonNegative})
	fields[appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy](rules{"whenDeleted whenScaled": oneOf("Retain Delete")})
	check(func(c *checker, s *appsv1.StatefulSetSpec) {
		checkLongRunning(c, s.Selector, &s.Template)
		c.refuseIf(s.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType && s.UpdateStrategy.RollingUpdate != nil, "updateStrategy.rollingUpdate", "may not be set if the type is OnDelete")
		c.inStatefulSet = true
		for i := range s.VolumeClaimTemplates {
			c.claims = append(c.claims, s.VolumeClaimTemplates[i].Name)
		}
	})
	checkUpdate(func(c *checker, before, after *appsv1.StatefulSet) {
		was, now := &before.Spec, &after.Spec
		c.frozen("spec.selector", was.Selector, now.Selector)
		c.frozen("spec.serviceName", was.ServiceName, now.ServiceName)
		c.frozen("spec.volumeClaimTemplates", was.VolumeClaimTemplates, now.VolumeClaimTemplates)
		c.frozen("spec.podManagementPolicy", was.PodManagementPolicy, now.PodManagementPolicy)
	})

	fields[appsv1.ControllerRevision](rules{"revision": nonNegative, "data": required})
	checkUpdate(func(c *checker, was, now *appsv1.ControllerRevision) { c.frozen("data", was.Data, now.Data) })

	fields[policyv1.PodDisruptionBudgetSpec](rules{"minAvailable maxUnavailable": amount(100), "unhealthyPodEvictionPolicy": oneOf("IfHealthyBudget AlwaysAllow")})
	check(func(c *checker, s *policyv1.PodDisruptionBudgetSpec) {
		c.refuseIf(s.MinAvailable != nil && s.MaxUnavailable != nil, "", "minAvailable and maxUnavailable cannot both be set")
	})

	fields[autoscalingv2.HorizontalPodAutoscalerSpec](rules{"minReplicas": positive, "maxReplicas": need(positive)})
	fields[autoscalingv2.CrossVersionObjectReference](rules{"kind name": need(segment)})
	fields[autoscalingv2.MetricSpec](rules{"type": need(oneOf("Resource ContainerResource Pods Object External"))})
	union[autoscalingv2.MetricSpec]()
	fields[autoscalingv2.ResourceMetricSource](rules{"name": required})
	fields[autoscalingv2.MetricTarget](rules{"type": need(oneOf("Utilization Value AverageValue")), "averageUtilization": positive})
	check(func(c *checker, t *autoscalingv2.MetricTarget) {
		c.refuseIf(t.Value == nil && t.AverageValue == nil && t.AverageUtilization == nil, "", "needs a value")
	})
	check(func(c *checker, s *autoscalingv2.HorizontalPodAutoscalerSpec) {
		c.refuseIf(s.MaxReplicas < *s.MinReplicas, "maxReplicas", "must not be below minReplicas")
	})
}

// checkLongRunning checks what the workloads whose Pods never end have in common.
func checkLongRunning(c *checker, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	c.refuseIf(selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0, "selector", "must not be empty")
	checkSelects(c, selector, template)
	c.apply("template.spec.restartPolicy", template.Spec.RestartPolicy, oneOf("Always"))
	c.apply("template.spec.activeDeadlineSeconds", template.Spec.ActiveDeadlineSeconds, forbidden)
}

func checkSelects(c *checker, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if selector == nil {
		c.refuse("selector", "a value is required")
	} else if selects, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		c.refuseIf(!selects.Matches(labels.Set(template.Labels)), "template.metadata.labels", "`selector` does not match template `labels`")
	}
}
