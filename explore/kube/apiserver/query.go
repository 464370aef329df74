package apiserver

import (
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
	if !q.Kind.Empty() && q.Kind != o.kind.GVK.GroupKind() || q.Namespace != "" && q.Namespace != o.meta.Namespace {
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

// Where narrows the query. The text must tell matches from any other function.
func (q *Query) Where(text string, matches func(*Object) bool) {
	q.filters = append(q.filters, filter{text, matches})
}

// WhereLabels narrows the query.
func (q *Query) WhereLabels(selector labels.Selector) {
	if _, selectable := selector.Requirements(); !selectable {
		q.Where("nothing", func(*Object) bool { return false })
	} else if !selector.Empty() {
		q.Where(fmt.Sprintf("labels %q", selector), func(o *Object) bool { return selector.Matches(labels.Set(o.meta.Labels)) })
	}
}

// Query returns the query of a list or a watch.
func (k *Kind) Query(namespace string, raw *metav1.ListOptions) (*Query, error) {
	if raw.ResourceVersionMatch == metav1.ResourceVersionMatchExact {
		return nil, notModelled("listing at an exact resourceVersion")
	}
	q := &Query{Kind: k.GVK.GroupKind(), Namespace: k.Key(namespace, "").Namespace}
	labelSelector, err := labels.Parse(raw.LabelSelector)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	q.WhereLabels(labelSelector)
	fieldSelector, err := fields.ParseSelector(raw.FieldSelector)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	for _, r := range sortedRequirements(fieldSelector) {
		if r.Field != "metadata.name" && r.Field != "metadata.namespace" && !slices.Contains(k.selectable, r.Field) {
			if k.schema == nil && !k.allSelectableKnown {
				return nil, notModelled("selecting %s by the field %s without a cache index", k.GVK.Kind, r.Field)
			}
			return nil, apierrors.NewBadRequest("field label not supported: " + r.Field)
		}
		path := strings.Split(r.Field, ".")
		q.Where(fmt.Sprintf("field %q%s%q", r.Field, r.Operator, r.Value), func(o *Object) bool {
			text := ""
			if value, found, _ := unstructured.NestedFieldNoCopy(o.fields, path...); found {
				text = fmt.Sprint(value)
			}
			return (text == r.Value) != (r.Operator == selection.NotEquals)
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

// Sorted returns a copy of objects in the order of a list.
func Sorted(objects []*Object) []*Object {
	return slices.SortedFunc(slices.Values(objects), compareObjects)
}
