package wiring

import (
	"context"
	"net/http"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// webhookServer collects admission webhooks, to be called directly. It listens nowhere.
type webhookServer struct {
	w      *Wiring
	mux    *http.ServeMux
	byPath map[string]apiserver.Webhook
}

func newWebhookServer(w *Wiring) *webhookServer {
	return &webhookServer{w: w, mux: http.NewServeMux(), byPath: map[string]apiserver.Webhook{}}
}

func (s *webhookServer) Register(path string, handler http.Handler) {
	s.mux.Handle(path, handler)
	hook, ok := handler.(*admission.Webhook)
	if !ok {
		// Conversion is never needed: reading an object in a second version is refused.
		if path != "/convert" {
			_ = s.w.refuse("the webhook at %s, which is a %T and not an *admission.Webhook", path, handler)
		}
		return
	}
	hook.LogConstructor = func(logr.Logger, *admission.Request) logr.Logger { return quiet }
	s.byPath[path] = transport.Webhook(func(ctx context.Context, c *transport.Client, req admission.Request) admission.Response {
		defer s.w.current.Store(s.w.current.Swap(c))
		return hook.Handle(withClient(ctx, c), req)
	})
}

func (s *webhookServer) WebhookMux() *http.ServeMux      { return s.mux }
func (s *webhookServer) NeedLeaderElection() bool        { return false }
func (s *webhookServer) Start(context.Context) error     { return errNotStartable }
func (s *webhookServer) StartedChecker() healthz.Checker { return healthz.Ping }
