package apiserver

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Key names a stored object. Namespace is empty for a cluster-scoped kind.
type Key struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// String gives, for example, "Deployment.apps default/web".
func (k Key) String() string { return strings.TrimSpace(k.Kind.String() + " " + k.path()) }

// Compare orders keys by kind, namespace and name.
func (k Key) Compare(other Key) int {
	return cmp.Or(
		cmp.Compare(k.Kind.Kind, other.Kind.Kind),
		cmp.Compare(k.Kind.Group, other.Kind.Group),
		cmp.Compare(k.Namespace, other.Namespace),
		cmp.Compare(k.Name, other.Name),
	)
}

func (k Key) path() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

// Object is one version of a stored object. It is immutable and safe for concurrent use.
type Object struct {
	kind   *Kind
	meta   metav1.ObjectMeta
	fields map[string]any
	json   string

	decodeOnce sync.Once
	decoded    resource
	decodeErr  error

	merges     sync.Map // from mergeKey to *draft
	repeatable sync.Map // from a subresource to whether sending the object back to it changes nothing
}

// Key returns the object's kind, namespace and name.
func (o *Object) Key() Key { return o.kind.Key(o.meta.Namespace, o.meta.Name) }

// JSON returns the object with sorted keys. Two objects are equal exactly when their JSON is.
func (o *Object) JSON() string { return o.json }

// Fields returns the object as unstructured content, which the caller must not change.
func (o *Object) Fields() map[string]any { return o.fields }

// UID returns metadata.uid.
func (o *Object) UID() types.UID { return o.meta.UID }

// Mentions reports whether token, a uid or a name, occurs anywhere in the object.
func (o *Object) Mentions(token string) bool { return strings.Contains(o.json, token) }

// Kind returns the kind, in the version that the object was written in.
func (o *Object) Kind() *Kind { return o.kind }

// Meta returns the metadata, which the caller must not change.
func (o *Object) Meta() *metav1.ObjectMeta { return &o.meta }

// Typed returns the object as its Go type, which the caller must not change.
func (o *Object) Typed() (runtime.Object, error) {
	if o.kind.goType == nil {
		return nil, fmt.Errorf("the scheme has no Go type for %v", o.kind.GVK)
	}
	o.decodeOnce.Do(func() {
		o.decoded = o.kind.newTyped()
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.fields, o.decoded); err != nil {
			o.decodeErr = fmt.Errorf("decoding %v: %w", o.Key(), err)
		}
	})
	return o.decoded, o.decodeErr
}

// compareObjects gives the order of etcd's keys.
func compareObjects(a, b *Object) int {
	if a.meta.Namespace != b.meta.Namespace {
		return strings.Compare(a.meta.Namespace+"/", b.meta.Namespace+"/")
	}
	return a.Key().Compare(b.Key())
}
