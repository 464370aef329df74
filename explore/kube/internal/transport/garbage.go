package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// The garbage collector is a reconciler with a key for each object:
//
//	the object                          its reconcile
//	is deleted with the policy Orphan   frees its dependents, then drops the finalizer
//	is deleted in the Foreground        drops the finalizer, once no dependent blocks it
//	has owners gone or in Foreground    drops those references; if none is left, deletes it
//	is a deleted Namespace              deletes what is in it; once that is gone, finalizes it
//	is a deleted claim                  drops its protection, once no Pod on a node uses it

// GarbageAfter returns the keys that the garbage collector must reconcile after a change, which
// the session's store already holds. Old is nil for a creation, new for a deletion.
func (c *Client) GarbageAfter(old, new *apiserver.Object) []apiserver.Key {
	var keys []apiserver.Key
	if new == nil || awaitsDependents(new) && !awaitsDependents(old) {
		for _, dependent := range c.live.List(dependentsOf(cmp.Or(new, old).Meta().UID)) {
			if dependent.Meta().DeletionTimestamp == nil {
				keys = append(keys, dependent.Key())
			}
		}
	}
	if awaitsDependents(new) && !awaitsDependents(old) || orphansDependents(new) && !orphansDependents(old) {
		keys = append(keys, new.Key())
	}
	if !reflect.DeepEqual(owners(old), owners(new)) {
		for _, ref := range owners(old) {
			if owner, _ := c.owner(old.Key(), ref); ptr.Deref(ref.BlockOwnerDeletion, false) && awaitsDependents(owner) {
				keys = append(keys, owner.Key())
			}
		}
		if new != nil && new.Meta().DeletionTimestamp == nil {
			if solid, _ := c.solidOwners(new); len(solid) < len(owners(new)) {
				keys = append(keys, new.Key())
			}
		}
	}
	if isEmptying(new) && !isEmptying(old) || isProtected(new) && !isProtected(old) {
		keys = append(keys, new.Key())
	}
	if new == nil {
		keys = append(keys, slices.DeleteFunc(claimsInUse(old), func(claim apiserver.Key) bool { return !isProtected(c.live.Get(claim)) })...)
	}
	if namespace := (apiserver.Key{Kind: namespaces, Name: cmp.Or(new, old).Key().Namespace}); new == nil && namespace.Name != "" && isEmptying(c.live.Get(namespace)) {
		keys = append(keys, namespace)
	}
	slices.SortFunc(keys, apiserver.Key.Compare)
	return slices.Compact(keys)
}

// CollectGarbage runs one reconcile of the garbage collector. Its reads are always fresh.
func (c *Client) CollectGarbage(ctx context.Context, key apiserver.Key) error {
	o := c.live.Get(key)
	if isProtected(o) {
		users := &apiserver.Query{Kind: pods, Namespace: key.Namespace}
		users.Where("using "+key.Name, func(pod *apiserver.Object) bool { return slices.Contains(claimsInUse(pod), key) })
		if len(c.live.List(users)) == 0 {
			if err := c.dropFinalizer(ctx, o, claimProtection); err != nil {
				return err
			}
		}
	}
	switch {
	case o == nil:
		return nil
	case isEmptying(o):
		return c.emptyNamespace(ctx, o)
	case orphansDependents(o):
		for _, dependent := range apiserver.Sorted(c.live.List(dependentsOf(o.Meta().UID))) {
			if err := c.editMetadata(ctx, dependent, func(m *metav1.ObjectMeta) {
				m.OwnerReferences = slices.DeleteFunc(m.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == o.Meta().UID })
			}); err != nil {
				return err
			}
		}
		return c.dropFinalizer(ctx, o, metav1.FinalizerOrphanDependents)
	case awaitsDependents(o):
		for _, dependent := range c.live.List(dependentsOf(o.Meta().UID)) {
			if slices.ContainsFunc(owners(dependent), func(ref metav1.OwnerReference) bool {
				return ref.UID == o.Meta().UID && ptr.Deref(ref.BlockOwnerDeletion, false)
			}) {
				return nil
			}
		}
		return c.dropFinalizer(ctx, o, metav1.FinalizerDeleteDependents)
	case o.Meta().DeletionTimestamp != nil:
		return nil
	}
	solid, awaited := c.solidOwners(o)
	switch {
	case len(solid) == len(owners(o)):
		return nil
	case len(solid) > 0:
		return c.editMetadata(ctx, o, func(m *metav1.ObjectMeta) { m.OwnerReferences = solid })
	}
	return c.deleteGarbage(ctx, o, awaited)
}

func (c *Client) deleteGarbage(ctx context.Context, o *apiserver.Object, awaited bool) error {
	var dependents []*apiserver.Object
	if awaited {
		dependents = c.live.List(dependentsOf(o.Meta().UID))
	}
	policy := metav1.DeletePropagationBackground
	switch {
	case len(dependents) > 0:
		policy = metav1.DeletePropagationForeground
	case slices.Contains(o.Meta().Finalizers, metav1.FinalizerOrphanDependents):
		policy = metav1.DeletePropagationOrphan
	case slices.Contains(o.Meta().Finalizers, metav1.FinalizerDeleteDependents):
		policy = metav1.DeletePropagationForeground
	}
	if slices.ContainsFunc(dependents, awaitsDependents) {
		// The owners may form a cycle, in which each would wait for the next.
		if err := c.editMetadata(ctx, o, func(m *metav1.ObjectMeta) {
			for i, ref := range m.OwnerReferences {
				if ptr.Deref(ref.BlockOwnerDeletion, false) {
					m.OwnerReferences[i].BlockOwnerDeletion = ptr.To(false)
				}
			}
		}); err != nil {
			return err
		}
	}
	return c.deleteWith(ctx, o, policy)
}

