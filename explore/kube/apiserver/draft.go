package apiserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	kjson "sigs.k8s.io/json"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/builtin"
)

// draft is an object on its way to storage. The values in body may be shared with stored objects,
// so after decoding they are replaced, never changed in place.
type draft struct {
	kind *Kind
	meta metav1.ObjectMeta
	body map[string]any // every field but apiVersion, kind and metadata
	// source, if set, is the draft's own copy of a built-in object. Its metadata and status may be out of date.
	source resource
	// unknown lists the fields that decoding dropped.
	unknown []string
}

// decode does to a request's object what the server does on receipt: it drops unknown fields and
// fills in defaults. The draft shares nothing with the request.
func (k *Kind) decode(req *Request) (*draft, error) {
	switch obj := req.Object.(type) {
	case nil:
		return k.decodeJSON(req.Body, pruneNulls)
	case runtime.Unstructured, *metav1.PartialObjectMetadata:
		// Unstructured content may hold any Go value that can be marshalled.
		data, err := json.Marshal(obj)
		if err != nil {
			return nil, err
		}
		return k.decodeJSON(data, pruneNulls)
	default:
		if k.goType == nil || reflect.TypeOf(obj).Elem() != k.goType {
			return nil, k.undecodable(fmt.Errorf("it is a %T", obj))
		}
		if k.Builtin {
			obj = obj.DeepCopyObject()
		}
		return k.decodeTyped(obj)
	}
}

// decodeTyped may change obj if its kind is built in.
func (k *Kind) decodeTyped(obj runtime.Object) (*draft, error) {
	if k.Builtin {
		builtin.Default(obj)
	}
	return k.encodeTyped(obj)
}

func (k *Kind) encodeTyped(obj runtime.Object) (*draft, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, err
	}
	d, err := k.decodeFields(fields, pruneNulls)
	if err == nil && k.Builtin {
		d.source = obj.(resource)
	}
	return d, err
}

func (k *Kind) decodeJSON(data []byte, nulls nullPolicy) (*draft, error) {
	if k.Builtin {
		typed := k.newTyped()
		unknown, err := kjson.UnmarshalStrict(data, typed, kjson.DisallowUnknownFields)
		if err != nil {
			return nil, k.undecodable(err)
		}
		if gvk := typed.GetObjectKind().GroupVersionKind(); gvk != k.GVK && !gvk.Empty() {
			return nil, k.undecodable(fmt.Errorf("it is a %v of %v", gvk.Kind, gvk.GroupVersion()))
		}
		d, err := k.decodeTyped(typed)
		if err == nil && len(unknown) > 0 {
			d.unknown = []string{errors.Join(unknown...).Error()}
		}
		return d, err
	}
	var fields map[string]any
	if err := utiljson.Unmarshal(data, &fields); err != nil {
		return nil, k.undecodable(err)
	}
	if fields["apiVersion"] != k.apiVersion || fields["kind"] != k.GVK.Kind {
		return nil, k.undecodable(fmt.Errorf("it is a %v of %v", fields["kind"], fields["apiVersion"]))
	}
	return k.decodeFields(fields, nulls)
}

func (k *Kind) decodeFields(fields map[string]any, nulls nullPolicy) (*draft, error) {
	d := &draft{kind: k, body: fields}
	metadata, _ := fields["metadata"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(metadata, &d.meta); err != nil {
		return nil, k.undecodable(err)
	}
	d.meta.Namespace = k.Key(d.meta.Namespace, "").Namespace
	d.meta.SelfLink = "" //nolint:staticcheck // The server clears it too.
	delete(fields, "apiVersion")
	delete(fields, "kind")
	delete(fields, "metadata")
	if !k.Builtin {
		var err error
		if d.unknown, err = k.schema.coerce(fields, nulls); err != nil {
			return nil, k.undecodable(err)
		}
	}
	return d, nil
}

func (k *Kind) undecodable(err error) error {
	return apierrors.NewBadRequest(fmt.Sprintf("the object cannot be read as a %s: %v", k.GVK.Kind, err))
}

func (o *Object) draft() *draft {
	return &draft{kind: o.kind, meta: *o.meta.DeepCopy(), body: o.body()}
}

func (o *Object) body() map[string]any {
	body := maps.Clone(o.fields)
	delete(body, "apiVersion")
	delete(body, "kind")
	delete(body, "metadata")
	return body
}

func (d *draft) clone() *draft {
	return &draft{kind: d.kind, meta: *d.meta.DeepCopy(), body: maps.Clone(d.body)}
}

func (d *draft) key() Key { return d.kind.Key(d.meta.Namespace, d.meta.Name) }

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
	fields["apiVersion"], fields["kind"] = d.kind.apiVersion, d.kind.GVK.Kind
	fields["metadata"] = must(runtime.DefaultUnstructuredConverter.ToUnstructured(&d.meta))
	return fields
}

// typed returns a built-in draft as its Go type. Its status may be out of date.
func (d *draft) typed() resource {
	if d.source == nil {
		d.source = d.kind.newTyped()
		must(0, runtime.DefaultUnstructuredConverter.FromUnstructured(d.body, d.source))
	}
	*d.source.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta) = d.meta
	return d.source
}

func (d *draft) json() []byte { return []byte(encode(d.fields())) }

// snapshot returns the draft with the resourceVersion it has, for an answer that is not stored.
func (d *draft) snapshot() *Object {
	fields := d.fields()
	return &Object{kind: d.kind, meta: d.meta, fields: fields, json: encode(fields)}
}

// seal returns the object to store, or old if the draft is the same. Its resourceVersion is the
// next of the sequence or, without one, a hash of its content.
func (d *draft) seal(old *Object, sequence Sequence) *Object {
	// Marshal once, with a blank to hash and then to fill in.
	const blank, member = "?blank for the hash", `"resourceVersion":"`
	sealed := *d
	sealed.meta.ResourceVersion = blank
	o := sealed.snapshot()
	before, after, _ := strings.Cut(o.json, member+blank)
	if old != nil && old.json == before+member+old.meta.ResourceVersion+after {
		return old
	}
	if sequence != nil {
		o.meta.ResourceVersion = sequence.NextVersion()
	} else {
		o.meta.ResourceVersion = strconv.FormatUint(1e18+xxhash.Sum64String(o.json)%8e18, 10)
	}
	o.json = before + member + o.meta.ResourceVersion + after
	o.fields["metadata"].(map[string]any)["resourceVersion"] = o.meta.ResourceVersion
	return o
}

// must is for encoding values that were themselves decoded from JSON, which cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
