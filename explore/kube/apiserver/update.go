package apiserver

import (
	"fmt"
	"maps"
	"reflect"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (r *request) update() (*Object, error) {
	old, err := r.stored()
	if err != nil {
		return nil, err
	}
	if old != nil && r.repeats(old) {
		return old, nil
	}
	return r.updateFrom(old)
}

func (r *request) updateFrom(old *Object) (*Object, error) {
	d, err := r.decode()
	if err != nil {
		return nil, err
	}
	if old == nil && !r.kind.createOnUpdate {
		return nil, r.notFound()
	}
	if uid := d.meta.UID; uid != "" && (old == nil || uid != old.meta.UID) {
		return nil, r.conflict("the uid %s is not that of the stored object", uid)
	}
	r.trackUpdate(d, old)
	return r.replace(d, old)
}

// repeats reports whether an update sends old back as it is, and nothing could object to that.
// Many controllers end each reconcile so.
func (r *request) repeats(old *Object) bool {
	sent, k := r.given.Object, r.kind
	if sent == nil || k.goType == nil || reflect.TypeOf(sent).Elem() != k.goType || old.isPastGrace() {
		return false
	}
	stored, err := old.Typed()
	if err != nil || !reflect.DeepEqual(sent, stored) || r.hasWebhook(admissionv1.Update, old) {
		return false
	}
	// The Go type may not hold all that is stored, or a CEL rule may ask for a change, so ask once in full.
	accepted, known := old.repeatable.Load(r.subresource)
	if !known {
		trial, session := *r, *r.Session
		trial.Session, trial.dryRun, session.Admission = &session, true, &Admission{}
		result, err := trial.updateFrom(old)
		accepted = err == nil && result.json == old.json
		old.repeatable.Store(r.subresource, accepted)
	}
	return accepted.(bool)
}

func (r *request) conflict(format string, args ...any) error {
	return apierrors.NewConflict(r.kind.Resource.GroupResource(), r.key.Name, fmt.Errorf(format, args...))
}

// replace is the common end of update, patch and apply. A nil old means that d is to be created.
func (r *request) replace(d *draft, old *Object) (_ *Object, err error) {
	or(&d.meta.Namespace, r.key.Namespace)
	if d.key() != r.key {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the object is %v, but the request is for %v", d.key(), r.key))
	}
	if old == nil && r.subresource != "" {
		return nil, notModelled("creating %v by writing its status", r.key)
	}
	if old == nil {
		if d, err = r.prepareCreate(d, ""); err != nil {
			return nil, err
		}
		return r.insert(d)
	}
	if d, err = r.mutate(admissionv1.Update, d, old); err != nil {
		return nil, err
	}
	if err := r.checkResourceVersion(d, old); err != nil {
		return nil, err
	}
	d = r.prepareUpdate(d, old)
	if err := r.validate(d, old); err != nil {
		return nil, err
	}
	if err := r.approve(admissionv1.Update, d, old); err != nil {
		return nil, err
	}
	if len(d.meta.Finalizers) == 0 && old.isPastGrace() && !d.holdsContents() {
		// The last finalizer is gone. Watchers never see that: their delete event still has it.
		r.remove(old)
		return d.snapshot(), nil
	}
	return r.commit(d, old), nil
}

func (r *request) checkResourceVersion(d *draft, old *Object) error {
	switch version := d.meta.ResourceVersion; {
	case version == old.meta.ResourceVersion:
	case version != "" && version != "0":
		return r.conflict("the object has been modified; please apply your changes to the latest version and try again")
	case !r.kind.Builtin || r.kind.versionRequired:
		return apierrors.NewInvalid(r.kind.GVK.GroupKind(), r.key.Name, field.ErrorList{
			field.Invalid(field.NewPath("metadata", "resourceVersion"), version, "must be specified for an update"),
		})
	}
	d.meta.ResourceVersion = old.meta.ResourceVersion
	return nil
}

// prepareUpdate restores what the request may not change, and raises the generation.
func (r *request) prepareUpdate(d *draft, old *Object) *draft {
	k, before := r.kind, old.draft()
	d.dropDuplicateOwners()
	d.meta.Generation = old.meta.Generation
	if r.subresource == "status" {
		d = prepareStatusUpdate(d, before)
		if k.is(podKind) {
			d.keepQOSClass(old)
		}
	} else {
		if k.hasStatus {
			d.setStatus(old.fields)
		}
		d.complete(old)
		// A Deployment's annotations are copied to its ReplicaSets, so they count as its spec.
		if k.generation && !equal(d.body, before.body) ||
			k.is(deploymentKind) && !maps.Equal(d.meta.Annotations, old.meta.Annotations) {
			d.meta.Generation++
		}
	}
	or(&d.meta.UID, old.meta.UID)
	or(&d.meta.DeletionGracePeriodSeconds, old.meta.DeletionGracePeriodSeconds)
	d.meta.CreationTimestamp = old.meta.CreationTimestamp
	if old.meta.DeletionTimestamp != nil {
		d.meta.DeletionTimestamp = old.meta.DeletionTimestamp
	}
	return d
}

// prepareStatusUpdate changes before into the result. A custom kind takes only the status from d;
// a built-in one also takes most of the metadata.
func prepareStatusUpdate(d, before *draft) *draft {
	kept := before.meta
	before.setStatus(d.body)
	before.meta.ManagedFields = d.meta.ManagedFields
	if d.kind.Builtin {
		before.meta = d.meta
	}
	for _, name := range d.kind.statusIgnores {
		switch name {
		case "labels":
			before.meta.Labels = kept.Labels
		case "ownerReferences":
			before.meta.OwnerReferences = kept.OwnerReferences
		case "deletionTimestamp":
			before.meta.DeletionTimestamp = kept.DeletionTimestamp
		}
	}
	return before
}

func (d *draft) keepQOSClass(old *Object) {
	was, _ := old.fields["status"].(map[string]any)
	if now, _ := d.body["status"].(map[string]any); now != nil && now["qosClass"] == nil && was["qosClass"] != nil {
		now = maps.Clone(now)
		now["qosClass"], d.body["status"] = was["qosClass"], now
	}
}
