package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// ErrNotModelled is wrapped by the error of a call whose real answer this package does not know.
var ErrNotModelled = errors.New("not modelled by the in-memory API server")

func notModelled(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), ErrNotModelled)
}

// OutsideRecord is a kind that every server has, and no cluster. It is cluster-scoped and has no
// schema, and holds the state of a service outside Kubernetes.
var OutsideRecord = schema.GroupVersionKind{Group: "outside.kcfgtool", Version: "v1", Kind: "Record"}

// Config describes the kinds that a server serves.
type Config struct {
	// Scheme holds the Go types. If nil, it is client-go's, which has the built-in kinds.
	Scheme *runtime.Scheme
	// ClusterScoped lists the custom kinds without a manifest that have no namespace.
	ClusterScoped []runtime.Object
	// Manifests are YAML files, or directories of them. A CustomResourceDefinition in them gives its
	// kind a scope, subresources, defaults, pruning, validation and server-side apply; without one, a
	// kind has a status subresource if its Go type has a Status field. Webhook configurations say
	// which requests each webhook sees, and Roles and ClusterRoles which requests an operator may make.
	Manifests []string
}

// Server holds the rules of each kind, and no objects. It is safe for concurrent use.
type Server struct {
	scheme     *runtime.Scheme
	mapper     meta.RESTMapper
	kinds      map[schema.GroupVersionKind]*Kind
	sorted     []*Kind
	byGoType   map[reflect.Type]*Kind
	byResource map[schema.GroupVersionResource]*Kind
	grants     []grant
	webhooks   []webhookRule
}

// New returns a server for the built-in kinds and those of the scheme and the manifests.
func New(config Config) (*Server, error) {
	s := &Server{scheme: config.Scheme, kinds: map[schema.GroupVersionKind]*Kind{}, byGoType: map[reflect.Type]*Kind{}, byResource: map[schema.GroupVersionResource]*Kind{}}
	if s.scheme == nil {
		s.scheme = clientgoscheme.Scheme
	}
	for _, scheme := range []*runtime.Scheme{clientgoscheme.Scheme, s.scheme} {
		for gvk, goType := range scheme.AllKnownTypes() {
			if obj, ok := reflect.New(goType).Interface().(resource); ok && gvk.Version != runtime.APIVersionInternal {
				if _, untyped := obj.(runtime.Unstructured); untyped {
					s.kinds[gvk] = newKind(gvk, nil)
				} else if isResource(gvk, obj) {
					s.kinds[gvk] = newKind(gvk, goType)
				}
			}
		}
	}
	s.kinds[OutsideRecord] = newKind(OutsideRecord, nil)
	s.kinds[OutsideRecord].Namespaced, s.kinds[OutsideRecord].strategy = false, strategy{validName: nameIsPathSegment}
	for _, obj := range config.ClusterScoped {
		k, err := s.KindOf(obj)
		if err != nil {
			return nil, fmt.Errorf("cluster-scoped kind: %w", err)
		}
		k.Namespaced = false
	}
	for _, path := range config.Manifests {
		if err := s.readManifests(path); err != nil {
			return nil, err
		}
	}
	for goType, k := range s.unambiguousGoTypes() {
		s.byGoType[reflect.PointerTo(goType)] = k
	}
	s.mapper = s.newMapper()
	s.sorted = slices.SortedFunc(maps.Values(s.kinds), func(a, b *Kind) int {
		return cmp.Or(cmp.Compare(a.GVK.Group, b.GVK.Group), version.CompareKubeAwareVersionStrings(b.GVK.Version, a.GVK.Version), cmp.Compare(a.GVK.Kind, b.GVK.Kind))
	})
	for _, k := range s.sorted {
		s.byResource[k.Resource] = k
	}
	return s, nil
}

func (s *Server) unambiguousGoTypes() map[reflect.Type]*Kind {
	kinds := map[reflect.Type]*Kind{}
	for _, k := range s.kinds {
		if k.goType == nil {
			continue
		}
		if gvks, _, err := s.scheme.ObjectKinds(k.newTyped()); err == nil && len(gvks) == 1 {
			kinds[k.goType] = k
		}
	}
	return kinds
}

