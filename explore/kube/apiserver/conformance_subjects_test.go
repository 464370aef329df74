//go:build conformance

package apiserver_test

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// subject is a kind under test. Its objects are the base with merge patches applied, in which
// "$n" stands for a random digit below 3 and "$k" for a random key.
type subject struct {
	gvk           schema.GroupVersionKind
	clusterScoped bool
	untyped       bool
	noApply       bool
	base          string
	edits         []string
	statusEdits   []string
}

var metadataEdits = []string{
	`{}`,
	`{"metadata": {"labels": {"$k": "$n"}}}`,
	`{"metadata": {"labels": {"$k": "$n"}}}`,
	`{"metadata": {"labels": {"$k": null}}}`,
	`{"metadata": {"annotations": {"$k": "$n"}}}`,
	`{"metadata": {"annotations": null}}`,
	`{"metadata": {"finalizers": ["example.com/$k"]}}`,
	`{"metadata": {"finalizers": null}}`,
	`{"metadata": {"finalizers": []}}`,
	`{"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": "$k", "uid": "u$n", "controller": true}]}}`,
}

var oddEdits = []string{
	`{"metadata": {"labels": {"not a key": "x"}}}`,
	`{"metadata": {"finalizers": ["unqualified"]}}`,
	`{"metadata": {"finalizers": ["orphan", "foregroundDeletion"]}}`,
	`{"metadata": {"generation": 7}}`,
	`{"metadata": {"creationTimestamp": "2001-01-01T00:00:00Z"}}`,
	`{"metadata": {"deletionTimestamp": "2001-01-01T00:00:00Z"}}`,
	`{"metadata": {"uid": "another"}}`,
	`{"metadata": {"resourceVersion": "1"}}`,
	`{"metadata": {"ownerReferences": [
		{"apiVersion": "v1", "kind": "Node", "name": "n", "uid": "u$n", "controller": true},
		{"apiVersion": "v1", "kind": "Node", "name": "n", "uid": "u$n", "controller": true}]}}`,
}

var (
	widgetEdits = []string{
		`{"spec": {"size": $n}}`,
		`{"spec": {"size": $n}}`,
		`{"spec": {"size": 4}}`,
		`{"spec": {"colour": "c$n"}}`,
		`{"spec": {"colour": null}}`,
		`{"spec": {"tags": ["x", "y"]}}`,
		`{"spec": {"tags": []}}`,
		`{"spec": {"settings": {"$k": "$n"}}}`,
		`{"spec": {"parts": [{"name": "$k"}, {"name": "$k", "count": 2}]}}`,
		`{"spec": {"parts": [{"name": "$k"}]}}`,
		`{"spec": null}`,
	}
	widgetStatusEdits = []string{`{"status": {"phase": "p$n"}}`, `{"status": {"ready": $n}}`, `{"status": null}`}

	configMap = &subject{
		gvk: schema.FromAPIVersionAndKind("v1", "ConfigMap"), base: `{}`,
		edits: []string{
			`{"data": {"$k": "$n"}}`, `{"data": {"$k": "$n"}}`, `{"data": {"$k": "$n"}}`, `{"data": {"$k": null}}`, `{"data": {}}`,
			`{"binaryData": {"bin": "AAE="}}`, `{"immutable": true}`, `{"data": {"not a key": ""}}`, `{"unknown": 1}`,
		},
	}
	widget = &subject{
		gvk: testVersion.WithKind("Widget"), base: `{"spec": {}}`,
		edits: append([]string{`{"spec": {"unknown": 1}}`}, widgetEdits...), statusEdits: widgetStatusEdits,
	}
	gizmo  = &subject{gvk: testVersion.WithKind("Gizmo"), noApply: true, base: `{}`, edits: widgetEdits, statusEdits: widgetStatusEdits}
	gadget = &subject{
		gvk: testVersion.WithKind("Gadget"), clusterScoped: true, untyped: true, base: `{}`,
		edits: append([]string{`{"spec": {"ratio": $n.5}}`, `{"unknown": 1}`}, widgetEdits...), statusEdits: widgetStatusEdits,
	}
)

