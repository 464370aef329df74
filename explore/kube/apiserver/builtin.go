package apiserver

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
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
	immutable          []string // fields that no update may change
	lockable           []string // fields that "immutable: true" freezes
	statusIgnores      []string // metadata that a status update cannot change
	phase              string   // status.phase of a new object
	onCreate           func(*draft)
	allocate           func(d *draft, old *Object) // old is nil for a new object
	validate           func(*draft) field.ErrorList
	frozen             func(before, after runtime.Object) string // finds a forbidden change that is not one of immutable
}

const (
	podKind        = "Pod"
	deploymentKind = "Deployment.apps"
	namespaceKind  = "Namespace"
	serviceKind    = "Service"
)

var rbacStrategy = strategy{createOnUpdate: true, validName: nameIsPathSegment}

var builtinStrategies = map[string]strategy{
	"ConfigMap":             {allSelectableKnown: true, lockable: []string{"immutable", "data", "binaryData"}, validate: validateDataKeys},
	"Secret":                {allSelectableKnown: true, selectable: []string{"type"}, immutable: []string{"type"}, lockable: []string{"immutable", "data"}, validate: validateDataKeys},
	"Endpoints":             {createOnUpdate: true},
	"Event":                 {createOnUpdate: true, validName: nameIsPathSegment},
	"LimitRange":            {createOnUpdate: true},
	namespaceKind:           {validName: validation.NameIsDNSLabel, selectable: []string{"status.phase"}, phase: "Active"},
	"PersistentVolume":      {phase: "Pending"},
	"PersistentVolumeClaim": {phase: "Pending", immutable: []string{"spec.accessModes", "spec.volumeMode", "spec.selector"}},
	podKind: {
		generation:    true,
		selectable:    []string{"spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName", "status.phase", "status.podIP"},
		frozen:        frozenInPod,
		phase:         "Pending",
		statusIgnores: []string{"deletionTimestamp", "ownerReferences"},
	},
	"PodTemplate":           {generation: true},
	"ReplicationController": {scalable: true, generation: true, orphanByDefault: true},
	serviceKind:             {createOnUpdate: true, validName: validation.NameIsDNS1035Label, allocate: allocateClusterIP, frozen: frozenInService},

	"ControllerRevision.apps": {immutable: []string{"data"}},
	"DaemonSet.apps":          {generation: true, immutable: []string{"spec.selector"}},
	deploymentKind:            {scalable: true, generation: true, statusIgnores: []string{"labels"}, immutable: []string{"spec.selector"}},
	"ReplicaSet.apps":         {scalable: true, generation: true, immutable: []string{"spec.selector"}},
	"StatefulSet.apps": {
		scalable:   true,
		generation: true,
		validName:  validation.NameIsDNSLabel,
		immutable:  []string{"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"},
	},

	"CronJob.batch": {generation: true},
	"Job.batch":     {generation: true, orphanByDefault: true, immutable: []string{"spec.selector", "spec.completionMode"}, frozen: frozenInJob, onCreate: generateJobSelector},

	"Lease.coordination.k8s.io":       {createOnUpdate: true, versionRequired: true},
	"EndpointSlice.discovery.k8s.io":  {generation: true},
	"Ingress.networking.k8s.io":       {generation: true},
	"IngressClass.networking.k8s.io":  {generation: true},
	"NetworkPolicy.networking.k8s.io": {generation: true},
	"PodDisruptionBudget.policy":      {generation: true, versionRequired: true},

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

// generateJobSelector ties a Job to its Pods by its uid, unless its selector is manual.
func generateJobSelector(d *draft) {
	if manual, _, _ := unstructured.NestedBool(d.body, "spec", "manualSelector"); manual {
		return
	}
	uid, template := string(d.meta.UID), []string{"spec", "template", "metadata", "labels"}
	labels, _, _ := unstructured.NestedStringMap(d.body, template...)
	if labels == nil {
		labels = map[string]string{}
	}
	for label, value := range map[string]string{
		batchv1.ControllerUidLabel: uid, "controller-uid": uid,
		batchv1.JobNameLabel: d.meta.Name, "job-name": d.meta.Name,
	} {
		if _, found := labels[label]; !found {
			labels[label] = value
		}
	}
	// These cannot fail: the body came from a typed Job.
	_ = unstructured.SetNestedStringMap(d.body, labels, template...)
	_ = unstructured.SetNestedField(d.body, uid, "spec", "selector", "matchLabels", batchv1.ControllerUidLabel)
	if len(d.meta.Labels) == 0 {
		d.meta.Labels = labels
	}
}

// allocateClusterIP keeps a Service's address, or derives one from its name, which no order can change.
func allocateClusterIP(d *draft, old *Object) {
	spec, _ := d.body["spec"].(map[string]any)
	spec = maps.Clone(spec)
	d.body["spec"] = spec
	previous := ""
	if old != nil {
		previous, _, _ = unstructured.NestedString(old.fields, "spec", "clusterIP")
	}
	switch external := spec["type"] == "ExternalName"; {
	case external && spec["clusterIP"] == previous:
		delete(spec, "clusterIP")
	case external, spec["clusterIP"] != nil:
	case previous != "":
		spec["clusterIP"] = previous
	default:
		spec["clusterIP"] = clusterIPOf(d.key())
	}
}

func clusterIPOf(service Key) string {
	hash := sha256.Sum256([]byte(service.String()))
	return fmt.Sprintf("10.%d.%d.%d", hash[0], hash[1], hash[2])
}
