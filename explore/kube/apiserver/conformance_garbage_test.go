//go:build conformance

package apiserver_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// compareGarbageCollection deletes one ConfigMap from each of many random ownership graphs. The real
// collector must come to rest in a state that ours reaches in some order.
func compareGarbageCollection(t *testing.T, real *cluster, server *apiserver.Server, session transport.Session) {
	const graphs, orders = 60, 40
	real.startControllers(t, "garbage-collector-controller")
	namespace := func(seed int) string { return fmt.Sprint("garbage", seed) }
	awaitCollector := func() {
		stray := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "stray-", OwnerReferences: []metav1.OwnerReference{
			{APIVersion: "v1", Kind: "ConfigMap", Name: "absent", UID: "absent"},
		}}}
		require.NoError(t, real.Create(t.Context(), stray))
		require.Eventually(t, func() bool { return real.Get(t.Context(), client.ObjectKeyFromObject(stray), stray) != nil }, time.Minute, 50*time.Millisecond)
	}

	possible, deletions := make([]map[string]bool, graphs), make([]func(), graphs)
	for seed := range graphs {
		real.createNamespace(t, namespace(seed))
		deletions[seed] = createOwnershipGraph(t, real, namespace(seed), seed)
		possible[seed] = map[string]bool{}
		for order := range orders {
			c := newCollected(server, session, uint64(order))
			require.NoError(t, c.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace(seed)}}))
			createOwnershipGraph(t, c, namespace(seed), seed)()
			c.settle(t)
			possible[seed][describeOwnership(t, c, namespace(seed))] = true
		}
	}
	// The real collector acts on its own graph of the objects, so let it see them all first.
	awaitCollector()
	for _, remove := range deletions {
		remove()
	}
	// It may pass through an allowed state and go on, so look again once it has caught up.
	for range 2 {
		awaitCollector()
		for seed := range graphs {
			assert.EventuallyWithT(t, func(c *assert.CollectT) {
				assert.Contains(c, slices.Collect(maps.Keys(possible[seed])), describeOwnership(t, real, namespace(seed)))
			}, 10*time.Second, 5*time.Millisecond, "graph %d", seed)
		}
	}
}

func createOwnershipGraph(t *testing.T, c client.Client, namespace string, seed int) (deleteOne func()) {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	var made []*corev1.ConfigMap
	for i := range 5 {
		cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("c", i)}}
		for _, j := range random.Perm(i)[:min(i, pick(random, 1, 1, 1, 2))] {
			cm.OwnerReferences = append(cm.OwnerReferences, metav1.OwnerReference{
				APIVersion: "v1", Kind: "ConfigMap", Name: made[j].Name, UID: made[j].UID, BlockOwnerDeletion: ptr.To(random.IntN(4) > 0),
			})
		}
		cm.Finalizers = pick(random, nil, nil, nil, nil, []string{"example.com/hold"})
		require.NoError(t, c.Create(t.Context(), cm))
		made = append(made, cm)
	}
	policy := pick(random, metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan)
	return func() {
		require.NoError(t, c.Delete(t.Context(), made[pick(random, 0, 0, 1)], client.PropagationPolicy(policy)))
	}
}

func describeOwnership(t *testing.T, c client.Reader, namespace string) string {
	var list corev1.ConfigMapList
	assert.NoError(t, c.List(t.Context(), &list, client.InNamespace(namespace)))
	var text strings.Builder
	for _, cm := range list.Items {
		fmt.Fprint(&text, cm.Name, " deleted:", cm.DeletionTimestamp != nil, cm.Finalizers, " owners:")
		for _, ref := range cm.OwnerReferences {
			fmt.Fprint(&text, ref.Name, "/", *ref.BlockOwnerDeletion, " ")
		}
		text.WriteString("; ")
	}
	return text.String()
}
