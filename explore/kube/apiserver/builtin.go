package apiserver

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/builtin"
)

// strategy is what sets one kind's handling apart from another's.
type strategy struct {
	generation         bool // a change outside metadata and status raises metadata.generation
	createOnUpdate     bool
	versionRequired    bool // an update must name a resourceVersion, as for custom kinds
	orphanByDefault    bool
	scalable           bool
	validName          validation.ValidateNameFunc
	selectable         []string // field selectors, beyond name and namespace
	allSelectableKnown bool
	statusIgnores      []string // metadata that a status update cannot change
	phase              string   // status.phase of a new object
}

const (
	podKind        = "Pod"
	deploymentKind = "Deployment.apps"
	namespaceKind  = "Namespace"
	serviceKind    = "Service"
)

var rbacStrategy = strategy{createOnUpdate: true, validName: nameIsPathSegment}

var builtinStrategies = map[string]strategy{
	"ConfigMap":             {allSelectableKnown: true},
	"Secret":                {allSelectableKnown: true, selectable: []string{"type"}},
	"Endpoints":             {createOnUpdate: true},
	"Event":                 {createOnUpdate: true, validName: nameIsPathSegment},
	"LimitRange":            {createOnUpdate: true},
	namespaceKind:           {validName: validation.NameIsDNSLabel, selectable: []string{"status.phase"}, phase: "Active"},
	"PersistentVolume":      {phase: "Pending"},
	"PersistentVolumeClaim": {phase: "Pending"},
	podKind: {
		generation:    true,
		selectable:    []string{"spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName", "status.phase", "status.podIP"},
		phase:         "Pending",
		statusIgnores: []string{"deletionTimestamp", "ownerReferences"},
	},
	"PodTemplate":           {generation: true},
	"ReplicationController": {scalable: true, generation: true, orphanByDefault: true},
	serviceKind:             {createOnUpdate: true, validName: validation.NameIsDNS1035Label},

	"DaemonSet.apps":  {generation: true},
	deploymentKind:    {scalable: true, generation: true, statusIgnores: []string{"labels"}},
	"ReplicaSet.apps": {scalable: true, generation: true},
	"StatefulSet.apps": {
		scalable:   true,
		generation: true,
		validName:  validation.NameIsDNSLabel,
	},

	"CronJob.batch": {generation: true},
	"Job.batch":     {generation: true, orphanByDefault: true},

	"Lease.coordination.k8s.io":       {createOnUpdate: true, versionRequired: true},
	"EndpointSlice.discovery.k8s.io":  {generation: true},
	"Ingress.networking.k8s.io":       {generation: true},
	"IngressClass.networking.k8s.io":  {generation: true},
	"NetworkPolicy.networking.k8s.io": {generation: true},
	"PodDisruptionBudget.policy":      {generation: true, versionRequired: true, validName: nameIsPathSegment},

	"ClusterRole.rbac.authorization.k8s.io":        rbacStrategy,
	"ClusterRoleBinding.rbac.authorization.k8s.io": rbacStrategy,
	"Role.rbac.authorization.k8s.io":               rbacStrategy,
	"RoleBinding.rbac.authorization.k8s.io":        rbacStrategy,

	"CustomResourceDefinition.apiextensions.k8s.io":               {generation: true},
	"MutatingWebhookConfiguration.admissionregistration.k8s.io":   {generation: true},
	"ValidatingWebhookConfiguration.admissionregistration.k8s.io": {generation: true},
}

var clusterScopedBuiltins = sets.New(strings.Fields(`
	APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding
	ClusterTrustBundle ComponentStatus CustomResourceDefinition DeviceClass DeviceTaintRule FlowSchema
	IPAddress ImageReview IngressClass MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
	MutatingWebhookConfiguration Namespace Node PersistentVolume PriorityClass
	PriorityLevelConfiguration ResourcePoolStatusRequest ResourceSlice RuntimeClass
	SelfSubjectAccessReview SelfSubjectReview SelfSubjectRulesReview ServiceCIDR StorageClass
	StorageVersion StorageVersionMigration SubjectAccessReview TokenReview ValidatingAdmissionPolicy
	ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment
	VolumeAttributesClass`)...)

// is reports whether k is the built-in kind with that name.
func (k *Kind) is(name string) bool { return k.Builtin && k.name == name }

// complete fills in what depends on a built-in object's name and uid, or on the stored one, which may be nil.
func (d *draft) complete(old *Object) {
	if !d.kind.completes {
		return
	}
	builtin.Complete(d.typed(), old.typedOrNil())
	*d = *d.reencode()
}

// reencode returns the draft after a change to what typed gave.
func (d *draft) reencode() *draft {
	changed := must(d.kind.encodeTyped(d.source))
	changed.setStatus(d.body)
	return changed
}

// typedOrNil is for a built-in kind, whose stored objects always decode.
func (o *Object) typedOrNil() runtime.Object {
	if o == nil {
		return nil
	}
	return must(o.Typed())
}
