package apiserver

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// setDefaults fills in what kube-apiserver does for the kinds that controllers most often create.
// A controller that compares what it wants with what is stored loops, or not, on these fields.
func setDefaults(obj runtime.Object) {
	switch obj := obj.(type) {
	case *corev1.Secret:
		defaultSecret(obj)
	case *corev1.Service:
		defaultService(&obj.Spec)
	case *corev1.PersistentVolumeClaim:
		defaultClaim(obj)
	case *corev1.Pod:
		defaultPod(&obj.Spec)
	case *appsv1.ReplicaSet:
		orPointer(&obj.Spec.Replicas, 1)
		defaultPodSpec(&obj.Spec.Template.Spec)
	case *appsv1.Deployment:
		defaultDeployment(&obj.Spec)
	case *appsv1.StatefulSet:
		defaultStatefulSet(&obj.Spec)
	case *batchv1.Job:
		defaultJob(obj)
	}
}

func or[T comparable](field *T, value T) {
	if *field == *new(T) {
		*field = value
	}
}

func orPointer[T any](field **T, value T) { or(field, &value) }

func defaultSecret(secret *corev1.Secret) {
	or(&secret.Type, corev1.SecretTypeOpaque)
	for key, value := range secret.StringData {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		secret.Data[key] = []byte(value)
	}
	secret.StringData = nil
}

func defaultService(spec *corev1.ServiceSpec) {
	or(&spec.Type, corev1.ServiceTypeClusterIP)
	or(&spec.SessionAffinity, corev1.ServiceAffinityNone)
	if spec.Type != corev1.ServiceTypeExternalName {
		orPointer(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	}
	for i := range spec.Ports {
		or(&spec.Ports[i].Protocol, corev1.ProtocolTCP)
		or(&spec.Ports[i].TargetPort, intstr.FromInt32(spec.Ports[i].Port))
	}
}

func defaultClaim(claim *corev1.PersistentVolumeClaim) {
	orPointer(&claim.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	or(&claim.Status.Phase, corev1.ClaimPending)
}

func defaultDeployment(spec *appsv1.DeploymentSpec) {
	orPointer(&spec.Replicas, 1)
	orPointer(&spec.RevisionHistoryLimit, 10)
	orPointer(&spec.ProgressDeadlineSeconds, 600)
	or(&spec.Strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if spec.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		orPointer(&spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		orPointer(&spec.Strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
		orPointer(&spec.Strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
	}
	defaultPodSpec(&spec.Template.Spec)
}

func defaultStatefulSet(spec *appsv1.StatefulSetSpec) {
	orPointer(&spec.Replicas, 1)
	orPointer(&spec.RevisionHistoryLimit, 10)
	or(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	update := &spec.UpdateStrategy
	if update.Type == "" {
		update.Type = appsv1.RollingUpdateStatefulSetStrategyType
		orPointer(&update.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if update.Type == appsv1.RollingUpdateStatefulSetStrategyType && update.RollingUpdate != nil {
		orPointer(&update.RollingUpdate.Partition, 0)
	}
	orPointer(&spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	or(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	or(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	for i := range spec.VolumeClaimTemplates {
		spec.VolumeClaimTemplates[i].TypeMeta = metav1.TypeMeta{} // Typed clients speak protobuf, which has none.
		defaultClaim(&spec.VolumeClaimTemplates[i])
	}
	defaultPodSpec(&spec.Template.Spec)
}

func defaultJob(job *batchv1.Job) {
	spec := &job.Spec
	if spec.Parallelism == nil {
		orPointer(&spec.Completions, 1)
	}
	orPointer(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		orPointer(&spec.BackoffLimit, 1<<31-1)
	}
	orPointer(&spec.BackoffLimit, 6)
	orPointer(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	orPointer(&spec.Suspend, false)
	orPointer(&spec.ManualSelector, false)
	if spec.PodFailurePolicy != nil {
		orPointer(&spec.PodReplacementPolicy, batchv1.Failed)
	}
	orPointer(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	if len(job.Labels) == 0 {
		job.Labels = spec.Template.Labels
	}
	defaultPodSpec(&spec.Template.Spec)
}

// defaultPod adds the defaults that a Pod has and a template has not.
func defaultPod(spec *corev1.PodSpec) {
	orPointer(&spec.EnableServiceLinks, true)
	for container := range containers(spec) {
		resources := &container.Resources
		for name, limit := range resources.Limits {
			if resources.Requests == nil {
				resources.Requests = corev1.ResourceList{}
			}
			if _, found := resources.Requests[name]; !found {
				resources.Requests[name] = limit
			}
		}
	}
	defaultPodSpec(spec)
}

func defaultPodSpec(spec *corev1.PodSpec) {
	or(&spec.DNSPolicy, corev1.DNSClusterFirst)
	or(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	or(&spec.SchedulerName, corev1.DefaultSchedulerName)
	orPointer(&spec.SecurityContext, corev1.PodSecurityContext{})
	orPointer(&spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	or(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	for container := range containers(spec) {
		defaultContainer(container)
	}
	for i := range spec.Volumes {
		switch source := &spec.Volumes[i].VolumeSource; {
		case *source == corev1.VolumeSource{}:
			source.EmptyDir = &corev1.EmptyDirVolumeSource{}
		case source.ConfigMap != nil:
			orPointer(&source.ConfigMap.DefaultMode, corev1.ConfigMapVolumeSourceDefaultMode)
		case source.Secret != nil:
			orPointer(&source.Secret.DefaultMode, corev1.SecretVolumeSourceDefaultMode)
		}
	}
}

func containers(spec *corev1.PodSpec) func(func(*corev1.Container) bool) {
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

func defaultContainer(container *corev1.Container) {
	or(&container.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	or(&container.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	name, _, pinned := strings.Cut(container.Image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag == "latest" || !tagged && !pinned && name != "" {
		or(&container.ImagePullPolicy, corev1.PullAlways)
	}
	or(&container.ImagePullPolicy, corev1.PullIfNotPresent)
	for i := range container.Ports {
		or(&container.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, env := range container.Env {
		if env.ValueFrom != nil && env.ValueFrom.FieldRef != nil {
			or(&env.ValueFrom.FieldRef.APIVersion, "v1")
		}
	}
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe, container.StartupProbe} {
		if probe == nil {
			continue
		}
		or(&probe.TimeoutSeconds, 1)
		or(&probe.PeriodSeconds, 10)
		or(&probe.SuccessThreshold, 1)
		or(&probe.FailureThreshold, 3)
		if probe.HTTPGet != nil {
			or(&probe.HTTPGet.Path, "/")
			or(&probe.HTTPGet.Scheme, corev1.URISchemeHTTP)
		}
	}
}
