package builtin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

func init() {
	fields[corev1.ServiceSpec](rules{
		"type": oneOf("ClusterIP NodePort LoadBalancer ExternalName"), "selector": labelSet, "sessionAffinity": oneOf("None ClientIP"),
		"ports": all(distinct("Name"), distinct("Port", "Protocol")), "externalIPs": each(need(address)), "loadBalancerSourceRanges": each(need(network)),
		"externalTrafficPolicy internalTrafficPolicy": oneOf("Cluster Local"), "loadBalancerClass": qualified,
		"ipFamilyPolicy": oneOf("SingleStack PreferDualStack RequireDualStack"), "ipFamilies": all(each(need(oneOf("IPv4 IPv6"))), distinct()),
		"trafficDistribution": oneOf("PreferClose PreferSameZone PreferSameNode"),
	})
	fields[corev1.ServicePort](rules{"name": dnsLabel, "port": need(port), "protocol": protocol, "targetPort": portOrName, "appProtocol": qualified})
	fields[corev1.ClientIPConfig](rules{"timeoutSeconds": between(1, 86400)})
	check(checkService)
	checkUpdate(func(c *checker, before, after *corev1.Service) {
		if was, now := before.Spec.ClusterIP, after.Spec.ClusterIP; was != "" && now != "" { // Else it is, or becomes, an ExternalName.
			c.frozen("spec.clusterIP", was, now)
		}
		if before.Spec.Type == corev1.ServiceTypeLoadBalancer && after.Spec.Type == corev1.ServiceTypeLoadBalancer {
			c.frozen("spec.loadBalancerClass", before.Spec.LoadBalancerClass, after.Spec.LoadBalancerClass)
		}
	})
}

const firstNodePort, lastNodePort = 30000, 32767

func hasNodePorts(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
}

func isExternal(spec *corev1.ServiceSpec) bool {
	return hasNodePorts(spec) || spec.Type == corev1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0
}

func checksHealth(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeLoadBalancer && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

func checkService(c *checker, spec *corev1.ServiceSpec) {
	switch {
	case spec.Type == corev1.ServiceTypeExternalName:
		c.apply("externalName", strings.TrimSuffix(spec.ExternalName, "."), need(subdomain))
		c.refuseIf(spec.ClusterIP != "" || len(spec.IPFamilies) > 0 || spec.IPFamilyPolicy != nil, "clusterIP", "an ExternalName has no address")
	case spec.ClusterIP == corev1.ClusterIPNone:
		c.refuseIf(hasNodePorts(spec), "clusterIP", "may be None only for the type ClusterIP")
	default:
		c.apply("clusterIP", spec.ClusterIP, address)
		c.apply("ports", spec.Ports, required)
	}
	c.refuseIf(slices.Contains(spec.ClusterIPs, "") || len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] != spec.ClusterIP, "clusterIPs", "must start with clusterIP")
	for _, p := range spec.Ports {
		c.refuseIf(p.Name == "" && len(spec.Ports) > 1, "ports", "each needs a name if there are several")
		c.refuseIf(p.NodePort != 0 && spec.Type == corev1.ServiceTypeClusterIP, "ports", "a ClusterIP has no nodePort")
	}
	c.refuseIf(spec.ExternalTrafficPolicy != "" && !isExternal(spec), "externalTrafficPolicy", "is only for a Service that is reached from outside")
	c.refuseIf(spec.HealthCheckNodePort != 0 && !checksHealth(spec), "healthCheckNodePort", "is only for a LoadBalancer with local traffic")
	c.refuseIf(spec.Type != corev1.ServiceTypeLoadBalancer && (len(spec.LoadBalancerSourceRanges) > 0 || spec.LoadBalancerClass != nil || spec.AllocateLoadBalancerNodePorts != nil),
		"type", "must be LoadBalancer for the fields of one")
}

