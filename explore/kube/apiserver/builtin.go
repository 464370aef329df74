package apiserver

import (
	"reflect"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// strategy is what sets one kind's handling apart from another's.
type strategy struct {
	generation         bool // a change outside metadata and status raises metadata.generation
	createOnUpdate     bool
	versionRequired    bool // an update must name a resourceVersion, as for custom kinds
	orphanByDefault    bool
	validName          validation.ValidateNameFunc
	selectable         []string // field selectors, beyond name and namespace
	allSelectableKnown bool
	immutable          []string // fields that no update may change
	lockable           []string // fields that "immutable: true" freezes
	statusIgnores      []string // metadata that a status update cannot change
	phase              string   // status.phase of a new object
	onCreate           func(*draft)
	validate           func(*draft) field.ErrorList
}

const (
	podKind        = "Pod"
	deploymentKind = "Deployment.apps"
	namespaceKind  = "Namespace"
)

var rbacStrategy = strategy{createOnUpdate: true, validName: path.ValidatePathSegmentName}

var builtinStrategies = map[string]strategy{
	"ConfigMap":             {allSelectableKnown: true, lockable: []string{"immutable", "data", "binaryData"}, validate: validateDataKeys},
	"Secret":                {allSelectableKnown: true, selectable: []string{"type"}, immutable: []string{"type"}, lockable: []string{"immutable", "data"}, validate: validateDataKeys},
	"Endpoints":             {createOnUpdate: true},
	"Event":                 {createOnUpdate: true, validName: path.ValidatePathSegmentName},
	"LimitRange":            {createOnUpdate: true},
	namespaceKind:           {validName: validation.NameIsDNSLabel, selectable: []string{"status.phase"}, phase: "Active"},
	"PersistentVolume":      {phase: "Pending"},
	"PersistentVolumeClaim": {phase: "Pending", immutable: []string{"spec.accessModes", "spec.volumeMode", "spec.selector"}},
	podKind: {
		generation:    true,
		selectable:    []string{"spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName", "status.phase", "status.podIP"},
		immutable:     []string{"spec.nodeName", "spec.restartPolicy", "spec.volumes", "spec.hostname", "spec.subdomain"},
		phase:         "Pending",
		statusIgnores: []string{"deletionTimestamp", "ownerReferences"},
	},
	"PodTemplate":           {generation: true},
	"ReplicationController": {generation: true, orphanByDefault: true},
	"Service":               {createOnUpdate: true, validName: validation.NameIsDNS1035Label},

	"ControllerRevision.apps": {immutable: []string{"data"}},
	"DaemonSet.apps":          {generation: true, immutable: []string{"spec.selector"}},
	deploymentKind:            {generation: true, statusIgnores: []string{"labels"}, immutable: []string{"spec.selector"}},
	"ReplicaSet.apps":         {generation: true, immutable: []string{"spec.selector"}},
	"StatefulSet.apps": {
		generation: true,
		validName:  validation.NameIsDNSLabel,
		immutable:  []string{"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"},
	},

	"CronJob.batch": {generation: true},
	"Job.batch":     {generation: true, orphanByDefault: true, immutable: []string{"spec.selector", "spec.completionMode"}, onCreate: generateJobSelector},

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
func (k *kind) is(name string) bool { return k.builtin && k.gvk.GroupKind().String() == name }

func validateDataKeys(d *draft) (errs field.ErrorList) {
	for _, name := range []string{"data", "binaryData"} {
		data, _ := d.body[name].(map[string]any)
		for key := range data {
			for _, fault := range utilvalidation.IsConfigMapKey(key) {
				errs = append(errs, field.Invalid(field.NewPath(name).Key(key), key, fault))
			}
		}
	}
	return errs
}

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

func (s *strategy) validateImmutable(d *draft, old *Object) field.ErrorList {
	var errs field.ErrorList
	check := func(names []string) {
		for _, name := range names {
			steps := strings.Split(name, ".")
			before, _, _ := unstructured.NestedFieldNoCopy(old.fields, steps...)
			after, _, _ := unstructured.NestedFieldNoCopy(d.body, steps...)
			if !reflect.DeepEqual(before, after) {
				errs = append(errs, field.Forbidden(field.NewPath(name), "field is immutable"))
			}
		}
	}
	check(s.immutable)
	if old.fields["immutable"] == true {
		check(s.lockable)
	}
	return errs
}
