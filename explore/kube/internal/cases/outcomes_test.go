package cases

import (
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// It copies a ConfigMap whenever that has a newer resourceVersion.
func TestResourceVersionsCanBeCompared(t *testing.T) {
	var edits []kube.Action
	for i, after := 1, ""; i <= 3; i, after = i+1, fmt.Sprint(i) {
		edits = append(edits, kube.Action{Name: fmt.Sprint(i), After: after, Do: func(ctx Ctx, c client.Client) error {
			return c.Update(ctx, &corev1.ConfigMap{ObjectMeta: named("w"), Data: map[string]string{"v": fmt.Sprint(i)}})
		}})
	}
	wantClean(t, kube.Cluster{Objects: objects(widget("w"), cm("w")), Actions: edits, Invariants: endsIn("3"),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			source := cm("")
			if err := c.Get(ctx, key("w"), source); err != nil {
				return done, err
			}
			if w.Status.Note != "" {
				if order, err := resourceversion.CompareResourceVersion(source.ResourceVersion, w.Status.Note); err != nil || order <= 0 {
					return done, err
				}
			}
			w.Status.Note = source.ResourceVersion
			return done, setPhase(ctx, c, w, source.Data["v"])
		}, func(b *builder.Builder) { b.Watches(&corev1.ConfigMap{}, &handler.EnqueueRequestForObject{}) })})
}

// The child is named after part of the uid, and nothing removes that of an earlier Widget.
func TestARecreatedObjectGetsAnotherUID(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsWithConfigMaps(1),
		Actions: []kube.Action{
			{Name: "delete", AtRest: true, Do: func(ctx Ctx, c client.Client) error { return c.Delete(ctx, widget("w")) }},
			{Name: "create", After: "delete", Do: func(ctx Ctx, c client.Client) error { return c.Create(ctx, widget("w")) }}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			return done, client.IgnoreAlreadyExists(c.Create(ctx, cm("data-"+string(w.UID[:8]))))
		})})
}

func TestConditionsHaveNoOrder(t *testing.T) {
	setter := func(name string) Setup {
		return onWidget(name, func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			meta.SetStatusCondition(&w.Status.Conditions, metav1.Condition{Type: name, Status: "True", Reason: "Fine"})
			return done, c.Status().Update(ctx, w)
		})
	}
	bothPass(t, kube.Cluster{Objects: objects(widget("w")), Setup: all(setter("a"), setter("b"))})
}

// It gives up with a TerminalError.
func TestATerminalErrorIsAFinding(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w")),
		Setup: onWidget("a", func(Ctx, client.Client, *Widget) (Result, error) {
			return done, reconcile.TerminalError(errors.New("gave up"))
		})})
}

// Nothing removes the finalizer.
func TestTerminatingForEverIsAFinding(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w")),
		Actions: []kube.Action{{Name: "delete", AtRest: true, Do: func(ctx Ctx, c client.Client) error { return c.Delete(ctx, widget("w")) }}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if w.DeletionTimestamp != nil {
				return Result{RequeueAfter: time.Second}, nil
			}
			controllerutil.AddFinalizer(w, "test.example/a")
			return done, c.Update(ctx, w)
		})})
}

// It copies the time, a uid and a resourceVersion into a ConfigMap whose name holds part of the uid.
func TestWhatAClusterPicksMakesNoOutcomeDifferent(t *testing.T) {
	for _, withVersion := range []bool{false, true} {
		t.Run(fmt.Sprint("with a resourceVersion: ", withVersion), func(t *testing.T) {
			c := kube.Cluster{Actions: []kube.Action{
				{Name: "create", Do: func(ctx Ctx, c client.Client) error { return c.Create(ctx, widget("w")) }},
				{Name: "other", Do: func(ctx Ctx, c client.Client) error { return c.Create(ctx, cm("other")) }}},
				Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
					child := cm("of-" + string(w.UID[:8]))
					child.Data = map[string]string{"uid": string(w.UID), "at": "made " + time.Now().Format(time.RFC3339Nano), "unix": fmt.Sprint(time.Now().Unix())}
					if withVersion {
						child.Data["version"] = w.ResourceVersion
					}
					return done, client.IgnoreAlreadyExists(c.Create(ctx, child))
				})}
			if withVersion {
				wantClean(t, c)
			} else {
				bothPass(t, c)
			}
		})
	}
}

func TestBothModesJudgeEachWrite(t *testing.T) {
	c := kube.Cluster{Objects: objects(widget("w"), cm("claim")),
		Invariants: []kube.Invariant{{Name: "a deletes nothing", CheckWrite: func(w kube.Write) error {
			if w.New == nil && w.By == "a" {
				return errors.New("it deletes " + w.Old.GetName())
			}
			return nil
		}}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, _ *Widget) (Result, error) {
			return done, client.IgnoreNotFound(c.Delete(ctx, cm("claim")))
		})}
	bothFind(t, c)
}

// Its Pod is named after the Widget's uid, so each run gives it another address.
func TestAPodsAddressMakesNoOutcomeDifferent(t *testing.T) {
	bothPass(t, kube.Cluster{Actions: []kube.Action{{Name: "create", Do: func(ctx Ctx, c client.Client) error { return c.Create(ctx, widget("w")) }}},
		Setup: all(kubelet, onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			pod := &corev1.Pod{ObjectMeta: named("of-" + string(w.UID[:8])), Spec: podSpec("i")}
			if err := c.Get(ctx, key(pod.Name), pod); err != nil {
				_ = controllerutil.SetControllerReference(w, pod, scheme)
				return done, client.IgnoreAlreadyExists(c.Create(ctx, pod))
			}
			return done, setPhase(ctx, c, w, "at "+pod.Status.PodIP+":80")
		}, owns(&corev1.Pod{})))})
}
