package controller

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webappv1 "github.com/kcfgtool/kcfgtool/examples/kubebuilder/api/v1"
	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

func guestbookCluster() kube.Cluster {
	scheme, name := runtime.NewScheme(), metav1.ObjectMeta{Namespace: "default", Name: "guests"}
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(webappv1.AddToScheme(scheme))
	return kube.Cluster{
		Scheme:    scheme,
		Manifests: []string{"../../config/crd/bases"},
		Setup: func(mgr ctrl.Manager) error {
			return (&GuestbookReconciler{Client: mgr.GetClient(), Scheme: mgr.GetScheme()}).SetupWithManager(mgr)
		},
		Objects: []client.Object{&webappv1.Guestbook{ObjectMeta: name}},
		Actions: []kube.Action{{Name: "delete the page", Do: func(ctx context.Context, c client.Client) error {
			return c.Delete(ctx, &corev1.ConfigMap{ObjectMeta: name})
		}}},
		Faults: []kube.Faults{{Crashes: 1, APIErrors: 1}},
	}
}

func TestGuestbook(t *testing.T) { kube.Check(t, guestbookCluster(), explore.Sampled) }

func FuzzGuestbook(f *testing.F) { kube.Fuzz(f, guestbookCluster()) }
