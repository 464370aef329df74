//go:build conformance

package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// BenchmarkFinding times the verdict on each bug. Beside it, it repeats plain runs on a real server
// until one breaks an invariant, never comes to rest, or ends otherwise than the first.
func BenchmarkFinding(b *testing.B) {
	const realRuns = 20
	scheme, err := newScheme()
	require.NoError(b, err)
	// It starts after the first verdict, so that the explorer's workers, which repeat what comes before theirs, start none.
	server := sync.OnceValue(func() *rest.Config { return startServer(b) })
	for _, bug := range bugs {
		b.Run(bug.name, func(b *testing.B) {
			cluster := bug.cluster(false)
			cluster.Scheme = scheme
			result, err := kube.Explore(b.Context(), cluster)
			require.NoError(b, err)
			require.Contains(b, result.Problems(), bug.shows)
			b.ReportMetric(result.Stats.Elapsed.Seconds(), "verdict-s")
			if cluster.Faults != nil {
				return // A plain run has no faults.
			}
			server := server()
			began, runs, found, first := time.Now(), 0, 0.0, ""
			for ; runs < realRuns && found == 0; runs++ {
				end, broken := realRun(b, server, cluster)
				if runs == 0 {
					first = end
				}
				if broken || end != first {
					found = 1
				}
			}
			b.ReportMetric(time.Since(began).Seconds(), "real-s")
			b.ReportMetric(float64(runs), "real-runs")
			b.ReportMetric(found, "real-found")
		})
	}
}

func startServer(b *testing.B) *rest.Config {
	log.SetLogger(logr.Discard())
	env := &envtest.Environment{UseExistingCluster: ptr.To(false), ControlPlaneStartTimeout: 3 * time.Minute, CRDs: []*apiextensions.CustomResourceDefinition{{
		ObjectMeta: metav1.ObjectMeta{Name: "apps.example.com"},
		Spec: apiextensions.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensions.NamespaceScoped, Names: apiextensions.CustomResourceDefinitionNames{Kind: "App", Plural: "apps"},
			Versions: []apiextensions.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true,
				Subresources: &apiextensions.CustomResourceSubresources{Status: &apiextensions.CustomResourceSubresourceStatus{}},
				Schema:       &apiextensions.CustomResourceValidation{OpenAPIV3Schema: &apiextensions.JSONSchemaProps{Type: "object", XPreserveUnknownFields: ptr.To(true)}},
			}},
		},
	}}}
	env.ControlPlane.GetAPIServer().Configure().Set("bind-address", "127.0.0.1").Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").Set("disable-admission-plugins", "ServiceAccount,StorageObjectInUseProtection")
	server, err := env.Start()
	b.Cleanup(func() { require.NoError(b, env.Stop()) })
	require.NoError(b, err)
	return server
}

type countingWrites struct {
	http.RoundTripper
	writes *atomic.Int64
}

func (c countingWrites) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet {
		c.writes.Add(1)
	}
	return c.RoundTripper.RoundTrip(req)
}

func realRun(b *testing.B, server *rest.Config, cluster kube.Cluster) (end string, broken bool) {
	user, err := client.New(server, client.Options{Scheme: cluster.Scheme})
	require.NoError(b, err)
	for _, o := range cluster.Objects {
		require.NoError(b, user.Create(b.Context(), o.DeepCopyObject().(client.Object)))
	}
	var writes atomic.Int64
	rests := func() bool {
		return slices.ContainsFunc(make([]int, 8), func(int) bool {
			before := writes.Load()
			time.Sleep(400 * time.Millisecond)
			return writes.Load() == before
		})
	}
	counted := rest.CopyConfig(server)
	counted.Wrap(func(next http.RoundTripper) http.RoundTripper { return countingWrites{next, &writes} })
	mgr, err := manager.New(counted, manager.Options{Scheme: cluster.Scheme, Metrics: metrics.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: ptr.To(true)}})
	require.NoError(b, err)
	require.NoError(b, cluster.Setup(mgr))
	ctx, stop := context.WithCancel(b.Context())
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(ctx) }()
	<-mgr.Elected()
	for _, action := range cluster.Actions {
		rests()
		require.Eventually(b, func() bool { return action.Do(ctx, user) == nil }, time.Minute, 50*time.Millisecond)
	}
	broken = !rests()
	stop()
	require.NoError(b, <-stopped)
	for _, invariant := range cluster.Invariants {
		broken = broken || invariant.Check(b.Context(), user) != nil
	}
	return clearAway(b, user), broken
}

// clearAway deletes the objects, and returns what they held.
func clearAway(b *testing.B, c client.Client) (summary string) {
	for _, kind := range [][2]string{{"example.com/v1", "App"}, {"apps/v1", "Deployment"}, {"batch/v1", "Job"}, {"v1", "Pod"}, {"v1", "Secret"}, {"v1", "ConfigMap"}, {"v1", "PersistentVolumeClaim"}} {
		list := unstructured.UnstructuredList{Object: map[string]any{"apiVersion": kind[0], "kind": kind[1] + "List"}}
		require.NoError(b, c.List(b.Context(), &list, client.InNamespace("default")))
		for _, o := range list.Items {
			phase, _, _ := unstructured.NestedString(o.Object, "status", "phase")
			summary += fmt.Sprintln(kind[1], o.GetLabels()["certificate"], o.Object["data"], phase)
			require.NoError(b, c.Patch(b.Context(), &o, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))
			require.NoError(b, client.IgnoreNotFound(c.Delete(b.Context(), &o, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground))))
		}
	}
	return summary
}
