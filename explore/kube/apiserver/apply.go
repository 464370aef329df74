package apiserver

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func (r *request) apply(data []byte, force bool) (*Object, error) {
	manager, err := r.kind.fieldManager(r.subresource)
	if err != nil {
		return nil, err
	}
	old, err := r.stored()
	if err != nil {
		return nil, err
	}
	if old == nil && r.subresource != "" && !r.kind.createOnUpdate {
		return nil, r.notFound()
	}
	d, err := r.recallMerge(manager, old, data, force)
	if err != nil {
		return nil, err
	}
	if old == nil && d.meta.UID != "" {
		return nil, r.conflict("the uid %s is that of no stored object", d.meta.UID)
	}
	return r.replace(d, old)
}

// A mergeKey is all that the result of applying to an object depends on.
type mergeKey struct {
	configuration, manager, subresource string
	force                               bool
}

// recallMerge remembers merges, which are slow: a controller applies the same thing on every pass.
func (r *request) recallMerge(manager *managedfields.FieldManager, old *Object, data []byte, force bool) (*draft, error) {
	if old == nil {
		return r.merge(manager, nil, data, force)
	}
	key := mergeKey{string(data), r.manager, r.subresource, force}
	if merged, found := old.merges.Load(key); found {
		return merged.(*draft).clone(), nil
	}
	d, err := r.merge(manager, old, data, force)
	if err == nil {
		old.merges.Store(key, d.clone())
	}
	return d, err
}

func (r *request) merge(manager *managedfields.FieldManager, old *Object, data []byte, force bool) (*draft, error) {
	configuration := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(data, &configuration.Object); err != nil {
		return nil, apierrors.NewBadRequest("error decoding YAML: " + err.Error())
	}
	live, err := r.kind.withOwnership(old)
	if err != nil {
		return nil, err
	}
	merged, err := manager.Apply(live, configuration, r.manager, force)
	if errors.As(err, new(*apierrors.StatusError)) {
		return nil, err
	} else if err != nil {
		return nil, statusError(http.StatusInternalServerError, "", err.Error())
	}
	d, err := r.kind.decodeJSON(must(json.Marshal(merged)), keepNulls)
	if err != nil {
		return nil, err
	}
	d.meta.ManagedFields = timeless(d.meta.ManagedFields)
	untracked := old != nil && len(old.meta.ManagedFields) == 0
	if untracked && !slices.ContainsFunc(d.meta.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager != earlierWriters }) {
		d.meta.ManagedFields = nil // The apply claimed nothing, so it may be no change at all.
	}
	return d, nil
}
