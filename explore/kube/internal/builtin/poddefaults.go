package builtin

import (
	"iter"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

func setPodDefaults(value any) {
	switch x := value.(type) {
	case *corev1.Pod:
		defaultPod(&x.Spec)
	case *corev1.PodSpec:
		or(&x.DNSPolicy, corev1.DNSClusterFirst)
		or(&x.RestartPolicy, corev1.RestartPolicyAlways)
		or(&x.SchedulerName, corev1.DefaultSchedulerName)
		orPointer(&x.SecurityContext, corev1.PodSecurityContext{})
		orPointer(&x.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
		or(&x.ServiceAccountName, x.DeprecatedServiceAccount)
		x.DeprecatedServiceAccount = x.ServiceAccountName
	case *corev1.Container:
		or(&x.TerminationMessagePath, corev1.TerminationMessagePathDefault)
		or(&x.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
		or(&x.ImagePullPolicy, pullPolicy(x.Image))
		if policy := ptr.Deref(x.RestartPolicy, ""); policy != "Always" && policy != "Never" && policy != "OnFailure" {
			x.RestartPolicy = nil // A server drops what it does not know.
		}
	case *corev1.ContainerPort:
		or(&x.Protocol, corev1.ProtocolTCP)
	case *corev1.ObjectFieldSelector:
		or(&x.APIVersion, "v1")
	case *corev1.ResourceList:
		for name, quantity := range *x {
			quantity.RoundUp(apiresource.Milli)
			(*x)[name] = quantity
		}
	case *corev1.Probe:
		or(&x.TimeoutSeconds, 1)
		or(&x.PeriodSeconds, 10)
		or(&x.SuccessThreshold, 1)
		or(&x.FailureThreshold, 3)
	case *corev1.HTTPGetAction:
		or(&x.Path, "/")
		or(&x.Scheme, corev1.URISchemeHTTP)
	case *corev1.GRPCAction:
		orPointer(&x.Service, "")
	case *corev1.VolumeSource:
		or(x, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	case *corev1.ConfigMapVolumeSource:
		orPointer(&x.DefaultMode, corev1.ConfigMapVolumeSourceDefaultMode)
	case *corev1.SecretVolumeSource:
		orPointer(&x.DefaultMode, corev1.SecretVolumeSourceDefaultMode)
	case *corev1.DownwardAPIVolumeSource:
		orPointer(&x.DefaultMode, corev1.DownwardAPIVolumeSourceDefaultMode)
	case *corev1.ProjectedVolumeSource:
		orPointer(&x.DefaultMode, corev1.ProjectedVolumeSourceDefaultMode)
	case *corev1.ServiceAccountTokenProjection:
		orPointer(&x.ExpirationSeconds, 3600)
	case *corev1.HostPathVolumeSource:
		orPointer(&x.Type, corev1.HostPathUnset)
	}
}

// defaultPod adds the defaults that a Pod has and a template has not.
func defaultPod(spec *corev1.PodSpec) {
	orPointer(&spec.EnableServiceLinks, true)
	if ptr.Deref(spec.TerminationGracePeriodSeconds, 0) < 0 {
		*spec.TerminationGracePeriodSeconds = 1
	}
	for container := range containers(spec) {
		if resources := &container.Resources; len(resources.Limits) > 0 {
			requests := resources.Limits.DeepCopy()
			maps.Copy(requests, resources.Requests)
			resources.Requests = requests
		}
		for i := range container.Ports {
			if p := &container.Ports[i]; spec.HostNetwork {
				or(&p.HostPort, p.ContainerPort)
			}
		}
	}
}

func containers(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// pullPolicy is Always for a well-formed name whose tag is latest, or that has neither tag nor digest.
func pullPolicy(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	repository, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	wellFormed := repository != "" && repository == strings.ToLower(repository) && !strings.ContainsAny(name, " !") && name[0] != '/' && len(name) < 256
	if wellFormed && (tag == "latest" || !tagged && !pinned) {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

// QOSClass returns the class that a new Pod's status shows.
func QOSClass(pod *corev1.Pod) corev1.PodQOSClass {
	asks, guaranteed := false, true
	for container := range containers(&pod.Spec) {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := container.Resources.Requests[name], container.Resources.Limits[name]
			asks = asks || request.Sign() > 0 || limit.Sign() > 0
			guaranteed = guaranteed && limit.Sign() > 0 && request.Cmp(limit) == 0
		}
	}
	switch {
	case !asks:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}
