package transport

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// cacheQuery reads list options as controller-runtime's cache does: a field is the name of an index.
func cacheQuery(k *apiserver.Kind, form Form, opts *client.ListOptions, indexes Indexes) (*apiserver.Query, error) {
	if opts.Continue != "" {
		return nil, errors.New("a cache cannot continue a list")
	}
	q := &apiserver.Query{Kind: k.GVK.GroupKind(), Namespace: opts.Namespace}
	if opts.LabelSelector != nil {
		q.WhereLabels(opts.LabelSelector)
	}
	if opts.FieldSelector == nil {
		return q, nil
	}
	requirements := slices.SortedFunc(slices.Values(opts.FieldSelector.Requirements()), func(a, b fields.Requirement) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Value, b.Value)) // A set gives them in map order.
	})
	if len(requirements) == 0 || slices.ContainsFunc(requirements, func(r fields.Requirement) bool { return r.Operator == selection.NotEquals }) {
		return nil, errors.New("a cache selects fields only by equality")
	}
	for _, r := range requirements {
		extract := indexes[Index{k.GVK, form, r.Field}]
		if extract == nil {
			return nil, fmt.Errorf("the cache has no index %q on %s: register it with the manager's field indexer", r.Field, k.GVK.Kind)
		}
		q.Where(fmt.Sprintf("index%d %q=%q", form, r.Field, r.Value), func(o *apiserver.Object) bool {
			indexed, err := shared(o, form)
			// An object that cannot be decoded is let through, so that the list reports it.
			return err != nil || slices.Contains(extract(indexed), r.Value)
		})
	}
	return q, nil
}

// Index names a field index of a cache.
type Index struct {
	Kind  schema.GroupVersionKind
	Form  Form
	Field string
}

// Indexes holds the function of each index. They must be pure.
type Indexes map[Index]client.IndexerFunc
