package kube_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

var webKey = client.ObjectKey{Namespace: web.Namespace, Name: web.Name}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

type setup = func(manager.Manager) error

// controller reconciles the ConfigMap web whenever it, or any object of the other kinds, changes.
func controller(name string, body func(context.Context, client.Client, *corev1.ConfigMap) (reconcile.Result, error), others ...client.Object) setup {
	return func(mgr manager.Manager) error {
		c, b := mgr.GetClient(), builder.ControllerManagedBy(mgr).Named(name).For(&corev1.ConfigMap{})
		for _, kind := range others {
			b = b.Watches(kind, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
				return []reconcile.Request{{NamespacedName: webKey}}
			}))
		}
		return b.Complete(reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
			var app corev1.ConfigMap
			if err := c.Get(ctx, req.NamespacedName, &app); err != nil {
				return reconcile.Result{}, client.IgnoreNotFound(err)
			}
			if app.Data == nil {
				app.Data = map[string]string{}
			}
			return body(ctx, c, &app)
		}))
	}
}

func simple(name string, body func(context.Context, client.Client, *corev1.ConfigMap) error, others ...client.Object) setup {
	return controller(name, func(ctx context.Context, c client.Client, app *corev1.ConfigMap) (reconcile.Result, error) {
		return reconcile.Result{}, body(ctx, c, app)
	}, others...)
}

// cluster is searched and not simulated.
func cluster(setups ...setup) kube.Cluster {
	return kube.Cluster{
		Options: explore.Options{Runs: -1},
		Objects: []client.Object{&corev1.ConfigMap{ObjectMeta: web}},
		Setup: func(mgr manager.Manager) (err error) {
			for _, setup := range setups {
				err = errors.Join(err, setup(mgr))
			}
			return err
		},
	}
}

func run(t *testing.T, c kube.Cluster) *kube.Result {
	t.Helper()
	result, err := kube.Explore(t.Context(), c)
	require.NoError(t, err)
	return result
}

// secrets returns how many Secrets each outcome has.
func secrets(t *testing.T, r *kube.Result) (counts []int) {
	for _, o := range r.Outcomes {
		var list corev1.SecretList
		require.NoError(t, r.Reader(o.Objects).List(t.Context(), &list))
		counts = append(counts, len(list.Items))
	}
	return counts
}

// oneSecret creates a Secret with a generated name if it sees none with the label.
func oneSecret(label string) func(context.Context, client.Client, *corev1.ConfigMap) error {
	return func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
		var list corev1.SecretList
		if err := c.List(ctx, &list, client.MatchingLabels{"for": label}); err != nil || len(list.Items) > 0 {
			return err
		}
		return c.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
			Namespace: app.Namespace, GenerateName: "key-", Labels: map[string]string{"for": label},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: app.Name, UID: app.UID}},
		}})
	}
}
