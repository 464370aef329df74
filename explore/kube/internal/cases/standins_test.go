package cases

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// The operator replaces all annotations, and the real controller puts its revision back, for ever.
func TestAFightOverTheRevisionAnnotationIsFound(t *testing.T) {
	wantProblem(t, kube.Cluster{Objects: objects(widget("w")), Setup: all(deployments, kubelet,
		onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			d := deployment(1)
			_, err := controllerutil.CreateOrUpdate(ctx, c, d, func() error {
				d.Annotations = map[string]string{"team": "a"}
				return controllerutil.SetControllerReference(w, d, scheme)
			})
			return done, err
		}, owns(&appsv1.Deployment{})))})
}

// The usual way to change volumeClaimTemplates: delete the set, keep its Pods, create it again.
func TestAStatefulSetAdoptsOrphans(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(statefulSet(1)), Setup: all(statefulSets, kubelet),
		Actions: []kube.Action{
			{Name: "orphan", AtRest: true, Do: func(ctx Ctx, c client.Client) error {
				return c.Delete(ctx, statefulSet(1), client.PropagationPolicy(metav1.DeletePropagationOrphan))
			}},
			{Name: "create", After: "orphan", AtRest: true, Do: func(ctx Ctx, c client.Client) error { return c.Create(ctx, statefulSet(1)) }}},
		Invariants: finally(func(ctx Ctx, r client.Reader) error {
			if s := statefulSet(1); r.Get(ctx, key("s"), s) != nil || s.Status.ReadyReplicas != 1 {
				return fmt.Errorf("not ready")
			}
			return nil
		})})
}

func TestAPausedDeploymentDoesNotRoll(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(deployment(1)), Setup: all(deployments, kubelet), Invariants: endsWithImages("old "),
		Actions: []kube.Action{{Name: "edit", AtRest: true, Do: func(ctx Ctx, c client.Client) error {
			return merge(ctx, c, deployment(1), `{"spec":{"paused":true,`+newImage+`}}`)
		}}}})
}

// It replaces a running Pod under the same name and drops AlreadyExists. A running Pod has a node, and takes time to go.
func TestARunningPodTakesTimeToGo(t *testing.T) {
	pod := func(image string) *corev1.Pod { return &corev1.Pod{ObjectMeta: named("p"), Spec: podSpec(image)} }
	wantProblem(t, kube.Cluster{Objects: objects(pod("old")), Invariants: endsWithImages("new "),
		Actions: []kube.Action{{Name: "ask", AtRest: true, Do: func(ctx Ctx, c client.Client) error { return c.Create(ctx, widget("w")) }}},
		Setup: func(mgr manager.Manager) error {
			return all(kubelet, onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
				if err := c.Delete(ctx, pod("old")); err != nil {
					return done, err
				}
				return done, client.IgnoreAlreadyExists(c.Create(ctx, pod("new")))
			}))(mgr)
		}})
}

// The real Job controller has expectations. The stand-in has none, so a stale cache would make it create too many Pods.
func TestFaultsSpareStandInsThatAreNotNamed(t *testing.T) {
	j := job()
	j.Spec.Completions, j.Spec.Parallelism = ptr.To[int32](2), ptr.To[int32](2)
	wantClean(t, kube.Cluster{Objects: objects(j), Setup: all(jobs, kubelet), Options: explore.Options{MaxStates: 5000},
		Faults: []kube.Faults{{StaleCaches: []kube.StaleCache{{Kind: &corev1.Pod{}, Lags: 1}}}}})
}

func TestALargeHealthyStatefulSetDoesNotDiverge(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(statefulSet(27)), Setup: all(statefulSets, kubelet), Options: explore.Options{Runs: 4}})
}
