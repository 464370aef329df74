package main

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// An App is the custom resource of every example.
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              AppSpec   `json:"spec"`
	Status            AppStatus `json:"status,omitzero"`
}

// AppSpec is what the user asks for.
type AppSpec struct {
	Replicas int    `json:"replicas,omitempty"`
	Storage  string `json:"storage,omitempty"`
}

// AppStatus holds the fields that the examples set.
type AppStatus struct {
	Phase      string             `json:"phase,omitempty"`
	Revision   int                `json:"revision,omitempty"`
	Installed  bool               `json:"installed,omitempty"`
	Configured bool               `json:"configured,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// DeepCopyObject implements runtime.Object.
func (a *App) DeepCopyObject() runtime.Object {
	copied := *a
	copied.ObjectMeta, copied.Status.Conditions = *a.DeepCopy(), slices.Clone(a.Status.Conditions)
	return &copied
}

// An AppList is what a cache lists.
type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []App `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (l *AppList) DeepCopyObject() runtime.Object {
	copied := *l
	copied.Items = make([]App, len(l.Items))
	for i := range l.Items {
		copied.Items[i] = *l.Items[i].DeepCopyObject().(*App)
	}
	return &copied
}

func newScheme() (*runtime.Scheme, error) {
	scheme, version := runtime.NewScheme(), schema.GroupVersion{Group: "example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &App{}, &AppList{})
	metav1.AddToGroupVersion(scheme, version)
	return scheme, clientgoscheme.AddToScheme(scheme)
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

func key(name string) client.ObjectKey { return client.ObjectKey{Namespace: "default", Name: name} }

func podSpec() corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "example.com/main:1"}}}
}

func podTemplate() (*metav1.LabelSelector, corev1.PodTemplateSpec) {
	labels := map[string]string{"app": "example"}
	return &metav1.LabelSelector{MatchLabels: labels}, corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: podSpec()}
}

func controller(mgr manager.Manager, name string) *builder.Builder {
	return builder.ControllerManagedBy(mgr).Named(name)
}

// each makes a reconciler of a function that is given each object that exists.
func each[T client.Object](mgr manager.Manager, sync func(context.Context, client.Client, T) error) reconcile.Reconciler {
	return reconcile.AsReconciler(mgr.GetClient(), objectFunc[T](func(ctx context.Context, obj T) error {
		return sync(ctx, mgr.GetClient(), obj)
	}))
}

type objectFunc[T client.Object] func(context.Context, T) error

func (f objectFunc[T]) Reconcile(ctx context.Context, obj T) (reconcile.Result, error) {
	return reconcile.Result{}, f(ctx, obj)
}

func setPhase(ctx context.Context, c client.Client, app *App, phase string) error {
	app.Status.Phase = phase
	return c.Status().Update(ctx, app)
}
