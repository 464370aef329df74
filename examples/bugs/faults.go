package main

// These bugs need a call that fails, or a restart at the wrong moment.

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// lostError: the error of a Create is overwritten by that of the next call, so after one failure
// the App is ready without its Secret. The fix returns the first error.
func lostError(fixed bool) kube.Cluster {
	install := func(ctx context.Context, c client.Client, app *App) error {
		if app.Status.Phase == "Ready" {
			return nil
		}
		err := client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: named(app.Name)}))
		if err == nil || !fixed {
			err = setPhase(ctx, c, app, "Ready")
		}
		return err
	}
	return kube.Cluster{
		Objects: []client.Object{&App{ObjectMeta: named("db")}},
		Faults:  []kube.Faults{{APIErrors: 1}},
		Invariants: []kube.Invariant{{Name: "the App has its Secret", Final: true, Check: func(ctx context.Context, c client.Reader) error {
			return c.Get(ctx, key("db"), &corev1.Secret{})
		}}},
		Setup: func(mgr manager.Manager) error {
			return controller(mgr, "installer").For(&App{}).Complete(each(mgr, install))
		},
	}
}

// lostDeletion: an App's bucket in a cloud is deleted when the App is found to be gone. A restart
// loses that event, and the bucket stays. The fix holds the App with a finalizer.
func lostDeletion(fixed bool) kube.Cluster {
	const finalizer, cloud = "example.com/bucket", kube.Service("cloud")
	sync := func(ctx context.Context, c client.Client, name client.ObjectKey) error {
		var app App
		switch err := c.Get(ctx, name, &app); {
		case apierrors.IsNotFound(err):
			return cloud.Delete(ctx, c, name.Name)
		case err != nil:
			return err
		case app.DeletionTimestamp != nil:
			if err := cloud.Delete(ctx, c, name.Name); err != nil {
				return err
			}
			controllerutil.RemoveFinalizer(&app, finalizer)
			return c.Update(ctx, &app)
		case fixed && controllerutil.AddFinalizer(&app, finalizer):
			return c.Update(ctx, &app)
		}
		return client.IgnoreAlreadyExists(cloud.Create(ctx, c, name.Name, "a bucket"))
	}
	return kube.Cluster{
		Objects: []client.Object{&App{ObjectMeta: named("logs")}},
		Faults:  []kube.Faults{{Crashes: 1}},
		Actions: []kube.Action{{Name: "delete", AtRest: true, Do: func(ctx context.Context, c client.Client) error {
			return c.Delete(ctx, &App{ObjectMeta: named("logs")})
		}}},
		Invariants: []kube.Invariant{{Name: "the bucket goes", Final: true, Check: func(ctx context.Context, c client.Reader) error {
			if _, found, err := cloud.Get(ctx, c, "logs"); !found {
				return err
			}
			return errors.New("it is still there")
		}}},
		Setup: func(mgr manager.Manager) error {
			return controller(mgr, "buckets").For(&App{}).Complete(reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
				return reconcile.Result{}, sync(ctx, mgr.GetClient(), req.NamespacedName)
			}))
		},
	}
}
