package kube

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/simulate"
)

var randomClusters = flag.Int("clusters", 12, "how many random clusters the two modes are compared on")

// A rule fires once. It looks whether a Secret exists, may write one, and notes what it saw in the
// ConfigMap app. So each random controller comes to an end, and its outcome tells the order.
type rule struct {
	Name, Reads, Creates, Deletes string
	// Age is how old the ConfigMap must be.
	Age time.Duration
	// Live reads past the cache, Waits lets the rule fire only if the Secret exists, and Careless drops the error of the write.
	Live, Waits, Careless bool
}

type randomCluster struct {
	Controllers [][]rule
	Action      rule
	AtRest      bool
	Faults      []Faults
}

func newRandomCluster(seed uint64) (c randomCluster) {
	random := rand.New(rand.NewPCG(seed, 14))
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	newRule := func(name string) rule {
		r := rule{Name: name, Reads: []string{"old", "x", "y"}[random.IntN(3)], Live: oneIn(3), Waits: oneIn(5), Careless: oneIn(3)}
		if oneIn(4) {
			r.Age = time.Duration(1+random.IntN(2)) * time.Minute
		}
		if oneIn(3) {
			r.Deletes = "old"
		} else {
			r.Creates = []string{"x", "y"}[random.IntN(2)]
		}
		return r
	}
	c.Controllers = [][]rule{{newRule("a1")}, {newRule("b1")}}
	if oneIn(2) {
		c.Controllers[0] = append(c.Controllers[0], newRule("a2"))
	} else {
		c.Action, c.AtRest = newRule("edit"), oneIn(3)
	}
	c.Faults = [][]Faults{nil, {{Crashes: 1}}, {{Controller: "c0", APIErrors: 1}}}[seed%3]
	return c
}

func inDefault(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "default", Name: name}
}

func (r rule) write(ctx context.Context, c client.Client) error {
	if r.Deletes != "" {
		return client.IgnoreNotFound(c.Delete(ctx, &corev1.Secret{ObjectMeta: inDefault(r.Deletes)}))
	}
	return client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: inDefault(r.Creates), Data: map[string][]byte{r.Name: {}}}))
}

func follow(ctx context.Context, mgr manager.Manager, rules []rule) (result reconcile.Result, err error) {
	c, app := mgr.GetClient(), &corev1.ConfigMap{ObjectMeta: inDefault("app")}
	if err := c.Get(ctx, client.ObjectKeyFromObject(app), app); err != nil {
		return result, err
	}
	for _, r := range rules {
		if app.Data[r.Name] != "" {
			continue
		}
		if left := time.Until(app.CreationTimestamp.Add(r.Age)); left > 0 {
			return reconcile.Result{RequeueAfter: left}, nil
		}
		reader := client.Reader(c)
		if r.Live {
			reader = mgr.GetAPIReader()
		}
		miss := reader.Get(ctx, client.ObjectKey{Namespace: "default", Name: r.Reads}, &corev1.Secret{})
		if err := client.IgnoreNotFound(miss); err != nil || miss != nil && r.Waits {
			return result, err
		}
		if err := r.write(ctx, c); err != nil && !r.Careless {
			return result, err
		}
		app.Data[r.Name] = fmt.Sprint(miss == nil)
		if err := c.Update(ctx, app); err != nil {
			return result, err
		}
	}
	return result, nil
}

func (c randomCluster) cluster() *Cluster {
	toApp := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: "default", Name: "app"}}}
	})
	cluster := &Cluster{
		Faults: c.Faults,
		Objects: []client.Object{
			&corev1.ConfigMap{ObjectMeta: inDefault("app"), Data: map[string]string{"rules": "fired"}}, &corev1.Secret{ObjectMeta: inDefault("old")},
		},
		Setup: func(mgr manager.Manager) error {
			for i, rules := range c.Controllers {
				if err := builder.ControllerManagedBy(mgr).Named(fmt.Sprint("c", i)).For(&corev1.ConfigMap{}).Watches(&corev1.Secret{}, toApp).
					Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
						return follow(ctx, mgr, rules)
					})); err != nil {
					return err
				}
			}
			return nil
		},
	}
	if c.Action.Name != "" {
		cluster.Actions = []Action{{Name: c.Action.Name, Do: c.Action.write, AtRest: c.AtRest}}
	}
	return cluster
}

func TestTheModesCheckEachOther(t *testing.T) {
	const boundedRuns, maxRuns = 150, 4000
	several := 0
	for seed := range uint64(*randomClusters) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, ctx := newRandomCluster(seed), t.Context()
			s, err := newSimulation(ctx, random.cluster())
			require.NoError(t, err)
			searched, err := s.searchOnly(ctx, explore.Options{})
			require.NoError(t, err)
			require.True(t, searched.Complete, searched)
			if s.catalog = searched.catalog; len(searched.Outcomes) > 1 {
				several++
			}
			sample := func(sampler *simulate.Sampler, runs int) explore.Samples {
				require.NoError(t, sampler.Sample(ctx, runs, math.MaxInt, true))
				require.Empty(t, sampler.Misfit)
				samples, err := s.samples(sampler)
				require.NoError(t, err)
				require.Empty(t, samples.Cuts)
				require.Empty(t, samples.Findings)
				return samples
			}

			s.MaxDelays = 1
			sampler := simulate.NewSampler(ctx, &s.System, &simulate.Call{})
			defer sampler.Close()
			samples := sample(sampler, boundedRuns)
			for _, o := range samples.Outcomes {
				require.True(t, hasOutcome(searched, samples, o), "the search of %+v misses the outcome of\n%v", random, o.Schedule)
			}

			// The search's delay may be one that takes several in a run, such as a timer that fires early.
			s.MaxDelays = 3
			unseen := slices.Clone(searched.Outcomes)
			for runs := boundedRuns; ; runs *= 2 {
				unseen = slices.DeleteFunc(unseen, func(o explore.Outcome) bool {
					return slices.ContainsFunc(samples.Outcomes, func(k explore.Outcome) bool {
						return maps.Equal(samples.Canonical(o.Objects), samples.Canonical(k.Objects))
					})
				})
				if len(unseen) == 0 {
					return
				}
				require.Less(t, runs, maxRuns, "no run of %+v shows the outcome of\n%v", random, unseen[0].Schedule)
				samples = sample(sampler, 2*runs)
			}
		})
	}
	require.Greater(t, several, *randomClusters/2, "too few of the clusters depend on the order")
}
