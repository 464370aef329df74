//go:build conformance

package apiserver_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/wiring"
	"github.com/kcfgtool/kcfgtool/explore/kube/standin"
)

var histories = flag.Int("histories", 30, "how many random histories of a workload to compare with kube-controller-manager")

// kubelet serves both sides. The image says what becomes of a Pod.
var kubelet = standin.Pods{
	Fails:       func(pod *corev1.Pod) bool { return pod.Spec.Containers[0].Image == "failing" },
	NeverStarts: func(pod *corev1.Pod) bool { return pod.Spec.Containers[0].Image == "stuck" },
}

// compareStandIns gives a workload random edits, and loses, orphans and recreates things. After
// each, the real controllers must come to rest in a state that the stand-ins reach in some order.
func compareStandIns(t *testing.T, real *cluster) {
	server, err := apiserver.New(apiserver.Config{})
	require.NoError(t, err)
	real.startControllers(t, "garbage-collector-controller", "deployment-controller", "replicaset-controller", "statefulset-controller", "job-controller",
		"persistentvolumeclaim-protection-controller")
	mgr, err := manager.New(real.env.Config, manager.Options{Metrics: metricsserver.Options{BindAddress: "0"}})
	require.NoError(t, err)
	require.NoError(t, kubelet.SetupWithManager(mgr))
	runUntilCleanup(t, mgr.Start)
	<-mgr.Elected()

	var group sync.WaitGroup
	var compared atomic.Int32
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		group.Go(func() { // They mostly wait, so all run at once.
			t.Run(fmt.Sprint(seed), func(t *testing.T) { compared.Add(compareHistory(t, real, mgr.GetCache(), server, seed)) })
		})
	}
	group.Wait()
	t.Logf("%d states at rest agree", compared.Load())
}

func compareHistory(t *testing.T, real *cluster, watched client.Reader, server *apiserver.Server, seed int) (compared int32) {
	const orders, length = 6, 8
	random, space := rand.New(rand.NewPCG(uint64(seed), 2)), fmt.Sprint("workload", seed)
	real.createNamespace(t, space)
	var ours []*settling
	for order := range orders {
		ours = append(ours, newSettling(t, server, space, uint64(order)))
	}
	w, log := workloads[seed%len(workloads)], ""
	for i := range length {
		name, change := w.change(random, space, i == 0)
		log += "\n" + name
		possible := map[string][]*settling{}
		for _, s := range ours {
			require.NoError(t, change(t.Context(), s), log)
			s.settle(t)
			state := describeWorkloads(t, s, space)
			possible[state] = append(possible[state], s)
		}
		require.NoError(t, change(t.Context(), real), log)
		// The real ones may pass through such a state and go on, so it must last.
		state, since := "", time.Now()
		for deadline := since.Add(time.Minute); possible[state] == nil || time.Since(since) < w.quiet; time.Sleep(250 * time.Millisecond) {
			if now := describeWorkloads(t, watched, space); now != state {
				state, since, deadline = now, time.Now(), time.Now().Add(time.Minute)
			}
			require.False(t, time.Now().After(deadline), "after%s\n\nreal:\n%s\nours:\n%s", log, state, strings.Join(slices.Collect(maps.Keys(possible)), "or\n"))
		}
		ours = possible[state]
		compared++
	}
	return compared
}

// A workload is a kind, with merge patches in which "$n" stands for a count and "$i" for an image.
type workload struct {
	apiVersion, kind string
	bases, edits     []string
	// quiet is how long the real controller may pause before it has finished.
	quiet time.Duration
}

const (
	workloadTemplate = `"selector": {"matchLabels": {"app": "x"}}, "template": {"metadata": {"labels": {"app": "x"}}, "spec": {"containers": [{"name": "main", "image": "a"}]}}`
	newImage         = `"template": {"spec": {"containers": [{"name": "main", "image": "$i"}]}}`
	jobTemplate      = `"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "$j"}]}}`
	withClaims       = `"volumeClaimTemplates": [{"metadata": {"name": "data"}, ` + claimSpec + `}], ` + workloadTemplate
)

