package kube_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// AppReconciler records in each ConfigMap whether the Secret of the same name exists.
type AppReconciler struct{ client.Client }

func (r *AppReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var app corev1.ConfigMap
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	err := r.Get(ctx, req.NamespacedName, &corev1.Secret{})
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	app.Data = map[string]string{"tls": fmt.Sprint(err == nil)}
	return reconcile.Result{}, r.Update(ctx, &app)
}

// SetupWithManager has the bug: it does not watch Secrets.
func (r *AppReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("app").For(&corev1.ConfigMap{}).Complete(r)
}

var web = metav1.ObjectMeta{Namespace: "default", Name: "web"}

func appCluster() kube.Cluster {
	return kube.Cluster{
		Setup: func(mgr manager.Manager) error {
			return (&AppReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
		},
		Objects: []client.Object{&corev1.ConfigMap{ObjectMeta: web}},
		Actions: []kube.Action{{Name: "create the Secret", Do: func(ctx context.Context, c client.Client) error {
			return c.Create(ctx, &corev1.Secret{ObjectMeta: web})
		}}},
	}
}

// In a test, kube.Check(t, appCluster()) fails with this report.
func Example() {
	result, err := kube.Explore(context.Background(), appCluster())
	if err != nil {
		panic(err)
	}
	fmt.Print(result)
	// Output:
	// 2 outcomes, 0 findings; the search is complete (49 states)
	//
	// fields that depend on the order:
	//   ConfigMap default/web data.tls
	//     outcome 1: "false"
	//     outcome 2: "true"
	//
	// outcome 1:
	//   1. app default/web
	//       ConfigMap default/web: data (absent) -> {"tls":"false"}
	//   2. app default/web  <- decides the outcome
	//   3. user: create the Secret
	//       Secret default/web: created
	//   replay: []string{"app default/web", "app default/web", "user: create the Secret"}
	//
	// outcome 2:
	//   1. user: create the Secret  <- decides the outcome
	//       Secret default/web: created
	//   2. app default/web
	//       ConfigMap default/web: data (absent) -> {"tls":"true"}
	//   3. app default/web
	//   replay: []string{"user: create the Secret", "app default/web", "app default/web"}
	//
	// idempotent in the runs sampled: app
	//
	// assumptions:
	//   reconciles are deterministic and have no private memory
	//   a schedule has at most 1 delay: a cache lags for up to 5 writing steps, other steps run between two calls, lists are reversed or rotated, a second passes, or a timer fires early
	//   otherwise reconciles are atomic, reads are fresh, and time passes only when no reconciler has work
	//   resourceVersion derives from content, so no conflict arises across a change that was undone
	//   stand-ins and the garbage collector are not delayed
}

func ExampleReplay() {
	ctx := context.Background()
	steps := []string{"app default/web", "user: create the Secret", "app default/web"}
	for frame, err := range kube.Replay(ctx, appCluster(), steps) {
		var app corev1.ConfigMap
		if err == nil {
			err = frame.Reader.Get(ctx, client.ObjectKey{Namespace: "default", Name: "web"}, &app)
		}
		fmt.Println(frame.Name, app.Data, err)
	}
	// Output:
	// app default/web map[tls:false] <nil>
	// user: create the Secret map[tls:false] <nil>
	// app default/web map[tls:true] <nil>
}
