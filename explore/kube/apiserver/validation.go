package apiserver

import (
	"reflect"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/api/validation/path"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// invalid returns an Invalid error for the given faults and those that every write is checked for.
func (r *request) invalid(d *draft, errs field.ErrorList) error {
	k, path := r.kind, field.NewPath("metadata")
	errs = append(errs, validation.ValidateObjectMetaAccessor(&d.meta, k.Namespaced, k.validName, path)...)
	errs = append(errs, k.schema.validate(d, r.subresource == "status")...)
	if k.validate != nil {
		errs = append(errs, k.validate(d)...)
	}
	for _, finalizer := range d.meta.Finalizers {
		standard := finalizer == "kubernetes" || finalizer == metav1.FinalizerOrphanDependents || finalizer == metav1.FinalizerDeleteDependents
		if k.Builtin && k.qualifiedFinalizers() && !standard && !strings.Contains(finalizer, "/") {
			errs = append(errs, field.Invalid(path.Child("finalizers"), finalizer, "name is neither a standard finalizer name nor is it fully qualified"))
		}
	}
	if len(errs) == 0 {
		return nil
	}
	// Some were found in map order, and the message must not vary.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return apierrors.NewInvalid(k.GVK.GroupKind(), d.meta.Name, errs)
}

func (k *Kind) qualifiedFinalizers() bool {
	return k.GVK.Group == "" || k.GVK.Group == "apps" || k.GVK.Group == "batch"
}

func nameIsPathSegment(name string, prefix bool) []string {
	if prefix {
		return path.IsValidPathSegmentPrefix(name)
	}
	return path.IsValidPathSegmentName(name)
}

func validateDataKeys(d *draft) (errs field.ErrorList) {
	for _, name := range []string{"data", "binaryData"} {
		data, _ := d.body[name].(map[string]any)
		for key := range data {
			for _, fault := range utilvalidation.IsConfigMapKey(key) {
				errs = append(errs, field.Invalid(field.NewPath(name).Key(key), key, fault))
			}
		}
	}
	return errs
}

func (s *strategy) validateImmutable(d *draft, old *Object) field.ErrorList {
	var errs field.ErrorList
	check := func(names []string) {
		for _, name := range names {
			steps := strings.Split(name, ".")
			before, _, _ := unstructured.NestedFieldNoCopy(old.fields, steps...)
			after, _, _ := unstructured.NestedFieldNoCopy(d.body, steps...)
			if !reflect.DeepEqual(before, after) {
				errs = append(errs, field.Forbidden(field.NewPath(name), "field is immutable"))
			}
		}
	}
	check(s.immutable)
	if old.fields["immutable"] == true {
		check(s.lockable)
	}
	if s.frozen != nil {
		before, after := must(old.Typed()), must(d.typed())
		if path := s.frozen(before.DeepCopyObject(), after); path != "" {
			errs = append(errs, field.Forbidden(field.NewPath(path), "field is immutable"))
		}
	}
	return errs
}

// The functions below copy what may change from after to before, and name the field that still differs.

func frozenInPod(before, after runtime.Object) string {
	was, now := &before.(*corev1.Pod).Spec, &after.(*corev1.Pod).Spec
	for i := range min(len(was.Containers), len(now.Containers)) {
		was.Containers[i].Image = now.Containers[i].Image
	}
	for i := range min(len(was.InitContainers), len(now.InitContainers)) {
		was.InitContainers[i].Image = now.InitContainers[i].Image
	}
	if len(was.SchedulingGates) > 0 {
		was.SchedulingGates, was.NodeSelector, was.Affinity = now.SchedulingGates, now.NodeSelector, now.Affinity
	}
	was.ActiveDeadlineSeconds, was.Tolerations = now.ActiveDeadlineSeconds, now.Tolerations
	return differing("spec", was, now)
}

func frozenInJob(before, after runtime.Object) string {
	job := before.(*batchv1.Job)
	was, now := &job.Spec.Template, &after.(*batchv1.Job).Spec.Template
	if *job.Spec.Suspend && job.Status.StartTime == nil {
		was.Labels, was.Annotations, was.Spec.SchedulingGates = now.Labels, now.Annotations, now.Spec.SchedulingGates
		was.Spec.NodeSelector, was.Spec.Affinity, was.Spec.Tolerations = now.Spec.NodeSelector, now.Spec.Affinity, now.Spec.Tolerations
	}
	return differing("spec.template", was, now)
}

func frozenInService(before, after runtime.Object) string {
	was, now := before.(*corev1.Service).Spec.ClusterIP, after.(*corev1.Service).Spec.ClusterIP
	if was == "" || now == "" { // It is, or becomes, an ExternalName.
		return ""
	}
	return differing("spec.clusterIP", was, now)
}

func differing(path string, was, now any) string {
	if equality.Semantic.DeepEqual(was, now) {
		return ""
	}
	return path
}
