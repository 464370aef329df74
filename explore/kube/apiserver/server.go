package apiserver

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// ErrNotModelled is wrapped by the error of a call whose real answer this package does not know.
var ErrNotModelled = errors.New("not modelled by the in-memory API server")

func notModelled(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), ErrNotModelled)
}

// Config describes the kinds that a server serves.
type Config struct {
	// Scheme holds the Go types. If nil, it is client-go's, which has the built-in kinds.
	Scheme *runtime.Scheme
	// ClusterScoped lists the custom kinds without a manifest that have no namespace.
	ClusterScoped []client.Object
	// Manifests are YAML files, or directories of them. A CustomResourceDefinition in them gives its
	// kind a scope, subresources, defaults, pruning, validation and server-side apply; without one, a
	// kind has a status subresource if its Go type has a Status field. Webhook configurations say
	// which requests each webhook sees.
	Manifests []string
}

// Server holds the rules of each kind, and no objects. It is safe for concurrent use.
type Server struct {
	scheme   *runtime.Scheme
	mapper   meta.RESTMapper
	kinds    map[schema.GroupVersionKind]*kind
	byGoType map[reflect.Type]*kind
	webhooks []webhookRule
}

// New returns a server for the built-in kinds and those of the scheme and the manifests.
func New(config Config) (*Server, error) {
	s := &Server{scheme: config.Scheme, kinds: map[schema.GroupVersionKind]*kind{}, byGoType: map[reflect.Type]*kind{}}
	if s.scheme == nil {
		s.scheme = clientgoscheme.Scheme
	}
	for _, scheme := range []*runtime.Scheme{clientgoscheme.Scheme, s.scheme} {
		for gvk, goType := range scheme.AllKnownTypes() {
			if obj, ok := reflect.New(goType).Interface().(client.Object); ok && gvk.Version != runtime.APIVersionInternal {
				if FormOf(obj) != Typed {
					goType = nil
				}
				s.kinds[gvk] = newKind(gvk, goType)
			}
		}
	}
	for _, obj := range config.ClusterScoped {
		k, err := s.kindOf(obj)
		if err != nil {
			return nil, fmt.Errorf("cluster-scoped kind: %w", err)
		}
		k.namespaced = false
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
	return s, nil
}

func (s *Server) unambiguousGoTypes() map[reflect.Type]*kind {
	kinds := map[reflect.Type]*kind{}
	for _, k := range s.kinds {
		if k.goType == nil {
			continue
		}
		if gvk, err := apiutil.GVKForObject(k.newTyped(), s.scheme); err == nil && gvk == k.gvk {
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
		if k.namespaced {
			scope = meta.RESTScopeNamespace
		}
		mapper.AddSpecific(gvk, k.resource, gvk.GroupVersion().WithResource(strings.ToLower(gvk.Kind)), scope)
	}
	return mapper
}

// Scheme returns the scheme that the server was configured with.
func (s *Server) Scheme() *runtime.Scheme { return s.scheme }

// RESTMapper returns the resource name and scope of every kind served.
func (s *Server) RESTMapper() meta.RESTMapper { return s.mapper }

// KeyOf returns the key under which obj is stored.
func (s *Server) KeyOf(obj client.Object) (Key, error) {
	k, err := s.kindOf(obj)
	if err != nil {
		return Key{}, err
	}
	return k.key(obj.GetNamespace(), obj.GetName()), nil
}

// kindOf returns the kind of an object, or of the items of a list.
func (s *Server) kindOf(obj runtime.Object) (*kind, error) {
	if k := s.byGoType[reflect.TypeOf(obj)]; k != nil {
		return k, nil
	}
	gvk, err := apiutil.GVKForObject(obj, s.scheme)
	if err != nil {
		return nil, err
	}
	if _, single := obj.(client.Object); !single {
		gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	}
	return s.kindFor(gvk)
}

func (s *Server) kindFor(gvk schema.GroupVersionKind) (*kind, error) {
	if k := s.kinds[gvk]; k != nil {
		return k, nil
	}
	return nil, &meta.NoKindMatchError{GroupKind: gvk.GroupKind(), SearchedVersions: []string{gvk.Version}}
}
