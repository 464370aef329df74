//go:build conformance

package apiserver_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// Each call draws all its random choices first, and then runs on both sides.

func (s *sequence) randomCall() {
	name := s.name(pick(s, "x", "x", "y", "z"))
	s.avoidReturnedVersion(name)
	if s.stored(name) == nil && s.chance(2) {
		s.create(name)
		return
	}
	pick(s, s.create, s.get, s.get, s.update, s.update, s.update, s.update, s.patch, s.patch, s.patch, s.jsonPatch,
		s.apply, s.apply, s.apply, s.delete, s.delete, s.list, pick(s, s.generate, s.deleteAll, s.list), s.subresource)(name)
}

// avoidReturnedVersion steps round the known difference in conflicts: an object that changed and
// changed back, or changed only in its managedFields, has its old resourceVersion here.
func (s *sequence) avoidReturnedVersion(name string) {
	held, stored := s.ours.held[name], s.stored(name)
	if held != nil && stored != nil && held.GetResourceVersion() == stored.Fields()["metadata"].(map[string]any)["resourceVersion"] &&
		(s.heldVersions[name] != s.versions[name] || s.real.held[name].GetResourceVersion() != s.realVersions[name]) {
		s.tally.note(returnedVersions)
		s.get(name)
	}
}

// mayCross reports whether a write may carry changes that its subresource ignores. A real server
// moves their ownership all the same, which we follow only once the object has been applied.
func (s *sequence) mayCross(name string) bool {
	stored := s.stored(name)
	return !s.applies || stored == nil || stored.Mentions(`"managedFields"`)
}

// status chooses whether to write the status. Doing so creates a missing Service, which is not modelled.
func (s *sequence) status(name string, oneIn int) bool {
	return s.chance(oneIn) && (s.subject.gvk.Kind != "Service" || s.stored(name) != nil)
}

func (s *sequence) stored(name string) *apiserver.Object {
	return s.store.Get(apiserver.Key{Kind: s.subject.gvk.GroupKind(), Namespace: s.key(name).Namespace, Name: name})
}

// exchange compares a call that answers with an object, and holds that object for later calls.
func (s *sequence) exchange(verb, name, details string, keep bool, call func(*side) (client.Object, error)) {
	s.t.Helper()
	answers := map[*side]client.Object{}
	succeeded := s.compare(verb, name+" "+details, func(on *side) (_ any, err error) {
		answers[on], err = call(on)
		return answers[on], err
	})
	if succeeded {
		s.realVersions[name] = answers[s.real].GetResourceVersion()
	}
	if succeeded && keep && transport.FormOf(answers[s.ours]) != transport.MetadataOnly {
		s.real.held[name], s.ours.held[name], s.heldVersions[name] = answers[s.real], answers[s.ours], s.versions[name]
	}
}

func (s *sequence) create(name string) {
	form, edits, dryRun := s.form(), []string{s.subject.base, s.edit(false), s.edit(s.chance(4))}, s.chance(12)
	s.exchange("create", name, fmt.Sprint(form, edits[1:], dryRun), !dryRun, func(on *side) (client.Object, error) {
		obj := s.build(form, name, edits...)
		return obj, on.Create(s.t.Context(), obj, &client.CreateOptions{DryRun: dryRunIf(dryRun)})
	})
}

// generate creates twins, which must get different names, and removes them: their order is arbitrary.
func (s *sequence) generate(string) {
	form, made := s.form(), map[*side][]client.Object{}
	for range 2 {
		s.compare("generate", "", func(on *side) (any, error) {
			obj := s.build(form, "", s.subject.base, `{"metadata": {"generateName": "made-"}}`)
			made[on] = append(made[on], obj)
			return obj, on.Create(s.t.Context(), obj)
		})
	}
	for i := range 2 {
		s.compare("delete", "what was generated", func(on *side) (any, error) {
			if len(made[on][i].GetFinalizers()) > 0 { // A claim is born with one.
				require.NoError(s.t, on.Patch(s.t.Context(), made[on][i], mergePatch(`{"metadata": {"finalizers": null}}`)))
			}
			return nil, on.Delete(s.t.Context(), made[on][i], client.PropagationPolicy(metav1.DeletePropagationBackground))
		})
	}
}

func (s *sequence) get(name string) {
	form := s.form()
	s.exchange("get", name, fmt.Sprint(form), true, func(on *side) (client.Object, error) {
		obj := s.build(form, name, `{"metadata": {"labels": {"left": "over"}}}`)
		return obj, on.server.Get(s.t.Context(), s.key(name), obj)
	})
}

