package wiring_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/wiring"
)

var idle = reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, nil })

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "ns", Name: name} }

func request(name string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: "ns", Name: name}}
}

type fixture struct {
	*wiring.Wiring
	t       testing.TB
	client  *transport.Client
	changes [][2]*apiserver.Object
}

func wire(t testing.TB, setup func(ctrl.Manager) error) *fixture {
	server, err := apiserver.New(apiserver.Config{})
	require.NoError(t, err)
	w, err := wiring.New(server, setup)
	require.NoError(t, err)
	t.Cleanup(w.Close)
	f, store := &fixture{Wiring: w, t: t}, transport.NewMemory()
	require.NoError(t, transport.NewClient(server, transport.Session{Store: store}).Create(t.Context(), &corev1.Namespace{ObjectMeta: named("ns")}))
	store.OnChange = func(old, new *apiserver.Object) { f.changes = append(f.changes, [2]*apiserver.Object{old, new}) }
	f.client = w.Client(transport.Session{Store: store})
	return f
}

// after returns what the write that gave err enqueues for controller 0.
func (f *fixture) after(err error) (requests []string) {
	require.NoError(f.t, err)
	last := f.changes[len(f.changes)-1]
	added, err := f.Enqueued(f.client, 0, last[0], last[1])
	require.NoError(f.t, err)
	for _, e := range added {
		requests = append(requests, fmt.Sprint(e.Request.Name, " ", e.After))
	}
	return requests
}

func secretsAndTheirUsers(mgr ctrl.Manager) error {
	err := mgr.GetFieldIndexer().IndexField(context.Background(), &corev1.ConfigMap{}, "secret", func(o client.Object) []string {
		return []string{o.(*corev1.ConfigMap).Data["secret"]}
	})
	users := func(ctx context.Context, secret client.Object) (requests []ctrl.Request) {
		var list corev1.ConfigMapList
		if mgr.GetClient().List(ctx, &list, client.MatchingFields{"secret": secret.GetName()}) != nil {
			panic("the index is missing")
		}
		for _, user := range list.Items {
			requests = append(requests, request(user.Name), request(user.Name))
		}
		return requests
	}
	unpaused := predicate.NewPredicateFuncs(func(client.Object) bool {
		return mgr.GetClient().Get(context.TODO(), request("pause").NamespacedName, &corev1.Secret{}) != nil
	})
	late := handler.Funcs{DeleteFunc: func(_ context.Context, e event.DeleteEvent, q workqueue.TypedRateLimitingInterface[ctrl.Request]) {
		q.AddAfter(request(e.Object.GetName()), time.Minute)
	}}
	return errors.Join(err, ctrl.NewControllerManagedBy(mgr).
		For(&corev1.ConfigMap{}, builder.WithPredicates(unpaused)).
		Owns(&corev1.Service{}, builder.OnlyMetadata).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(users)).
		Watches(&corev1.ServiceAccount{}, late).
		Complete(idle))
}

// This is the canary: it fails if controller-runtime changes the internals that New relies on.
func TestWatchesComeFromTheBuilder(t *testing.T) {
	f := wire(t, secretsAndTheirUsers)
	ctx, c := t.Context(), f.client
	assert.Equal(t, []wiring.Controller{{Name: "configmap", Kinds: []schema.GroupKind{
		{Kind: "ConfigMap"}, {Kind: "Secret"}, {Kind: "Service"}, {Kind: "ServiceAccount"},
	}}}, f.Controllers())

	b := &corev1.ConfigMap{ObjectMeta: named("b"), Data: map[string]string{"secret": "s"}}
	assert.Equal(t, []string{"b 0s"}, f.after(c.Create(ctx, b)))
	assert.Equal(t, []string{"a 0s"}, f.after(c.Create(ctx, &corev1.ConfigMap{ObjectMeta: named("a"), Data: b.Data})))
	assert.Equal(t, []string{"a 0s", "b 0s"}, f.after(c.Create(ctx, &corev1.Secret{ObjectMeta: named("s")})))

	service := &corev1.Service{ObjectMeta: named("owned"), Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}}
	assert.Empty(t, f.after(c.Create(ctx, service)))
	require.NoError(t, ctrl.SetControllerReference(b, service, c.Scheme()))
	assert.Equal(t, []string{"b 0s"}, f.after(c.Update(ctx, service)))
	assert.Equal(t, []string{"b 0s"}, f.after(c.Delete(ctx, service)))

	account := &corev1.ServiceAccount{ObjectMeta: named("x")}
	assert.Empty(t, f.after(c.Create(ctx, account)))
	assert.Equal(t, []string{"x 1m0s"}, f.after(c.Delete(ctx, account)))

	assert.Empty(t, f.after(c.Create(ctx, &corev1.Secret{ObjectMeta: named("pause")})))
	assert.Empty(t, f.after(c.Delete(ctx, b)), "the predicate reads the pause through the caller's client")
}

func TestReconcilesAndHandlersRunInBubbles(t *testing.T) {
	f := wire(t, func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(_ context.Context, req ctrl.Request) (ctrl.Result, error) {
			return ctrl.Result{RequeueAfter: time.Hour}, mgr.GetClient().Create(context.TODO(), &corev1.ConfigMap{ObjectMeta: named(req.Name)})
		}))
	})
	for _, name := range []string{"first", "second"} {
		synctest.Test(t, func(t *testing.T) {
			result, err := f.Reconcile(t.Context(), f.client, 0, request(name))
			assert.Equal(t, []string{name + " 0s"}, f.after(err))
			assert.Equal(t, time.Hour, result.RequeueAfter)
		})
	}
}

