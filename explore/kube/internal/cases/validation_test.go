package cases

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// A cluster refuses each of these writes.
func TestWritesThatAClusterRefusesAreRefused(t *testing.T) {
	for name, child := range map[string]func() client.Object{
		"JobWithoutRestartPolicy": func() client.Object {
			return &batchv1.Job{ObjectMeta: named("j"), Spec: batchv1.JobSpec{Template: template("i")}}
		},
		"SelectorMissesTemplate": func() client.Object {
			return &appsv1.Deployment{ObjectMeta: named("d"), Spec: appsv1.DeploymentSpec{Selector: selector, Template: corev1.PodTemplateSpec{Spec: podSpec("i")}}}
		},
		"ServiceWithoutPorts": func() client.Object { return &corev1.Service{ObjectMeta: named("s")} },
		"MissingNamespace": func() client.Object {
			return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "nowhere", Name: "c"}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			wantProblem(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn("Ready"),
				Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
					if err := c.Create(ctx, child()); client.IgnoreAlreadyExists(err) != nil {
						return done, err
					}
					return done, setPhase(ctx, c, w, "Ready")
				})})
		})
	}
	t.Run("CEL", func(t *testing.T) {
		wantProblem(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn("Ready"),
			Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
				if w.Status.Frozen == "" {
					w.Status.Frozen = "first"
					return done, c.Status().Update(ctx, w)
				}
				w.Status.Frozen = "second"
				return done, setPhase(ctx, c, w, "Ready")
			})})
	})
}

// It compares a whole spec with the stored one, which has defaults, and so never gets further.
func TestAComparisonWithADefaultedSpecIsFound(t *testing.T) {
	wantProblem(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn("Ready"),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			got, want := &appsv1.DaemonSet{}, &appsv1.DaemonSet{ObjectMeta: named("d"), Spec: appsv1.DaemonSetSpec{Selector: selector, Template: template("i")}}
			if err := c.Get(ctx, key("d"), got); err != nil {
				return Result{RequeueAfter: 100 * time.Millisecond}, c.Create(ctx, want)
			}
			if !equality.Semantic.DeepEqual(got.Spec, want.Spec) {
				got.Spec = want.Spec
				return Result{RequeueAfter: 100 * time.Millisecond}, c.Update(ctx, got)
			}
			return done, setPhase(ctx, c, w, "Ready")
		})})
}