func (s *Server) newMapper() meta.RESTMapper {
	versions := map[schema.GroupVersion]bool{}
	for gvk := range s.kinds {
		versions[gvk.GroupVersion()] = true
	}
	mapper := meta.NewDefaultRESTMapper(slices.SortedFunc(maps.Keys(versions), func(a, b schema.GroupVersion) int {
		return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
	}))
	for gvk, k := range s.kinds {
		scope := meta.RESTScopeRoot
		if k.Namespaced {
			scope = meta.RESTScopeNamespace
		}
		mapper.AddSpecific(gvk, k.Resource, gvk.GroupVersion().WithResource(strings.ToLower(gvk.Kind)), scope)
	}
	return mapper
}

// Scheme returns the scheme that the server was configured with.
func (s *Server) Scheme() *runtime.Scheme { return s.scheme }

// RESTMapper returns the resource name and scope of every kind served.
func (s *Server) RESTMapper() meta.RESTMapper { return s.mapper }

// KeyOf returns the key under which obj is stored.
func (s *Server) KeyOf(obj runtime.Object) (Key, error) {
	k, err := s.KindOf(obj)
	if err != nil {
		return Key{}, err
	}
	named, err := meta.Accessor(obj)
	if err != nil {
		return Key{}, err
	}
	return k.Key(named.GetNamespace(), named.GetName()), nil
}

// KindOf returns the kind of an object, or of the items of a list.
func (s *Server) KindOf(obj runtime.Object) (*Kind, error) {
	if k := s.byGoType[reflect.TypeOf(obj)]; k != nil {
		return k, nil
	}
	gvk, err := s.gvkOf(obj)
	if err != nil {
		return nil, err
	}
	if _, single := obj.(resource); !single {
		gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	}
	return s.kindFor(gvk)
}

func (s *Server) kindFor(gvk schema.GroupVersionKind) (*Kind, error) {
	if k := s.kinds[gvk]; k != nil {
		return k, nil
	}
	return nil, &meta.NoKindMatchError{GroupKind: gvk.GroupKind(), SearchedVersions: []string{gvk.Version}}
}

// gvkOf takes an object's own word for its kind only where its Go type does not settle it.
func (s *Server) gvkOf(obj runtime.Object) (schema.GroupVersionKind, error) {
	own := obj.GetObjectKind().GroupVersionKind()
	switch obj.(type) {
	case runtime.Unstructured, *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
		if own.Kind == "" || own.Version == "" {
			return own, fmt.Errorf("the %T has no kind or no apiVersion", obj)
		}
		return own, nil
	}
	gvks, _, err := s.scheme.ObjectKinds(obj)
	switch {
	case err != nil:
		return own, err
	case len(gvks) == 1:
		return gvks[0], nil
	case !slices.Contains(gvks, own):
		return own, fmt.Errorf("the scheme has %T under several kinds, and the object names none of them: %v", obj, gvks)
	}
	return own, nil
}

// Kinds returns all that are served, by group, and in a group with the preferred version first.
// The caller must not change the slice.
func (s *Server) Kinds() []*Kind { return s.sorted }

// KindAt returns the kind that is served as a resource, or nil.
func (s *Server) KindAt(resource schema.GroupVersionResource) *Kind { return s.byResource[resource] }

// Decode is the inverse of [Object.JSON].
func (s *Server) Decode(data []byte) (*Object, error) {
	var content unstructured.Unstructured
	if err := content.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	k, err := s.KindOf(&content)
	if err != nil {
		return nil, err
	}
	o := &Object{kind: k, fields: content.Object, json: string(data)}
	metadata, _ := o.fields["metadata"].(map[string]any)
	return o, runtime.DefaultUnstructuredConverter.FromUnstructured(metadata, &o.meta)
}

// OwnerKey returns the key of the object that a reference names. It is false for an unknown kind,
// and for a namespaced owner of a cluster-scoped object.
func (s *Server) OwnerKey(dependent Key, ref metav1.OwnerReference) (Key, bool) {
	k := s.kinds[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)]
	if k == nil || k.Namespaced && dependent.Namespace == "" {
		return Key{}, false
	}
	return k.Key(dependent.Namespace, ref.Name), true
}
