package apiserver

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// The garbage collector is a reconciler with a key for each object:
//
//	the object                          its reconcile
//	is deleted with the policy Orphan   frees its dependents, then drops the finalizer
//	is deleted in the Foreground        drops the finalizer, once no dependent blocks it
//	has owners gone or in Foreground    drops those references; if none is left, deletes it

// GarbageAfter returns the keys that the garbage collector must reconcile after a change, which
// the session's store already holds. Old is nil for a creation, new for a deletion.
func (c *Client) GarbageAfter(old, new *Object) []Key {
	c.mu.Lock()
	defer c.mu.Unlock()
	var keys []Key
	if new == nil || new.awaitsDependents() && !old.awaitsDependents() {
		for _, dependent := range c.session.Store.List(dependentsOf(cmp.Or(new, old).meta.UID)) {
			if dependent.meta.DeletionTimestamp == nil {
				keys = append(keys, dependent.Key())
			}
		}
	}
	if new.awaitsDependents() && !old.awaitsDependents() || new.orphansDependents() && !old.orphansDependents() {
		keys = append(keys, new.Key())
	}
	if !reflect.DeepEqual(old.owners(), new.owners()) {
		for _, ref := range old.owners() {
			if owner, _ := c.owner(old.Key(), ref); ptr.Deref(ref.BlockOwnerDeletion, false) && owner.awaitsDependents() {
				keys = append(keys, owner.Key())
			}
		}
		if new != nil && new.meta.DeletionTimestamp == nil {
			if solid, _ := c.solidOwners(new); len(solid) < len(new.owners()) {
				keys = append(keys, new.Key())
			}
		}
	}
	slices.SortFunc(keys, Key.Compare)
	return slices.Compact(keys)
}

// CollectGarbage runs one reconcile of the garbage collector. Its reads are always fresh.
func (c *Client) CollectGarbage(ctx context.Context, key Key) error {
	o := c.session.Store.Get(key)
	switch {
	case o == nil:
		return nil
	case o.orphansDependents():
		for _, dependent := range sorted(c.session.Store.List(dependentsOf(o.meta.UID))) {
			if err := c.editMetadata(ctx, dependent, func(m *metav1.ObjectMeta) {
				m.OwnerReferences = slices.DeleteFunc(m.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == o.meta.UID })
			}); err != nil {
				return err
			}
		}
		return c.dropFinalizer(ctx, o, metav1.FinalizerOrphanDependents)
	case o.awaitsDependents():
		for _, dependent := range c.session.Store.List(dependentsOf(o.meta.UID)) {
			if slices.ContainsFunc(dependent.owners(), func(ref metav1.OwnerReference) bool {
				return ref.UID == o.meta.UID && ptr.Deref(ref.BlockOwnerDeletion, false)
			}) {
				return nil
			}
		}
		return c.dropFinalizer(ctx, o, metav1.FinalizerDeleteDependents)
	case o.meta.DeletionTimestamp != nil:
		return nil
	}
	solid, awaited := c.solidOwners(o)
	switch {
	case len(solid) == len(o.owners()):
		return nil
	case len(solid) > 0:
		return c.editMetadata(ctx, o, func(m *metav1.ObjectMeta) { m.OwnerReferences = solid })
	}
	return c.deleteGarbage(ctx, o, awaited)
}

func (c *Client) deleteGarbage(ctx context.Context, o *Object, awaited bool) error {
	var dependents []*Object
	if awaited {
		dependents = c.session.Store.List(dependentsOf(o.meta.UID))
	}
	policy := metav1.DeletePropagationBackground
	switch {
	case len(dependents) > 0:
		policy = metav1.DeletePropagationForeground
	case slices.Contains(o.meta.Finalizers, metav1.FinalizerOrphanDependents):
		policy = metav1.DeletePropagationOrphan
	case slices.Contains(o.meta.Finalizers, metav1.FinalizerDeleteDependents):
		policy = metav1.DeletePropagationForeground
	}
	if slices.ContainsFunc(dependents, (*Object).awaitsDependents) {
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
	return c.collect(ctx, "delete", o, func(r *request, current *Object) error {
		return r.delete(current, &metav1.DeleteOptions{PropagationPolicy: &policy})
	})
}

func (c *Client) dropFinalizer(ctx context.Context, o *Object, finalizer string) error {
	return c.editMetadata(ctx, o, func(m *metav1.ObjectMeta) {
		m.Finalizers = slices.DeleteFunc(m.Finalizers, func(f string) bool { return f == finalizer })
	})
}

func (c *Client) editMetadata(ctx context.Context, o *Object, edit func(*metav1.ObjectMeta)) error {
	return c.collect(ctx, "patch", o, func(r *request, current *Object) error {
		d := current.draft()
		edit(&d.meta)
		r.trackUpdate(d, current)
		_, err := r.replace(d, current)
		return err
	})
}

// collect makes one write of the garbage collector to o, unless o has gone in the meantime.
func (c *Client) collect(ctx context.Context, verb string, o *Object, write func(r *request, current *Object) error) error {
	return c.serve(Call{Verb: verb, Key: o.Key()}, func() error {
		current := c.session.Store.Get(o.Key())
		if current == nil || current.meta.UID != o.meta.UID {
			return nil
		}
		return write(&request{Client: c, ctx: ctx, kind: o.kind, key: o.Key(), manager: "kube-controller-manager"}, current)
	})
}

// solidOwners returns the references that keep o alive, and whether some owner awaits its deletion.
func (c *Client) solidOwners(o *Object) (solid []metav1.OwnerReference, awaited bool) {
	for _, ref := range o.owners() {
		switch owner, resolvable := c.owner(o.Key(), ref); {
		case owner.awaitsDependents():
			awaited = true
		case owner != nil:
			solid = append(solid, ref)
		case !resolvable:
			return o.owners(), false // The real collector gives up on the whole object.
		}
	}
	return solid, awaited
}

func (c *Client) owner(dependent Key, ref metav1.OwnerReference) (owner *Object, resolvable bool) {
	owner, resolvable = c.ownerByName(dependent, ref)
	if owner != nil && owner.meta.UID != ref.UID {
		owner = nil
	}
	return owner, resolvable
}

// ownerByName cannot resolve an unknown kind, or a namespaced owner of a cluster-scoped object.
func (c *Client) ownerByName(dependent Key, ref metav1.OwnerReference) (owner *Object, resolvable bool) {
	k := c.server.kinds[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)]
	if k == nil || k.namespaced && dependent.Namespace == "" {
		return nil, false
	}
	return c.session.Store.Get(k.key(dependent.Namespace, ref.Name)), true
}

// The methods below accept a nil object.

func (o *Object) owners() []metav1.OwnerReference {
	if o == nil || len(o.meta.OwnerReferences) == 0 {
		return nil
	}
	return o.meta.OwnerReferences
}

func (o *Object) awaitsDependents() bool { return o.isDeletedWith(metav1.FinalizerDeleteDependents) }

func (o *Object) orphansDependents() bool { return o.isDeletedWith(metav1.FinalizerOrphanDependents) }

func (o *Object) isDeletedWith(finalizer string) bool {
	return o != nil && o.meta.DeletionTimestamp != nil && slices.Contains(o.meta.Finalizers, finalizer)
}