func (s *sequence) update(name string) {
	if s.ours.held[name] == nil {
		s.create(name)
		return
	}
	status, form, dryRun := s.status(name, 3), s.form(), s.chance(15)
	edits := []string{s.edit(status), `{}`}
	if s.chance(3) && s.mayCross(name) {
		edits[1] = s.edit(!status)
	}
	if s.chance(8) && s.mayCross(name) {
		edits = append(edits, pick(s,
			`{"metadata": {"resourceVersion": null, "managedFields": null}}`,
			`{"metadata": {"resourceVersion": null, "managedFields": null, "uid": null}}`))
	}
	s.exchange(withStatus("update", status), name, fmt.Sprint(form, edits, dryRun), !dryRun && !s.chance(4), func(on *side) (client.Object, error) {
		obj, options := s.edited(form, on.held[name], edits...), client.UpdateOptions{DryRun: dryRunIf(dryRun)}
		if status {
			return obj, on.Status().Update(s.t.Context(), obj, &client.SubResourceUpdateOptions{UpdateOptions: options})
		}
		return obj, on.Update(s.t.Context(), obj, &options)
	})
}

func (s *sequence) patch(name string) {
	status, strategic, locked := s.chance(4), s.chance(3), s.chance(4) && s.ours.held[name] != nil
	edit, verb, patchType := s.edit(status != (s.chance(6) && s.mayCross(name))), "merge patch", types.MergePatchType
	if strategic {
		verb, patchType = "strategic patch", types.StrategicMergePatchType
	}
	s.sendPatch(verb, name, fmt.Sprint(edit, locked), status, func(on *side) client.Patch {
		data := []byte(edit)
		if locked {
			var err error
			data, err = jsonpatch.MergeMergePatches(data, fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q}}`, on.held[name].GetResourceVersion()))
			require.NoError(s.t, err)
		}
		return client.RawPatch(patchType, data)
	})
}

func (s *sequence) jsonPatch(name string) {
	patch := s.fill(pick(s,
		`[{"op": "add", "path": "/metadata/labels/$k", "value": "$n"}]`,
		`[{"op": "test", "path": "/metadata/labels/$k", "value": "$n"}, {"op": "add", "path": "/metadata/annotations", "value": {"$k": "tested"}}]`,
		`[{"op": "remove", "path": "/metadata/finalizers/0"}]`,
		`[{"op": "replace", "path": "/metadata/name", "value": "another"}]`,
		`[{"op": "add", "path": "/metadata/annotations", "value": 5}]`,
		`[{"op": "copy", "from": "/metadata/labels", "path": "/metadata/annotations"}]`,
		`{"not": "a list"}`))
	s.sendPatch("json patch", name, patch, false, func(*side) client.Patch { return client.RawPatch(types.JSONPatchType, []byte(patch)) })
}

func (s *sequence) sendPatch(verb, name, details string, status bool, patch func(*side) client.Patch) {
	form := pick(s, s.form(), s.form(), s.form(), transport.MetadataOnly)
	s.exchange(withStatus(verb, status), name, fmt.Sprint(form, details), !s.chance(4), func(on *side) (client.Object, error) {
		obj := s.build(form, name)
		if status {
			return obj, on.Status().Patch(s.t.Context(), obj, patch(on))
		}
		return obj, on.Patch(s.t.Context(), obj, patch(on))
	})
}

func (s *sequence) apply(name string) {
	if !s.applies {
		s.patch(name)
		return
	}
	status, owner, force := s.status(name, 4), client.FieldOwner(pick(s, "one", "one", "two")), s.chance(3)
	edits := []string{s.subject.base, s.edit(status), pick(s, `{}`, s.edit(s.chance(4)))}
	if status {
		edits[0] = `{}`
	}
	s.firstApply = s.stored(name) != nil && len(s.stored(name).Meta().ManagedFields) == 0
	s.exchange(withStatus("apply", status), name, fmt.Sprint(owner, force, edits[1:]), true, func(on *side) (client.Object, error) {
		obj := s.build(transport.Unstructured, name, edits...).(*unstructured.Unstructured)
		options := client.ApplyOptions{FieldManager: string(owner), Force: &force}
		if status {
			return obj, on.Status().Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(obj), &client.SubResourceApplyOptions{ApplyOptions: options})
		}
		return obj, on.Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(obj), &options)
	})
}

func (s *sequence) delete(name string) {
	form, precondition := s.form(), pick(s, "", "", "", "uid", "version")
	options := client.DeleteOptions{
		DryRun:             dryRunIf(s.chance(12)),
		GracePeriodSeconds: pick(s, nil, nil, ptr.To(int64(0)), ptr.To(int64(20)), ptr.To(int64(3600))),
		PropagationPolicy: pick(s, nil, nil, nil, ptr.To(metav1.DeletePropagationBackground), ptr.To(metav1.DeletePropagationBackground),
			ptr.To(metav1.DeletePropagationForeground), ptr.To(metav1.DeletePropagationOrphan)),
	}
	s.compare("delete", fmt.Sprint(name, " ", precondition, options.AsDeleteOptions()), func(on *side) (any, error) {
		options := options
		if held := on.held[name]; held != nil && precondition == "uid" {
			options.Preconditions = &metav1.Preconditions{UID: ptr.To(held.GetUID())}
		} else if held != nil && precondition == "version" {
			options.Preconditions = &metav1.Preconditions{ResourceVersion: ptr.To(held.GetResourceVersion())}
		}
		return nil, on.Delete(s.t.Context(), s.build(form, name), &options)
	})
}

// subresource binds or evicts a Pod, and reads or writes the scale of anything else.
func (s *sequence) subresource(name string) {
	verb, replicas, locked := pick(s, "get", "update", "patch"), int32(s.IntN(6)-1), s.chance(3) && s.ours.held[name] != nil
	if replicas == 0 && s.applies {
		replicas = 1 // A real server leaves a count that was scaled to 0 with no owner.
	}
	switch {
	case s.subject == gizmo || s.subject.untyped || s.subject.gvk.Kind == "Service": // The rest answer that they have no scale.
		s.get(name)
	case s.subject.gvk.Kind == "Pod":
		subresource := pick(s, "binding", "eviction")
		s.compare(subresource, name, func(on *side) (any, error) {
			named := metav1.ObjectMeta{Name: name}
			body := map[string]client.Object{
				"binding": &corev1.Binding{ObjectMeta: named, Target: corev1.ObjectReference{Name: "node"}}, "eviction": &policyv1.Eviction{ObjectMeta: named},
			}[subresource]
			return nil, on.SubResource(subresource).Create(s.t.Context(), s.build(transport.Typed, name), body)
		})
	default:
		s.compare(verb+" scale", fmt.Sprint(name, " ", replicas, locked), func(on *side) (_ any, err error) {
			obj, scales := s.build(transport.Unstructured, name), on.SubResource("scale")
			scale := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": map[string]any{"replicas": int64(replicas)}}}
			if scale.SetName(name); locked {
				scale.SetResourceVersion(on.held[name].GetResourceVersion())
			}
			switch verb {
			case "get":
				err = scales.Get(s.t.Context(), obj, scale)
			case "update":
				err = scales.Update(s.t.Context(), obj, client.WithSubResourceBody(scale))
			default:
				err = scales.Patch(s.t.Context(), obj, mergePatch(fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas)), client.WithSubResourceBody(scale))
			}
			if err == nil && on == s.real {
				s.realVersions[name] = scale.GetResourceVersion()
			}
			return scale, err
		})
	}
}

func (s *sequence) deleteAll(name string) {
	options, form := s.selection(name), s.form()
	s.compare("delete all", fmt.Sprint(options.AsListOptions()), func(on *side) (any, error) {
		return nil, on.DeleteAllOf(s.t.Context(), s.build(form, ""), &client.DeleteAllOfOptions{ListOptions: *options})
	})
}

func (s *sequence) list(name string) {
	options, form, limit := s.selection(name), pick(s, s.form(), s.form(), transport.MetadataOnly), pick(s, 0, 0, 1, 2)
	if limit > 0 {
		// With a selector, a real server may also end on an empty page.
		options = (&client.ListOptions{}).ApplyOptions(s.scope())
	}
	s.compare("list", fmt.Sprint(form, limit, options.AsListOptions()), func(on *side) (any, error) {
		var items []any
		for next := ""; ; {
			list := s.newList(form)
			if err := on.server.List(s.t.Context(), list, options, client.Limit(limit), client.Continue(next)); err != nil {
				return nil, err
			}
			for _, item := range listed(list).(map[string]any)["items"].([]runtime.Object) {
				items = append(items, item)
			}
			if next = list.GetContinue(); next == "" {
				return items, nil
			}
		}
	})
}

func (s *sequence) selection(name string) *client.ListOptions {
	options := (&client.ListOptions{}).ApplyOptions(s.scope())
	selector, err := labels.Parse(s.fill(pick(s, "", "$k", "!$k", "$k=$n", "$k!=$n", "$k in (0,1)", "a,b notin ($n)")))
	require.NoError(s.t, err)
	if options.LabelSelector != nil {
		scope, _ := options.LabelSelector.Requirements()
		selector = selector.Add(scope...)
	}
	options.LabelSelector = selector
	choices := []string{"", "", "metadata.name=" + name, "metadata.name!=" + name}
	if s.subject == configMap || s.subject == widget || s.subject == gadget {
		choices = append(choices, "spec.colour=grey")
	}
	options.FieldSelector = fields.ParseSelectorOrDie(pick(s, choices...))
	return options
}

// scope keeps a sequence to its own objects: by namespace, or else by a label.
func (s *sequence) scope() []client.ListOption {
	if s.subject.clusterScoped {
		return []client.ListOption{client.MatchingLabels{"sequence": s.namespace}}
	}
	return []client.ListOption{client.InNamespace(s.namespace)}
}

func (s *sequence) name(short string) string { return s.namespace + "-" + short }

func (s *sequence) key(name string) client.ObjectKey {
	if s.subject.clusterScoped {
		return client.ObjectKey{Name: name}
	}
	return client.ObjectKey{Namespace: s.namespace, Name: name}
}

func (s *sequence) form() transport.Form {
	if s.subject.untyped || s.chance(3) {
		return transport.Unstructured
	}
	return transport.Typed
}

func (s *sequence) edit(status bool) string {
	switch {
	case status && len(s.subject.statusEdits) > 0:
		return s.fill(pick(s, s.subject.statusEdits...))
	case s.chance(15):
		return s.fill(pick(s, oddEdits...))
	}
	return s.fill(pick(s, pick(s, metadataEdits, s.subject.edits)...))
}

var placeholder = regexp.MustCompile(`\$[nk]`)

func (s *sequence) fill(template string) string {
	return placeholder.ReplaceAllStringFunc(strings.Join(strings.Fields(template), " "), func(p string) string {
		if p == "$n" {
			return pick(s, "0", "1", "2")
		}
		return pick(s, "a", "b")
	})
}

func (s *sequence) build(form transport.Form, name string, edits ...string) client.Object {
	obj := &unstructured.Unstructured{}
	obj.SetName(name)
	obj.SetNamespace(s.key(name).Namespace)
	if s.subject.clusterScoped {
		obj.SetLabels(map[string]string{"sequence": s.namespace})
	}
	return s.edited(form, obj, edits...)
}

// edited returns a copy of obj in the given form, with merge patches applied.
func (s *sequence) edited(form transport.Form, obj client.Object, edits ...string) client.Object {
	obj = obj.DeepCopyObject().(client.Object)
	obj.GetObjectKind().SetGroupVersionKind(s.subject.gvk)
	data, err := json.Marshal(obj)
	require.NoError(s.t, err)
	for _, edit := range edits {
		data, err = jsonpatch.MergePatch(data, []byte(edit))
		require.NoError(s.t, err)
	}
	result := s.empty(form, "", &unstructured.Unstructured{}, &metav1.PartialObjectMetadata{})
	require.NoError(s.t, json.Unmarshal(data, result))
	return result.(client.Object)
}

func (s *sequence) newList(form transport.Form) client.ObjectList {
	return s.empty(form, "List", &unstructured.UnstructuredList{}, &metav1.PartialObjectMetadataList{}).(client.ObjectList)
}

func (s *sequence) empty(form transport.Form, suffix string, untyped, partial runtime.Object) runtime.Object {
	gvk, obj := s.subject.gvk.GroupVersion().WithKind(s.subject.gvk.Kind+suffix), untyped
	switch form {
	case transport.Typed:
		obj = reflect.New(s.ours.Scheme().AllKnownTypes()[gvk]).Interface().(runtime.Object)
	case transport.MetadataOnly:
		obj = partial
	}
	obj.GetObjectKind().SetGroupVersionKind(gvk)
	return obj
}

func (s *sequence) chance(oneIn int) bool { return s.IntN(oneIn) == 0 }

func pick[T any](random interface{ IntN(int) int }, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

func withStatus(verb string, status bool) string {
	if status {
		return verb + " status"
	}
	return verb
}

func dryRunIf(dryRun bool) []string {
	if dryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}
