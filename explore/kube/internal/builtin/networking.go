package builtin

import (
	"reflect"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func init() {
	host := textThat(func(s string) bool {
		return len(utilvalidation.IsDNS1123Subdomain(strings.TrimPrefix(s, "*."))) == 0 && address(reflect.ValueOf(s)) != ""
	}, "must be a DNS name")
	fields[networkingv1.IngressSpec](rules{"ingressClassName": subdomain})
	check(func(c *checker, spec *networkingv1.IngressSpec) {
		c.refuseIf(spec.DefaultBackend == nil && len(spec.Rules) == 0, "", "needs a defaultBackend or rules")
	})
	fields[networkingv1.IngressTLS](rules{"hosts": each(need(host)), "secretName": subdomain})
	fields[networkingv1.IngressRule](rules{"host": host})
	fields[networkingv1.HTTPIngressRuleValue](rules{"paths": required})
	fields[networkingv1.HTTPIngressPath](rules{"pathType": need(oneOf("Exact Prefix ImplementationSpecific")), "path": absolute})
	check(func(c *checker, p *networkingv1.HTTPIngressPath) {
		if ptr.Deref(p.PathType, "") != networkingv1.PathTypeImplementationSpecific {
			c.refuseIf(p.Path == "" || strings.Contains(p.Path, "//") || !isClean(p.Path), "path", "must be a clean absolute path")
		}
	})
	union[networkingv1.IngressBackend]()
	fields[networkingv1.IngressServiceBackend](rules{"name": need(text(utilvalidation.IsDNS1035Label))})
	fields[networkingv1.ServiceBackendPort](rules{"name": portName, "number": port})
	check(func(c *checker, p *networkingv1.ServiceBackendPort) {
		c.refuseIf((p.Name == "") == (p.Number == 0), "", "needs either a name or a number")
	})

	fields[networkingv1.NetworkPolicySpec](rules{"policyTypes": each(need(oneOf("Ingress Egress")))})
	fields[networkingv1.NetworkPolicyPort](rules{"protocol": protocol, "port": portOrName, "endPort": port})
	fields[networkingv1.IPBlock](rules{"cidr": need(network), "except": each(need(network))})
	check(func(c *checker, p *networkingv1.NetworkPolicyPort) {
		c.refuseIf(p.EndPort != nil && (p.Port == nil || p.Port.Type == intstr.String || *p.EndPort < p.Port.IntVal), "endPort", "needs a port number below it")
	})
	check(func(c *checker, p *networkingv1.NetworkPolicyPeer) {
		c.refuseIf((p.IPBlock != nil) == (p.PodSelector != nil || p.NamespaceSelector != nil), "", "needs either an ipBlock or selectors")
	})
}
