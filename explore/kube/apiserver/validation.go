package apiserver

import (
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/api/validation/path"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/builtin"
)

// validate returns an Invalid error if the server refuses d in place of old, which may be nil.
func (r *request) validate(d *draft, old *Object) error {
	k, path, statusOnly := r.kind, field.NewPath("metadata"), r.subresource == "status"
	errs := validation.ValidateObjectMetaAccessor(&d.meta, k.Namespaced, k.validName, path)
	if old != nil {
		errs = append(errs, validation.ValidateObjectMetaAccessorUpdate(&d.meta, &old.meta, path)...)
	}
	switch {
	case k.schema != nil:
		errs = append(errs, k.schema.validate(d, old, statusOnly)...)
	case k.Builtin && !statusOnly:
		if old == nil || !equal(d.body, old.body()) || k.is("Secret") { // A Secret of one type needs an annotation.
			errs = append(errs, builtin.Validate(d.typed(), old.typedOrNil())...)
		}
	case k.scalable:
		errs = append(errs, validateCounts(d)...)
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

// validateCounts checks the numbers of Pods in the status of a workload.
func validateCounts(d *draft) (errs field.ErrorList) {
	status, _ := d.body["status"].(map[string]any)
	count := func(name string) int64 { n, _ := status[name].(int64); return n }
	for name, bound := range map[string]string{
		"replicas": "replicas", "readyReplicas": "replicas", "updatedReplicas": "replicas", "availableReplicas": "readyReplicas",
	} {
		if count(name) < 0 || count(name) > count(bound) {
			errs = append(errs, field.Invalid(field.NewPath("status", name), count(name), "must be between 0 and status."+bound))
		}
	}
	return errs
}
