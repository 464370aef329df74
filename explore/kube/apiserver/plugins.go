package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// These are the admission plugins, on by default in a cluster, that controllers meet most.

// claimProtection is the finalizer that keeps a claim while a Pod uses it.
const claimProtection = "kubernetes.io/pvc-protection"

// runPlugins returns d as they leave it, before any webhook sees it. Old is nil for a new object.
func (r *request) runPlugins(d *draft, old *Object) (*draft, error) {
	if r.kind.is("PersistentVolumeClaim") && old == nil && !slices.Contains(d.meta.Finalizers, claimProtection) {
		d.meta.Finalizers = append(d.meta.Finalizers, claimProtection)
	}
	if !r.kind.is(podKind) || r.subresource != "" {
		return d, nil
	}
	spec := &d.typed().(*corev1.Pod).Spec
	if old == nil {
		if err := cmp.Or(r.useServiceAccount(spec), r.usePriorityClass(spec)); err != nil {
			return nil, apierrors.NewForbidden(r.kind.Resource.GroupResource(), cmp.Or(d.meta.Name, d.meta.GenerateName), err)
		}
	} else {
		was := &old.typedOrNil().(*corev1.Pod).Spec
		or(&spec.Priority, was.Priority)
		or(&spec.PreemptionPolicy, was.PreemptionPolicy)
	}
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == taint || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: ptr.To[int64](300),
			})
		}
	}
	return d.reencode(), nil
}

// useServiceAccount takes the account named default to exist, as a controller sees to that.
func (r *request) useServiceAccount(spec *corev1.PodSpec) error {
	const name, mountPath = "kube-api-access-token", "/var/run/secrets/kubernetes.io/serviceaccount"
	account := &corev1.ServiceAccount{}
	or(&spec.ServiceAccountName, "default")
	if spec.DeprecatedServiceAccount = spec.ServiceAccountName; spec.ServiceAccountName != "default" {
		if o := r.Store.Get(Key{schema.GroupKind{Kind: "ServiceAccount"}, r.key.Namespace, spec.ServiceAccountName}); o != nil {
			account = o.typedOrNil().(*corev1.ServiceAccount)
		} else if r.given.Verb != "seed" {
			return fmt.Errorf("error looking up service account %s/%s: it is not found", r.key.Namespace, spec.ServiceAccountName)
		}
	}
	if len(spec.ImagePullSecrets) == 0 {
		spec.ImagePullSecrets = account.ImagePullSecrets
	}
	if !ptr.Deref(cmp.Or(spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken), true) {
		return nil
	}
	mounted := false
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			if mounts := &containers[i].VolumeMounts; !slices.ContainsFunc(*mounts, func(m corev1.VolumeMount) bool { return m.MountPath == mountPath }) {
				*mounts, mounted = append(*mounts, corev1.VolumeMount{Name: name, MountPath: mountPath, ReadOnly: true}), true
			}
		}
	}
	if mounted && !slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == name }) {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: tokenVolume.DeepCopy()}})
	}
	return nil
}

var tokenVolume = &corev1.ProjectedVolumeSource{DefaultMode: ptr.To(corev1.ProjectedVolumeSourceDefaultMode), Sources: []corev1.VolumeProjection{
	{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: ptr.To[int64](3607)}},
	{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"}, Items: []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}}}},
	{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{
		{Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"}},
	}}},
}}

var systemPriorities = map[string]int32{"": 0, "system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

func (r *request) usePriorityClass(spec *corev1.PodSpec) error {
	value, known := systemPriorities[spec.PriorityClassName]
	policy := corev1.PreemptLowerPriority
	if !known {
		o := r.Store.Get(Key{Kind: schema.GroupKind{Group: schedulingv1.GroupName, Kind: "PriorityClass"}, Name: spec.PriorityClassName})
		if o == nil {
			return fmt.Errorf("no PriorityClass with name %s was found", spec.PriorityClassName)
		}
		class := o.typedOrNil().(*schedulingv1.PriorityClass)
		value, policy = class.Value, ptr.Deref(class.PreemptionPolicy, policy)
	}
	if ptr.Deref(spec.Priority, value) != value || ptr.Deref(spec.PreemptionPolicy, policy) != policy {
		return errors.New("priority and preemptionPolicy come from the PriorityClass")
	}
	spec.Priority, spec.PreemptionPolicy = &value, &policy
	return nil
}
