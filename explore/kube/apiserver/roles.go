package apiserver

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
)

// A grant is one rule of a Role or, with no namespace, of a ClusterRole.
type grant struct {
	namespace string
	rbacv1.PolicyRule
}

func (s *Server) addRole(document []byte) error {
	var role rbacv1.Role // The fields that matter here are common to both.
	if err := json.Unmarshal(document, &role); err != nil {
		return err
	}
	if role.Kind == "ClusterRole" {
		role.Namespace = ""
	}
	for _, rule := range role.Rules {
		s.grants = append(s.grants, grant{role.Namespace, rule})
	}
	return nil
}

// Authorize returns Forbidden for an operator's request that no role in the manifests allows. If
// they hold no role, every request is allowed.
func (s *Server) Authorize(req *Request) error {
	if len(s.grants) == 0 || req.Kind.GVK == OutsideRecord {
		return nil
	}
	verb, name, resource := req.Verb, req.Key.Name, strings.TrimSuffix(req.Kind.Resource.Resource+"/"+req.Subresource, "/")
	if verb == "apply" {
		verb = "patch"
	}
	if selector, err := fields.ParseSelector(req.List.FieldSelector); err == nil && name == "" {
		name, _ = selector.RequiresExactMatch("metadata.name")
	} else if verb == "create" && req.Subresource == "" {
		name = ""
	}
	if slices.ContainsFunc(s.grants, func(g grant) bool {
		return (g.namespace == "" || g.namespace == req.Key.Namespace) && listed(g.Verbs, verb) && listed(g.APIGroups, req.Kind.GVK.Group) &&
			(listed(g.Resources, resource) || slices.Contains(g.Resources, "*/"+req.Subresource)) &&
			(len(g.ResourceNames) == 0 || slices.Contains(g.ResourceNames, name))
	}) {
		return nil
	}
	return apierrors.NewForbidden(req.Kind.Resource.GroupResource(), name,
		fmt.Errorf("no role in the manifests lets the operator %s the resource %q in the API group %q", verb, resource, req.Kind.GVK.Group))
}
