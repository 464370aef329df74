package apiserver

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/builtin"
)

func (r *request) create() (*Object, error) {
	d, err := r.decode()
	if err != nil {
		return nil, err
	}
	d.meta.DeletionTimestamp, d.meta.DeletionGracePeriodSeconds = nil, nil
	r.trackUpdate(d, nil)
	if d, err = r.prepareCreate(d, ""); err != nil {
		return nil, err
	}
	if d.meta.ResourceVersion != "" && d.meta.ResourceVersion != "0" && !r.dryRun {
		return nil, statusError(http.StatusInternalServerError, "", "resourceVersion should not be set on objects to be created")
	}
	return r.insert(d)
}

// seed is create, except that the object keeps its status, uid, generation and timestamps, and that
// an owner reference with no uid gets that of the stored owner.
func (r *request) seed() (*Object, error) {
	d, err := r.decode()
	if err != nil {
		return nil, err
	}
	for i, ref := range d.meta.OwnerReferences {
		if ref.UID != "" {
			continue
		}
		var owner *Object
		if key, ok := r.Server.OwnerKey(r.key, ref); ok {
			owner = r.Store.Get(key)
		}
		if owner == nil {
			return nil, fmt.Errorf("%v: its owner %s %s has no uid and is not stored: put the owner first", r.key, ref.Kind, ref.Name)
		}
		d.meta.OwnerReferences[i].UID = owner.UID()
	}
	given, status := d.meta, d.body["status"]
	if d, err = r.prepareCreate(d, given.UID); err != nil {
		return nil, err
	}
	if status != nil && !r.kind.isEmptyStatus(status) {
		d.body["status"] = status
	}
	d.meta.Generation = max(d.meta.Generation, given.Generation)
	if !given.CreationTimestamp.IsZero() {
		d.meta.CreationTimestamp = given.CreationTimestamp
	}
	return r.insert(d)
}

// isEmptyStatus reports whether a decoded status is what the kind's zero Go value gives.
func (k *Kind) isEmptyStatus(status any) bool {
	if k.goType == nil {
		return false
	}
	empty, err := k.decodeTyped(k.newTyped())
	return err == nil && reflect.DeepEqual(status, empty.body["status"])
}

// emptyStatus returns the status field of the kind's zero Go value.
func (k *Kind) emptyStatus() any {
	if k.goType == nil {
		return nil
	}
	return must(runtime.DefaultUnstructuredConverter.ToUnstructured(k.newTyped()))["status"]
}

func (k *Kind) initialStatus() any {
	if k.phase != "" {
		return map[string]any{"phase": k.phase}
	}
	return k.emptyStatus()
}

// prepareCreate admits, completes and validates a new object. It chooses the uid if that is empty.
func (r *request) prepareCreate(d *draft, uid types.UID) (*draft, error) {
	k := r.kind
	if k.Builtin && strings.HasSuffix(k.GVK.Kind, "Review") || k.is("Binding") {
		return nil, notModelled("creating a %s, which is a question and not an object", k.GVK.Kind)
	}
	if err := r.checkNamespace(); err != nil {
		return nil, err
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
		if k.Builtin {
			d.body["status"] = k.initialStatus()
		}
	}
	if k.is(podKind) {
		d.body["status"].(map[string]any)["qosClass"] = string(builtin.QOSClass(d.typed().(*corev1.Pod)))
	}
	d.complete(nil)
	if err := r.validate(d, nil); err != nil {
		return nil, err
	}
	return d, r.approve(admissionv1.Create, d, nil)
}

func (r *request) insert(d *draft) (*Object, error) {
	if r.Store.Get(r.key) != nil {
		return nil, apierrors.NewAlreadyExists(r.kind.Resource.GroupResource(), r.key.Name)
	}
	o := r.commit(d, nil)
	r.created = true
	if r.dryRun {
		r.retire(o)
	}
	return o, nil
}

// commit stores d, unless it is the same as old, and returns what the caller is told.
func (r *request) commit(d *draft, old *Object) *Object {
	if r.kind.schema != nil && d.body["status"] == nil {
		// A real server defaults again on each read, which can bring a status back.
		d.setStatus(r.kind.schema.defaults())
	}
	if r.dryRun {
		return d.snapshot()
	}
	if old != nil && equal(d.body, old.body()) && reflect.DeepEqual(&d.meta, &old.meta) {
		return old
	}
	o := d.seal(old, r.Sequence)
	if o != old {
		r.Store.Put(o)
	}
	return o
}

func statusError(code int32, reason metav1.StatusReason, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}
