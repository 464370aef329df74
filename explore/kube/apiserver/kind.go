package apiserver

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// kind is all that the server knows of one version of a kind.
type kind struct {
	gvk        schema.GroupVersionKind
	apiVersion string
	resource   schema.GroupVersionResource
	goType     reflect.Type // nil for a kind that only a manifest describes
	builtin    bool
	namespaced bool
	hasStatus  bool          // whether status is a subresource
	schema     *customSchema // nil without a CustomResourceDefinition
	strategy

	managers fieldManagers
}

func newKind(gvk schema.GroupVersionKind, goType reflect.Type) *kind {
	k := &kind{gvk: gvk, apiVersion: gvk.GroupVersion().String(), goType: goType, namespaced: true}
	k.resource, _ = meta.UnsafeGuessKindToResource(gvk)
	k.generation = true
	if goType != nil {
		_, k.hasStatus = goType.FieldByName("Status")
		k.builtin = isBuiltin(goType)
	}
	if k.builtin {
		k.namespaced = !clusterScopedBuiltins.Has(gvk.Kind)
		k.strategy = builtinStrategies[gvk.GroupKind().String()]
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

func (k *kind) key(namespace, name string) Key {
	if !k.namespaced {
		namespace = ""
	}
	return Key{k.gvk.GroupKind(), namespace, name}
}

func (k *kind) newTyped() client.Object { return reflect.New(k.goType).Interface().(client.Object) }
