package kube_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// twoWays runs end at rest, and tells it whether the action "first" came before "second".
func twoWays(end func(ctx context.Context, c client.Client, firstWasFirst bool) error) kube.Cluster {
	mark := func(name string) kube.Action {
		return kube.Action{Name: name, Do: func(ctx context.Context, c client.Client) error {
			return client.IgnoreAlreadyExists(c.Create(ctx, &corev1.ConfigMap{ObjectMeta: named("mark"), Data: map[string]string{"by": name}}))
		}}
	}
	c := cluster(simple("idle", func(context.Context, client.Client, *corev1.ConfigMap) error { return nil }))
	c.Options.Delays = -1
	c.Objects = append(c.Objects, statefulSetOf(metav1.ObjectMeta{Namespace: "default", Name: "web", Finalizers: []string{"example.com/keep"}}))
	c.Actions = []kube.Action{mark("first"), mark("second"), {Name: "end", AtRest: true, Do: func(ctx context.Context, c client.Client) error {
		var marker corev1.ConfigMap
		if err := c.Get(ctx, client.ObjectKey{Namespace: "default", Name: "mark"}, &marker); err != nil {
			return err
		}
		if err := end(ctx, c, marker.Data["by"] == "first"); err != nil {
			return err
		}
		return c.Delete(ctx, &marker)
	}}}
	return c
}

func TestEquivalentOutcomes(t *testing.T) {
	type script = func(ctx context.Context, c client.Client, way bool) error
	onSet := func(edit func(set *appsv1.StatefulSet, way bool, save, saveStatus func())) script {
		return func(ctx context.Context, c client.Client, way bool) error {
			var set appsv1.StatefulSet
			assert.NoError(t, c.Get(ctx, webKey, &set))
			edit(&set, way, func() { assert.NoError(t, c.Update(ctx, &set)) }, func() { assert.NoError(t, c.Status().Update(ctx, &set)) })
			return nil
		}
	}
	pick := func(way bool) int32 { return map[bool]int32{true: 1, false: 2}[way] }
	readyReplicas := onSet(func(set *appsv1.StatefulSet, way bool, _, saveStatus func()) {
		set.Status.Replicas, set.Status.ReadyReplicas = 2, pick(way)
		saveStatus()
	})
	for name, c := range map[string]struct {
		end     script
		ignore  []string
		differs string
	}{
		"generation": {end: onSet(func(set *appsv1.StatefulSet, way bool, save, saveStatus func()) {
			for i := range pick(way) {
				set.Spec.MinReadySeconds = 10 + pick(way) - i
				save()
			}
			set.Status.ObservedGeneration = set.Generation
			saveStatus()
		})},
		"an unobserved generation": {differs: "status.observedGeneration", end: onSet(func(set *appsv1.StatefulSet, way bool, _, saveStatus func()) {
			set.Status.ObservedGeneration = int64(pick(way))
			saveStatus()
		})},
		"condition times": {end: onSet(func(set *appsv1.StatefulSet, way bool, _, saveStatus func()) {
			set.Status.Conditions = []appsv1.StatefulSetCondition{{Type: "Ready", LastTransitionTime: metav1.Unix(int64(pick(way)), 0)}}
			saveStatus()
		})},
		"spec": {differs: "spec.minReadySeconds", end: onSet(func(set *appsv1.StatefulSet, way bool, save, _ func()) {
			set.Spec.MinReadySeconds = pick(way)
			save()
		})},
		"being deleted": {differs: "metadata.deletionTimestamp", end: func(ctx context.Context, c client.Client, way bool) error {
			if way {
				return nil
			}
			return c.Delete(ctx, &appsv1.StatefulSet{ObjectMeta: web})
		}},
		"an ignored field":              {end: readyReplicas, ignore: []string{"status.readyReplicas"}},
		"a field ignored for its kind":  {end: readyReplicas, ignore: []string{"StatefulSet:status.readyReplicas"}},
		"a field ignored for some kind": {end: readyReplicas, ignore: []string{"Job:status.readyReplicas"}, differs: "status.readyReplicas"},
		"generated names and uids": {end: func(ctx context.Context, c client.Client, way bool) error {
			var secret *corev1.Secret
			for range pick(way) {
				if secret != nil {
					assert.NoError(t, c.Delete(ctx, secret))
				}
				secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "key-"}}
				assert.NoError(t, c.Create(ctx, secret))
			}
			return c.Update(ctx, &corev1.ConfigMap{ObjectMeta: web, Data: map[string]string{secret.Name: "uid " + string(secret.UID)}})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := twoWays(c.end)
			cluster.Ignore = c.ignore
			result := kube.Check(t, cluster, explore.OrderSensitive, explore.Terminating)
			if c.differs == "" {
				assert.Len(t, result.Outcomes, 1, result)
				assert.Equal(t, 1, result.Stats.Saved[explore.EquivalentOutcomes])
				return
			}
			require.NotEmpty(t, result.Differences)
			assert.Contains(t, result.String(), "StatefulSet.apps default/web "+c.differs)
		})
	}
}

func TestTheTokensOfFormerObjectsAreRenamedConsistently(t *testing.T) {
	// Two Secrets come and go. Their names and uids depend on whether the user's edit came first.
	remembering := func(second func(edited bool) int) kube.Cluster {
		c := cluster(simple("c", func(ctx context.Context, c client.Client, app *corev1.ConfigMap) (err error) {
			if len(app.Data) > 0 {
				return nil
			}
			var made [2]*corev1.Secret
			for i := range made {
				made[i] = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "key-", Labels: app.Labels}}
				err = errors.Join(err, c.Create(ctx, made[i]), c.Delete(ctx, made[i]))
			}
			other := made[second(app.Labels != nil)]
			app.Data = map[string]string{"first": made[0].Name + " " + string(made[0].UID), "second": other.Name + " " + string(other.UID)}
			return errors.Join(err, c.Update(ctx, app))
		}))
		c.Actions = []kube.Action{{Name: "edit", Do: func(ctx context.Context, c client.Client) error {
			return c.Patch(ctx, &corev1.ConfigMap{ObjectMeta: web}, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"a": "b"}}}`)))
		}}}
		c.Options.Delays = -1
		return c
	}
	same := kube.Check(t, remembering(func(bool) int { return 1 }))
	assert.Equal(t, 1, same.Stats.Saved[explore.EquivalentOutcomes])

	different := run(t, remembering(func(edited bool) int { return map[bool]int{true: 1}[edited] }))
	assert.Len(t, different.Outcomes, 2)
	assert.Contains(t, different.String(), "key-(former 2) (uid of former Secret default/key- 2)")
}