var workloads = []workload{
	{
		apiVersion: "apps/v1", kind: "Deployment", quiet: time.Second,
		bases: []string{`"replicas": 3, ` + workloadTemplate, `"replicas": 2, "strategy": {"type": "Recreate"}, ` + workloadTemplate},
		edits: []string{
			newImage, newImage, newImage, `"replicas": $n`, `"replicas": $n`, `"paused": true`, `"paused": false`, `"revisionHistoryLimit": 1`,
			`"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": $n, "maxUnavailable": 1}}`,
		},
	},
	{
		apiVersion: "apps/v1", kind: "StatefulSet", quiet: time.Second,
		bases: []string{`"replicas": 3, ` + withClaims, `"replicas": 2, "podManagementPolicy": "Parallel", ` + withClaims},
		edits: []string{
			newImage, newImage, newImage, `"replicas": $n`, `"replicas": $n`, `"ordinals": {"start": 1}`, `"revisionHistoryLimit": 0`,
			`"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": $n}}`, `"updateStrategy": {"type": "OnDelete", "rollingUpdate": null}`,
			`"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}`, `"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}`,
		},
	},
	{
		apiVersion: "batch/v1", kind: "Job", quiet: 2500 * time.Millisecond,
		bases: []string{
			`"completions": 3, "parallelism": 2, "backoffLimit": 0, "completionMode": "Indexed", "suspend": true, ` + jobTemplate,
			`"completions": 2, "parallelism": 1, "backoffLimit": 1, ` + jobTemplate, `"parallelism": 1, "backoffLimit": 0, ` + jobTemplate,
		},
		edits: []string{`"suspend": true`, `"suspend": false`, `"suspend": false`, `"parallelism": 1`},
	},
}

// change draws something that a user does. It does nothing where its object is missing.
func (w workload) change(random *rand.Rand, space string, create bool) (name string, do func(context.Context, client.Client) error) {
	fill := strings.NewReplacer("$n", fmt.Sprint(random.IntN(5)), "$i", pick(random, "a", "b", "c", "stuck"), "$j", pick(random, "a", "stuck", "stuck", "failing"))
	object := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": w.apiVersion, "kind": w.kind, "metadata": map[string]any{"namespace": space, "name": "w"}}}
	}
	base, edit := fill.Replace(pick(random, w.bases...)), fill.Replace(pick(random, w.edits...))
	policy, which := pick(random, metav1.DeletePropagationOrphan, metav1.DeletePropagationBackground, metav1.DeletePropagationForeground), random.IntN(60)
	onPod := func(change func(context.Context, client.Client, *corev1.Pod) error) func(context.Context, client.Client) error {
		return func(ctx context.Context, c client.Client) error {
			var pods corev1.PodList
			if err := c.List(ctx, &pods, client.InNamespace(space)); err != nil || len(pods.Items) == 0 {
				return err
			}
			slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return strings.Compare(describeObject(&a), describeObject(&b)) })
			return change(ctx, c, &pods.Items[which%len(pods.Items)])
		}
	}
	recreate := func(ctx context.Context, c client.Client) error {
		u := object()
		return cmp.Or(json.Unmarshal([]byte(`{"spec": {`+base+`}}`), &u.Object), client.IgnoreAlreadyExists(c.Create(ctx, u)))
	}
	switch choice := random.IntN(12); {
	case create:
		return "create " + base, recreate
	case choice == 0:
		return "delete a Pod", onPod(func(ctx context.Context, c client.Client, pod *corev1.Pod) error { return c.Delete(ctx, pod) })
	case choice == 1:
		return "a Pod fails", onPod(func(ctx context.Context, c client.Client, pod *corev1.Pod) error {
			if pod.Status.Phase == corev1.PodSucceeded {
				return nil
			}
			return c.Status().Patch(ctx, pod, mergePatch(`{"status": {"phase": "Failed", "conditions": null}}`))
		})
	case choice == 2 && w.kind == "Deployment":
		return "relabel a Pod", onPod(func(ctx context.Context, c client.Client, pod *corev1.Pod) error {
			return c.Patch(ctx, pod, mergePatch(`{"metadata": {"labels": {"app": "y"}}}`))
		})
	case choice <= 3:
		return "delete with " + string(policy), func(ctx context.Context, c client.Client) error {
			return client.IgnoreNotFound(c.Delete(ctx, object(), client.PropagationPolicy(policy)))
		}
	}
	return "edit " + edit + ", or else create " + base, func(ctx context.Context, c client.Client) error {
		if err := c.Patch(ctx, object(), mergePatch(`{"spec": {`+edit+`}}`)); !apierrors.IsNotFound(err) {
			return err
		}
		return recreate(ctx, c)
	}
}

// describeWorkloads leaves out names that hold a hash or are random, and times.
func describeWorkloads(t *testing.T, c client.Reader, space string) string {
	var lines []string
	for _, list := range []client.ObjectList{
		&appsv1.DeploymentList{}, &appsv1.ReplicaSetList{}, &appsv1.StatefulSetList{}, &appsv1.ControllerRevisionList{},
		&batchv1.JobList{}, &corev1.PodList{}, &corev1.PersistentVolumeClaimList{},
	} {
		require.NoError(t, c.List(t.Context(), list, client.InNamespace(space)))
		require.NoError(t, meta.EachListItem(list, func(obj runtime.Object) error {
			lines = append(lines, describeObject(obj.(client.Object))+"\n")
			return nil
		}))
	}
	slices.Sort(lines)
	return "at rest:\n" + strings.Join(lines, "")
}

