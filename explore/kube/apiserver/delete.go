package apiserver

import (
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

func (r *request) deleteOne() (*Object, error) {
	if err := validateDeleteOptions(&r.given.Delete); err != nil {
		return nil, err
	}
	old, err := r.existing()
	if err != nil {
		return nil, err
	}
	return r.delete(old, &r.given.Delete)
}

func (r *request) deleteCollection() (deleted []*Object, err error) {
	if r.kind.Namespaced && r.key.Namespace == "" || r.kind.is(namespaceKind) {
		return nil, apierrors.NewMethodNotSupported(r.kind.Resource.GroupResource(), "deletecollection in all namespaces")
	}
	if r.given.List.Limit > 0 || r.given.List.Continue != "" {
		return nil, notModelled("deleting one page of a collection")
	}
	if deleted, _, err = r.list(); err != nil {
		return nil, err
	}
	if err := validateDeleteOptions(&r.given.Delete); err != nil {
		return nil, err
	}
	for _, o := range deleted {
		r.key = o.Key()
		if _, err := r.deleteOne(); err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return deleted, nil
}

func validateDeleteOptions(options *metav1.DeleteOptions) error {
	if errs := metav1validation.ValidateDeleteOptions(options); len(errs) > 0 {
		return apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "DeleteOptions"}, "", errs)
	}
	return nil
}

// delete returns the object as it was last stored.
func (r *request) delete(old *Object, options *metav1.DeleteOptions) (*Object, error) {
	r.dryRun = len(options.DryRun) > 0
	if err := r.checkPreconditions(old, options.Preconditions); err != nil {
		return nil, err
	}
	if r.kind.is(namespaceKind) {
		return r.deleteNamespace(old)
	}
	d := old.draft()
	grace, graceful := int64(0), r.kind.is(podKind) && !old.isPastGrace()
	if graceful {
		var sooner bool
		if grace, sooner = podGracePeriod(old, options.GracePeriodSeconds); !sooner {
			return old, nil
		}
	}
	if err := r.approve(admissionv1.Delete, nil, old); err != nil {
		return nil, err
	}
	d.meta.Finalizers = r.kind.deletionFinalizers(d.meta.Finalizers, options)
	waits := grace > 0 || len(d.meta.Finalizers) > 0
	if waits || graceful {
		d.markDeleted(r.now(), grace)
		old = r.commit(d, old)
	}
	if waits {
		return old, nil
	}
	if p := options.Preconditions; p != nil && p.ResourceVersion != nil && !graceful && !r.dryRun && len(old.meta.Finalizers) > 0 {
		// kube-apiserver checks the precondition again, against an update that it never made.
		return nil, r.conflict("a resourceVersion precondition cannot be met by a deletion that drops the last finalizer")
	}
	r.remove(old)
	return old, nil
}

func (r *request) checkPreconditions(old *Object, p *metav1.Preconditions) error {
	switch {
	case p == nil:
	case p.UID != nil && *p.UID != old.meta.UID:
		return r.conflict("the uid in the precondition (%s) is not that of the stored object", *p.UID)
	case p.ResourceVersion != nil && *p.ResourceVersion != old.meta.ResourceVersion:
		return r.conflict("the resourceVersion in the precondition (%s) is not that of the stored object", *p.ResourceVersion)
	}
	return nil
}

// isPastGrace reports whether o is deleted, and only its finalizers keep it.
func (o *Object) isPastGrace() bool {
	return o.meta.DeletionTimestamp != nil && ptr.Deref(o.meta.DeletionGracePeriodSeconds, 0) == 0
}

func (r *request) remove(last *Object) {
	if !r.dryRun {
		r.retire(last)
		r.Store.Delete(last)
	}
}

// podGracePeriod returns the seconds that a Pod's kubelet gets to stop it, and whether this request
// has any effect: once a grace period runs, it can only be shortened.
func podGracePeriod(o *Object, requested *int64) (seconds int64, effective bool) {
	if requested != nil && *requested < 0 {
		requested = ptr.To(int64(1))
	}
	if o.meta.DeletionTimestamp != nil {
		running := *o.meta.DeletionGracePeriodSeconds
		seconds = ptr.Deref(requested, running)
		return seconds, seconds < running
	}
	pod := must(o.Typed()).(*corev1.Pod)
	if pod.Spec.NodeName == "" || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return 0, true
	}
	return ptr.Deref(requested, *pod.Spec.TerminationGracePeriodSeconds), true
}

func (d *draft) markDeleted(now metav1.Time, grace int64) {
	start := now.Time
	if d.meta.DeletionTimestamp != nil {
		start = d.meta.DeletionTimestamp.Add(-time.Duration(ptr.Deref(d.meta.DeletionGracePeriodSeconds, 0)) * time.Second)
	} else if d.meta.Generation > 0 {
		d.meta.Generation++
	}
	d.meta.DeletionTimestamp = ptr.To(metav1.NewTime(start.Add(time.Duration(grace) * time.Second)))
	d.meta.DeletionGracePeriodSeconds = &grace
}

// deletionFinalizers returns finalizers with the one, if any, that tells the garbage collector the
// propagation policy. A request that names no policy keeps the one that is there.
func (k *Kind) deletionFinalizers(finalizers []string, options *metav1.DeleteOptions) []string {
	const orphan, foreground = metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents
	wanted := ""
	switch legacy, policy := options.OrphanDependents, ptr.Deref(options.PropagationPolicy, ""); { //nolint:staticcheck // Servers still honour it.
	case ptr.Deref(legacy, false), policy == metav1.DeletePropagationOrphan:
		wanted = orphan
	case policy == metav1.DeletePropagationForeground:
		wanted = foreground
	case legacy != nil, policy == metav1.DeletePropagationBackground:
	case slices.Contains(finalizers, foreground):
		wanted = foreground
	case slices.Contains(finalizers, orphan), k.orphanByDefault:
		wanted = orphan
	}
	finalizers = slices.DeleteFunc(finalizers, func(f string) bool { return (f == orphan || f == foreground) && f != wanted })
	if wanted != "" && !slices.Contains(finalizers, wanted) {
		finalizers = append(finalizers, wanted)
	}
	return finalizers
}