func defaultService(spec *corev1.ServiceSpec) {
	or(&spec.Type, corev1.ServiceTypeClusterIP)
	or(&spec.SessionAffinity, corev1.ServiceAffinityNone)
	switch spec.SessionAffinity {
	case corev1.ServiceAffinityNone:
		spec.SessionAffinityConfig = nil
	case corev1.ServiceAffinityClientIP:
		orPointer(&spec.SessionAffinityConfig, corev1.SessionAffinityConfig{})
		orPointer(&spec.SessionAffinityConfig.ClientIP, corev1.ClientIPConfig{})
		orPointer(&spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, corev1.DefaultClientIPServiceAffinitySeconds)
	}
	if spec.Type != corev1.ServiceTypeExternalName {
		orPointer(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	}
	if isExternal(spec) {
		or(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		orPointer(&spec.AllocateLoadBalancerNodePorts, true)
	}
	for i := range spec.Ports {
		p := &spec.Ports[i]
		or(&p.Protocol, corev1.ProtocolTCP)
		if p.TargetPort == intstr.FromInt32(0) || p.TargetPort == intstr.FromString("") {
			p.TargetPort = intstr.FromInt32(p.Port)
		}
	}
}

// ClusterIP derives a Service's address from its name, which no order of creation can change.
func ClusterIP(namespace, name string) string {
	hash := sha256.Sum256([]byte("Service " + namespace + "/" + name))
	return fmt.Sprintf("10.%d.%d.%d", hash[0], hash[1], hash[2])
}

// allocate gives a Service its address and node ports, in a cluster with IPv4 only. An update keeps
// those that it leaves out, and loses those that its new type has no use for.
func allocate(service *corev1.Service, was *corev1.ServiceSpec) {
	spec := &service.Spec
	release(spec, was)
	if spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	if len(spec.ClusterIPs) == 0 || spec.ClusterIP != was.ClusterIP && slices.Equal(spec.ClusterIPs, was.ClusterIPs) {
		spec.ClusterIP = cmp.Or(spec.ClusterIP, was.ClusterIP, ClusterIP(service.Namespace, service.Name))
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	or(&spec.IPFamilyPolicy, was.IPFamilyPolicy)
	if spec.ClusterIP == corev1.ClusterIPNone && len(spec.Selector) == 0 {
		orPointer(&spec.IPFamilyPolicy, corev1.IPFamilyPolicyRequireDualStack)
		if len(spec.IPFamilies) == 0 && *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack {
			spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}
		}
	}
	orPointer(&spec.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack)
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
	}
	free := func(purpose any) int32 {
		return firstNodePort + int32(xxhash.Sum64String(fmt.Sprint(service.Namespace, "/", service.Name, "/", purpose))%(lastNodePort-firstNodePort+1))
	}
	for i := range spec.Ports {
		if p := &spec.Ports[i]; hasNodePorts(spec) && ptr.Deref(spec.AllocateLoadBalancerNodePorts, true) {
			if j := slices.IndexFunc(was.Ports, func(old corev1.ServicePort) bool { return old.Name == p.Name }); j >= 0 {
				or(&p.NodePort, was.Ports[j].NodePort)
			}
			or(&p.NodePort, free(p.Port))
		}
	}
	if checksHealth(spec) {
		or(&spec.HealthCheckNodePort, cmp.Or(was.HealthCheckNodePort, free("health")))
	}
}

// release clears what the old type needed and the new one does not, unless the update changed it.
func release(spec, was *corev1.ServiceSpec) {
	if spec.Type == corev1.ServiceTypeExternalName && was.ClusterIP != "" && spec.ClusterIP == was.ClusterIP {
		spec.ClusterIP, spec.ClusterIPs, spec.IPFamilies, spec.IPFamilyPolicy = "", nil, nil, nil
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		spec.InternalTrafficPolicy = nil
	}
	for i := range spec.Ports {
		if p := &spec.Ports[i]; !hasNodePorts(spec) && slices.ContainsFunc(was.Ports, func(old corev1.ServicePort) bool { return old.NodePort == p.NodePort }) {
			p.NodePort = 0
		}
	}
	if !isExternal(spec) && spec.ExternalTrafficPolicy == was.ExternalTrafficPolicy {
		spec.ExternalTrafficPolicy = ""
	}
	if !checksHealth(spec) && spec.HealthCheckNodePort == was.HealthCheckNodePort {
		spec.HealthCheckNodePort = 0
	}
	if spec.Type != corev1.ServiceTypeLoadBalancer && ptr.Equal(spec.AllocateLoadBalancerNodePorts, was.AllocateLoadBalancerNodePorts) {
		spec.AllocateLoadBalancerNodePorts = nil
	}
	if spec.Type != corev1.ServiceTypeLoadBalancer && ptr.Equal(spec.LoadBalancerClass, was.LoadBalancerClass) {
		spec.LoadBalancerClass = nil
	}
}
