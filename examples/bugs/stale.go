package main

// These bugs need a cache that lags behind the API server.

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// tooManyPods: the controller makes up the difference between the replicas and the Pods in its
// cache, which may not yet hold those it has just made. The fix gives each replica a fixed name.
func tooManyPods(fixed bool) kube.Cluster {
	scale := func(ctx context.Context, c client.Client, app *App) error {
		var pods corev1.PodList
		if err := c.List(ctx, &pods); err != nil {
			return err
		}
		for i := len(pods.Items); i < app.Spec.Replicas; i++ {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, GenerateName: "worker-"}, Spec: podSpec()}
			if fixed {
				pod.ObjectMeta = named(fmt.Sprint("worker-", i))
			}
			if err := createOwned(ctx, c, app, pod); client.IgnoreAlreadyExists(err) != nil {
				return err
			}
		}
		return setPhase(ctx, c, app, "Scaled")
	}
	return kube.Cluster{
		Objects:    []client.Object{&App{ObjectMeta: named("pool"), Spec: AppSpec{Replicas: 2}}},
		Invariants: []kube.Invariant{atMost(2, "Pods", &corev1.PodList{})},
		Setup: func(mgr manager.Manager) error {
			return controller(mgr, "scaler").For(&App{}).Owns(&corev1.Pod{}).Complete(each(mgr, scale))
		},
	}
}

// duplicateJob: the controller generates a Job if it finds none, and its cache does not yet have
// the one that it has just made. The fix confirms a miss with the API server.
func duplicateJob(fixed bool) kube.Cluster {
	setup := func(mgr manager.Manager) error {
		return controller(mgr, "migrator").For(&App{}).Complete(each(mgr, func(ctx context.Context, c client.Client, app *App) error {
			var jobs batchv1.JobList
			err := c.List(ctx, &jobs)
			if fixed && len(jobs.Items) == 0 {
				err = mgr.GetAPIReader().List(ctx, &jobs)
			}
			if err != nil || len(jobs.Items) > 0 {
				return err
			}
			job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, GenerateName: "migrate-"}}
			job.Spec.Template.Spec = podSpec()
			job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
			if err := createOwned(ctx, c, app, job); err != nil {
				return err
			}
			return setPhase(ctx, c, app, "Migrating")
		}))
	}
	return kube.Cluster{
		Setup:      setup,
		Objects:    []client.Object{&App{ObjectMeta: named("db")}},
		Invariants: []kube.Invariant{atMost(1, "Job", &batchv1.JobList{})},
	}
}

// replayedDeletion: an App is deleted and made again. The controller then restarts onto an older
// view, sees the first App being deleted, and deletes the claim of the second, which has the same
// name. The fix deletes only a claim that is labelled with the App's uid.
func replayedDeletion(fixed bool) kube.Cluster {
	const finalizer, ownerLabel = "example.com/volumes", "owner-uid"
	claimFor := func(app *App) *corev1.PersistentVolumeClaim {
		claim := claimOf(app.Name, "1Gi")
		claim.Labels = map[string]string{ownerLabel: string(app.UID)}
		return claim
	}
	sync := func(ctx context.Context, c client.Client, app *App) error {
		switch {
		case app.DeletionTimestamp != nil:
			selection := []client.DeleteAllOfOption{client.InNamespace(app.Namespace), client.MatchingFields{"metadata.name": app.Name}}
			if fixed {
				selection = append(selection, client.MatchingLabels{ownerLabel: string(app.UID)})
			}
			if err := c.DeleteAllOf(ctx, &corev1.PersistentVolumeClaim{}, selection...); err != nil {
				return err
			}
			controllerutil.RemoveFinalizer(app, finalizer)
			return c.Update(ctx, app)
		case app.Status.Phase == "":
			if err := c.Create(ctx, claimFor(app)); client.IgnoreAlreadyExists(err) != nil {
				return err
			}
			return setPhase(ctx, c, app, "Ready")
		}
		return nil
	}
	newApp := func() *App {
		app := &App{ObjectMeta: named("db")}
		app.Finalizers = []string{finalizer}
		return app
	}
	first := newApp()
	first.UID, first.Status.Phase = "first", "Ready"
	return kube.Cluster{
		Objects: []client.Object{first, claimFor(first)},
		Actions: []kube.Action{
			{Name: "delete", AtRest: true, Do: func(ctx context.Context, c client.Client) error { return c.Delete(ctx, newApp()) }},
			{Name: "create again", After: "delete", AtRest: true, Do: func(ctx context.Context, c client.Client) error { return c.Create(ctx, newApp()) }},
		},
		Faults: []kube.Faults{{StaleCaches: []kube.StaleCache{{Kind: &App{}, Restarts: 1}}}},
		Invariants: []kube.Invariant{{Name: "a ready App has its claim", Check: func(ctx context.Context, c client.Reader) error {
			var app App
			if err := c.Get(ctx, key("db"), &app); err != nil || app.Status.Phase != "Ready" || app.DeletionTimestamp != nil {
				return client.IgnoreNotFound(err)
			}
			return c.Get(ctx, key("db"), &corev1.PersistentVolumeClaim{})
		}}},
		Setup: func(mgr manager.Manager) error {
			return controller(mgr, "volumes").For(&App{}).Complete(each(mgr, sync))
		},
	}
}

// oldView: a janitor deletes a revision that is more than six away from the current one, taking it
// for a leftover. A cache that is seven writes behind makes the newest look like that. The fix
// deletes only older ones.
func oldView(fixed bool) kube.Cluster {
	const margin, last = 6, 7
	publish := func(ctx context.Context, c client.Client, app *App) error {
		for app.Status.Revision < last {
			app.Status.Revision++
			if err := c.Status().Update(ctx, app); err != nil {
				return err
			}
			revision := &corev1.Secret{ObjectMeta: named(fmt.Sprint(app.Status.Revision))}
			if err := c.Create(ctx, revision); err != nil {
				return err
			}
		}
		return nil
	}
	sweep := func(ctx context.Context, c client.Client, revision *corev1.Secret) error {
		var app App
		number, err := strconv.Atoi(revision.Name)
		if err = errors.Join(err, c.Get(ctx, key("web"), &app)); err != nil {
			return err
		}
		if age := app.Status.Revision - number; age > margin || age < -margin && !fixed {
			return c.Delete(ctx, revision)
		}
		return nil
	}
	return kube.Cluster{
		Objects: []client.Object{&App{ObjectMeta: named("web")}},
		Invariants: []kube.Invariant{{Name: "the current revision is kept", Final: true, Check: func(ctx context.Context, c client.Reader) error {
			return c.Get(ctx, key(fmt.Sprint(last)), &corev1.Secret{})
		}}},
		Setup: func(mgr manager.Manager) error {
			return errors.Join(
				controller(mgr, "publisher").For(&App{}).Complete(each(mgr, publish)),
				controller(mgr, "janitor").For(&corev1.Secret{}).Complete(each(mgr, sweep)))
		},
	}
}

func createOwned(ctx context.Context, c client.Client, owner, obj client.Object) error {
	if err := controllerutil.SetControllerReference(owner, obj, c.Scheme()); err != nil {
		return err
	}
	return c.Create(ctx, obj)
}

func atMost(limit int, what string, list client.ObjectList) kube.Invariant {
	return kube.Invariant{Name: fmt.Sprint("at most ", limit, " ", what), Check: func(ctx context.Context, c client.Reader) error {
		if err := c.List(ctx, list); err != nil || meta.LenList(list) <= limit {
			return err
		}
		return fmt.Errorf("there are %d", meta.LenList(list))
	}}
}
