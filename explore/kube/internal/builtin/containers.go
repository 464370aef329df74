package builtin

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func init() {
	envName := text(utilvalidation.IsRelaxedEnvVarName)
	fields[corev1.Container](rules{
		"name": need(dnsLabel), "image": required, "volumeMounts": distinct("MountPath"), "resizePolicy": distinct("ResourceName"),
		"imagePullPolicy": oneOf("Always IfNotPresent Never"), "terminationMessagePolicy": oneOf("File FallbackToLogsOnError"),
	})
	check(checkContainer)
	fields[corev1.ContainerPort](rules{"name": portName, "containerPort": need(port), "hostPort": port, "protocol": protocol})
	fields[corev1.ContainerResizePolicy](rules{"resourceName": need(oneOf("cpu memory")), "restartPolicy": need(oneOf("NotRequired RestartContainer"))})

	fields[corev1.EnvVar](rules{"name": need(envName)})
	check(func(c *checker, env *corev1.EnvVar) {
		c.refuseIf(env.Value != "" && env.ValueFrom != nil, "valueFrom", "cannot be combined with value")
		if env.ValueFrom != nil && env.ValueFrom.FieldRef != nil {
			c.apply("valueFrom.fieldRef", env.ValueFrom.FieldRef.FieldPath, podField(
				"metadata.name metadata.namespace metadata.uid spec.nodeName spec.serviceAccountName status.hostIP status.hostIPs status.podIP status.podIPs"))
		}
	})
	union[corev1.EnvVarSource]()
	union[corev1.EnvFromSource]()
	fields[corev1.EnvFromSource](rules{"prefix": envName})
	fields[corev1.ObjectFieldSelector](rules{"apiVersion": oneOf("v1"), "fieldPath": required})
	fields[corev1.ResourceFieldSelector](rules{"resource": need(textThat(
		regexp.MustCompile(`^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)$`).MatchString, "must be a limit or a request"))})
	fields[corev1.ConfigMapKeySelector](rules{"key": need(dataKey)})
	fields[corev1.SecretKeySelector](rules{"key": need(dataKey)})
	check(func(c *checker, s *corev1.ConfigMapKeySelector) { c.apply("name", s.Name, need(subdomain)) })
	check(func(c *checker, s *corev1.SecretKeySelector) { c.apply("name", s.Name, need(subdomain)) })
	check(func(c *checker, s *corev1.ConfigMapEnvSource) { c.apply("name", s.Name, need(subdomain)) })
	check(func(c *checker, s *corev1.SecretEnvSource) { c.apply("name", s.Name, need(subdomain)) })

	fields[corev1.VolumeMount](rules{
		"name mountPath": required, "subPath subPathExpr": relative,
		"mountPropagation": oneOf("None HostToContainer Bidirectional"), "recursiveReadOnly": oneOf("Disabled IfPossible Enabled"),
	})
	check(func(c *checker, m *corev1.VolumeMount) {
		c.refuseIf(m.SubPath != "" && m.SubPathExpr != "", "subPathExpr", "cannot be combined with subPath")
	})
	fields[corev1.VolumeDevice](rules{"name devicePath": required})

	fields[corev1.Probe](rules{"initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold": nonNegative, "terminationGracePeriodSeconds": positive})
	union[corev1.ProbeHandler]()
	union[corev1.LifecycleHandler]()
	fields[corev1.ExecAction](rules{"command": required})
	fields[corev1.HTTPGetAction](rules{"port": need(portOrName), "scheme": oneOf("HTTP HTTPS")})
	fields[corev1.HTTPHeader](rules{"name": need(text(utilvalidation.IsHTTPHeaderName))})
	fields[corev1.TCPSocketAction](rules{"port": need(portOrName)})
	fields[corev1.GRPCAction](rules{"port": need(port)})
	fields[corev1.SleepAction](rules{"seconds": nonNegative})

	fields[corev1.SecurityContext](rules{"runAsUser runAsGroup": userID, "procMount": oneOf("Default Unmasked")})
	check(func(c *checker, s *corev1.SecurityContext) {
		powerful := ptr.Deref(s.Privileged, false) || s.Capabilities != nil && slices.Contains(s.Capabilities.Add, "CAP_SYS_ADMIN")
		c.refuseIf(powerful && !ptr.Deref(s.AllowPrivilegeEscalation, true), "allowPrivilegeEscalation", "cannot be false in a privileged container")
	})
	profileType := need(oneOf("Localhost RuntimeDefault Unconfined"))
	fields[corev1.SeccompProfile](rules{"type": profileType, "localhostProfile": relative})
	fields[corev1.AppArmorProfile](rules{"type": profileType})
	check(func(c *checker, p *corev1.SeccompProfile) {
		c.refuseIf((p.Type == corev1.SeccompProfileTypeLocalhost) != (p.LocalhostProfile != nil), "localhostProfile", "goes with the type Localhost")
	})
	check(func(c *checker, p *corev1.AppArmorProfile) {
		c.refuseIf((p.Type == corev1.AppArmorProfileTypeLocalhost) != (p.LocalhostProfile != nil), "localhostProfile", "goes with the type Localhost")
	})
	check(checkResources)
}

// podField accepts the given fields of a Pod, and one label or annotation.
func podField(plain string) rule {
	return textThat(func(path string) bool {
		for _, prefix := range []string{"metadata.labels['", "metadata.annotations['"} {
			if key, ok := strings.CutPrefix(path, prefix); ok && strings.HasSuffix(key, "']") {
				return len(utilvalidation.IsQualifiedName(strings.ToLower(key[:len(key)-2]))) == 0
			}
		}
		return slices.Contains(strings.Split(plain, " "), path)
	}, "is not a field that a Pod can read")
}

func checkContainer(c *checker, container *corev1.Container) {
	c.apply("ports", slices.DeleteFunc(slices.Clone(container.Ports), func(p corev1.ContainerPort) bool { return p.Name == "" }), distinct("Name"))
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.StartupProbe} {
		c.refuseIf(probe != nil && probe.SuccessThreshold != 1, "", "the successThreshold of a liveness or startup probe must be 1")
	}
	c.refuseIf(container.ReadinessProbe != nil && container.ReadinessProbe.TerminationGracePeriodSeconds != nil, "readinessProbe", "cannot have a grace period")
	privileged := container.SecurityContext != nil && ptr.Deref(container.SecurityContext.Privileged, false)
	for _, mount := range container.VolumeMounts {
		c.refuseIf(!privileged && ptr.Deref(mount.MountPropagation, "") == corev1.MountPropagationBidirectional, "volumeMounts", "only a privileged container can mount in both directions")
	}
}

func checkResources(c *checker, r *corev1.ResourceRequirements) {
	for _, list := range []corev1.ResourceList{r.Limits, r.Requests} {
		for name, quantity := range list {
			extended := strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
			exact := extended || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
			known := exact || strings.Contains(string(name), "/") || name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
			limit, limited := r.Limits[name]
			c.refuseIf(!known || len(utilvalidation.IsQualifiedName(string(name))) > 0, string(name), "is not a resource of containers")
			c.refuseIf(quantity.Sign() < 0 || extended && quantity.MilliValue()%1000 != 0, string(name), "is not a possible amount")
			c.refuseIf(limited && quantity.Cmp(limit) > 0, string(name), "the request must not be above the limit")
			c.refuseIf(exact && (!limited || quantity.Cmp(limit) != 0), string(name), "the request must equal the limit")
		}
	}
}
