package kube_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

type failingT struct {
	testing.TB
	failure string
}

func (t *failingT) Fatal(args ...any) {
	t.failure = fmt.Sprint(args...)
	runtime.Goexit()
}

func checkFailure(t *testing.T, c kube.Cluster, allowed ...explore.Problem) string {
	inner, done := &failingT{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		kube.Check(inner, c, allowed...)
	}()
	<-done
	return inner.failure
}

func TestCheck(t *testing.T) {
	assert.Contains(t, checkFailure(t, appCluster()), "ConfigMap default/web data.tls")
	assert.Empty(t, checkFailure(t, appCluster(), explore.OrderSensitive))
	assert.Contains(t, checkFailure(t, kube.Cluster{}), "Setup is nil")

	cut := cluster(simple("c", oneSecret("a"), &corev1.Secret{}))
	assert.Empty(t, checkFailure(t, cut))
	cut.Options.MaxStates = 1
	assert.Contains(t, checkFailure(t, cut), "INCOMPLETE")
	assert.Empty(t, checkFailure(t, cut, explore.Incomplete))
}

func TestGarbageIsCollectedAfterAnActionAtRest(t *testing.T) {
	c := cluster(simple("c", oneSecret("a")))
	c.Actions = []kube.Action{{Name: "delete", AtRest: true, Do: func(ctx context.Context, c client.Client) error {
		return c.Delete(ctx, &corev1.ConfigMap{ObjectMeta: web})
	}}}
	c.Invariants = []kube.Invariant{{Name: "no Secret", Final: true, Check: func(ctx context.Context, r client.Reader) error {
		var list corev1.SecretList
		if err := r.List(ctx, &list); err != nil || len(list.Items) == 0 {
			return err
		}
		return errors.New("one is left")
	}}}
	result := kube.Check(t, c)
	assert.Len(t, result.Outcomes[0].Objects, 1, "only the Namespace is left")
	assert.Contains(t, result.Outcomes[0].Schedule.String(), "garbage collector Secret default/key-")

	c.Invariants[0].Final = false
	assert.Equal(t, []explore.Problem{explore.Violation}, run(t, c).Problems())
}

func TestUnmodifiedCodeGetsLogicalTime(t *testing.T) {
	result := kube.Check(t, cluster(controller("ttl", func(ctx context.Context, c client.Client, app *corev1.ConfigMap) (reconcile.Result, error) {
		if left := time.Until(app.CreationTimestamp.Add(48 * time.Hour)); left > 0 {
			return reconcile.Result{RequeueAfter: left}, nil
		}
		return reconcile.Result{}, c.Delete(ctx, app)
	})))
	assert.Equal(t, []string{"ttl default/web", "time passes: 48h0m0s", "ttl default/web", "ttl default/web"}, result.Outcomes[0].Schedule.Names())
	assert.Len(t, result.Outcomes[0].Objects, 1, "only the Namespace is left")
}

func TestARequestThatAHandlerDelaysRunsWhenItIsDue(t *testing.T) {
	later := handler.Funcs{CreateFunc: func(_ context.Context, _ event.CreateEvent, q workqueue.TypedRateLimitingInterface[reconcile.Request]) {
		q.AddAfter(reconcile.Request{NamespacedName: webKey}, time.Hour)
	}}
	result := kube.Check(t, cluster(func(mgr manager.Manager) error {
		return builder.ControllerManagedBy(mgr).Named("ttl").Watches(&corev1.ConfigMap{}, later).Complete(
			reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
				if time.Now().UTC().Hour() == 0 {
					return reconcile.Result{}, reconcile.TerminalError(errors.New("too early"))
				}
				return reconcile.Result{}, client.IgnoreNotFound(mgr.GetClient().Delete(ctx, &corev1.ConfigMap{ObjectMeta: web}))
			}))
	}))
	assert.Len(t, result.Outcomes[0].Objects, 1, "only the Namespace is left")
	assert.Equal(t, []string{"time passes: 1h0m0s", "ttl default/web"}, result.Outcomes[0].Schedule.Names())
}