func describeObject(obj client.Object) string {
	facts := []any{reflect.TypeOf(obj).Elem().Name(), "of", ptr.Deref(metav1.GetControllerOf(obj), metav1.OwnerReference{Kind: "nothing"}).Kind,
		obj.GetFinalizers(), obj.GetDeletionTimestamp() != nil, obj.GetAnnotations()["deployment.kubernetes.io/revision"]}
	switch x := obj.(type) {
	case *appsv1.Deployment:
		s := x.Status
		facts = append(facts, s.ObservedGeneration == x.Generation, s.Replicas, s.UpdatedReplicas, s.ReadyReplicas, s.AvailableReplicas, s.UnavailableReplicas)
		for _, c := range slices.SortedFunc(slices.Values(s.Conditions), func(a, b appsv1.DeploymentCondition) int { return cmp.Compare(a.Type, b.Type) }) {
			facts = append(facts, c.Type, c.Status == corev1.ConditionFalse, c.Reason == "DeploymentPaused")
		}
	case *appsv1.ReplicaSet:
		facts = append(facts, x.Spec.Template.Spec.Containers[0].Image, *x.Spec.Replicas, x.Status.Replicas, x.Status.ReadyReplicas)
	case *appsv1.StatefulSet:
		s := x.Status
		facts = append(facts, s.ObservedGeneration == x.Generation, s.Replicas, s.ReadyReplicas, s.UpdatedReplicas, s.CurrentReplicas, s.CurrentRevision == s.UpdateRevision)
	case *appsv1.ControllerRevision:
		facts = append(facts, x.Revision, regexp.MustCompile(`"image":"\w+"`).FindString(string(x.Data.Raw)))
	case *batchv1.Job:
		s := x.Status
		facts = append(facts, s.Active, s.Succeeded, s.Failed, s.CompletedIndexes, s.CompletionTime != nil)
		for _, c := range s.Conditions {
			facts = append(facts, c.Type, c.Status, c.Reason)
		}
	case *corev1.Pod:
		facts = append(facts, x.Spec.Hostname, x.Spec.Containers[0].Image, x.Status.Phase, x.Spec.NodeName, slices.Sorted(maps.Keys(x.Labels)), len(x.Spec.Volumes))
	case *corev1.PersistentVolumeClaim:
		facts = append(facts, x.Name, x.Labels)
	}
	return strings.TrimSpace(fmt.Sprintln(facts...))
}

// settling is a cluster whose stand-ins and garbage collector run in a random order, when told to settle.
type settling struct {
	*transport.Client
	standIns *wiring.Wiring
	random   *rand.Rand
	changes  [][2]*apiserver.Object
}

func newSettling(t *testing.T, server *apiserver.Server, space string, seed uint64) *settling {
	standIns, err := wiring.New(server, func(mgr manager.Manager) error {
		return errors.Join(kubelet.SetupWithManager(mgr), standin.Deployments{}.SetupWithManager(mgr), standin.StatefulSets{}.SetupWithManager(mgr), standin.Jobs{}.SetupWithManager(mgr))
	})
	require.NoError(t, err)
	t.Cleanup(standIns.Close)
	store := transport.NewStore(server)
	s := &settling{Client: store.Client(transport.Session{Indexes: standIns.Indexes()}), standIns: standIns, random: rand.New(rand.NewPCG(seed, 3))}
	require.NoError(t, s.Create(t.Context(), namespace(space)))
	store.OnChange = func(old, new *apiserver.Object) { s.changes = append(s.changes, [2]*apiserver.Object{old, new}) }
	return s
}

func (s *settling) settle(t *testing.T) {
	queue := map[string]func() error{}
	for steps := 0; ; steps++ {
		require.Less(t, steps, 2000, "the stand-ins never rest")
		for _, change := range s.changes {
			for _, key := range s.GarbageAfter(change[0], change[1]) {
				queue[key.String()] = func() error { return s.CollectGarbage(t.Context(), key) }
			}
			for i := range s.standIns.Controllers() {
				added, err := s.standIns.Enqueued(s.Client, i, change[0], change[1])
				require.NoError(t, err)
				for _, a := range added {
					queue[fmt.Sprint(i, a.Request)] = func() error {
						_, err := s.standIns.Reconcile(t.Context(), s.Client, i, a.Request)
						return err
					}
				}
			}
		}
		if s.changes = nil; len(queue) == 0 {
			return
		}
		next := pick(s.random, slices.Sorted(maps.Keys(queue))...)
		if queue[next]() == nil {
			delete(queue, next)
		}
	}
}
