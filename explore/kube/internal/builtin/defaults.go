package builtin

import (
	"cmp"
	"reflect"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Default fills in what kube-apiserver does on receipt. A controller that compares what it wants
// with what is stored loops, or not, on these fields.
func Default(obj runtime.Object) {
	w := walker{visit: func(v reflect.Value) { setDefaults(v.Addr().Interface()) }}
	w.walk(reflect.ValueOf(obj))
}

// NeedsCompletion reports whether [Complete] does anything for the kind of obj.
func NeedsCompletion(obj runtime.Object) bool {
	switch obj.(type) {
	case *batchv1.Job, *appsv1.DaemonSet, *corev1.Service, *corev1.Namespace:
		return true
	}
	return false
}

// Complete fills in what depends on the object's name and uid, or on the stored object old, which may be nil.
func Complete(obj, old runtime.Object) {
	switch obj := obj.(type) {
	case *batchv1.Job:
		if old == nil {
			generateSelector(obj)
		}
	case *appsv1.DaemonSet:
		generation := 1
		if was, ok := old.(*appsv1.DaemonSet); ok {
			generation, _ = strconv.Atoi(was.Annotations[appsv1.DeprecatedTemplateGeneration])
			if !equality.Semantic.DeepEqual(was.Spec.Template, obj.Spec.Template) {
				generation++
			}
		}
		metav1.SetMetaDataAnnotation(&obj.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(generation))
	case *corev1.Service:
		was, _ := old.(*corev1.Service)
		allocate(obj, &cmp.Or(was, &corev1.Service{}).Spec)
	case *corev1.Namespace:
		metav1.SetMetaDataLabel(&obj.ObjectMeta, corev1.LabelMetadataName, obj.Name)
		obj.Spec.Finalizers = []corev1.FinalizerName{corev1.FinalizerKubernetes}
		if old != nil {
			obj.Spec = old.(*corev1.Namespace).Spec
		}
	}
}

func setDefaults(value any) {
	switch x := value.(type) {
	case *corev1.Secret:
		defaultSecret(x)
	case *corev1.ServiceSpec:
		defaultService(x)
	case *corev1.EndpointPort:
		or(&x.Protocol, corev1.ProtocolTCP)
	case *discoveryv1.EndpointPort:
		orPointer(&x.Name, "")
		orPointer(&x.Protocol, corev1.ProtocolTCP)
	case *corev1.PersistentVolumeClaim:
		or(&x.Status.Phase, corev1.ClaimPending)
	case *corev1.PersistentVolumeClaimSpec:
		orPointer(&x.VolumeMode, corev1.PersistentVolumeFilesystem)
	case *corev1.PersistentVolumeSpec:
		orPointer(&x.VolumeMode, corev1.PersistentVolumeFilesystem)
		or(&x.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
	case *storagev1.StorageClass:
		orPointer(&x.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
		orPointer(&x.VolumeBindingMode, storagev1.VolumeBindingImmediate)
	case *appsv1.ReplicaSetSpec:
		orPointer(&x.Replicas, 1)
	case *appsv1.DeploymentSpec:
		defaultDeployment(x)
	case *appsv1.StatefulSetSpec:
		defaultStatefulSet(x)
	case *appsv1.DaemonSetSpec:
		defaultDaemonSet(x)
	case *batchv1.Job:
		defaultJob(x)
	case *batchv1.PodFailurePolicyOnPodConditionsPattern:
		or(&x.Status, corev1.ConditionTrue)
	case *batchv1.CronJobSpec:
		or(&x.ConcurrencyPolicy, batchv1.AllowConcurrent)
		orPointer(&x.Suspend, false)
		orPointer(&x.SuccessfulJobsHistoryLimit, 3)
		orPointer(&x.FailedJobsHistoryLimit, 1)
	case *autoscalingv2.HorizontalPodAutoscalerSpec:
		defaultAutoscaler(x)
	case *rbacv1.RoleRef:
		or(&x.APIGroup, rbacv1.GroupName)
	case *rbacv1.Subject:
		if x.Kind == rbacv1.UserKind || x.Kind == rbacv1.GroupKind {
			or(&x.APIGroup, rbacv1.GroupName)
		}
	case *networkingv1.NetworkPolicyPort:
		orPointer(&x.Protocol, corev1.ProtocolTCP)
	case *networkingv1.NetworkPolicySpec:
		if len(x.PolicyTypes) == 0 {
			x.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress}[:1+min(len(x.Egress), 1)]
		}
	default:
		setPodDefaults(value)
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

func defaultAutoscaler(spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	orPointer(&spec.MinReplicas, 1)
	if len(spec.Metrics) == 0 {
		target := autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: ptr.To[int32](80)}
		spec.Metrics = []autoscalingv2.MetricSpec{{
			Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{Name: corev1.ResourceCPU, Target: target},
		}}
	}
}

func defaultDaemonSet(spec *appsv1.DaemonSetSpec) {
	orPointer(&spec.RevisionHistoryLimit, 10)
	update := &spec.UpdateStrategy
	if or(&update.Type, appsv1.RollingUpdateDaemonSetStrategyType); update.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		orPointer(&update.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		orPointer(&update.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
		orPointer(&update.RollingUpdate.MaxSurge, intstr.FromInt32(0))
	}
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
	}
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
}
