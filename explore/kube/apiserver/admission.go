package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// Webhook answers an admission request. An error means that it could not be reached.
type Webhook func(context.Context, *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error)

// Admission is a set of webhooks, each with the requests that it sees.
type Admission struct {
	rules    []webhookRule
	webhooks map[string]Webhook
}

// Admission matches webhooks, by their URL paths, with the configurations in the manifests. One
// that none names must have the path that controller-runtime generates for a kind, and sees the
// creates and updates of that kind.
func (s *Server) Admission(webhooks map[string]Webhook) (*Admission, error) {
	a := &Admission{rules: slices.Clone(s.webhooks), webhooks: webhooks}
	for _, rule := range s.webhooks {
		if webhooks[rule.path] == nil {
			return nil, fmt.Errorf("the manifests configure the webhook %s, but nothing serves its path %s", rule.name, rule.path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(webhooks)) {
		if slices.ContainsFunc(s.webhooks, func(rule webhookRule) bool { return rule.path == path }) {
			continue
		}
		rule, found := s.ruleFromPath(path)
		if !found {
			return nil, fmt.Errorf("the webhook path %s names no kind: add its webhook configuration to the manifests", path)
		}
		a.rules = append(a.rules, rule)
	}
	return a, nil
}

type webhookRule struct {
	name, path          string
	mutating            bool
	optional            bool // the write goes on if the webhook cannot be reached
	requests            []registration.RuleWithOperations
	objects, namespaces labels.Selector
}

func newWebhookRule(webhook registration.ValidatingWebhook, mutating bool) (webhookRule, error) {
	rule := webhookRule{name: webhook.Name, mutating: mutating, requests: webhook.Rules}
	rule.optional = ptr.Deref(webhook.FailurePolicy, "") == registration.Ignore
	if len(webhook.MatchConditions) > 0 {
		return rule, notModelled("matchConditions")
	}
	switch config := webhook.ClientConfig; {
	case config.Service != nil && config.Service.Path != nil:
		rule.path = *config.Service.Path
	case config.URL != nil:
		address, err := url.Parse(*config.URL)
		if err != nil {
			return rule, err
		}
		rule.path = address.Path
	}
	var objectsErr, namespacesErr error
	rule.objects, objectsErr = metav1.LabelSelectorAsSelector(cmp.Or(webhook.ObjectSelector, &metav1.LabelSelector{}))
	rule.namespaces, namespacesErr = metav1.LabelSelectorAsSelector(cmp.Or(webhook.NamespaceSelector, &metav1.LabelSelector{}))
	return rule, errors.Join(objectsErr, namespacesErr)
}

func (s *Server) ruleFromPath(path string) (webhookRule, bool) {
	for _, k := range s.sorted {
		gvk := k.GVK
		if len(path) < len(gvk.Kind) || !strings.EqualFold(path[len(path)-len(gvk.Kind):], gvk.Kind) {
			continue
		}
		suffix := "-" + strings.ReplaceAll(gvk.Group, ".", "-") + "-" + gvk.Version + "-" + strings.ToLower(gvk.Kind)
		if path == "/mutate"+suffix || path == "/validate"+suffix {
			return webhookRule{
				name: path, path: path, mutating: path == "/mutate"+suffix,
				objects: labels.Everything(), namespaces: labels.Everything(),
				requests: []registration.RuleWithOperations{{
					Operations: []registration.OperationType{registration.Create, registration.Update},
					Rule:       registration.Rule{APIGroups: []string{gvk.Group}, APIVersions: []string{gvk.Version}, Resources: []string{k.Resource.Resource}},
				}},
			}, true
		}
	}
	return webhookRule{}, false
}

func (r *request) isSeenBy(rule *webhookRule, operation admissionv1.Operation, d *draft, old *Object) bool {
	covers := func(rule registration.RuleWithOperations) bool {
		return listed(rule.Operations, registration.OperationType(operation)) &&
			listed(rule.APIGroups, r.kind.GVK.Group) && listed(rule.APIVersions, r.kind.GVK.Version) &&
			(rule.Scope == nil || *rule.Scope == registration.AllScopes || (*rule.Scope == registration.NamespacedScope) == r.kind.Namespaced) &&
			slices.ContainsFunc(rule.Resources, func(pattern string) bool {
				resource, subresource, _ := strings.Cut(pattern, "/")
				return listed([]string{resource}, r.kind.Resource.Resource) && listed([]string{subresource}, r.subresource)
			})
	}
	return slices.ContainsFunc(rule.requests, covers) &&
		(d != nil && rule.objects.Matches(labels.Set(d.meta.Labels)) || old != nil && rule.objects.Matches(labels.Set(old.meta.Labels))) &&
		(rule.namespaces.Empty() || !r.kind.Namespaced || rule.namespaces.Matches(r.namespaceLabels()))
}

// hasWebhook reports whether any sees a request that leaves the labels of old as they are.
func (r *request) hasWebhook(operation admissionv1.Operation, old *Object) bool {
	if r.Admission == nil {
		return len(r.Server.webhooks) > 0
	}
	return slices.ContainsFunc(r.Admission.rules, func(rule webhookRule) bool { return r.isSeenBy(&rule, operation, nil, old) })
}

func listed[T ~string](patterns []T, value T) bool {
	return slices.Contains(patterns, value) || slices.Contains(patterns, "*")
}

func (r *request) namespaceLabels() labels.Set {
	set := labels.Set{corev1.LabelMetadataName: r.key.Namespace}
	if namespace := r.Store.Get(namespaceKey(r.key.Namespace)); namespace != nil {
		return labels.Merge(namespace.meta.Labels, set)
	}
	return set
}

// mutate returns d as the admission plugins and the mutating webhooks leave it.
func (r *request) mutate(operation admissionv1.Operation, d *draft, old *Object) (*draft, error) {
	d, err := r.runPlugins(d, old)
	if err != nil {
		return nil, err
	}
	return r.admit(true, operation, d, old)
}

// approve asks the validating webhooks. A deletion has nothing to mutate, so it asks the others too.
func (r *request) approve(operation admissionv1.Operation, d *draft, old *Object) error {
	if operation == admissionv1.Delete {
		if _, err := r.admit(true, operation, nil, old); err != nil {
			return err
		}
	}
	_, err := r.admit(false, operation, d, old)
	return err
}

func (r *request) admit(mutating bool, operation admissionv1.Operation, d *draft, old *Object) (*draft, error) {
	a := r.Admission
	if a == nil {
		if len(r.Server.webhooks) > 0 {
			return nil, notModelled("a write while nothing serves the webhooks that the manifests configure")
		}
		return d, nil
	}
	for i := range a.rules {
		rule := &a.rules[i]
		if rule.mutating != mutating || !r.isSeenBy(rule, operation, d, old) {
			continue
		}
		if r.subresource != "" && r.subresource != "status" {
			return nil, notModelled("the webhook %s on the subresource %s", rule.name, r.subresource)
		}
		review := r.review(operation, d, old)
		response, err := a.webhooks[rule.path](r.ctx, review)
		switch {
		case r.isOvertaken(old):
			return nil, errOvertaken
		case err != nil && rule.optional:
			continue
		case err != nil:
			return nil, apierrors.NewInternalError(fmt.Errorf("failed calling webhook %q: %w", rule.name, err))
		}
		if !response.Allowed {
			status := cmp.Or(response.Result, &metav1.Status{}).DeepCopy()
			status.Status, status.Code = metav1.StatusFailure, max(status.Code, http.StatusBadRequest)
			status.Message = fmt.Sprintf("admission webhook %q denied the request: %s", rule.name, cmp.Or(status.Message, string(status.Reason)))
			return nil, &apierrors.StatusError{ErrStatus: *status}
		}
		if mutating && d != nil && len(response.Patch) > 0 {
			if d, err = r.kind.decodePatched(review.Object.Raw, response.Patch); err != nil {
				return nil, apierrors.NewInternalError(fmt.Errorf("the patch from webhook %q: %w", rule.name, err))
			}
		}
	}
	return d, nil
}

func (r *request) review(operation admissionv1.Operation, d *draft, old *Object) *admissionv1.AdmissionRequest {
	gvk, resource := metav1.GroupVersionKind(r.kind.GVK), metav1.GroupVersionResource(r.kind.Resource)
	review := admissionv1.AdmissionRequest{
		Kind: gvk, Resource: resource, SubResource: r.subresource,
		RequestKind: &gvk, RequestResource: &resource, RequestSubResource: r.subresource,
		UID: "review", Namespace: r.key.Namespace, Name: r.key.Name, Operation: operation, DryRun: ptr.To(r.dryRun),
	}
	if d != nil {
		review.Object.Raw = d.json()
	}
	if old != nil {
		review.OldObject.Raw = []byte(old.json)
	}
	return &review
}

func (k *Kind) decodePatched(original, data []byte) (*draft, error) {
	patch, err := jsonpatch.DecodePatch(data)
	if err != nil {
		return nil, err
	}
	patched, err := patch.Apply(original)
	if err != nil {
		return nil, err
	}
	return k.decodeJSON(patched, pruneNulls)
}
