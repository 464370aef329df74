package apiserver_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

func readSamples(t *testing.T) (samples []*unstructured.Unstructured) {
	data, err := os.ReadFile("testdata/samples.yaml")
	require.NoError(t, err)
	for document := range strings.SplitSeq(string(data), "\n---\n") {
		u := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte(document), &u.Object))
		samples = append(samples, u)
	}
	return samples
}

func TestValidObjectsAreAcceptedAndTheirDefaultsAreStable(t *testing.T) {
	w := newWorld(t)
	for _, sample := range readSamples(t) {
		sample.SetNamespace("ns")
		require.NoError(t, w.client().Create(t.Context(), sample), sample.GetKind())
		created := sample.DeepCopy()
		require.NoError(t, w.client().Update(t.Context(), sample), sample.GetKind())
		assert.Equal(t, created, sample)
	}
}

func TestARefusalNamesTheField(t *testing.T) {
	w, samples := newWorld(t), readSamples(t)
	for _, sample := range samples {
		sample.SetNamespace("ns")
		require.NoError(t, w.client().Create(t.Context(), sample))
	}
	for _, c := range []struct{ kind, patch, want string }{
		{"Deployment", `{"spec": {"template": {"metadata": {"labels": {"app": "b"}}}}}`, "spec.template.metadata.labels"},
		{"DaemonSet", `{"spec": {"template": {"spec": {"containers": [{"name": "Main", "image": "i"}]}}}}`, "spec.template.spec.containers[0].name"},
		{"CronJob", `{"spec": {"jobTemplate": {"spec": {"template": {"spec": {"restartPolicy": null}}}}}}`, "spec.jobTemplate.spec.template.spec.restartPolicy"},
		{"CronJob", `{"spec": {"schedule": "61 * * * *"}}`, "spec.schedule"},
		{"Service", `{"spec": {"ports": null}}`, "spec.ports"},
		{"StatefulSet", `{"spec": {"serviceName": "other"}}`, "spec.serviceName: Invalid value: field is immutable"},
		{"RoleBinding", `{"roleRef": {"name": "other"}}`, "roleRef"},
		{"PersistentVolumeClaim", `{"spec": {"resources": {"requests": {"storage": "2Gi"}}}}`, "spec"},
		{"PodDisruptionBudget", `{"spec": {"maxUnavailable": 1}}`, "cannot both be set"},
	} {
		sample := samples[slices.IndexFunc(samples, func(u *unstructured.Unstructured) bool { return u.GetKind() == c.kind })]
		err := w.client().Patch(t.Context(), sample, mergePatch(c.patch))
		assert.True(t, apierrors.IsInvalid(err), "%v: %v", c, err)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestCELRulesHoldOnUpdates(t *testing.T) {
	c, w := newWorld(t).client(), &Widget{ObjectMeta: named("w")}
	require.NoError(t, c.Create(t.Context(), w))
	w.Status.Ready = 2
	require.NoError(t, c.Status().Update(t.Context(), w))
	w.Status.Ready = 1
	assert.ErrorContains(t, c.Status().Update(t.Context(), w), "ready may not fall")
}

func TestStrictValidationRefusesUnknownFields(t *testing.T) {
	c, cm := newWorld(t).client(), untyped("ConfigMap", "c")
	cm.SetAPIVersion("v1")
	for _, u := range []*unstructured.Unstructured{untyped("Widget", "w"), cm} {
		u.Object["surplus"] = "x"
		assert.ErrorContains(t, c.Create(t.Context(), u, client.FieldValidation("Strict")), "surplus")
		assert.NoError(t, c.Create(t.Context(), u))
	}
}

func TestANamespaceMustExistAndTakesItsObjectsWithIt(t *testing.T) {
	server, session := testServer(t)
	c, ctx, held := newCollected(server, session, 0), t.Context(), &corev1.ConfigMap{ObjectMeta: named("held")}
	held.Finalizers = []string{"example.com/hold"}
	assert.True(t, apierrors.IsNotFound(c.Create(ctx, held)))
	require.NoError(t, errors.Join(c.Seed(ctx, held, &Gizmo{ObjectMeta: named("g")}), c.Delete(ctx, namespace("ns"))))
	assert.True(t, apierrors.IsForbidden(c.Delete(ctx, namespace("default"))))
	c.settle(t)
	assert.True(t, apierrors.HasStatusCause(c.Create(ctx, &Gizmo{ObjectMeta: named("g")}), corev1.NamespaceTerminatingCause))

	require.NoError(t, c.Patch(ctx, held, mergePatch(`{"metadata": {"finalizers": null}}`)))
	c.settle(t)
	assert.True(t, apierrors.IsNotFound(c.Get(ctx, client.ObjectKey{Name: "ns"}, namespace(""))))
}

func TestWhichListsHaveNoOrder(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.client().Seed(t.Context(), &Widget{ObjectMeta: named("x")}, pod("x")))
	for path, want := range map[string]bool{
		"Widget spec.parts": true, "Widget spec.tags": false, "Widget spec.unknown.list": false, "Widget metadata.finalizers": true,
		"Pod spec.volumes": true, "Pod spec.containers.ports": true, "Pod status.conditions": true,
		"Pod spec.containers.env": false, "Pod spec.containers.args": false, "Pod spec.initContainers": false,
	} {
		kind, fields, _ := strings.Cut(path, " ")
		all := w.List(&apiserver.Query{})
		o := all[slices.IndexFunc(all, func(o *apiserver.Object) bool { return o.Key().Kind.Kind == kind })]
		assert.Equal(t, want, o.IsUnordered(strings.Split(fields, ".")), path)
	}
}

func TestRolesInTheManifestsLimitAnOperator(t *testing.T) {
	server, err := serverFor(t, `
kind: ClusterRole
rules: [{apiGroups: [""], resources: [pods], verbs: [create, get]}]
---
kind: Role
metadata: {namespace: ns}
rules: [{apiGroups: [""], resources: [pods/status], verbs: ["*"], resourceNames: [mine]}]`)
	require.NoError(t, err)
	store, ctx, mine, other := transport.NewStore(server), t.Context(), pod("mine"), pod("other")
	c, err := client.New(store.Connect().Config(), client.Options{})
	require.NoError(t, err)
	require.NoError(t, errors.Join(store.Client(transport.Session{}).Create(ctx, namespace("ns")), c.Create(ctx, mine), c.Create(ctx, other), c.Status().Update(ctx, mine)))
	for _, err := range []error{c.Update(ctx, mine), c.Status().Update(ctx, other), c.List(ctx, &corev1.PodList{}), c.Create(ctx, namespace("new"))} {
		assert.True(t, apierrors.IsForbidden(err), err)
	}
}

func TestAPodNeedsItsServiceAccount(t *testing.T) {
	c, p := newWorld(t).client(), pod("p")
	p.Spec.ServiceAccountName = "worker"
	assert.True(t, apierrors.IsForbidden(c.Create(t.Context(), p)))
	require.NoError(t, errors.Join(c.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: named("worker")}), c.Create(t.Context(), p)))
	p.Spec.Volumes, p.Spec.Containers[0].VolumeMounts = nil, nil
	assert.ErrorContains(t, c.Update(t.Context(), p), "immutable", "it has gained the volume of its token")
}

