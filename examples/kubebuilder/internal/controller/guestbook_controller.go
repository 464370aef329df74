// Package controller holds the controller of a small project with kubebuilder's layout.
package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webappv1 "github.com/kcfgtool/kcfgtool/examples/kubebuilder/api/v1"
)

// GuestbookReconciler keeps each Guestbook's page in a ConfigMap.
type GuestbookReconciler struct {
	client.Client
	Scheme *runtime.Scheme
}

// Reconcile writes the page, and then says so.
func (r *GuestbookReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var book webappv1.Guestbook
	if err := r.Get(ctx, req.NamespacedName, &book); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	page := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: book.Namespace, Name: book.Name}}
	if _, err := ctrl.CreateOrUpdate(ctx, r.Client, page, func() error {
		page.Data = map[string]string{"index.html": book.Spec.Greeting}
		return ctrl.SetControllerReference(&book, page, r.Scheme)
	}); err != nil || book.Status.Ready {
		return ctrl.Result{}, err
	}
	book.Status.Ready = true
	return ctrl.Result{}, r.Status().Update(ctx, &book)
}

// SetupWithManager registers the controller.
func (r *GuestbookReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&webappv1.Guestbook{}).Owns(&corev1.ConfigMap{}).Complete(r)
}
