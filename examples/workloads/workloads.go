package main

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

var workloads = map[string]func(n int) kube.Cluster{"indep": indep, "race": race, "racewatch": racewatch, "chain": chain}

const (
	namespace = "default"
	// roleLabel says which controller an object belongs to.
	roleLabel = "role"
)

var sharedKey = client.ObjectKey{Namespace: namespace, Name: "shared"}

// indep: each controller creates a ConfigMap of its own, and reports ready.
func indep(n int) kube.Cluster {
	return each(n, func(mgr manager.Manager, role string) error {
		return controller(mgr, role).Owns(&corev1.ConfigMap{}, having(role)).Complete(
			widgets(mgr, func(ctx context.Context, c client.Client, w *Widget) error {
				if err := ensure(ctx, c, w, &corev1.ConfigMap{ObjectMeta: meta(w.Name, role)}); err != nil || w.Status.Ready {
					return err
				}
				w.Status.Ready = true
				return c.Status().Update(ctx, w)
			}))
	})
}

// race: each controller writes its name, once, to an object that nobody watches.
func race(n int) kube.Cluster {
	cluster := each(n, func(mgr manager.Manager, role string) error {
		return controller(mgr, role).Complete(widgets(mgr, func(ctx context.Context, c client.Client, w *Widget) error {
			if w.Status.Done {
				return nil
			}
			var shared corev1.ConfigMap
			if err := c.Get(ctx, sharedKey, &shared); err != nil {
				return err
			}
			shared.Data = map[string]string{"winner": w.Name}
			if err := c.Update(ctx, &shared); err != nil {
				return err
			}
			w.Status.Done = true
			return c.Status().Update(ctx, w)
		}))
	})
	cluster.Objects = append(cluster.Objects, &corev1.ConfigMap{ObjectMeta: meta(sharedKey.Name, "shared")})
	return cluster
}

// racewatch: the same, but every controller watches the shared object, which also records who has written.
func racewatch(n int) kube.Cluster {
	cluster := each(n, func(mgr manager.Manager, role string) error {
		own := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: namespace, Name: role}}}
		})
		return controller(mgr, role).Watches(&Widget{}, own, having("shared")).Complete(
			widgets(mgr, func(ctx context.Context, c client.Client, w *Widget) error {
				var shared Widget
				if err := c.Get(ctx, sharedKey, &shared); err != nil || shared.Status.Flags[w.Name] {
					return err
				}
				if shared.Status.Flags == nil {
					shared.Status.Flags = map[string]bool{}
				}
				shared.Status.Flags[w.Name], shared.Status.Winner = true, w.Name
				return c.Status().Update(ctx, &shared)
			}))
	})
	cluster.Objects = append(cluster.Objects, &Widget{ObjectMeta: meta(sharedKey.Name, "shared")})
	return cluster
}

// chain: a parent creates a child, which creates a grandchild, and readiness flows back up.
func chain(n int) kube.Cluster {
	cluster := kube.Cluster{Setup: func(mgr manager.Manager) error {
		return errors.Join(link(mgr, "parent", "child"), link(mgr, "child", "grandchild"),
			controller(mgr, "grandchild").Complete(widgets(mgr, func(ctx context.Context, c client.Client, w *Widget) error {
				return setReady(ctx, c, w, true)
			})))
	}}
	for i := range n {
		cluster.Objects = append(cluster.Objects, &Widget{ObjectMeta: meta(fmt.Sprint("p", i), "parent")})
	}
	return cluster
}

func link(mgr manager.Manager, role, below string) error {
	return controller(mgr, role).Owns(&Widget{}, having(below)).Complete(
		widgets(mgr, func(ctx context.Context, c client.Client, w *Widget) error {
			owned := &Widget{ObjectMeta: meta(w.Name+"-"+below, below)}
			if err := ensure(ctx, c, w, owned); err != nil {
				return err
			}
			return setReady(ctx, c, w, owned.Status.Ready)
		}))
}

func setReady(ctx context.Context, c client.Client, w *Widget, ready bool) error {
	if w.Status.Ready == ready {
		return nil
	}
	w.Status.Ready = ready
	return c.Status().Update(ctx, w)
}

// ensure reads an object, or creates it.
func ensure(ctx context.Context, c client.Client, owner *Widget, owned client.Object) error {
	if err := c.Get(ctx, client.ObjectKeyFromObject(owned), owned); !apierrors.IsNotFound(err) {
		return err
	}
	if err := controllerutil.SetControllerReference(owner, owned, c.Scheme()); err != nil {
		return err
	}
	return c.Create(ctx, owned)
}

// each makes n controllers with one Widget each.
func each(n int, setup func(mgr manager.Manager, role string) error) kube.Cluster {
	var cluster kube.Cluster
	for i := range n {
		role := fmt.Sprint("c", i)
		cluster.Objects = append(cluster.Objects, &Widget{ObjectMeta: meta(role, role)})
	}
	cluster.Setup = func(mgr manager.Manager) (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = setup(mgr, fmt.Sprint("c", i))
		}
		return err
	}
	return cluster
}

func controller(mgr manager.Manager, role string) *builder.Builder {
	return builder.ControllerManagedBy(mgr).Named(role).For(&Widget{}, having(role))
}

func having(role string) builder.Predicates {
	return builder.WithPredicates(predicate.NewPredicateFuncs(func(o client.Object) bool { return o.GetLabels()[roleLabel] == role }))
}

func widgets(mgr manager.Manager, handle func(context.Context, client.Client, *Widget) error) reconcile.Reconciler {
	c := mgr.GetClient()
	return reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		var w Widget
		if err := c.Get(ctx, req.NamespacedName, &w); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		return reconcile.Result{}, handle(ctx, c, &w)
	})
}

func meta(name, role string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{roleLabel: role}}
}
