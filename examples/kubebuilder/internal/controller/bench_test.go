//go:build conformance

package controller

import (
	"context"
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	webappv1 "github.com/kcfgtool/kcfgtool/examples/kubebuilder/api/v1"
	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// simulate makes runs with no faults, and no search.
func simulate(b *testing.B, options explore.Options) {
	cluster := guestbookCluster()
	cluster.Faults, cluster.Manager.LeaderElectionID, cluster.Options = nil, "simulated", options
	result, err := kube.Explore(b.Context(), cluster)
	if err != nil || len(result.Problems()) != 1 || result.Stats.Runs != options.Runs {
		b.Error(result, err)
	}
}

// inProcess leaves the benchmark's goroutine, so that there are no workers.
func inProcess(b *testing.B, options explore.Options) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		simulate(b, options)
	}()
	<-done
}

func cpuSeconds(b *testing.B, who int) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func BenchmarkOneCore(b *testing.B) {
	const runs = 10_000
	var heaps []float64
	before := cpuSeconds(b, syscall.RUSAGE_SELF)
	inProcess(b, explore.Options{Runs: runs, ProgressInterval: time.Second, Progress: func(explore.Progress) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		heaps = append(heaps, float64(stats.HeapAlloc)/1e6)
	}})
	b.ReportMetric(runs/(cpuSeconds(b, syscall.RUSAGE_SELF)-before), "runs/CPU-s")
	b.ReportMetric(heaps[0], "first-MB")
	b.ReportMetric(heaps[len(heaps)-1], "last-MB")
}

func BenchmarkAgainstARealServer(b *testing.B) {
	const runs, realRuns = 10_000, 30
	began := time.Now()
	simulate(b, explore.Options{Runs: runs})
	wall := time.Since(began).Seconds()

	ctrl.SetLogger(logr.Discard())
	env := &envtest.Environment{UseExistingCluster: ptr.To(false), ControlPlaneStartTimeout: time.Minute, CRDDirectoryPaths: guestbookCluster().Manifests}
	env.ControlPlane.GetAPIServer().Configure().Set("bind-address", "127.0.0.1").Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	server, err := env.Start()
	b.Cleanup(func() { require.NoError(b, env.Stop()) })
	require.NoError(b, err)
	// The workers have ended by now, and the servers have not.
	b.ReportMetric(cpuSeconds(b, syscall.RUSAGE_CHILDREN)/wall, "cores")
	began = time.Now()
	for i := range realRuns {
		realRun(b, server, fmt.Sprint("run-", i))
	}
	real := realRuns / time.Since(began).Seconds()
	b.ReportMetric(runs/wall, "runs/s")
	b.ReportMetric(real, "real-runs/s")
	b.ReportMetric(runs/wall/real, "times")
}

// realRun ends as soon as the page is back, so unlike a simulated run it does not wait for rest.
func realRun(b *testing.B, server *rest.Config, namespace string) {
	cluster, name := guestbookCluster(), metav1.ObjectMeta{Namespace: namespace, Name: "guests"}
	mgr, err := ctrl.NewManager(server, ctrl.Options{Scheme: cluster.Scheme, Metrics: metrics.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: ptr.To(true)}, Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}}})
	require.NoError(b, err)
	require.NoError(b, cluster.Setup(mgr))
	ctx, stop := context.WithCancel(b.Context())
	c, page, stopped := mgr.GetClient(), &corev1.ConfigMap{ObjectMeta: name}, make(chan error)
	require.NoError(b, c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
	require.NoError(b, c.Create(ctx, &webappv1.Guestbook{ObjectMeta: name}))
	go func() { stopped <- mgr.Start(ctx) }()
	require.Eventually(b, func() bool { return c.Delete(ctx, page) == nil }, time.Minute, 5*time.Millisecond)
	require.Eventually(b, func() bool { return mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(page), page) == nil }, time.Minute, 2*time.Millisecond)
	stop()
	require.NoError(b, <-stopped)
}
