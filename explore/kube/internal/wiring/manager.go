package wiring

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

var errNotStartable = errors.New("the explorer runs the controllers itself: do not start the manager")

// standInManager collects what a setup function registers.
type standInManager struct {
	w          *Wiring
	runnables  []manager.Runnable
	webhooks   *webhookServer
	converters conversion.Registry
}

func newManager(w *Wiring) *standInManager {
	return &standInManager{w: w, webhooks: newWebhookServer(w), converters: conversion.NewRegistry()}
}

func (m *standInManager) Add(runnable manager.Runnable) error {
	if m.w.current.Load() != nil {
		return m.w.refuse("adding %T to the manager after setup", runnable)
	}
	m.runnables = append(m.runnables, runnable)
	return nil
}

func (m *standInManager) GetControllerOptions() config.Controller {
	return config.Controller{EnableWarmup: ptr.To(true), SkipNameValidation: ptr.To(true), Logger: quiet}
}

func (m *standInManager) GetClient() client.Client { return routedClient{m.w} }

func (m *standInManager) GetAPIReader() client.Reader {
	return routedReader{m.w, (*transport.Client).APIReader}
}

func (m *standInManager) GetCache() cache.Cache {
	return standInCache{routedReader{m.w, (*transport.Client).CacheReader}}
}

func (m *standInManager) GetFieldIndexer() client.FieldIndexer      { return m.GetCache() }
func (m *standInManager) GetScheme() *runtime.Scheme                { return m.w.server.Scheme() }
func (m *standInManager) GetRESTMapper() meta.RESTMapper            { return m.w.server.RESTMapper() }
func (m *standInManager) GetWebhookServer() webhook.Server          { return m.webhooks }
func (m *standInManager) GetConverterRegistry() conversion.Registry { return m.converters }
func (m *standInManager) GetLogger() logr.Logger                    { return quiet }
func (m *standInManager) Start(context.Context) error               { return errNotStartable }

// Events are for people, and no reconciler should depend on them, so they are dropped.

func (m *standInManager) GetEventRecorderFor(string) record.EventRecorder {
	return &record.FakeRecorder{}
}

// withRecorder adds GetEventRecorder, whose result type R depends on the version of controller-runtime.
func withRecorder[R any](m *standInManager, _ func(manager.Manager, string) R) manager.Manager {
	return any(recordingManager[R]{m}).(manager.Manager)
}

type recordingManager[R any] struct{ *standInManager }

func (recordingManager[R]) GetEventRecorder(string) R { return any(&events.FakeRecorder{}).(R) }

func (m *standInManager) AddMetricsServerExtraHandler(string, http.Handler) error { return nil }
func (m *standInManager) AddHealthzCheck(string, healthz.Checker) error           { return nil }
func (m *standInManager) AddReadyzCheck(string, healthz.Checker) error            { return nil }

func (m *standInManager) Elected() <-chan struct{} { return closedChannel() }

func closedChannel() <-chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}

// GetConfig lets setup build a clientset, but none of its requests leaves the process.
func (m *standInManager) GetConfig() *rest.Config {
	return &rest.Config{Host: "http://kubernetes.invalid", Transport: refusingTransport{m.w}, QPS: -1}
}

func (m *standInManager) GetHTTPClient() *http.Client {
	return &http.Client{Transport: refusingTransport{m.w}}
}

type refusingTransport struct{ w *Wiring }

func (t refusingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	return nil, t.w.refuse("%s %s, sent by a client other than the manager's", req.Method, req.URL.Path)
}
