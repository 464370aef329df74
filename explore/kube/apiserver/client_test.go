package apiserver_test

// These tests cover what is ours alone. The conformance test covers what a real server also does.

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// world gives a new client for each call, as the explorer does for each reconcile.
type world struct {
	*transport.Memory
	server  *apiserver.Server
	session transport.Session
}

func newWorld(t testing.TB) *world {
	w := &world{Memory: transport.NewMemory()}
	w.server, w.session = testServer(t)
	w.session.Store = w.Memory
	require.NoError(t, w.client().Create(t.Context(), namespace("ns")))
	return w
}

func (w *world) client() *transport.Client { return transport.NewClient(w.server, w.session) }

func (w *world) contents() (objects []string) {
	for _, o := range w.List(&apiserver.Query{Namespace: "ns"}) {
		objects = append(objects, o.JSON())
	}
	return objects
}

func untyped(kind, name string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(testVersion.WithKind(kind))
	u.SetNamespace("ns")
	u.SetName(name)
	return u
}

func TestOrderLeavesNoTrace(t *testing.T) {
	var results [2][]string
	for i, order := range [][]string{{"a", "b"}, {"b", "a"}} {
		w := newWorld(t)
		generated := func(value string) error {
			return w.client().Create(t.Context(), &corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Namespace: "ns", GenerateName: "made-"}, Data: map[string]string{"for": value},
			})
		}
		require.NoError(t, w.client().Create(t.Context(), &Widget{ObjectMeta: named("shared")}))
		for _, name := range order {
			require.NoError(t, generated(name))
			require.NoError(t, w.client().Create(t.Context(), &Gizmo{ObjectMeta: named(name)}))
			require.NoError(t, w.client().Patch(t.Context(), untyped("Widget", "shared"), mergePatch(`{"spec": {"settings": {"`+name+`": ""}}}`), client.FieldOwner(name)))
			require.NoError(t, w.client().Apply(t.Context(), corev1apply.ConfigMap("applied", "ns").WithData(map[string]string{name: ""}), client.FieldOwner(name)))
		}
		results[i] = w.contents()
	}
	require.Len(t, results[0], 6)
	assert.ElementsMatch(t, results[0], results[1])
}

func TestAUIDIsReusedOnlyWhenNothingRemembersIt(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	recreate := func(deleter, creator client.Client) *Gizmo {
		g := &Gizmo{ObjectMeta: named("g")}
		require.NoError(t, client.IgnoreNotFound(deleter.Delete(ctx, g)))
		require.NoError(t, creator.Create(ctx, g))
		return g
	}
	first := recreate(w.client(), w.client())
	assert.Equal(t, first, recreate(w.client(), w.client()), "a cycle comes back to the same state")

	same := w.client()
	assert.NotEqual(t, first.UID, recreate(same, same).UID, "the client that deleted it may remember it")

	require.NoError(t, w.client().Create(ctx, &corev1.ConfigMap{ObjectMeta: named("note"), Data: map[string]string{"seen": "uid=" + string(first.UID)}}))
	assert.NotEqual(t, first.UID, recreate(w.client(), w.client()).UID)
}

