package transport

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// writerKey finds the client that is writing in the context of a webhook.
type writerKey struct{}

// Webhook adapts a handler for a [Session]. The handler must make its own calls through c, since
// the client that is writing is busy.
func Webhook(handle func(ctx context.Context, c *Client, req admission.Request) admission.Response) apiserver.Webhook {
	return func(ctx context.Context, req *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
		own := *ctx.Value(writerKey{}).(*Client)
		own.session.Around, own.lock = nil, new(sync.Mutex)
		return complete(handle(ctx, &own, admission.Request{AdmissionRequest: *req}))
	}
}

func complete(response admission.Response) (_ *admissionv1.AdmissionResponse, err error) {
	if len(response.Patch) == 0 && len(response.Patches) > 0 {
		response.Patch, err = json.Marshal(response.Patches)
	}
	return &response.AdmissionResponse, err
}

// WebhookServer is a manager's webhook server that listens nowhere. See [Store.UseWebhooks].
type WebhookServer struct {
	mu    sync.Mutex
	mux   *http.ServeMux
	paths map[string]http.Handler
}

var _ webhook.Server = (*WebhookServer)(nil)

// NewWebhookServer returns a server with no webhooks.
func NewWebhookServer() *WebhookServer {
	return &WebhookServer{mux: http.NewServeMux(), paths: map[string]http.Handler{}}
}

// Register implements [webhook.Server].
func (s *WebhookServer) Register(path string, handler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mux.Handle(path, handler)
	s.paths[path] = handler
}

// WebhookMux implements [webhook.Server].
func (s *WebhookServer) WebhookMux() *http.ServeMux { return s.mux }

// NeedLeaderElection implements [webhook.Server].
func (s *WebhookServer) NeedLeaderElection() bool { return false }

// StartedChecker implements [webhook.Server].
func (s *WebhookServer) StartedChecker() healthz.Checker { return healthz.Ping }

// Start implements [webhook.Server].
func (s *WebhookServer) Start(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// UseWebhooks sends later writes to the webhooks that are registered now, in place of any earlier
// ones. A webhook gets the writer's context, and may make requests of its own.
func (s *Store) UseWebhooks(server *WebhookServer) error {
	server.mu.Lock()
	defer server.mu.Unlock()
	webhooks := map[string]apiserver.Webhook{}
	for path, handler := range server.paths {
		if path == "/convert" { // Reading an object in a second version is refused.
			continue
		}
		webhooks[path] = func(ctx context.Context, req *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
			s.lock.Unlock()
			defer s.lock.Lock()
			return review(ctx, path, handler, req)
		}
	}
	admit, err := s.core.Server.Admission(webhooks)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.core.Admission = admit
	return nil
}

func review(ctx context.Context, path string, handler http.Handler, req *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	if hook, ok := handler.(*admission.Webhook); ok && hook.WithContextFunc == nil {
		return complete(hook.Handle(ctx, admission.Request{AdmissionRequest: *req}))
	}
	sent := admissionv1.AdmissionReview{Request: req}
	sent.SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind("AdmissionReview"))
	body, err := json.Marshal(sent)
	if err != nil {
		return nil, err
	}
	post, recorder := httptest.NewRequestWithContext(ctx, http.MethodPost, path, bytes.NewReader(body)), httptest.NewRecorder()
	post.Header.Set("Content-Type", runtime.ContentTypeJSON)
	handler.ServeHTTP(recorder, post)
	var received admissionv1.AdmissionReview
	if err := json.Unmarshal(recorder.Body.Bytes(), &received); err != nil || received.Response == nil {
		return nil, fmt.Errorf("it answered with status %d, and no AdmissionReview", recorder.Code)
	}
	return received.Response, nil
}