func (c *Client) deleteWith(ctx context.Context, o *apiserver.Object, policy metav1.DeletionPropagation) error {
	return c.collect(ctx, "delete", o, func(req *apiserver.Request, _ *apiserver.Object) error {
		req.Delete.PropagationPolicy = &policy
		return nil
	})
}

func (c *Client) emptyNamespace(ctx context.Context, namespace *apiserver.Object) error {
	contents := apiserver.Sorted(c.live.List(&apiserver.Query{Namespace: namespace.Key().Name}))
	for _, o := range contents {
		if o.Meta().DeletionTimestamp != nil {
			continue
		}
		if err := c.deleteWith(ctx, o, metav1.DeletePropagationBackground); err != nil {
			return err
		}
	}
	if len(contents) > 0 {
		return nil
	}
	return c.collect(ctx, "update", namespace, func(req *apiserver.Request, _ *apiserver.Object) error {
		req.Subresource, req.Body = "finalize", []byte("{}")
		return nil
	})
}

func (c *Client) dropFinalizer(ctx context.Context, o *apiserver.Object, finalizer string) error {
	return c.editMetadata(ctx, o, func(m *metav1.ObjectMeta) {
		m.Finalizers = slices.DeleteFunc(m.Finalizers, func(f string) bool { return f == finalizer })
	})
}

func (c *Client) editMetadata(ctx context.Context, o *apiserver.Object, edit func(*metav1.ObjectMeta)) error {
	return c.collect(ctx, "patch", o, func(req *apiserver.Request, current *apiserver.Object) (err error) {
		m := current.Meta().DeepCopy()
		edit(m)
		req.PatchType = types.MergePatchType
		req.Body, err = json.Marshal(map[string]any{"metadata": map[string]any{"finalizers": m.Finalizers, "ownerReferences": m.OwnerReferences}})
		return err
	})
}

// collect makes one write of the garbage collector to o, unless o has gone in the meantime.
func (c *Client) collect(ctx context.Context, verb string, o *apiserver.Object, fill func(req *apiserver.Request, current *apiserver.Object) error) error {
	req := &apiserver.Request{Call: apiserver.Call{Verb: verb, Key: o.Key()}, Kind: o.Kind()}
	req.Write.FieldManager = "kube-controller-manager"
	return c.serve(req.Call, func() error {
		current := c.core.Store.Get(o.Key())
		if current == nil || current.UID() != o.UID() {
			return nil
		}
		if err := fill(req, current); err != nil {
			return err
		}
		_, err := c.do(ctx, req)
		return err
	})
}

func dependentsOf(owner types.UID) *apiserver.Query {
	q := &apiserver.Query{}
	q.Where("owned by "+string(owner), func(o *apiserver.Object) bool {
		return slices.ContainsFunc(owners(o), func(ref metav1.OwnerReference) bool { return ref.UID == owner })
	})
	return q
}

// solidOwners returns the references that keep o alive, and whether some owner awaits its deletion.
func (c *Client) solidOwners(o *apiserver.Object) (solid []metav1.OwnerReference, awaited bool) {
	for _, ref := range owners(o) {
		switch owner, resolvable := c.owner(o.Key(), ref); {
		case awaitsDependents(owner):
			awaited = true
		case owner != nil:
			solid = append(solid, ref)
		case !resolvable:
			return owners(o), false // The real collector gives up on the whole object.
		}
	}
	return solid, awaited
}

func (c *Client) owner(dependent apiserver.Key, ref metav1.OwnerReference) (owner *apiserver.Object, resolvable bool) {
	key, resolvable := c.core.Server.OwnerKey(dependent, ref)
	if !resolvable {
		return nil, false
	}
	if owner = c.live.Get(key); owner != nil && owner.UID() != ref.UID {
		owner = nil
	}
	return owner, true
}

// The functions below accept a nil object.

func owners(o *apiserver.Object) []metav1.OwnerReference {
	if o == nil || len(o.Meta().OwnerReferences) == 0 {
		return nil
	}
	return o.Meta().OwnerReferences
}

func awaitsDependents(o *apiserver.Object) bool {
	return isDeletedWith(o, metav1.FinalizerDeleteDependents)
}

func orphansDependents(o *apiserver.Object) bool {
	return isDeletedWith(o, metav1.FinalizerOrphanDependents)
}

func isDeletedWith(o *apiserver.Object, finalizer string) bool {
	return o != nil && o.Meta().DeletionTimestamp != nil && slices.Contains(o.Meta().Finalizers, finalizer)
}

func isEmptying(o *apiserver.Object) bool {
	if o == nil || o.Key().Kind != namespaces || o.Meta().DeletionTimestamp == nil {
		return false
	}
	finalizers, _, _ := unstructured.NestedStringSlice(o.Fields(), "spec", "finalizers")
	return len(finalizers) > 0
}

const claimProtection = "kubernetes.io/pvc-protection"

var pods = schema.GroupKind{Kind: "Pod"}

func isProtected(o *apiserver.Object) bool { return isDeletedWith(o, claimProtection) }

// claimsInUse returns those of a Pod that has a node.
func claimsInUse(o *apiserver.Object) (claims []apiserver.Key) {
	spec, _ := o.Fields()["spec"].(map[string]any)
	if o.Key().Kind != pods || spec["nodeName"] == nil {
		return nil
	}
	volumes, _ := spec["volumes"].([]any)
	for _, volume := range volumes {
		if name, found, _ := unstructured.NestedString(volume.(map[string]any), "persistentVolumeClaim", "claimName"); found {
			claims = append(claims, apiserver.Key{Kind: schema.GroupKind{Kind: "PersistentVolumeClaim"}, Namespace: o.Key().Namespace, Name: name})
		}
	}
	return claims
}
