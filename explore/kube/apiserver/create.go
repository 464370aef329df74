package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Create implements [client.Writer].
func (c *Client) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	if FormOf(obj) == MetadataOnly {
		return errors.New("an object cannot be created from its metadata alone")
	}
	options := (&client.CreateOptions{}).ApplyOptions(opts).AsCreateOptions()
	return c.send(ctx, "create", "", obj, client.ObjectKeyFromObject(obj), func(r *request) error {
		if err := r.setOptions(options.DryRun, options.FieldManager, options.FieldValidation); err != nil {
			return err
		}
		d, err := r.kind.decode(obj)
		if err != nil {
			return err
		}
		d.meta.DeletionTimestamp, d.meta.DeletionGracePeriodSeconds = nil, nil
		r.trackUpdate(d, nil)
		if d, err = r.prepareCreate(d, ""); err != nil {
			return err
		}
		if d.meta.ResourceVersion != "" && d.meta.ResourceVersion != "0" && !r.dryRun {
			return statusError(http.StatusInternalServerError, "", "resourceVersion should not be set on objects to be created")
		}
		created, err := r.insert(d)
		if err != nil {
			return err
		}
		return answer(created, obj, schema.GroupVersionKind{})
	})
}

// Seed stores obj as part of a starting state. It is Create, except that obj is left as it is and
// keeps its status, uid, generation and timestamps, and that an owner reference with no uid gets
// that of the stored owner.
func (c *Client) Seed(ctx context.Context, obj client.Object) error {
	return c.send(ctx, "create", "", obj, client.ObjectKeyFromObject(obj), func(r *request) error {
		d, err := r.kind.decode(obj)
		if err != nil {
			return err
		}
		for i, ref := range d.meta.OwnerReferences {
			if ref.UID != "" {
				continue
			}
			owner, _ := c.ownerByName(r.key, ref)
			if owner == nil {
				return fmt.Errorf("%v: its owner %s %s has no uid and is not stored: put the owner first", r.key, ref.Kind, ref.Name)
			}
			d.meta.OwnerReferences[i].UID = owner.UID()
		}
		given, status := d.meta, d.body["status"]
		if d, err = r.prepareCreate(d, given.UID); err != nil {
			return err
		}
		if status != nil && !reflect.DeepEqual(status, r.kind.emptyStatus()) {
			d.body["status"] = status
		}
		d.meta.Generation = max(d.meta.Generation, given.Generation)
		if !given.CreationTimestamp.IsZero() {
			d.meta.CreationTimestamp = given.CreationTimestamp
		}
		_, err = r.insert(d)
		return err
	})
}

// emptyStatus returns the status field of the kind's zero Go value.
func (k *kind) emptyStatus() any {
	if k.goType == nil {
		return nil
	}
	return must(runtime.DefaultUnstructuredConverter.ToUnstructured(k.newTyped()))["status"]
}

func (k *kind) initialStatus() any {
	if k.phase != "" {
		return map[string]any{"phase": k.phase}
	}
	return k.emptyStatus()
}

// prepareCreate admits, completes and validates a new object. It chooses the uid if that is empty.
func (r *request) prepareCreate(d *draft, uid types.UID) (*draft, error) {
	k := r.kind
	if k.builtin && strings.HasSuffix(k.gvk.Kind, "Review") || k.is("Binding") {
		return nil, notModelled("creating a %s, which is a question and not an object", k.gvk.Kind)
	}
	d.meta.UID, d.meta.CreationTimestamp = "", metav1.Time{}
	d, err := r.mutate(admissionv1.Create, d, nil)
	if err != nil {
		return nil, err
	}
	d.dropDuplicateOwners()
	if d.meta.Name == "" && d.meta.GenerateName != "" {
		d.meta.Name = r.freshName(d)
	}
	r.key = d.key()
	if d.meta.UID = uid; uid == "" {
		d.meta.UID = r.freshUID(r.key)
	}
	d.meta.CreationTimestamp = r.now()
	if k.generation {
		d.meta.Generation = 1
	}
	if k.hasStatus {
		delete(d.body, "status")
		if k.builtin {
			d.body["status"] = k.initialStatus()
		}
	}
	if k.onCreate != nil {
		k.onCreate(d)
	}
	if k.allocate != nil {
		k.allocate(d, nil)
	}
	if err := r.invalid(d, nil); err != nil {
		return nil, err
	}
	return d, r.approve(admissionv1.Create, d, nil)
}

func (r *request) insert(d *draft) (*Object, error) {
	if r.session.Store.Get(r.key) != nil {
		return nil, apierrors.NewAlreadyExists(r.kind.resource.GroupResource(), r.key.Name)
	}
	o := r.commit(d, nil)
	if r.dryRun {
		r.retire(o)
	}
	return o, nil
}

// commit stores d, unless it is the same as old, and returns what the caller is told.
func (r *request) commit(d *draft, old *Object) *Object {
	o := r.seal(d)
	switch {
	case r.dryRun:
		return o
	case old != nil && old.json == o.json:
		return old
	}
	r.session.Store.Put(o)
	return o
}

func (r *request) seal(d *draft) *Object {
	if r.kind.schema != nil && d.body["status"] == nil {
		// A real server defaults again on each read, which can bring a status back.
		defaults := map[string]any{}
		r.kind.schema.coerce(defaults, pruneNulls)
		d.setStatus(defaults)
	}
	if r.dryRun {
		return d.snapshot()
	}
	return d.seal()
}

func statusError(code int32, reason metav1.StatusReason, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}
