package apiserver

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/builtin"
)

// Kind is all that the server knows of one version of a kind. It must not be changed.
type Kind struct {
	GVK        schema.GroupVersionKind
	Resource   schema.GroupVersionResource
	Namespaced bool
	// Builtin is false for a custom kind.
	Builtin bool

	name       string // such as Deployment.apps
	apiVersion string
	goType     reflect.Type  // nil for a kind that only a manifest describes
	scale      *scalePaths   // nil without that subresource
	completes  bool          // see builtin.Complete
	hasStatus  bool          // whether status is a subresource
	schema     *customSchema // nil without a CustomResourceDefinition
	strategy

	managers fieldManagers
}

func newKind(gvk schema.GroupVersionKind, goType reflect.Type) *Kind {
	k := &Kind{GVK: gvk, name: gvk.GroupKind().String(), apiVersion: gvk.GroupVersion().String(), goType: goType, Namespaced: true}
	k.Resource, _ = meta.UnsafeGuessKindToResource(gvk)
	k.generation = true
	if goType != nil {
		_, k.hasStatus = goType.FieldByName("Status")
		k.Builtin = isBuiltin(goType)
	}
	if k.Builtin {
		k.Namespaced = !clusterScopedBuiltins.Has(gvk.Kind)
		k.strategy = builtinStrategies[k.name]
		k.completes = builtin.NeedsCompletion(k.newTyped())
	}
	if k.scalable {
		k.scale = &scalePaths{spec: ".spec.replicas", status: ".status.replicas", selector: ".spec.selector"}
	}
	if k.validName == nil {
		k.validName = validation.NameIsDNSSubdomain
	}
	return k
}

func isBuiltin(goType reflect.Type) bool {
	for _, module := range []string{"k8s.io/api/", "k8s.io/apiextensions-apiserver/", "k8s.io/kube-aggregator/"} {
		if strings.HasPrefix(goType.PkgPath(), module) {
			return true
		}
	}
	return false
}

// Key returns the key of an object of the kind. It drops the namespace of a cluster-scoped one.
func (k *Kind) Key(namespace, name string) Key {
	if !k.Namespaced {
		namespace = ""
	}
	return Key{k.GVK.GroupKind(), namespace, name}
}

func (k *Kind) newTyped() resource { return reflect.New(k.goType).Interface().(resource) }

// resource is an object with metadata.
type resource interface {
	metav1.Object
	runtime.Object
}

// Subresources returns the names of those that are served.
func (k *Kind) Subresources() (names []string) {
	if k.hasStatus {
		names = append(names, "status")
	}
	if k.scale != nil {
		names = append(names, "scale")
	}
	if k.is(podKind) {
		names = append(names, "binding", "eviction")
	}
	return names
}

// The version of Kubernetes whose behaviour is followed.
const kubernetesMinor = 34

// isResource is false for a type that is only the body of a request, or whose version was removed.
func isResource(gvk schema.GroupVersionKind, obj runtime.Object) bool {
	if !isBuiltin(reflect.TypeOf(obj).Elem()) {
		return true
	}
	if beta, ok := obj.(interface{ APILifecycleRemoved() (major, minor int) }); ok {
		if _, minor := beta.APILifecycleRemoved(); minor <= kubernetesMinor {
			return false
		}
	}
	return !slices.Contains([]string{"Eviction", "PodStatusResult", "RangeAllocation", "Scale", "TokenRequest"}, gvk.Kind)
}
