package main

// These bugs need only an unlucky order of reconciles.

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube"
	"github.com/kcfgtool/kcfgtool/explore/kube/standin"
)

// droppedEvent: a certificate is copied to the Deployment of the same name. A predicate drops its
// event while there is no such Deployment, and nothing brings the event back.
// The fix also watches Deployments.
func droppedEvent(fixed bool) kube.Cluster {
	deploy := func(ctx context.Context, c client.Client, app *App) error {
		deployment := &appsv1.Deployment{ObjectMeta: named(app.Name)}
		deployment.Spec.Selector, deployment.Spec.Template = podTemplate()
		return client.IgnoreAlreadyExists(c.Create(ctx, deployment))
	}
	mount := func(ctx context.Context, c client.Client, certificate *corev1.Secret) error {
		var consumer appsv1.Deployment
		if err := c.Get(ctx, key(certificate.Name), &consumer); err != nil {
			return client.IgnoreNotFound(err)
		}
		metav1.SetMetaDataLabel(&consumer.ObjectMeta, "certificate", certificate.Name)
		return c.Update(ctx, &consumer)
	}
	return kube.Cluster{
		Objects: []client.Object{&App{ObjectMeta: named("web")}},
		Actions: []kube.Action{{Name: "issue a certificate", Do: func(ctx context.Context, c client.Client) error {
			return c.Create(ctx, &corev1.Secret{ObjectMeta: named("web")})
		}}},
		Setup: func(mgr manager.Manager) error {
			hasConsumer := predicate.NewPredicateFuncs(func(certificate client.Object) bool {
				return mgr.GetClient().Get(context.TODO(), key(certificate.GetName()), &appsv1.Deployment{}) == nil
			})
			certificates := controller(mgr, "certificates").For(&corev1.Secret{}, builder.WithPredicates(hasConsumer))
			if fixed {
				certificates.Watches(&appsv1.Deployment{}, &handler.EnqueueRequestForObject{})
			}
			return errors.Join(controller(mgr, "deployer").For(&App{}).Complete(each(mgr, deploy)), certificates.Complete(each(mgr, mount)))
		},
	}
}

// permanentMiss: the runner may look for its credentials just before they are made, and then gives
// up for good. The fix returns the error, so that it tries again.
func permanentMiss(fixed bool) kube.Cluster {
	provision := func(ctx context.Context, c client.Client, app *App) error {
		return client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: named(app.Name)}))
	}
	start := func(ctx context.Context, c client.Client, app *App) error {
		if app.Status.Phase != "" {
			return nil
		}
		err := c.Get(ctx, key(app.Name), &corev1.Secret{})
		if apierrors.IsNotFound(err) && !fixed {
			return setPhase(ctx, c, app, "Failed")
		} else if err != nil {
			return err
		}
		return setPhase(ctx, c, app, "Running")
	}
	return kube.Cluster{
		Objects: []client.Object{&App{ObjectMeta: named("test")}},
		Setup: func(mgr manager.Manager) error {
			return errors.Join(
				controller(mgr, "credentials").For(&App{}).Complete(each(mgr, provision)),
				controller(mgr, "runner").For(&App{}).Complete(each(mgr, start)))
		},
	}
}

// leakedVolume: a Pod's claim is deleted when the Pod is seen terminating, but the kubelet may
// remove the Pod first. The fix also deletes the claim of a Pod that is gone.
func leakedVolume(fixed bool) kube.Cluster {
	pod := &corev1.Pod{ObjectMeta: named("db-0"), Spec: podSpec(), Status: corev1.PodStatus{Phase: corev1.PodRunning}}
	pod.Spec.NodeName = "node"
	return kube.Cluster{
		Objects: []client.Object{pod, claimOf("db-0", "1Gi")},
		Actions: []kube.Action{{Name: "scale down", AtRest: true, Do: func(ctx context.Context, c client.Client) error { return c.Delete(ctx, pod.DeepCopy()) }}},
		Setup: func(mgr manager.Manager) error {
			c := mgr.GetClient()
			release := reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
				var pod corev1.Pod
				err := c.Get(ctx, req.NamespacedName, &pod)
				if pod.DeletionTimestamp != nil || fixed && apierrors.IsNotFound(err) {
					err = c.Delete(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: named(req.Name)})
				}
				return reconcile.Result{}, client.IgnoreNotFound(err)
			})
			return errors.Join(controller(mgr, "volumes").For(&corev1.Pod{}).Complete(release), standin.Pods{}.SetupWithManager(mgr))
		},
	}
}

// lastWriter: two controllers each finish their part and say so in the one phase, which therefore
// depends on who is last. The fix derives the phase from both parts.
func lastWriter(fixed bool) kube.Cluster {
	part := func(mgr manager.Manager, name, phase string, done func(*App) *bool) error {
		return controller(mgr, name).For(&App{}).Complete(each(mgr, func(ctx context.Context, c client.Client, app *App) error {
			if *done(app) {
				return nil
			}
			if *done(app) = true; fixed && app.Status.Installed && app.Status.Configured {
				return setPhase(ctx, c, app, "Ready")
			}
			return setPhase(ctx, c, app, phase)
		}))
	}
	return kube.Cluster{
		Objects: []client.Object{&App{ObjectMeta: named("web")}},
		Setup: func(mgr manager.Manager) error {
			return errors.Join(
				part(mgr, "installer", "Installed", func(app *App) *bool { return &app.Status.Installed }),
				part(mgr, "configurer", "Configured", func(app *App) *bool { return &app.Status.Configured }))
		},
	}
}

// fieldFight: two controllers each insist on their value for one field.
// In the fix, one of them only supplies a default.
func fieldFight(fixed bool) kube.Cluster {
	insist := func(mgr manager.Manager, name, level string, yields bool) error {
		return controller(mgr, name).For(&corev1.ConfigMap{}).Complete(each(mgr, func(ctx context.Context, c client.Client, settings *corev1.ConfigMap) error {
			if yields && settings.Data["level"] != "" {
				return nil
			}
			settings.Data = map[string]string{"level": level}
			return c.Update(ctx, settings)
		}))
	}
	return kube.Cluster{
		Objects: []client.Object{&corev1.ConfigMap{ObjectMeta: named("logging")}},
		Setup: func(mgr manager.Manager) error {
			return errors.Join(insist(mgr, "defaults", "info", fixed), insist(mgr, "audit", "debug", false))
		},
	}
}
