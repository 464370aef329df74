package kube

import (
	"context"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// A Service is the name of something outside Kubernetes, such as a cloud's API. A test's fake of it
// keeps its state here, as texts by key. That state outlives a crash and shows in outcomes, as
// objects of the kind Record, and each access is a call that can be delayed or fail.
//
// The methods take the client of the controller, action or invariant that calls them.
type Service string

func (s Service) prefix() string { return url.QueryEscape(string(s)) + ":" }

func (s Service) record(key string) *unstructured.Unstructured {
	record := &unstructured.Unstructured{}
	record.SetGroupVersionKind(apiserver.OutsideRecord)
	// A name may hold neither a slash nor a percent sign.
	record.SetName(strings.ReplaceAll(s.prefix()+url.QueryEscape(key), "%", "="))
	return record
}

// Get returns the value of a key, and whether there is one.
func (s Service) Get(ctx context.Context, r client.Reader, key string) (value string, found bool, err error) {
	record := s.record(key)
	if err := r.Get(ctx, types.NamespacedName{Name: record.GetName()}, record); err != nil {
		return "", false, client.IgnoreNotFound(err)
	}
	return unstructured.NestedString(record.Object, "value")
}

// List returns all keys and their values.
func (s Service) List(ctx context.Context, r client.Reader) (map[string]string, error) {
	var records unstructured.UnstructuredList
	records.SetGroupVersionKind(apiserver.OutsideRecord.GroupVersion().WithKind(apiserver.OutsideRecord.Kind + "List"))
	if err := r.List(ctx, &records); err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, record := range records.Items {
		if escaped, ours := strings.CutPrefix(strings.ReplaceAll(record.GetName(), "=", "%"), s.prefix()); ours {
			key, err := url.QueryUnescape(escaped)
			if err != nil {
				return nil, err
			}
			values[key], _ = record.Object["value"].(string)
		}
	}
	return values, nil
}

// Create adds a key. If it exists, the error is one for which apierrors.IsAlreadyExists holds.
func (s Service) Create(ctx context.Context, w client.Writer, key, value string) error {
	record := s.record(key)
	record.Object["value"] = value
	return w.Create(ctx, record)
}

// Update changes the value of a key. If there is none, the error is one for which apierrors.IsNotFound holds.
func (s Service) Update(ctx context.Context, w client.Writer, key, value string) error {
	record := s.record(key)
	patch := client.MergeFrom(record.DeepCopy())
	record.Object["value"] = value
	return w.Patch(ctx, record, patch)
}

// Delete removes a key, if it exists.
func (s Service) Delete(ctx context.Context, w client.Writer, key string) error {
	return client.IgnoreNotFound(w.Delete(ctx, s.record(key)))
}