func TestEqualRequestsGenerateDifferentNames(t *testing.T) {
	w, names := newWorld(t), map[string]bool{}
	for range 20 {
		g := &Gizmo{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", GenerateName: "g-"}}
		require.NoError(t, w.client().Create(t.Context(), g))
		require.Regexp(t, `^g-[a-z0-9]{5}$`, g.Name)
		names[g.Name] = true
	}
	assert.Len(t, names, 20)
}

func TestOnlyCachedReadsAreStale(t *testing.T) {
	w, ctx, g := newWorld(t), t.Context(), &Gizmo{ObjectMeta: named("g")}
	w.session.Cache = transport.NewMemory()
	c, key := w.client(), client.ObjectKeyFromObject(g)
	require.NoError(t, c.Create(ctx, g))

	assert.True(t, apierrors.IsNotFound(c.Get(ctx, key, &Gizmo{})))
	assert.NoError(t, c.Get(ctx, key, untyped("Gizmo", "")))
	assert.NoError(t, c.APIReader().Get(ctx, key, &Gizmo{}))
	assert.True(t, apierrors.IsAlreadyExists(c.Create(ctx, &Gizmo{ObjectMeta: named("g")})))
	var list listOf[Gizmo]
	require.NoError(t, c.List(ctx, &list))
	assert.Empty(t, list.Items)
}

func TestStoredObjectsShareNothingWithCallers(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	c, g := w.client(), &Gizmo{ObjectMeta: named("g"), Spec: WidgetSpec{Tags: []string{"kept"}}}
	g.Labels = map[string]string{"label": "kept"}
	sent, list, u := *g, &listOf[Gizmo]{}, untyped("Gizmo", "g")
	require.NoError(t, errors.Join(c.Create(ctx, g), c.List(ctx, list), c.Get(ctx, client.ObjectKeyFromObject(g), u)))
	for _, held := range []*Gizmo{&sent, g, &list.Items[0]} {
		held.Spec.Tags[0], held.Labels["label"] = "lost", "lost"
	}
	u.Object["spec"].(map[string]any)["tags"].([]any)[0] = "lost"

	require.NoError(t, errors.Join(c.Get(ctx, client.ObjectKeyFromObject(g), g), c.Get(ctx, client.ObjectKeyFromObject(g), u)))
	assert.NotContains(t, fmt.Sprint(g, u), "lost")
}

func TestTimestampsComeFromTheSession(t *testing.T) {
	w, g := newWorld(t), &Gizmo{ObjectMeta: named("g")}
	g.Finalizers = []string{"example.com/hold"}
	start := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	w.session.Now = start.Add(time.Millisecond)
	require.NoError(t, w.client().Create(t.Context(), g))
	for range 2 {
		w.session.Now = w.session.Now.Add(time.Hour)
		require.NoError(t, w.client().Delete(t.Context(), g))
	}
	require.NoError(t, w.client().Get(t.Context(), client.ObjectKeyFromObject(g), g))
	assert.Equal(t, start, g.CreationTimestamp.UTC())
	assert.Equal(t, start.Add(time.Hour), g.DeletionTimestamp.UTC())
}

func TestSeedKeepsWhatCreateDrops(t *testing.T) {
	c, ctx := newWorld(t).client(), t.Context()
	given := &Gizmo{ObjectMeta: named("g"), Status: WidgetStatus{Phase: "Ready"}}
	given.UID, given.Generation = "mine", 5
	pod := pod("p")
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: testVersion.String(), Kind: "Gizmo", Name: "g"}}
	assert.ErrorContains(t, c.Seed(ctx, pod), "put the owner first")
	require.NoError(t, errors.Join(c.Seed(ctx, given), c.Seed(ctx, pod)))
	assert.Empty(t, given.ResourceVersion+string(pod.OwnerReferences[0].UID), "the arguments are unchanged")

	var g Gizmo
	require.NoError(t, errors.Join(c.Get(ctx, client.ObjectKeyFromObject(given), &g), c.Get(ctx, client.ObjectKeyFromObject(pod), pod)))
	assert.Equal(t, "mine 5 Ready mine Pending", fmt.Sprint(g.UID, " ", g.Generation, " ", g.Status.Phase, " ", pod.OwnerReferences[0].UID, " ", pod.Status.Phase))
}

func TestAroundSeesAndCanRefuseCalls(t *testing.T) {
	w, ctx, crashed := newWorld(t), t.Context(), errors.New("crashed")
	var calls []string
	w.session.Around = func(call apiserver.Call, do func() error) error {
		calls = append(calls, fmt.Sprint(call, " ", call.Writes()))
		if call.Verb == "delete" {
			return crashed
		}
		return do()
	}
	c, pod := w.client(), pod("p")
	require.NoError(t, errors.Join(c.Create(ctx, pod), c.Status().Update(ctx, pod), c.List(ctx, &corev1.PodList{}, client.InNamespace("ns"))))
	assert.Equal(t, crashed, c.Delete(ctx, pod))
	assert.Equal(t, []string{"create Pod ns/p true", "update status of Pod ns/p true", "list Pod ns false", "delete Pod ns/p true"}, calls)
	assert.Len(t, w.contents(), 1)
}

type queryLog struct {
	apiserver.Reader
	asked map[string]bool
}

func (l queryLog) List(q *apiserver.Query) []*apiserver.Object {
	l.asked[q.String()] = true
	return nil
}