func TestAClaimStaysWhileAPodUsesIt(t *testing.T) {
	server, session := testServer(t)
	c, ctx, user := newCollected(server, session, 0), t.Context(), pod("p")
	samples := readSamples(t)
	claim := samples[slices.IndexFunc(samples, func(u *unstructured.Unstructured) bool { return u.GetKind() == "PersistentVolumeClaim" })]
	claim.SetNamespace("ns")
	user.Spec.NodeName = "node"
	user.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.GetName()}}}}
	require.NoError(t, errors.Join(c.Seed(ctx, claim, user), c.Delete(ctx, claim)))
	c.settle(t)
	require.NoError(t, errors.Join(c.Get(ctx, client.ObjectKeyFromObject(claim), claim), c.Delete(ctx, user, client.GracePeriodSeconds(0))))
	c.settle(t)
	assert.True(t, apierrors.IsNotFound(c.Get(ctx, client.ObjectKeyFromObject(claim), claim)))
}

func TestAnEvictionSpendsItsBudget(t *testing.T) {
	c, ctx := newWorld(t).client(), t.Context()
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: named("b"), Spec: policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{}}}
	budget.Status = policyv1.PodDisruptionBudgetStatus{ObservedGeneration: 1, DisruptionsAllowed: 1}
	first, second := pod("first"), pod("second")
	first.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	second.Status = first.Status
	require.NoError(t, errors.Join(c.Seed(ctx, budget, first, second), c.SubResource("eviction").Create(ctx, first, &policyv1.Eviction{})))
	assert.True(t, apierrors.IsNotFound(c.Get(ctx, client.ObjectKeyFromObject(first), first)))
	assert.True(t, apierrors.IsTooManyRequests(c.SubResource("eviction").Create(ctx, second, &policyv1.Eviction{})))
}

// The server remembers what passed, and answers at once when an object is sent back as it is.
func TestShortcutsChangeNoAnswer(t *testing.T) {
	definitions, err := os.ReadFile("testdata/manifests/definitions.yaml")
	require.NoError(t, err)
	server, err := serverFor(t, strings.Replace(string(definitions), "self >= oldSelf", "self > oldSelf", 1))
	require.NoError(t, err)
	c, ctx := transport.NewClient(server, transport.Session{Store: transport.NewMemory()}), t.Context()
	require.NoError(t, c.Create(ctx, namespace("ns")))
	for _, name := range []string{"first", "second"} {
		w := &Widget{ObjectMeta: named(name)}
		require.NoError(t, c.Create(ctx, w))
		w.Status.Ready = 1
		require.NoError(t, c.Status().Update(ctx, w))
		for range 2 {
			require.NoError(t, c.Get(ctx, client.ObjectKeyFromObject(w), w))
			assert.ErrorContains(t, c.Status().Update(ctx, w), "ready may not fall")
		}
	}

	// The Go type has no field for this one, so sending it back drops the field.
	wider, err := serverFor(t, strings.Replace(string(definitions), "size: {", "extra: {type: string}\n                size: {", 1))
	require.NoError(t, err)
	c, u, w := transport.NewClient(wider, transport.Session{Store: transport.NewMemory()}), untyped("Widget", "w"), &Widget{}
	u.Object["spec"] = map[string]any{"extra": "x", "size": int64(0)}
	require.NoError(t, errors.Join(c.Seed(ctx, u), c.Get(ctx, client.ObjectKeyFromObject(u), w), c.Update(ctx, w), c.Get(ctx, client.ObjectKeyFromObject(u), u)))
	assert.NotContains(t, u.Object["spec"], "extra")
}