const (
	podSpec = `"containers": [{"name": "main", "image": "registry.example.com:5000/app", "ports": [{"containerPort": 80}],
		"resources": {"limits": {"cpu": "1"}}, "readinessProbe": {"httpGet": {"port": 80}},
		"env": [{"name": "N", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]}],
		"volumes": [{"name": "v", "configMap": {"name": "c"}}]`
	workloadSpec = `"selector": {"matchLabels": {"app": "x"}}, "template": {"metadata": {"labels": {"app": "x"}}, "spec": {` + podSpec + `}}`
	claimSpec    = `"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}`
)

var (
	workloadEdits = []string{
		`{"spec": {"replicas": $n}}`, `{"spec": {"replicas": null}}`,
		`{"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "app:$n"}]}}}}`,
		`{"spec": {"selector": {"matchLabels": {"app": "y"}}, "template": {"metadata": {"labels": {"app": "y"}}}}}`,
	}
	workloadStatusEdits = []string{`{"status": {"replicas": $n}}`, `{"status": {"observedGeneration": $n}}`}
)

func builtin(apiVersion, kind, base string, edits []string, statusEdits ...string) *subject {
	return &subject{gvk: schema.FromAPIVersionAndKind(apiVersion, kind), base: base, edits: edits, statusEdits: statusEdits}
}

// subjects take turns. Two sequences in three are on ConfigMaps and custom resources.
var subjects = []*subject{
	configMap, widget,
	builtin("v1", "Pod", `{"spec": {`+podSpec+`}}`,
		[]string{`{"spec": {"nodeName": "node"}}`, `{"spec": {"restartPolicy": "Never"}}`, `{"spec": {"nodeSelector": {"$k": "$n"}}}`,
			`{"spec": {` + strings.Replace(podSpec, "/app", "/app$n", 1) + `}}`},
		`{"status": {"phase": "Running"}}`, `{"status": {"phase": "Succeeded"}}`),
	gizmo, gadget,
	builtin("apps/v1", "Deployment", `{"spec": {`+workloadSpec+`}}`, workloadEdits, workloadStatusEdits...),
	configMap, widget,
	builtin("apps/v1", "StatefulSet", `{"spec": {`+workloadSpec+`}}`,
		append([]string{`{"spec": {"serviceName": "s$n"}}`, `{"spec": {"volumeClaimTemplates": [{"metadata": {"name": "d"}, ` + claimSpec + `}]}}`}, workloadEdits...),
		workloadStatusEdits...),
	configMap, widget,
	builtin("batch/v1", "Job", `{"metadata": {"labels": {"job": "x"}}, "spec": {"template": {"spec": {"restartPolicy": "Never", `+podSpec+`}}}}`,
		[]string{`{"spec": {"parallelism": $n}}`, `{"spec": {"suspend": true}}`, `{"spec": {"backoffLimit": $n}}`,
			`{"spec": {"template": {"spec": {"nodeSelector": {"$k": "$n"}}}}}`, `{"spec": {"template": {"spec": {"hostname": "$k"}}}}`},
		`{"status": {"active": $n}}`),
	gizmo, gadget,
	builtin("v1", "Secret", `{}`, []string{`{"stringData": {"$k": "$n"}}`, `{"data": {"$k": "AAE="}}`, `{"type": "t$n"}`, `{"immutable": true}`}),
	configMap, widget,
	builtin("v1", "Service", `{"spec": {"selector": {"app": "x"}, "ports": [{"port": 80}]}}`,
		[]string{`{"spec": {"selector": {"$k": "$n"}}}`, `{"spec": {"clusterIP": "None"}}`, `{"spec": {"clusterIP": null}}`}),
	configMap, widget,
	builtin("v1", "PersistentVolumeClaim", `{`+claimSpec+`}`, []string{`{"spec": {"volumeMode": "Block"}}`}, `{"status": {"phase": "Bound"}}`),
	widget, gadget,
	builtin("coordination.k8s.io/v1", "Lease", `{}`, []string{`{"spec": {"holderIdentity": "$k"}}`}),
}
