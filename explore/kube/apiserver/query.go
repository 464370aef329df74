package apiserver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Query selects objects. The zero Query selects them all.
type Query struct {
	// Kind is zero for every kind.
	Kind schema.GroupKind
	// Namespace is empty for every namespace.
	Namespace string

	filters []filter
}

type filter struct {
	text    string
	matches func(*Object) bool
}

// Matches reports whether the query selects o. It depends on nothing but o.
func (q *Query) Matches(o *Object) bool {
	if !q.Kind.Empty() && q.Kind != o.kind.gvk.GroupKind() || q.Namespace != "" && q.Namespace != o.meta.Namespace {
		return false
	}
	for _, f := range q.filters {
		if !f.matches(o) {
			return false
		}
	}
	return true
}

// String describes the query. Queries with equal strings select the same objects.
func (q *Query) String() string {
	text := "*"
	if !q.Kind.Empty() {
		text = q.Kind.String()
	}
	if q.Namespace != "" {
		text += " in " + q.Namespace
	}
	for _, f := range q.filters {
		text += " " + f.text
	}
	return text
}

func (q *Query) where(text string, matches func(*Object) bool) {
	q.filters = append(q.filters, filter{text, matches})
}

func dependentsOf(owner types.UID) *Query {
	q := &Query{}
	q.where("owned by "+string(owner), func(o *Object) bool {
		return slices.ContainsFunc(o.meta.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == owner })
	})
	return q
}

func (q *Query) whereLabels(selector labels.Selector) {
	if _, selectable := selector.Requirements(); !selectable {
		q.where("nothing", func(*Object) bool { return false })
	} else if !selector.Empty() {
		q.where(fmt.Sprintf("labels %q", selector), func(o *Object) bool { return selector.Matches(labels.Set(o.meta.Labels)) })
	}
}

// serverQuery reads list options as the server does: from their text.
func serverQuery(k *kind, opts *client.ListOptions) (*Query, error) {
	raw := opts.AsListOptions()
	if raw.ResourceVersionMatch == metav1.ResourceVersionMatchExact {
		return nil, notModelled("listing at an exact resourceVersion")
	}
	q := &Query{Kind: k.gvk.GroupKind(), Namespace: k.key(opts.Namespace, "").Namespace}
	labelSelector, err := labels.Parse(raw.LabelSelector)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	q.whereLabels(labelSelector)
	fieldSelector, err := fields.ParseSelector(raw.FieldSelector)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	for _, r := range sortedRequirements(fieldSelector) {
		if r.Field != "metadata.name" && r.Field != "metadata.namespace" && !slices.Contains(k.selectable, r.Field) {
			if k.schema == nil && !k.allSelectableKnown {
				return nil, notModelled("selecting %s by the field %s without a cache index", k.gvk.Kind, r.Field)
			}
			return nil, apierrors.NewBadRequest("field label not supported: " + r.Field)
		}
		path := strings.Split(r.Field, ".")
		q.where(fmt.Sprintf("field %q%s%q", r.Field, r.Operator, r.Value), func(o *Object) bool {
			text := ""
			if value, found, _ := unstructured.NestedFieldNoCopy(o.fields, path...); found {
				text = fmt.Sprint(value)
			}
			return (text == r.Value) != (r.Operator == selection.NotEquals)
		})
	}
	return q, nil
}

// cacheQuery reads list options as controller-runtime's cache does: a field is the name of an index.
func cacheQuery(k *kind, form Form, opts *client.ListOptions, indexes Indexes) (*Query, error) {
	if opts.Continue != "" {
		return nil, errors.New("a cache cannot continue a list")
	}
	q := &Query{Kind: k.gvk.GroupKind(), Namespace: opts.Namespace}
	if opts.LabelSelector != nil {
		q.whereLabels(opts.LabelSelector)
	}
	if opts.FieldSelector == nil {
		return q, nil
	}
	requirements := sortedRequirements(opts.FieldSelector)
	if len(requirements) == 0 || slices.ContainsFunc(requirements, func(r fields.Requirement) bool { return r.Operator == selection.NotEquals }) {
		return nil, errors.New("a cache selects fields only by equality")
	}
	for _, r := range requirements {
		extract := indexes[Index{k.gvk, form, r.Field}]
		if extract == nil {
			return nil, fmt.Errorf("the cache has no index %q on %s: register it with the manager's field indexer", r.Field, k.gvk.Kind)
		}
		q.where(fmt.Sprintf("index%d %q=%q", form, r.Field, r.Value), func(o *Object) bool {
			indexed, err := o.shared(form)
			// An object that cannot be decoded is let through, so that the list reports it.
			return err != nil || slices.Contains(extract(indexed), r.Value)
		})
	}
	return q, nil
}

// sortedRequirements hides the map order that a selector made from a set may have.
func sortedRequirements(selector fields.Selector) fields.Requirements {
	return slices.SortedFunc(slices.Values(selector.Requirements()), func(a, b fields.Requirement) int {
		return strings.Compare(a.Field+string(a.Operator)+a.Value, b.Field+string(b.Operator)+b.Value)
	})
}

// Index names a field index of a cache.
type Index struct {
	Kind  schema.GroupVersionKind
	Form  Form
	Field string
}

// Indexes holds the function of each index. They must be pure.
type Indexes map[Index]client.IndexerFunc
