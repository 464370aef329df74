package apiserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// draft is an object on its way to storage. The values in body may be shared with stored objects,
// so after decoding they are replaced, never changed in place.
type draft struct {
	kind *kind
	meta metav1.ObjectMeta
	body map[string]any // every field but apiVersion, kind and metadata
}

// decode does to a request's object what the server does on receipt: it drops unknown fields and
// fills in defaults. The draft shares nothing with obj.
func (k *kind) decode(obj client.Object) (*draft, error) {
	if FormOf(obj) == Typed {
		if k.builtin {
			obj = obj.DeepCopyObject().(client.Object)
		}
		return k.decodeTyped(obj)
	}
	// Unstructured content may hold any Go value that can be marshalled.
	data, err := json.Marshal(obj)
	if err != nil {
		return nil, err
	}
	return k.decodeJSON(data, pruneNulls)
}

// decodeTyped may change obj if its kind is built in.
func (k *kind) decodeTyped(obj client.Object) (*draft, error) {
	if k.builtin {
		setDefaults(obj)
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, err
	}
	return k.decodeFields(fields, pruneNulls)
}

func (k *kind) decodeJSON(data []byte, nulls nullPolicy) (*draft, error) {
	var fields map[string]any
	if err := utiljson.Unmarshal(data, &fields); err != nil {
		return nil, k.undecodable(err)
	}
	if fields["apiVersion"] != k.apiVersion || fields["kind"] != k.gvk.Kind {
		return nil, k.undecodable(fmt.Errorf("it is a %v of %v", fields["kind"], fields["apiVersion"]))
	}
	if !k.builtin {
		return k.decodeFields(fields, nulls)
	}
	typed := k.newTyped()
	if err := utiljson.Unmarshal(data, typed); err != nil {
		return nil, k.undecodable(err)
	}
	return k.decodeTyped(typed)
}

func (k *kind) decodeFields(fields map[string]any, nulls nullPolicy) (*draft, error) {
	d := &draft{kind: k, body: fields}
	metadata, _ := fields["metadata"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(metadata, &d.meta); err != nil {
		return nil, k.undecodable(err)
	}
	d.meta.Namespace = k.key(d.meta.Namespace, "").Namespace
	d.meta.SelfLink = "" //nolint:staticcheck // The server clears it too.
	delete(fields, "apiVersion")
	delete(fields, "kind")
	delete(fields, "metadata")
	if !k.builtin {
		k.schema.coerce(fields, nulls)
	}
	return d, nil
}

func (k *kind) undecodable(err error) error {
	return apierrors.NewBadRequest(fmt.Sprintf("the object cannot be read as a %s: %v", k.gvk.Kind, err))
}

func (o *Object) draft() *draft {
	d := &draft{kind: o.kind, meta: *o.meta.DeepCopy(), body: maps.Clone(o.fields)}
	delete(d.body, "apiVersion")
	delete(d.body, "kind")
	delete(d.body, "metadata")
	return d
}

func (d *draft) clone() *draft {
	return &draft{kind: d.kind, meta: *d.meta.DeepCopy(), body: maps.Clone(d.body)}
}

func (d *draft) key() Key { return d.kind.key(d.meta.Namespace, d.meta.Name) }

// setStatus replaces the status with that in fields, or with none.
func (d *draft) setStatus(fields map[string]any) {
	if status, found := fields["status"]; found {
		d.body["status"] = status
	} else {
		delete(d.body, "status")
	}
}

func (d *draft) dropDuplicateOwners() {
	refs := d.meta.OwnerReferences
	if len(refs) < 2 {
		return
	}
	var seen []string
	d.meta.OwnerReferences = slices.DeleteFunc(refs, func(ref metav1.OwnerReference) bool {
		seen = append(seen, ref.String())
		return slices.Index(seen, seen[len(seen)-1]) < len(seen)-1
	})
}

func (d *draft) fields() map[string]any {
	fields := make(map[string]any, len(d.body)+3)
	maps.Copy(fields, d.body)
	fields["apiVersion"], fields["kind"] = d.kind.apiVersion, d.kind.gvk.Kind
	fields["metadata"] = must(runtime.DefaultUnstructuredConverter.ToUnstructured(&d.meta))
	return fields
}

func (d *draft) typed() (client.Object, error) {
	obj := d.kind.newTyped()
	return obj, runtime.DefaultUnstructuredConverter.FromUnstructured(d.fields(), obj)
}

func (d *draft) json() []byte { return must(json.Marshal(d.fields())) }

// snapshot returns the draft with the resourceVersion it has, for an answer that is not stored.
func (d *draft) snapshot() *Object {
	fields := d.fields()
	return &Object{kind: d.kind, meta: d.meta, fields: fields, json: string(must(json.Marshal(fields)))}
}

// seal returns the draft with the resourceVersion that its content gives it.
func (d *draft) seal() *Object {
	// Marshal once, with a blank of the final width to hash and then to fill in.
	const blank, member = "?blank for the hash", `"resourceVersion":"`
	sealed := *d
	sealed.meta.ResourceVersion = blank
	o := sealed.snapshot()
	version := strconv.FormatUint(1e18+xxhash.Sum64String(o.json)%8e18, 10)
	o.json = strings.Replace(o.json, member+blank, member+version, 1)
	o.meta.ResourceVersion = version
	o.fields["metadata"].(map[string]any)["resourceVersion"] = version
	return o
}

// must is for encoding values that were themselves decoded from JSON, which cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
