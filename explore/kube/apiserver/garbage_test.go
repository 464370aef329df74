package apiserver_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// collected is a client whose garbage collector runs in a random order, when told to settle.
type collected struct {
	*transport.Client
	random  *rand.Rand
	pending []apiserver.Key
}

func newCollected(server *apiserver.Server, session transport.Session, seed uint64) *collected {
	store := transport.NewMemory()
	session.Store = store
	c := &collected{Client: transport.NewClient(server, session), random: rand.New(rand.NewPCG(seed, 0))}
	store.OnChange = func(old, new *apiserver.Object) {
		c.pending = append(c.pending, transport.NewClient(server, session).GarbageAfter(old, new)...)
	}
	return c
}

func (c *collected) settle(t *testing.T) {
	for len(c.pending) > 0 {
		i := c.random.IntN(len(c.pending))
		key := c.pending[i]
		c.pending = slices.Delete(c.pending, i, i+1)
		require.NoError(t, c.CollectGarbage(t.Context(), key))
	}
}

func ownedBy(name string, owners ...string) *corev1.ConfigMap {
	cm := &corev1.ConfigMap{ObjectMeta: named(name)}
	for _, owner := range owners {
		cm.OwnerReferences = append(cm.OwnerReferences, metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: owner, BlockOwnerDeletion: ptr.To(true)})
	}
	return cm
}

func (c *collected) remaining(t *testing.T) map[string][]string {
	var list corev1.ConfigMapList
	require.NoError(t, c.List(t.Context(), &list))
	owners := map[string][]string{}
	for _, cm := range list.Items {
		owners[cm.Name] = nil
		for _, ref := range cm.OwnerReferences {
			owners[cm.Name] = append(owners[cm.Name], ref.Name)
		}
	}
	return owners
}

// root ← child ← held, which has a finalizer;  root ← shared → other
func TestPropagationPolicies(t *testing.T) {
	server, session := testServer(t)
	for policy, want := range map[metav1.DeletionPropagation]map[string][]string{
		metav1.DeletePropagationBackground: {"other": nil, "shared": {"other"}, "held": {"child"}},
		metav1.DeletePropagationForeground: {"other": nil, "shared": {"other"}, "held": {"child"}, "child": {"root"}, "root": nil},
		metav1.DeletePropagationOrphan:     {"other": nil, "shared": {"other"}, "held": {"child"}, "child": nil},
	} {
		for seed := range uint64(10) {
			c, held := newCollected(server, session, seed), ownedBy("held", "child")
			held.Finalizers = []string{"example.com/hold"}
			for _, cm := range []*corev1.ConfigMap{ownedBy("root"), ownedBy("other"), ownedBy("child", "root"), ownedBy("shared", "root", "other"), held} {
				require.NoError(t, c.Seed(t.Context(), cm))
			}
			require.Empty(t, c.pending, "live owners give the collector no work")
			require.NoError(t, c.Delete(t.Context(), ownedBy("root"), client.PropagationPolicy(policy)))
			c.settle(t)
			require.Equal(t, want, c.remaining(t), policy)

			require.NoError(t, c.Patch(t.Context(), held, mergePatch(`{"metadata": {"finalizers": null}}`)))
			c.settle(t)
			assert.NotContains(t, c.remaining(t), "root", policy)
		}
	}
}

func TestARecreatedOwnerDoesNotInheritDependents(t *testing.T) {
	server, session := testServer(t)
	session.Store = transport.NewMemory()
	fresh := func() *transport.Client { return transport.NewClient(server, session) }
	require.NoError(t, fresh().Seed(t.Context(), ownedBy("root")))
	require.NoError(t, fresh().Seed(t.Context(), ownedBy("child", "root")))
	require.NoError(t, fresh().Delete(t.Context(), ownedBy("root")))
	require.NoError(t, fresh().Create(t.Context(), ownedBy("root")))

	child, err := server.KeyOf(ownedBy("child"))
	require.NoError(t, err)
	require.NoError(t, fresh().CollectGarbage(t.Context(), child))
	assert.Nil(t, session.Store.Get(child))
}

func TestForegroundDeletionOfACycleEnds(t *testing.T) {
	server, session := testServer(t)
	c, a, b := newCollected(server, session, 0), ownedBy("a"), ownedBy("b", "a")
	require.NoError(t, errors.Join(c.Create(t.Context(), namespace("ns")), c.Create(t.Context(), a)))
	require.NoError(t, c.Seed(t.Context(), b))
	require.NoError(t, c.Get(t.Context(), client.ObjectKeyFromObject(b), b))
	a.OwnerReferences = ownedBy("a", "b").OwnerReferences
	a.OwnerReferences[0].UID = b.UID
	require.NoError(t, c.Update(t.Context(), a))
	require.NoError(t, c.Delete(t.Context(), a, client.PropagationPolicy(metav1.DeletePropagationForeground)))
	c.settle(t)
	assert.Empty(t, c.remaining(t))
}
