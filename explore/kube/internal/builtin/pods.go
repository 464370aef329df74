package builtin

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func init() {
	fields[corev1.PodTemplateSpec](rules{"metadata": templateMetadata})
	fields[corev1.PodSpec](rules{
		"containers":                             required,
		"volumes resourceClaims schedulingGates": distinct("Name"),
		"restartPolicy":                          oneOf("Always OnFailure Never"),
		"dnsPolicy":                              oneOf("ClusterFirst ClusterFirstWithHostNet Default None"),
		"preemptionPolicy":                       oneOf("Never PreemptLowerPriority"),
		"activeDeadlineSeconds":                  between(1, math.MaxInt32),
		"nodeSelector":                           labelSet,
		"serviceAccountName nodeName priorityClassName runtimeClassName": subdomain,
		"topologySpreadConstraints":                                      distinct("TopologyKey", "WhenUnsatisfiable"),
	})
	check(checkPodSpec)
	check(func(c *checker, template *corev1.PodTemplateSpec) {
		c.apply("spec.ephemeralContainers", template.Spec.EphemeralContainers, forbidden)
	})
	check(func(c *checker, pod *corev1.Pod) {
		c.refuseIf(c.old == nil && len(pod.Spec.EphemeralContainers) > 0, "spec.ephemeralContainers", "cannot be set on create")
		c.refuseIf(c.old == nil && pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0, "spec.nodeName", "cannot be set while there are scheduling gates")
		for container := range containers(&pod.Spec) {
			c.refuseIf(container.Image != strings.TrimSpace(container.Image), "spec.containers", "an image must have no space around it")
		}
	})
	checkUpdate(checkPodUpdate)

	fields[corev1.PodSecurityContext](rules{
		"runAsUser runAsGroup fsGroup": userID, "supplementalGroups": each(userID), "sysctls": distinct("Name"),
		"fsGroupChangePolicy": oneOf("OnRootMismatch Always"), "supplementalGroupsPolicy": oneOf("Merge Strict"), "seLinuxChangePolicy": oneOf("Recursive MountOption"),
	})
	fields[corev1.Sysctl](rules{"name": need(textThat(regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?([./]|$))+$`).MatchString, "must be the name of a sysctl"))})
	fields[corev1.PodDNSConfig](rules{"nameservers": each(need(address)), "searches": each(need(textThat(func(s string) bool {
		return s == "." || len(utilvalidation.IsDNS1123Subdomain(strings.ReplaceAll(strings.TrimSuffix(s, "."), "_", "x"))) == 0
	}, "must be a domain")))})
	fields[corev1.PodDNSConfigOption](rules{"name": required})
	fields[corev1.HostAlias](rules{"ip": need(address), "hostnames": each(need(subdomain))})
	fields[corev1.PodReadinessGate](rules{"conditionType": need(qualified)})
	fields[corev1.PodSchedulingGate](rules{"name": need(qualified)})
	fields[corev1.PodOS](rules{"name": need(oneOf("linux windows"))})
	fields[corev1.PodResourceClaim](rules{"name": need(dnsLabel), "resourceClaimName resourceClaimTemplateName": subdomain})
	union[corev1.PodResourceClaim]()

	fields[corev1.Toleration](rules{"key": qualified, "operator": oneOf("Equal Exists"), "effect": oneOf("NoSchedule PreferNoSchedule NoExecute"), "value": labelValue})
	check(func(c *checker, t *corev1.Toleration) {
		exists := t.Operator == corev1.TolerationOpExists
		c.refuseIf(t.Key == "" && !exists, "operator", "must be Exists if there is no key")
		c.refuseIf(t.Value != "" && exists, "value", "must be empty if the operator is Exists")
		c.refuseIf(t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute, "effect", "must be NoExecute if tolerationSeconds is set")
	})
	fields[corev1.NodeSelector](rules{"nodeSelectorTerms": required})
	fields[corev1.NodeSelectorRequirement](rules{"key": need(qualified), "operator": need(oneOf("In NotIn Exists DoesNotExist Gt Lt"))})
	check(func(c *checker, r *corev1.NodeSelectorRequirement) {
		switch r.Operator {
		case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
			c.apply("values", r.Values, required)
		case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
			c.refuseIf(len(r.Values) != 1, "values", "must be a single value")
		default:
			c.apply("values", r.Values, forbidden)
		}
	})
	check(func(c *checker, selector *corev1.NodeSelector) {
		for _, term := range selector.NodeSelectorTerms {
			for _, r := range term.MatchExpressions {
				c.apply("nodeSelectorTerms", r.Values, each(labelValue))
			}
		}
	})
	fields[corev1.PreferredSchedulingTerm](rules{"weight": need(between(1, 100))})
	fields[corev1.WeightedPodAffinityTerm](rules{"weight": need(between(1, 100))})
	fields[corev1.PodAffinityTerm](rules{"topologyKey": need(qualified), "namespaces": each(need(dnsLabel)), "matchLabelKeys mismatchLabelKeys": each(need(qualified))})
	fields[corev1.TopologySpreadConstraint](rules{
		"maxSkew": need(positive), "topologyKey": required, "whenUnsatisfiable": need(oneOf("DoNotSchedule ScheduleAnyway")), "minDomains": positive,
		"nodeAffinityPolicy nodeTaintsPolicy": oneOf("Honor Ignore"), "matchLabelKeys": each(need(qualified)),
	})
	check(func(c *checker, t *corev1.TopologySpreadConstraint) {
		c.refuseIf(t.MinDomains != nil && t.WhenUnsatisfiable != corev1.DoNotSchedule, "minDomains", "needs DoNotSchedule")
	})
}

func checkPodSpec(c *checker, spec *corev1.PodSpec) {
	if !c.inStatefulSet { // Its controller sets both.
		c.apply("hostname", spec.Hostname, dnsLabel)
		c.apply("subdomain", spec.Subdomain, dnsLabel)
	}
	c.apply("containers", slices.Concat(spec.InitContainers, spec.Containers), distinct("Name"))
	c.refuseIf(spec.DNSPolicy == corev1.DNSNone && (spec.DNSConfig == nil || len(spec.DNSConfig.Nameservers) == 0), "dnsConfig", "needs a name server if dnsPolicy is None")
	c.refuseIf(spec.HostPID && ptr.Deref(spec.ShareProcessNamespace, false), "shareProcessNamespace", "cannot be combined with hostPID")
	c.refuseIf(!ptr.Deref(spec.HostUsers, true) && (spec.HostNetwork || spec.HostPID || spec.HostIPC), "hostUsers", "must be true to share a namespace of the host")
	for i := range spec.InitContainers {
		init := &spec.InitContainers[i]
		c.refuseIf(ptr.Deref(init.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways && (init.Lifecycle != nil || cmp.Or(init.LivenessProbe, init.ReadinessProbe, init.StartupProbe) != nil),
			"initContainers", "only one that always restarts may have probes or a lifecycle")
	}
	var hostPorts []corev1.ContainerPort
	for container := range containers(spec) {
		for _, mount := range container.VolumeMounts {
			if !slices.Contains(c.claims, mount.Name) && !slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }) {
				c.refuse("containers", fmt.Sprintf("%s mounts the volume %q, which is not in volumes", container.Name, mount.Name))
			}
		}
		for _, device := range container.VolumeDevices {
			c.refuseIf(!slices.Contains(c.claims, device.Name) && !slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool {
				return v.Name == device.Name && (v.PersistentVolumeClaim != nil || v.Ephemeral != nil)
			}), "containers", "a volume device must name the volume of a claim")
		}
		if hooks := container.Lifecycle; hooks != nil {
			for _, hook := range []*corev1.LifecycleHandler{hooks.PostStart, hooks.PreStop} {
				c.refuseIf(hook != nil && hook.Sleep != nil && hook.Sleep.Seconds > *spec.TerminationGracePeriodSeconds, "containers", "a hook may not sleep for longer than the grace period")
			}
		}
		for _, claim := range container.Resources.Claims {
			c.refuseIf(!slices.ContainsFunc(spec.ResourceClaims, func(r corev1.PodResourceClaim) bool { return r.Name == claim.Name }), "containers", "a claim must be in resourceClaims")
		}
		for _, p := range container.Ports {
			c.refuseIf(spec.HostNetwork && p.HostPort != 0 && p.HostPort != p.ContainerPort, "containers", "on the host's network, hostPort must equal containerPort")
		}
	}
	for i := range spec.Containers {
		hostPorts = append(hostPorts, spec.Containers[i].Ports...)
	}
	c.apply("containers", slices.DeleteFunc(hostPorts, func(p corev1.ContainerPort) bool { return p.HostPort == 0 }), distinct("HostPort", "Protocol", "HostIP"))
}

// checkPodUpdate copies what may change to the old spec, which must then equal the new one.
func checkPodUpdate(c *checker, before, after *corev1.Pod) {
	was, now := before.Spec.DeepCopy(), &after.Spec
	for i := range min(len(was.Containers), len(now.Containers)) {
		was.Containers[i].Image = now.Containers[i].Image
	}
	for i := range min(len(was.InitContainers), len(now.InitContainers)) {
		was.InitContainers[i].Image = now.InitContainers[i].Image
	}
	if len(was.SchedulingGates) > 0 {
		for _, gate := range now.SchedulingGates {
			c.refuseIf(!slices.Contains(was.SchedulingGates, gate), "spec.schedulingGates", "gates can only be removed")
		}
		for key, value := range was.NodeSelector {
			c.refuseIf(now.NodeSelector[key] != value, "spec.nodeSelector", "can only be added to")
		}
		was.SchedulingGates, was.NodeSelector, was.Affinity = now.SchedulingGates, now.NodeSelector, now.Affinity
	}
	for _, toleration := range was.Tolerations {
		c.refuseIf(!slices.ContainsFunc(now.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&toleration) }), "spec.tolerations", "can only be added to")
	}
	c.refuseIf(was.ActiveDeadlineSeconds != nil && ptr.Deref(now.ActiveDeadlineSeconds, math.MaxInt64) > *was.ActiveDeadlineSeconds, "spec.activeDeadlineSeconds", "can only be lowered")
	was.ActiveDeadlineSeconds, was.Tolerations = now.ActiveDeadlineSeconds, now.Tolerations
	c.frozen("spec", was, now)
}
