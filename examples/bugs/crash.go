package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// lostResize: a StatefulSet's claim template is immutable, so to resize, the controller replaces
// the StatefulSet and grows the claim. The old StatefulSet is its only sign that a resize is due,
// so a crash just after deleting that loses the resize. The fix grows the claim first.
func lostResize(fixed bool) kube.Cluster {
	resize := func(ctx context.Context, c client.Client, app *App) error {
		wanted, current := statefulSetOf(app.Spec.Storage), &appsv1.StatefulSet{}
		err := c.Get(ctx, key("db"), current)
		if apierrors.IsNotFound(err) {
			return c.Create(ctx, wanted)
		} else if err != nil || current.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().String() == app.Spec.Storage {
			return err
		}
		remove := func() error { return c.Delete(ctx, current) }
		grow := func() error {
			return c.Patch(ctx, claimOf("data-db-0", app.Spec.Storage), client.MergeFrom(claimOf("data-db-0", "0")))
		}
		first, second := remove, grow
		if fixed {
			first, second = grow, remove
		}
		if err := first(); err != nil {
			return err
		}
		if err := second(); err != nil {
			return err
		}
		return c.Create(ctx, wanted)
	}
	return kube.Cluster{
		Objects: []client.Object{&App{ObjectMeta: named("db"), Spec: AppSpec{Storage: "20Gi"}}, statefulSetOf("10Gi"), claimOf("data-db-0", "10Gi")},
		Faults:  []kube.Faults{{Crashes: 1}},
		Setup: func(mgr manager.Manager) error {
			return controller(mgr, "storage").For(&App{}).Complete(each(mgr, resize))
		},
	}
}

func statefulSetOf(storage string) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: named("db")}
	set.Spec.Selector, set.Spec.Template = podTemplate()
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claimOf("data", storage)}
	return set
}

func claimOf(name, storage string) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: named(name)}
	claim.Spec.AccessModes, claim.Status.Phase = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, corev1.ClaimBound
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(storage)}
	return claim
}
