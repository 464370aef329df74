package cases

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// It reads what it has just created from the cache, and takes NotFound for a deletion.
func TestACacheCanMissItsOwnCreate(t *testing.T) {
	widgets := objects(widget("w"))
	bothFind(t, kube.Cluster{Objects: widgets,
		Invariants: finally(func(ctx Ctx, r client.Reader) error {
			var l WidgetList
			_ = r.List(ctx, &l, client.InNamespace(ns))
			if left := slices.DeleteFunc(l.Items, func(w Widget) bool { return w.Status.Phase == "Ready" }); len(left) > 0 {
				return fmt.Errorf("%d never ready", len(left))
			}
			return nil
		}),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if err := c.Create(ctx, cm(w.Name)); client.IgnoreAlreadyExists(err) != nil {
				return done, err
			}
			if err := c.Get(ctx, key(w.Name), cm("")); err != nil {
				return done, client.IgnoreNotFound(err)
			}
			return done, setPhase(ctx, c, w, "Ready")
		})})
}

// The event of the child's creation can come before that of the status write, so the cache shows no child yet.
func TestACacheCanLagForOneKindOnly(t *testing.T) {
	widgets := objects(widget("w"))
	bothFind(t, kube.Cluster{Objects: widgets, Invariants: endsWithConfigMaps(len(widgets)),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if w.Status.Note != "" {
				return done, nil
			}
			child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: ns, GenerateName: "child-"}}
			_ = controllerutil.SetControllerReference(w, child, scheme)
			if err := c.Create(ctx, child); err != nil {
				return done, err
			}
			w.Status.Note = child.Name
			return done, c.Status().Update(ctx, w)
		}, owns(&corev1.ConfigMap{}))})
}

// Four workers check a quota of one and then take it, with fresh reads.
func TestConcurrentWorkersInterleave(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w"), widget("x")), Invariants: endsWithConfigMaps(1),
		Setup: func(mgr manager.Manager) error {
			return onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
				if len(configMaps(ctx, mgr.GetAPIReader())) > 0 {
					return done, nil
				}
				child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: ns, GenerateName: "slot-"}}
				return done, c.Create(ctx, child)
			}, func(b *builder.Builder) { b.WithOptions(controller.Options{MaxConcurrentReconciles: 4}) })(mgr)
		}})
}

// Between its two writes there is no ConfigMap, in every run.
func TestInvariantsHoldAfterEveryWrite(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w"), cm("old")),
		Invariants: []kube.Invariant{{Name: "always one", Check: endsWithConfigMaps(1)[0].Check}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			return done, errors.Join(client.IgnoreNotFound(c.Delete(ctx, cm("old"))), client.IgnoreAlreadyExists(c.Create(ctx, cm("new"))))
		})})
}

// The status lists names in the order of the cache, which changes from call to call.
func TestACachedListHasNoOrder(t *testing.T) {
	start := objects(widget("w"))
	for i := range 40 {
		start = append(start, cm(fmt.Sprint("c", i)))
	}
	bothFind(t, kube.Cluster{Objects: start,
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			w.Status.Note = strings.Join(configMaps(ctx, c), ",")
			return done, c.Status().Update(ctx, w)
		})})
}

// The plainest owner and child. It could only cycle if its cache never caught up.
func TestACacheCatchesUpInTheEnd(t *testing.T) {
	bothPass(t, kube.Cluster{Objects: objects(widget("w")),
		Faults:  []kube.Faults{{StaleCaches: []kube.StaleCache{{Kind: &Widget{}, Lags: 1}}}},
		Actions: []kube.Action{{Name: "delete", Do: func(ctx Ctx, c client.Client) error { return c.Delete(ctx, widget("w")) }}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			child := cm(w.Name)
			_ = controllerutil.SetControllerReference(w, child, scheme)
			return done, client.IgnoreAlreadyExists(c.Create(ctx, child))
		}, owns(&corev1.ConfigMap{}))})
}

// It cleans up on the delete event, with no finalizer or owner. A restart loses that event.
func TestACrashLosesADeleteEvent(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsWithConfigMaps(0), Faults: []kube.Faults{{Crashes: 1}},
		Actions: []kube.Action{{Name: "delete", AtRest: true, Do: func(ctx Ctx, c client.Client) error { return c.Delete(ctx, widget("w")) }}},
		Setup: func(mgr manager.Manager) error {
			c := mgr.GetClient()
			return builder.ControllerManagedBy(mgr).Named("a").For(&Widget{}).Complete(reconcile.Func(func(ctx Ctx, req reconcile.Request) (Result, error) {
				if err := c.Get(ctx, req.NamespacedName, &Widget{}); apierrors.IsNotFound(err) {
					return done, client.IgnoreNotFound(c.Delete(ctx, cm(req.Name)))
				}
				return done, client.IgnoreAlreadyExists(c.Create(ctx, cm(req.Name)))
			}))
		}})
}

// It drops the error of a Create. One 500 or timeout leaves it Ready with no child.
func TestAnAPIErrorMakesACallFail(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsWithConfigMaps(1), Faults: []kube.Faults{{APIErrors: 1}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if w.Status.Phase == "" {
				_ = c.Create(ctx, cm("child"))
			}
			return done, setPhase(ctx, c, w, "Ready")
		})})
}