func TestProblems(t *testing.T) {
	write := func(value func() string) func(context.Context, client.Client, *corev1.ConfigMap) error {
		return func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
			app.Data["x"] = value()
			return c.Update(ctx, app)
		}
	}
	failWith := func(err func() error) setup {
		return simple("c", func(context.Context, client.Client, *corev1.ConfigMap) error { return err() })
	}
	scale := func(name string, replicas int32) setup {
		return simple(name, func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
			var set appsv1.StatefulSet
			if err := c.Get(ctx, webKey, &set); err != nil {
				return err
			}
			set.Spec.Replicas = &replicas
			return c.Update(ctx, &set)
		}, &appsv1.StatefulSet{})
	}
	scaling := cluster(scale("one", 1), scale("two", 2))
	scaling.Objects = append(scaling.Objects, statefulSetOf(web))

	for name, c := range map[string]struct {
		cluster kube.Cluster
		want    []explore.Problem
	}{
		"a fight over data":  {cluster(simple("a", write(func() string { return "a" })), simple("b", write(func() string { return "b" }))), []explore.Problem{explore.Livelock}},
		"a fight over spec":  {scaling, []explore.Problem{explore.Divergence, explore.Incomplete}},
		"a stamp every time": {cluster(simple("c", write(func() string { return time.Now().Format(time.RFC3339) }))), []explore.Problem{explore.AlwaysWrites}},
		"an error":           {cluster(failWith(func() error { return errors.New("no") })), []explore.Problem{explore.Stuck}},
		"a terminal error":   {cluster(failWith(func() error { return fmt.Errorf("x: %w", reconcile.TerminalError(errors.New("no"))) })), []explore.Problem{explore.GaveUp}},
		"FailNow":            {cluster(failWith(func() error { runtime.Goexit(); return nil })), []explore.Problem{explore.Panic, explore.Stuck}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, run(t, c.cluster).Problems()) })
	}
}

func TestAPanicHasTheStackOfTheReconciler(t *testing.T) {
	result := run(t, cluster(simple("c", func(_ context.Context, _ client.Client, app *corev1.ConfigMap) error {
		return fmt.Errorf("%v", *app.Immutable)
	})))
	assert.Contains(t, result.Findings[0].Message, "reconciler c default/web panics: runtime error: invalid memory address")
	assert.Contains(t, result.Findings[0].Stack, "TestAPanicHasTheStackOfTheReconciler")
}

func statefulSetOf(metadata metav1.ObjectMeta) *appsv1.StatefulSet {
	set, labels := &appsv1.StatefulSet{ObjectMeta: metadata}, map[string]string{"app": "web"}
	set.Spec.Selector, set.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
	set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: "web:1"}}
	return set
}

func TestWhatCannotBeExploredIsAnError(t *testing.T) {
	_, err := kube.Explore(t.Context(), cluster(simple("c", func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
		_ = c.SubResource("resize").Update(ctx, app)
		return nil
	})))
	assert.ErrorIs(t, err, apiserver.ErrNotModelled)

	idle := simple("c", func(context.Context, client.Client, *corev1.ConfigMap) error { return nil })
	with := func(change func(*kube.Cluster)) kube.Cluster {
		c := cluster(idle)
		change(&c)
		return c
	}
	runs := 0
	for message, c := range map[string]kube.Cluster{
		"registered no controller":  {Setup: func(manager.Manager) error { return nil }},
		`the controllers are ["c"]`: with(func(c *kube.Cluster) { c.Faults = []kube.Faults{{Controller: "d"}} }),
		"two entries":               with(func(c *kube.Cluster) { c.Faults = []kube.Faults{{}, {}} }),
		"its Kind is nil":           with(func(c *kube.Cluster) { c.Faults = []kube.Faults{{StaleCaches: []kube.StaleCache{{Lags: 1}}}} }),
		"Cluster.Objects[1]":        with(func(c *kube.Cluster) { c.Objects = append(c.Objects, c.Objects[0]) }),
		"Cluster.Objects[0] is nil": with(func(c *kube.Cluster) { c.Objects[0] = (*corev1.Pod)(nil) }),
		"needs a Name and a Do":     with(func(c *kube.Cluster) { c.Actions = []kube.Action{{Name: "a"}} }),
		"leaves a goroutine behind": cluster(simple("c", func(context.Context, client.Client, *corev1.ConfigMap) error {
			go time.Sleep(time.Second)
			return nil
		})),
		"as if it waited for something": cluster(simple("c", func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
			for c.Get(ctx, webKey, &corev1.Secret{}) != nil {
				time.Sleep(time.Second)
			}
			return nil
		})),
		"reconciler c default/web: not deterministic": cluster(simple("c", func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
			runs++
			app.Data["runs"] = fmt.Sprint(runs)
			return c.Update(ctx, app)
		})),
	} {
		_, err := kube.Explore(t.Context(), c)
		require.ErrorContains(t, err, message)
	}
}

func TestAGoroutineThatWaitsForInputIsAnError(t *testing.T) {
	in, out, err := os.Pipe()
	require.NoError(t, err)
	defer in.Close()
	defer out.Close()
	kube.BeImpatient(t)
	_, err = kube.Explore(t.Context(), cluster(simple("c", func(context.Context, client.Client, *corev1.ConfigMap) error {
		go in.Read(make([]byte, 1)) //nolint:errcheck // It ends when the test does.
		return nil
	})))
	assert.ErrorContains(t, err, "reconciler c default/web: it leaves a goroutine behind that runs or waits for I/O")
}