func TestQueriesAreEqualExactlyWhenTheirStringsAre(t *testing.T) {
	w, log := newWorld(t), queryLog{asked: map[string]bool{}}
	w.session.Cache, w.session.Indexes = log, transport.Indexes{}
	for _, field := range []string{"a", "b"} {
		w.session.Indexes[transport.Index{Kind: testVersion.WithKind("Gizmo"), Field: field}] = func(client.Object) []string { return nil }
	}
	options := []client.ListOption{
		client.InNamespace(""), client.InNamespace("ns"), client.HasLabels{"a"},
		client.MatchingLabels{"a": "1", "b": "2"}, client.MatchingFields{"a": "1", "b": "2"}, client.MatchingFields{"a": "1"},
		client.MatchingLabelsSelector{Selector: labels.Nothing()},
	}
	for range 20 {
		for _, option := range options {
			require.NoError(t, w.client().List(t.Context(), &listOf[Gizmo]{}, option))
		}
	}
	assert.Len(t, log.asked, len(options))
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	c, ctx, g := newWorld(t).client(), t.Context(), &Gizmo{ObjectMeta: named("g")}
	require.NoError(t, c.Create(ctx, g))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			backoff := retry.DefaultRetry
			backoff.Steps = 8
			assert.NoError(t, retry.RetryOnConflict(backoff, func() error {
				var mine Gizmo
				if err := c.Get(ctx, client.ObjectKeyFromObject(g), &mine); err != nil {
					return err
				}
				mine.Spec.Size++
				return c.Update(ctx, &mine)
			}))
		})
	}
	group.Wait()
	require.NoError(t, c.Get(ctx, client.ObjectKeyFromObject(g), g))
	assert.Equal(t, 8, g.Spec.Size)
}

func TestWhatIsNotModelledSaysSo(t *testing.T) {
	w, ctx, pod := newWorld(t), t.Context(), pod("p")
	for _, obj := range []client.Object{pod, &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: named("p"), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		MaxReplicas: 1, ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "d"},
	}}} {
		require.NoError(t, w.client().Create(ctx, obj))
	}
	before := w.contents()
	for want, call := range map[string]func(*transport.Client) error{
		"the subresource resize": func(c *transport.Client) error { return c.SubResource("resize").Update(ctx, pod) },
		"creating a Binding":     func(c *transport.Client) error { return c.Create(ctx, &corev1.Binding{ObjectMeta: named("p")}) },
		"from v2 to v1": func(c *transport.Client) error {
			return c.Get(ctx, client.ObjectKeyFromObject(pod), &autoscalingv1.HorizontalPodAutoscaler{})
		},
		"applying a Gizmo without its CustomResourceDefinition": func(c *transport.Client) error {
			return c.Apply(ctx, client.ApplyConfigurationFromUnstructured(untyped("Gizmo", "g")), client.FieldOwner("me"))
		},
		"by the field spec.colour": func(c *transport.Client) error {
			return c.APIReader().List(ctx, &listOf[Gizmo]{}, client.MatchingFields{"spec.colour": "red"})
		},
	} {
		c := w.client()
		err := call(c)
		assert.ErrorIs(t, err, apiserver.ErrNotModelled, want)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, err, c.NotModelled())
	}
	assert.ElementsMatch(t, before, w.contents())
}

func TestScopes(t *testing.T) {
	server, err := apiserver.New(apiserver.Config{Scheme: testScheme(t), ClusterScoped: []runtime.Object{&Gizmo{}}})
	require.NoError(t, err)
	for want, obj := range map[string]client.Object{
		"Gizmo.test.example.com x":     &Gizmo{ObjectMeta: named("x")},
		"Widget.test.example.com ns/x": &Widget{ObjectMeta: named("x")},
		"Node x":                       &corev1.Node{ObjectMeta: named("x")},
	} {
		key, err := server.KeyOf(obj)
		require.NoError(t, err)
		assert.Equal(t, want, key.String())
	}
	_, err = server.KeyOf(untyped("Gadget", "x"))
	assert.True(t, meta.IsNoMatchError(err))
	err = transport.NewClient(server, transport.Session{Store: transport.NewMemory()}).Create(t.Context(), &Widget{ObjectMeta: metav1.ObjectMeta{Name: "x"}})
	assert.ErrorContains(t, err, "the namespace is empty")
}
