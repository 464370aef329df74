//go:build conformance

package apiserver_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const loopback = "127.0.0.1"

// cluster is a real kube-apiserver and etcd, which listen on the loopback address only.
type cluster struct {
	client.WithWatch
	env   *envtest.Environment
	cache cache.Cache
}

func startCluster(t *testing.T) *cluster {
	log.SetLogger(logr.Discard())
	bin := os.Getenv("KUBEBUILDER_ASSETS")
	require.NotEmpty(t, bin, "KUBEBUILDER_ASSETS must name the directory of kube-apiserver and etcd: run `make conformance`")
	env := &envtest.Environment{
		UseExistingCluster:       ptr.To(false),
		ControlPlaneStartTimeout: time.Minute,
		CRDDirectoryPaths:        []string{"testdata/manifests/definitions.yaml", "testdata/gizmos.yaml"},
		WebhookInstallOptions:    envtest.WebhookInstallOptions{Paths: []string{"testdata/manifests/webhooks.yaml"}, LocalServingHost: loopback},
	}
	env.ControlPlane.GetAPIServer().Configure().
		Set("bind-address", loopback).Set("advertise-address", loopback).Set("endpoint-reconciler-type", "none").
		Set("enable-priority-and-fairness", "false").
		Set("disable-admission-plugins", "RuntimeClass")
	config, err := env.Start()
	t.Cleanup(func() { require.NoError(t, env.Stop()) })
	require.NoError(t, err)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}

	c, scheme := &cluster{env: env}, testScheme(t)
	c.WithWatch, err = client.NewWithWatch(config, client.Options{Scheme: scheme})
	require.NoError(t, err)
	c.cache, err = cache.New(config, cache.Options{Scheme: scheme})
	require.NoError(t, err)
	for field, extract := range widgetIndexes {
		require.NoError(t, c.cache.IndexField(t.Context(), &Widget{}, field, extract))
	}
	runUntilCleanup(t, c.cache.Start)
	c.serveWebhooks(t)
	return c
}

func runUntilCleanup(t *testing.T, run func(context.Context) error) {
	done := make(chan error)
	go func() { done <- run(t.Context()) }()
	t.Cleanup(func() { require.NoError(t, <-done) })
}

func (c *cluster) serveWebhooks(t *testing.T) {
	options := c.env.WebhookInstallOptions
	server := webhook.NewServer(webhook.Options{Host: loopback, Port: options.LocalServingPort, CertDir: options.LocalServingCertDir})
	for path, handler := range testWebhooks {
		server.Register(path, &admission.Webhook{Handler: handler})
	}
	runUntilCleanup(t, server.Start)
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", net.JoinHostPort(loopback, strconv.Itoa(options.LocalServingPort)))
		return err == nil && conn.Close() == nil
	}, time.Minute, 20*time.Millisecond)
}

func (c *cluster) createNamespace(t *testing.T, name string) {
	require.NoError(t, c.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	require.NoError(t, c.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "default"}}))
}

// startControllers runs kube-controller-manager with those controllers, and no port open.
func (c *cluster) startControllers(t *testing.T, names ...string) {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(kubeconfig, c.env.KubeConfig, 0o600))
	manager := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-controller-manager"),
		"--kubeconfig", kubeconfig, "--controllers", strings.Join(names, ","), "--leader-elect=false",
		"--bind-address", loopback, "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000")
	require.NoError(t, manager.Start())
	t.Cleanup(func() { _ = manager.Wait() })
}
