package kube_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

func TestEachFaultAddsAnOutcome(t *testing.T) {
	createThenNote := func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
		err := oneSecret("a")(ctx, c, app)
		app.Data["done"] = "yes"
		return errors.Join(err, c.Update(ctx, app))
	}
	noteThenCreate := func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
		if app.Data["done"] != "" {
			return nil
		}
		app.Data["done"] = "yes"
		return errors.Join(c.Update(ctx, app), oneSecret("a")(ctx, c, app))
	}
	stale := func(lags, restarts int) kube.Faults {
		return kube.Faults{Controller: "c", StaleCaches: []kube.StaleCache{{Kind: &corev1.Secret{}, Lags: lags, Restarts: restarts, Depth: 1}}}
	}
	for name, c := range map[string]struct {
		cluster kube.Cluster
		faults  kube.Faults
		secrets int
		step    string
	}{
		"lag":          {cluster(simple("c", createThenNote)), stale(1, 0), 2, "c default/web [c sees write 1 late]"},
		"restart":      {cluster(simple("c", oneSecret("a"))), stale(0, 1), 2, "c restarts its Secret cache [1 write behind]"},
		"crash":        {cluster(simple("c", noteThenCreate)), kube.Faults{Crashes: 1}, 0, "c default/web [crashes after write 1]"},
		"interleaving": {cluster(simple("c", oneSecret("a")), simple("d", oneSecret("a"))), kube.Faults{Controller: "c", Interleavings: 1}, 2, "c default/web [interrupted after call 2]"},
	} {
		t.Run(name, func(t *testing.T) {
			c.cluster.Options.Delays = -1
			assert.Equal(t, []int{1}, secrets(t, kube.Check(t, c.cluster)))

			c.cluster.Faults = []kube.Faults{c.faults}
			result := kube.Check(t, c.cluster, explore.OrderSensitive)
			require.ElementsMatch(t, []int{1, c.secrets}, secrets(t, result))
			faulty := result.Outcomes[1]
			assert.Contains(t, faulty.Schedule.Names(), c.step)

			var replayed explore.Objects
			for frame, err := range kube.Replay(t.Context(), c.cluster, faulty.Schedule.Names()) {
				require.NoError(t, err)
				replayed = frame.Objects
			}
			assert.Equal(t, faulty.Objects, replayed)
		})
	}
}

// The write changes nothing unless the reconcile is interrupted before it.
func TestAnIdleWriteCanBeInterrupted(t *testing.T) {
	label := func(ctx context.Context, c client.Client, obj client.Object, value string) error {
		return c.Patch(ctx, obj, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"labels": {"v": %q}}}`, value)))
	}
	restore := map[string]func(context.Context, client.Client, *corev1.ConfigMap) error{
		"patch": func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
			return label(ctx, c, &corev1.Secret{ObjectMeta: web}, "old")
		},
		"refused delete": func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
			return client.IgnoreNotFound(c.Delete(ctx, &corev1.Secret{ObjectMeta: named("new")}))
		},
		"delete all": func(ctx context.Context, c client.Client, _ *corev1.ConfigMap) error {
			return c.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace("default"), client.MatchingLabels{"v": "new"})
		},
	}
	for name, write := range restore {
		t.Run(name, func(t *testing.T) {
			c := cluster(simple("c", func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
				if app.Labels["v"] == "new" {
					return nil
				}
				return write(ctx, c, app)
			}))
			old := &corev1.Secret{ObjectMeta: web}
			old.Labels = map[string]string{"v": "old"}
			c.Objects = append(c.Objects, old)
			c.Actions = []kube.Action{{Name: "upgrade", Do: func(ctx context.Context, c client.Client) error {
				return errors.Join(label(ctx, c, &corev1.ConfigMap{ObjectMeta: web}, "new"),
					label(ctx, c, &corev1.Secret{ObjectMeta: web}, "new"), c.Create(ctx, &corev1.Secret{ObjectMeta: named("new")}))
			}}}
			c.Options.Delays = -1
			assert.Len(t, run(t, c).Outcomes, 1)
			c.Options.Delays = 1
			assert.Len(t, run(t, c).Outcomes, 2)
		})
	}
}

func fanOut(lock sync.Locker) kube.Cluster {
	c := cluster(simple("c", func(ctx context.Context, c client.Client, app *corev1.ConfigMap) error {
		if app.Data["done"] != "" {
			return nil
		}
		app.Data["done"] = "yes"
		err := c.Update(ctx, app)
		var wg sync.WaitGroup
		for i := range 4 {
			wg.Go(func() {
				if lock != nil {
					lock.Lock()
					defer lock.Unlock()
				}
				_ = c.Create(ctx, &corev1.Secret{ObjectMeta: named(fmt.Sprint("s", i))})
			})
		}
		wg.Wait()
		return err
	}))
	c.Options.Delays = -1
	return c
}

func TestConcurrentCallsCrashInACanonicalOrder(t *testing.T) {
	c := fanOut(nil)
	assert.Equal(t, []int{4}, secrets(t, kube.Check(t, c)))
	c.Faults = []kube.Faults{{Crashes: 1}}
	want := run(t, c)
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4}, secrets(t, want))
	for range 10 {
		assert.Equal(t, want.String(), run(t, c).String())
	}
}

func TestAMutexHeldAcrossCallsIsAnErrorOnlyUnderFaults(t *testing.T) {
	c := fanOut(new(sync.Mutex))
	assert.Equal(t, []int{4}, secrets(t, kube.Check(t, c)))
	kube.BeImpatient(t)
	c.Faults = []kube.Faults{{Crashes: 1}}
	_, err := kube.Explore(t.Context(), c)
	assert.ErrorContains(t, err, "for a mutex")
}
