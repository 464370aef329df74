package apiserver

import (
	"context"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Delete implements [client.Writer].
func (c *Client) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	options := (&client.DeleteOptions{}).ApplyOptions(opts).AsDeleteOptions()
	return c.send(ctx, "delete", "", obj, client.ObjectKeyFromObject(obj), func(r *request) error {
		if err := validateDeleteOptions(options); err != nil {
			return err
		}
		old, err := r.existing()
		if err != nil {
			return err
		}
		return r.delete(old, options)
	})
}

// DeleteAllOf implements [client.Writer].
func (c *Client) DeleteAllOf(ctx context.Context, obj client.Object, opts ...client.DeleteAllOfOption) error {
	k, err := c.server.kindOf(obj)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	options := (&client.DeleteAllOfOptions{}).ApplyOptions(opts)
	return c.serve(Call{Verb: "deletecollection", Key: k.key(options.Namespace, "")}, func() error {
		if k.namespaced && options.Namespace == "" {
			return apierrors.NewMethodNotSupported(k.resource.GroupResource(), "deletecollection in all namespaces")
		}
		if options.Limit > 0 || options.Continue != "" {
			return notModelled("deleting one page of a collection")
		}
		q, err := serverQuery(k, &options.ListOptions)
		if err != nil {
			return err
		}
		if err := validateDeleteOptions(options.AsDeleteOptions()); err != nil {
			return err
		}
		for _, o := range sorted(c.session.Store.List(q)) {
			r := &request{Client: c, ctx: ctx, kind: o.kind, key: o.Key()}
			// Storage is promised a Get before each write.
			if err := r.delete(c.session.Store.Get(r.key), options.AsDeleteOptions()); err != nil {
				return err
			}
		}
		return nil
	})
}

func validateDeleteOptions(options *metav1.DeleteOptions) error {
	if errs := metav1validation.ValidateDeleteOptions(options); len(errs) > 0 {
		return apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "DeleteOptions"}, "", errs)
	}
	return nil
}

func (r *request) delete(old *Object, options *metav1.DeleteOptions) error {
	if r.kind.is(namespaceKind) {
		return notModelled("deleting a Namespace")
	}
	r.dryRun = len(options.DryRun) > 0
	if p := options.Preconditions; p != nil {
		if p.UID != nil && *p.UID != old.meta.UID {
			return r.conflict("the uid in the precondition (%s) is not that of the stored object", *p.UID)
		}
		if p.ResourceVersion != nil && *p.ResourceVersion != old.meta.ResourceVersion {
			return r.conflict("the resourceVersion in the precondition (%s) is not that of the stored object", *p.ResourceVersion)
		}
	}
	d := old.draft()
	grace, graceful := int64(0), r.kind.is(podKind) && !old.isPastGrace()
	if graceful {
		var sooner bool
		if grace, sooner = podGracePeriod(old, options.GracePeriodSeconds); !sooner {
			return nil
		}
	}
	if err := r.approve(admissionv1.Delete, nil, old); err != nil {
		return err
	}
	d.meta.Finalizers = r.kind.deletionFinalizers(d.meta.Finalizers, options)
	waits := grace > 0 || len(d.meta.Finalizers) > 0
	if waits || graceful {
		d.markDeleted(r.now(), grace)
		old = r.commit(d, old)
	}
	if waits {
		return nil
	}
	if p := options.Preconditions; p != nil && p.ResourceVersion != nil && !graceful && !r.dryRun && len(old.meta.Finalizers) > 0 {
		// kube-apiserver checks the precondition again, against an update that it never made.
		return r.conflict("a resourceVersion precondition cannot be met by a deletion that drops the last finalizer")
	}
	r.remove(old)
	return nil
}

// isPastGrace reports whether o is deleted, and only its finalizers keep it.
func (o *Object) isPastGrace() bool {
	return o.meta.DeletionTimestamp != nil && ptr.Deref(o.meta.DeletionGracePeriodSeconds, 0) == 0
}

func (r *request) remove(last *Object) {
	if !r.dryRun {
		r.retire(last)
		r.session.Store.Delete(last)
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
	pod := must(o.typed()).(*corev1.Pod)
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
func (k *kind) deletionFinalizers(finalizers []string, options *metav1.DeleteOptions) []string {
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
