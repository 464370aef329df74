package main

// This bug is in what a controller remembers, so only simulation can show it.

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// staleExpectation: after creating a Pod, the controller waits until it has seen it in its cache. If
// the Pod is deleted first, it waits for ever. The fix asks the API server about a Pod that it expects.
func staleExpectation(fixed bool) kube.Cluster {
	setup := func(mgr manager.Manager) error {
		expected := false
		return controller(mgr, "runner").For(&App{}).Owns(&corev1.Pod{}).Complete(each(mgr, func(ctx context.Context, c client.Client, app *App) error {
			err := c.Get(ctx, key(app.Name), &corev1.Pod{})
			if !apierrors.IsNotFound(err) {
				expected = false
				return err
			}
			if expected && (!fixed || mgr.GetAPIReader().Get(ctx, key(app.Name), &corev1.Pod{}) == nil) {
				return nil
			}
			err = createOwned(ctx, c, app, &corev1.Pod{ObjectMeta: named(app.Name), Spec: podSpec()})
			expected = err == nil
			return err
		}))
	}
	return kube.Cluster{
		Setup:   setup,
		Objects: []client.Object{&App{ObjectMeta: named("web")}},
		Actions: []kube.Action{{Name: "evict the Pod", Do: func(ctx context.Context, c client.Client) error {
			return c.Delete(ctx, &corev1.Pod{ObjectMeta: named("web")})
		}}},
		Invariants: []kube.Invariant{{Name: "the App has its Pod", Final: true, Check: func(ctx context.Context, c client.Reader) error {
			return c.Get(ctx, key("web"), &corev1.Pod{})
		}}},
	}
}