func TestNamesAreMadeUniqueAndOtherRunnablesListed(t *testing.T) {
	f := wire(t, func(mgr ctrl.Manager) error {
		return errors.Join(
			ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(idle),
			mgr.Add(manager.RunnableFunc(func(context.Context) error { panic("never run") })),
			ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).WithOptions(controller.Options{MaxConcurrentReconciles: 2}).Complete(idle))
	})
	pods := []schema.GroupKind{{Kind: "Pod"}}
	assert.Equal(t, []wiring.Controller{{Name: "pod", Kinds: pods}, {Name: "pod#2", Kinds: pods, Concurrent: true}}, f.Controllers())
	assert.Equal(t, []string{"manager.RunnableFunc"}, f.Ignored())
}

type configMapHooks struct{ reader client.Reader }

func (h configMapHooks) Default(_ context.Context, cm *corev1.ConfigMap) error {
	var secrets corev1.SecretList
	err := h.reader.List(context.TODO(), &secrets)
	cm.Data = map[string]string{"secrets": fmt.Sprint(len(secrets.Items))}
	return err
}

func (configMapHooks) ValidateCreate(context.Context, *corev1.ConfigMap) (admission.Warnings, error) {
	return nil, nil
}

func (configMapHooks) ValidateUpdate(_ context.Context, old, new *corev1.ConfigMap) (admission.Warnings, error) {
	return nil, fmt.Errorf("from %s to %s", old.Data["secrets"], new.Data["secrets"])
}

func (configMapHooks) ValidateDelete(context.Context, *corev1.ConfigMap) (admission.Warnings, error) {
	return nil, nil
}

func TestWebhooksComeFromTheBuilder(t *testing.T) {
	f := wire(t, func(mgr ctrl.Manager) error {
		hooks := configMapHooks{mgr.GetClient()}
		return ctrl.NewWebhookManagedBy(mgr, &corev1.ConfigMap{}).WithDefaulter(hooks).WithValidator(hooks).Complete()
	})
	cm := &corev1.ConfigMap{ObjectMeta: named("a")}
	require.NoError(t, f.client.Create(t.Context(), cm))
	assert.Equal(t, map[string]string{"secrets": "0"}, cm.Data)
	require.NoError(t, f.client.Create(t.Context(), &corev1.Secret{ObjectMeta: named("s")}))
	assert.ErrorContains(t, f.client.Update(t.Context(), cm), "denied the request: from 0 to 1")
}

func TestWhatCannotBeFollowedIsRefused(t *testing.T) {
	pods := func(mgr ctrl.Manager) *builder.Builder { return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}) }
	for want, setup := range map[string]func(ctrl.Manager) error{
		"controller pod watches a channel source": func(mgr ctrl.Manager) error {
			return pods(mgr).WatchesRawSource(source.Channel(make(chan event.GenericEvent), &handler.EnqueueRequestForObject{})).Complete(idle)
		},
		"controller pod watches a source of type source.TypedFunc": func(mgr ctrl.Manager) error {
			return pods(mgr).WatchesRawSource(source.Func(nil)).Complete(idle)
		},
		"controller words has the request type string": func(mgr ctrl.Manager) error {
			return builder.TypedControllerManagedBy[string](mgr).Named("words").
				Watches(&corev1.Pod{}, handler.TypedFuncs[client.Object, string]{}).
				Complete(reconcile.TypedFunc[string](nil))
		},
		"no kind is registered for the type v1.CustomResourceDefinition": func(mgr ctrl.Manager) error {
			return pods(mgr).Owns(&apiextensionsv1.CustomResourceDefinition{}).Complete(idle)
		},
		"outside any reconcile": func(mgr ctrl.Manager) error {
			_ = mgr.GetClient().List(context.TODO(), &corev1.PodList{})
			return nil
		},
		"GET /api/v1/nodes, sent by a client other than the manager's": func(mgr ctrl.Manager) error {
			_, _ = corev1client.NewForConfigOrDie(mgr.GetConfig()).Nodes().List(context.TODO(), metav1.ListOptions{})
			return nil
		},
		"the webhook path /mine names no kind": func(mgr ctrl.Manager) error {
			mgr.GetWebhookServer().Register("/mine", &admission.Webhook{})
			return nil
		},
	} {
		server, err := apiserver.New(apiserver.Config{})
		require.NoError(t, err)
		_, err = wiring.New(server, setup)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkEnqueued(b *testing.B) {
	f := wire(b, secretsAndTheirUsers)
	require.NoError(b, f.client.Create(b.Context(), &corev1.ConfigMap{ObjectMeta: named("a")}))
	for b.Loop() {
		if _, err := f.Enqueued(f.client, 0, nil, f.changes[0][1]); err != nil {
			b.Fatal(err)
		}
	}
}

func Example() {
	server, _ := apiserver.New(apiserver.Config{})
	w, _ := wiring.New(server, func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(idle)
	})
	defer w.Close()

	store := transport.NewMemory()
	_ = w.Client(transport.Session{Store: store}).Create(context.Background(), &corev1.Namespace{ObjectMeta: named("ns")})
	store.OnChange = func(old, new *apiserver.Object) {
		added, _ := w.Enqueued(w.Client(transport.Session{Store: store}), 0, old, new)
		fmt.Println(w.Controllers()[0].Name, added[0].Request)
	}
	_ = w.Client(transport.Session{Store: store}).Create(context.Background(), &corev1.ConfigMap{ObjectMeta: named("settings")})
	// Output: configmap ns/settings
}
