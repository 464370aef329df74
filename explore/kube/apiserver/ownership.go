package apiserver

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/builtin"
)

// Field ownership is tracked from an object's first apply. Before that it would only record who
// wrote first, and so keep apart states that no reconciler can tell apart. At the first apply one
// manager is given all existing fields, which conflicts and merges as their real owners would.
const earlierWriters = "before-first-apply"

// fieldManagers are built on first use: parsing the built-in schemas takes a noticeable time.
type fieldManagers struct {
	once         sync.Once
	main, status *managedfields.FieldManager
	err          error
}

func (k *Kind) fieldManager(subresource string) (*managedfields.FieldManager, error) {
	m := &k.managers
	m.once.Do(func() { m.err = m.build(k) })
	if subresource == "status" {
		return m.status, m.err
	}
	return m.main, m.err
}

func (m *fieldManagers) build(k *Kind) error {
	converter, err := k.typeConverter()
	if err != nil {
		return err
	}
	scheme := oneVersion{k}
	build := func(subresource string, ignored ...fieldpath.Path) (*managedfields.FieldManager, error) {
		set := fieldpath.NewSet(ignored...)
		filters := map[fieldpath.APIVersion]fieldpath.Filter{fieldpath.APIVersion(k.apiVersion): fieldpath.NewExcludeSetFilter(set)}
		return managedfields.NewDefaultCRDFieldManager(converter, scheme, scheme, scheme, k.GVK, k.GVK.GroupVersion(), subresource, filters)
	}
	if !k.hasStatus {
		m.main, err = build("")
		return err
	}
	if m.main, err = build("", fieldpath.MakePathOrDie("status")); err != nil {
		return err
	}
	ignored := []fieldpath.Path{fieldpath.MakePathOrDie("spec")}
	for _, name := range k.statusIgnores {
		ignored = append(ignored, fieldpath.MakePathOrDie("metadata", name))
	}
	m.status, err = build("status", ignored...)
	return err
}

func (k *Kind) typeConverter() (managedfields.TypeConverter, error) {
	if k.Builtin && clientgoscheme.Scheme.Recognizes(k.GVK) {
		return applyconfigurations.NewTypeConverter(clientgoscheme.Scheme), nil
	}
	if k.schema == nil {
		return nil, notModelled("applying a %s without its CustomResourceDefinition among the manifests, which says how its lists merge", k.GVK.Kind)
	}
	root := *k.schema.openAPI
	root.Properties = map[string]spec.Schema{}
	maps.Copy(root.Properties, k.schema.openAPI.Properties)
	root.SetProperty("apiVersion", *spec.StringProperty()).SetProperty("kind", *spec.StringProperty()).SetProperty("metadata", metadataSchema())
	root.Extensions = spec.Extensions{"x-kubernetes-group-version-kind": []any{
		map[string]any{"group": k.GVK.Group, "version": k.GVK.Version, "kind": k.GVK.Kind},
	}}
	maps.Copy(root.Extensions, k.schema.openAPI.Extensions)
	return managedfields.NewTypeConverter(map[string]*spec.Schema{k.GVK.Kind: &root}, false)
}

// metadataSchema says how the fields of ObjectMeta merge. The others hold scalars.
func metadataSchema() spec.Schema {
	var s spec.Schema
	err := s.UnmarshalJSON([]byte(`{"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {
		"labels":      {"type": "object", "additionalProperties": {"type": "string"}},
		"annotations": {"type": "object", "additionalProperties": {"type": "string"}},
		"finalizers":  {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}},
		"ownerReferences": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["uid"],
			"items": {"type": "object", "x-kubernetes-map-type": "atomic", "x-kubernetes-preserve-unknown-fields": true,
				"properties": {"uid": {"type": "string"}}}}}}`))
	return must(s, err)
}

// withOwnership returns a copy of o, which may be nil, in which every field has an owner.
func (k *Kind) withOwnership(o *Object) (*unstructured.Unstructured, error) {
	live := k.live(o)
	if o == nil || len(o.meta.ManagedFields) > 0 {
		return live, nil
	}
	// Replay its history as a create, and then one update of its status.
	unowned := k.live(nil)
	unowned.SetDeletionTimestamp(o.meta.DeletionTimestamp)
	unowned.SetDeletionGracePeriodSeconds(o.meta.DeletionGracePeriodSeconds)
	if spec, _ := live.Object["spec"].(map[string]any); k.is(serviceKind) {
		chosen := map[string]any{} // by the server
		for _, name := range []string{"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"} {
			if spec[name] != nil && (name != "clusterIP" || spec[name] == builtin.ClusterIP(o.meta.Namespace, o.meta.Name)) {
				chosen[name] = spec[name]
			}
		}
		unowned.Object["spec"] = chosen
	}
	if _, err := k.managers.main.Update(unowned, live, earlierWriters); err != nil || !k.hasStatus {
		return live, err
	}
	created := live.DeepCopy()
	created.SetUID("") // or the manager would skip an object in which nothing is owned yet
	delete(created.Object, "status")
	if k.Builtin {
		created.Object["status"] = k.initialStatus()
	}
	_, err := k.managers.status.Update(created, live, earlierWriters)
	return live, err
}

// live returns a copy of o, or the kind's empty object, for a field manager to work on.
func (k *Kind) live(o *Object) *unstructured.Unstructured {
	if o != nil {
		return &unstructured.Unstructured{Object: runtime.DeepCopyJSON(o.fields)}
	}
	empty := &unstructured.Unstructured{}
	if k.Builtin {
		empty.Object = must(runtime.DefaultUnstructuredConverter.ToUnstructured(k.newTyped()))
	}
	empty.SetGroupVersionKind(k.GVK)
	return empty
}

// trackUpdate gives the request's manager the fields that d changes, if ownership is tracked.
func (r *request) trackUpdate(d *draft, old *Object) {
	if len(d.meta.ManagedFields) == 0 && (old == nil || len(old.meta.ManagedFields) == 0) {
		return
	}
	manager, err := r.kind.fieldManager(r.subresource)
	if err != nil {
		d.meta.ManagedFields = nil // The kind cannot be applied, so ownership has no effect.
		return
	}
	updated := manager.UpdateNoErrors(r.kind.live(old), &unstructured.Unstructured{Object: d.fields()}, r.manager)
	d.meta.ManagedFields = timeless(updated.(metav1.Object).GetManagedFields())
}

// timeless removes the wall clock from entries, and from their order.
func timeless(entries []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	for i := range entries {
		entries[i].Time = nil
	}
	slices.SortFunc(entries, func(a, b metav1.ManagedFieldsEntry) int {
		return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Manager, b.Manager), cmp.Compare(a.Subresource, b.Subresource))
	})
	return entries
}

// oneVersion is the scheme of a field manager that sees unstructured objects of a single version.
type oneVersion struct{ kind *Kind }

func (oneVersion) Default(runtime.Object) {}

func (v oneVersion) New(schema.GroupVersionKind) (runtime.Object, error) {
	return v.kind.live(nil), nil
}

func (oneVersion) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}

func (oneVersion) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (oneVersion) ConvertFieldLabel(_ schema.GroupVersionKind, label, value string) (string, string, error) {
	return label, value, nil
}
