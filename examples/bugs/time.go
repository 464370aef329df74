package main

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// restampedCondition: every pass gives the condition a new transition time, and that write causes
// the next pass. The fix keeps the time while the status stays the same.
func restampedCondition(fixed bool) kube.Cluster {
	report := func(ctx context.Context, c client.Client, app *App) error {
		if !fixed {
			app.Status.Conditions = nil
		}
		meta.SetStatusCondition(&app.Status.Conditions, metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Running"})
		return c.Status().Update(ctx, app)
	}
	return kube.Cluster{
		Objects: []client.Object{&App{ObjectMeta: named("db")}},
		Setup: func(mgr manager.Manager) error {
			return controller(mgr, "status").For(&App{}).Complete(each(mgr, report))
		},
	}
}
