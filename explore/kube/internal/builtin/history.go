package builtin

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Kubernetes' own controllers keep a record of the templates that a workload has had. Whether they
// saw a template before it was replaced depends on the order, and makes no outcome different.

// HistoryFields are the paths of the fields that only count revisions.
var HistoryFields = []string{
	"metadata.annotations.deployment.kubernetes.io/revision",
	"metadata.annotations.deployment.kubernetes.io/desired-replicas",
	"metadata.annotations.deployment.kubernetes.io/max-replicas",
	"metadata.annotations." + appsv1.DeprecatedTemplateGeneration,
}

// IsHistory reports whether an object is a StatefulSet's ControllerRevision, or a Deployment's ReplicaSet with no Pods.
func IsHistory(fields map[string]any) bool {
	kind, controller := fields["kind"], ""
	if fields["apiVersion"] != "apps/v1" || kind != "ControllerRevision" && kind != "ReplicaSet" {
		return false
	}
	if ref := metav1.GetControllerOf(&unstructured.Unstructured{Object: fields}); ref != nil {
		controller = ref.Kind
	}
	replicas, _, _ := unstructured.NestedInt64(fields, "spec", "replicas")
	return kind == "ControllerRevision" && controller == "StatefulSet" || kind == "ReplicaSet" && controller == "Deployment" && replicas == 0
}
