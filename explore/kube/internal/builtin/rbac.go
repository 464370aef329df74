package builtin

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

func init() {
	fields[rbacv1.PolicyRule](rules{"verbs": required})
	check(func(c *checker, r *rbacv1.PolicyRule) {
		if len(r.NonResourceURLs) > 0 {
			c.refuseIf(len(r.APIGroups)+len(r.Resources)+len(r.ResourceNames) > 0, "nonResourceURLs", "cannot be combined with resources")
		} else {
			c.refuseIf(len(r.APIGroups) == 0 || len(r.Resources) == 0, "", "needs apiGroups and resources")
		}
	})
	check(func(c *checker, role *rbacv1.Role) {
		c.refuseIf(slices.ContainsFunc(role.Rules, func(r rbacv1.PolicyRule) bool { return len(r.NonResourceURLs) > 0 }), "rules", "only a ClusterRole has nonResourceURLs")
	})
	fields[rbacv1.AggregationRule](rules{"clusterRoleSelectors": required})

	fields[rbacv1.RoleRef](rules{"apiGroup": oneOf(rbacv1.GroupName), "kind": need(oneOf("Role ClusterRole")), "name": need(segment)})
	fields[rbacv1.Subject](rules{"kind": need(oneOf("ServiceAccount User Group")), "name": required})
	check(func(c *checker, s *rbacv1.Subject) {
		if s.Kind == rbacv1.ServiceAccountKind {
			c.apply("name", s.Name, subdomain)
			c.apply("apiGroup", s.APIGroup, forbidden)
		} else {
			c.apply("apiGroup", s.APIGroup, oneOf(rbacv1.GroupName))
		}
	})
	check(func(c *checker, binding *rbacv1.ClusterRoleBinding) {
		c.apply("roleRef.kind", binding.RoleRef.Kind, oneOf("ClusterRole"))
		for _, s := range binding.Subjects {
			c.refuseIf(s.Kind == rbacv1.ServiceAccountKind && s.Namespace == "", "subjects", "a ServiceAccount needs its namespace")
		}
	})
	checkUpdate(func(c *checker, was, now *rbacv1.RoleBinding) { c.frozen("roleRef", was.RoleRef, now.RoleRef) })
	checkUpdate(func(c *checker, was, now *rbacv1.ClusterRoleBinding) { c.frozen("roleRef", was.RoleRef, now.RoleRef) })
}
