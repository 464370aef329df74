package apiserver_test

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

var testVersion = schema.GroupVersion{Group: "test.example.com", Version: "v1"}

// Widget has a manifest. Gizmo is the same type without one.
type (
	Widget struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata,omitempty"`
		Spec              WidgetSpec   `json:"spec"`
		Status            WidgetStatus `json:"status"`
	}
	WidgetSpec struct {
		Size     int               `json:"size"`
		Colour   string            `json:"colour,omitempty"`
		Tags     []string          `json:"tags"`
		Settings map[string]string `json:"settings,omitempty"`
		Parts    []Part            `json:"parts,omitempty"`
	}
	Part struct {
		Name  string `json:"name"`
		Count int    `json:"count,omitempty"`
	}
	WidgetStatus struct {
		Phase string `json:"phase,omitempty"`
		Ready int    `json:"ready,omitempty"`
	}
	Gizmo Widget

	listOf[T any] struct {
		metav1.TypeMeta `json:",inline"`
		metav1.ListMeta `json:"metadata,omitempty"`
		Items           []T `json:"items"`
	}
)

func (w *Widget) DeepCopyObject() runtime.Object {
	c := *w
	w.DeepCopyInto(&c.ObjectMeta)
	c.Spec.Tags, c.Spec.Settings, c.Spec.Parts = slices.Clone(w.Spec.Tags), maps.Clone(w.Spec.Settings), slices.Clone(w.Spec.Parts)
	return &c
}

func (g *Gizmo) DeepCopyObject() runtime.Object {
	return (*Gizmo)((*Widget)(g).DeepCopyObject().(*Widget))
}

func (l *listOf[T]) DeepCopyObject() runtime.Object {
	c := &listOf[T]{TypeMeta: l.TypeMeta, ListMeta: l.ListMeta}
	for i := range l.Items {
		c.Items = append(c.Items, *any(any(&l.Items[i]).(runtime.Object).DeepCopyObject()).(*T))
	}
	return c
}

func testScheme(t testing.TB) *runtime.Scheme {
	scheme := runtime.NewScheme()
	require.NoError(t, clientgoscheme.AddToScheme(scheme))
	scheme.AddKnownTypes(testVersion, &Widget{}, &Gizmo{})
	scheme.AddKnownTypeWithName(testVersion.WithKind("WidgetList"), &listOf[Widget]{})
	scheme.AddKnownTypeWithName(testVersion.WithKind("GizmoList"), &listOf[Gizmo]{})
	metav1.AddToGroupVersion(scheme, testVersion)
	return scheme
}

// testWebhooks serve the paths in testdata/manifests/webhooks.yaml.
var testWebhooks = map[string]admission.HandlerFunc{
	"/paint": func(_ context.Context, req admission.Request) admission.Response {
		var w Widget
		if json.Unmarshal(req.Object.Raw, &w) != nil || w.Spec.Colour != "grey" {
			return admission.Allowed("")
		}
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/colour", "painted"))
	},
	"/guard": func(_ context.Context, req admission.Request) admission.Response {
		var old Widget
		return admission.ValidationResponse(json.Unmarshal(req.OldObject.Raw, &old) == nil && old.Spec.Size != 2, "size 2 is locked")
	},
}

// testServer returns the server for testdata/manifests, and a session on it with no store yet.
func testServer(t testing.TB) (*apiserver.Server, transport.Session) {
	server, err := apiserver.New(apiserver.Config{Scheme: testScheme(t), Manifests: []string{"testdata/manifests"}})
	require.NoError(t, err)
	webhooks := map[string]apiserver.Webhook{}
	for path, handle := range testWebhooks {
		webhooks[path] = transport.Webhook(func(ctx context.Context, _ *transport.Client, req admission.Request) admission.Response {
			return handle(ctx, req)
		})
	}
	admit, err := server.Admission(webhooks)
	require.NoError(t, err)
	return server, transport.Session{Admission: admit}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "ns", Name: name} }

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// overHTTP returns a new cluster with the test's webhooks, and controller-runtime's own client on it.
func overHTTP(t testing.TB, server *apiserver.Server) (*transport.Store, client.WithWatch) {
	store, webhooks := transport.NewStore(server), transport.NewWebhookServer()
	for path, handler := range testWebhooks {
		// Wrapped, a webhook gets its request as HTTP.
		webhooks.Register(path, http.HandlerFunc((&admission.Webhook{Handler: handler}).ServeHTTP))
	}
	require.NoError(t, store.UseWebhooks(webhooks))
	c, err := client.NewWithWatch(store.Connect().Config(), client.Options{Scheme: server.Scheme()})
	require.NoError(t, err)
	return store, c
}

func pod(name string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: named(name), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app:1"}}}}
}
