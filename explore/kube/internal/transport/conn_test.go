package transport_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
}

var builtins = sync.OnceValues(func() (*apiserver.Server, error) { return apiserver.New(apiserver.Config{}) })

// cluster is a store, with a direct client and a clientset on one connection.
type cluster struct {
	*transport.Store
	direct    client.Client
	conn      *transport.Conn
	clientset kubernetes.Interface
}

func newCluster(t testing.TB, objects ...client.Object) *cluster {
	server, err := builtins()
	require.NoError(t, err)
	store := transport.NewStore(server)
	require.NoError(t, store.Client(transport.Session{}).Seed(t.Context(), objects...))
	return connect(store)
}

func connect(store *transport.Store) *cluster {
	c := &cluster{Store: store, direct: store.Client(transport.Session{}), conn: store.Connect()}
	config := c.conn.Config()
	config.ContentType = "" // The clientset then sends protobuf.
	c.clientset = kubernetes.NewForConfigOrDie(config)
	return c
}

// inform runs a real informer on ConfigMaps. The function waits, and returns what it has told its handler since.
func (c *cluster) inform(t *testing.T, selector string) func() []string {
	var heard []string
	factory := informers.NewSharedInformerFactoryWithOptions(c.clientset, 0, informers.WithTweakListOptions(func(o *metav1.ListOptions) { o.LabelSelector = selector }))
	_, err := factory.Core().V1().ConfigMaps().Informer().AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { heard = append(heard, "add "+obj.(client.Object).GetName()) },
		UpdateFunc: func(_, obj any) { heard = append(heard, "update "+obj.(client.Object).GetName()) },
		DeleteFunc: func(obj any) {
			if tombstone, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
				heard = append(heard, "tombstone "+tombstone.Key)
			} else {
				heard = append(heard, "delete "+obj.(client.Object).GetName())
			}
		},
	})
	require.NoError(t, err)
	factory.Start(t.Context().Done())
	t.Cleanup(factory.Shutdown)
	return func() (since []string) {
		time.Sleep(time.Minute)
		synctest.Wait()
		since, heard = heard, nil
		return since
	}
}

func TestAnInformerHearsWhatIsDeliveredAndResumesAfterABreak(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, configMap("a"))
		c.conn.HoldEvents = true
		heard := c.inform(t, "")
		assert.Equal(t, []string{"add a"}, heard())
		require.NoError(t, errors.Join(c.direct.Create(t.Context(), configMap("b")), c.direct.Delete(t.Context(), configMap("a"))))
		assert.Empty(t, heard())

		w := c.conn.Watches()[0]
		assert.Equal(t, "ConfigMap 2 ADDED", fmt.Sprint(w, " ", w.Pending(), " ", w.Next().Type))
		w.Deliver()
		assert.Equal(t, []string{"add b"}, heard())
		w.Break()
		assert.Empty(t, heard())
		w = c.conn.Watches()[0]
		require.Equal(t, 1, w.Pending())
		w.Deliver()
		assert.Equal(t, []string{"delete a"}, heard())

		w.Break()
		heard()
		assert.Zero(t, c.conn.Watches()[0].Pending(), "a deletion carries its own version, so it does not come twice")
	})
}

func TestAnExpiredWatchLeavesTombstones(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, configMap("a"))
		c.conn.HoldEvents = true
		heard := c.inform(t, "")
		heard()
		require.NoError(t, errors.Join(c.direct.Delete(t.Context(), configMap("a")), c.direct.Create(t.Context(), configMap("brief")), c.direct.Delete(t.Context(), configMap("brief"))))
		c.conn.Watches()[0].Expire()
		assert.Equal(t, []string{"tombstone default/a"}, heard())
	})
}

func TestAnObjectEntersAndLeavesASelection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, cm := newCluster(t, configMap("a")), configMap("a")
		heard := c.inform(t, "chosen")
		assert.Empty(t, heard())
		for _, cm.Labels = range []map[string]string{{"chosen": "1"}, {"chosen": "2"}, nil, {"other": ""}} {
			require.NoError(t, c.direct.Update(t.Context(), cm))
		}
		assert.Equal(t, []string{"add a", "update a", "delete a"}, heard())
	})
}

func TestAnInformerCanStartBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, configMap("a"))
		require.NoError(t, errors.Join(c.direct.Delete(t.Context(), configMap("a")), c.direct.Create(t.Context(), configMap("b"))))
		c.conn.StartBehind(schema.GroupKind{Kind: "ConfigMap"}, 2)
		c.conn.HoldEvents = true
		assert.Equal(t, []string{"add a"}, c.inform(t, "")())
		assert.Equal(t, 2, c.conn.Watches()[0].Pending())
	})
}

func TestAWatchFromBeforeTheHistoryIsGone(t *testing.T) {
	w, err := connect(newCluster(t, configMap("a")).Clone(0)).clientset.CoreV1().ConfigMaps("").Watch(t.Context(), metav1.ListOptions{ResourceVersion: "1"})
	require.NoError(t, err)
	defer w.Stop()
	assert.True(t, apierrors.IsResourceExpired(apierrors.FromObject((<-w.ResultChan()).Object)))
}

func TestAroundFailsARequestBeforeOrAfterItTakesEffect(t *testing.T) {
	c := newCluster(t)
	var calls []string
	c.conn.Around = func(_ context.Context, call apiserver.Call, do func() error) error {
		if calls = append(calls, call.String()); call.Key.Name == "late" {
			return cmp.Or(do(), error(apierrors.NewTimeoutError("late", 0)))
		}
		return errors.New("unplugged")
	}
	configMaps := c.clientset.CoreV1().ConfigMaps("default")
	_, err := configMaps.Create(t.Context(), configMap("late"), metav1.CreateOptions{})
	assert.True(t, apierrors.IsTimeout(err), err)
	assert.ErrorContains(t, configMaps.Delete(t.Context(), "other", metav1.DeleteOptions{}), "unplugged")
	assert.NoError(t, c.direct.Get(t.Context(), client.ObjectKeyFromObject(configMap("late")), configMap("")))

	_, err = c.clientset.CoreV1().Events("default").Create(t.Context(), &corev1.Event{ObjectMeta: configMap("e").ObjectMeta}, metav1.CreateOptions{})
	assert.NoError(t, err)
	assert.NoError(t, c.direct.Create(t.Context(), &corev1.Event{ObjectMeta: configMap("e").ObjectMeta}))
	assert.Empty(t, c.List(&apiserver.Query{Kind: schema.GroupKind{Kind: "Event"}}))
	_, _, err = c.clientset.Discovery().ServerGroupsAndResources()
	assert.NoError(t, err)
	assert.Equal(t, []string{"create ConfigMap default/late", "delete ConfigMap default/other"}, calls)

	c.conn.Around = nil
	c.conn.Close()
	assert.ErrorContains(t, configMaps.Delete(t.Context(), "late", metav1.DeleteOptions{}), "closed")
}

func TestVersionsGrowAndAnUndoneChangeConflicts(t *testing.T) {
	c, cm := newCluster(t), configMap("a")
	require.NoError(t, c.direct.Create(t.Context(), cm))
	stale, start := cm.DeepCopy(), c.Version()
	for _, cm.Data = range []map[string]string{{"k": "v"}, {"k": "v"}, nil} {
		require.NoError(t, c.direct.Update(t.Context(), cm))
	}
	assert.Equal(t, fmt.Sprint(start+2), cm.ResourceVersion)
	assert.True(t, apierrors.IsConflict(c.direct.Update(t.Context(), stale)))
}

func TestUIDsDependOnTheSeedAndNotOnTheOrder(t *testing.T) {
	start := newCluster(t)
	uids := func(seed uint64, names ...string) map[string]string {
		c, found := start.Clone(seed).Client(transport.Session{}), map[string]string{}
		for _, name := range names {
			cm, generated := configMap(name), configMap("")
			generated.GenerateName = name + "-"
			require.NoError(t, errors.Join(c.Create(t.Context(), cm), c.Delete(t.Context(), cm), c.Create(t.Context(), generated)))
			found[name] = string(cm.UID) + generated.Name
		}
		return found
	}
	assert.Equal(t, uids(1, "a", "b"), uids(1, "b", "a"))
	assert.NotEqual(t, uids(1, "a"), uids(2, "a"))
	assert.NotEqual(t, uids(1, "a"), uids(1, "a", "a"))
}

func TestAWriteStartsAgainIfItIsOvertakenInAWebhook(t *testing.T) {
	c, webhooks, overtaken := newCluster(t, configMap("a")), transport.NewWebhookServer(), false
	set := func(ctx context.Context, key string) error {
		return c.direct.Patch(ctx, configMap("a"), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"data": {%q: ""}}`, key)))
	}
	webhooks.Register("/validate--v1-configmap", &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, _ admission.Request) admission.Response {
		if !overtaken {
			overtaken = true
			assert.NoError(t, set(ctx, "inner"))
		}
		return admission.Allowed("")
	})})
	cm := configMap("a")
	require.NoError(t, errors.Join(c.UseWebhooks(webhooks), set(t.Context(), "outer"), c.direct.Get(t.Context(), client.ObjectKeyFromObject(cm), cm)))
	assert.Equal(t, map[string]string{"inner": "", "outer": ""}, cm.Data)
}

func TestBadRequestsGetAStatus(t *testing.T) {
	c := newCluster(t)
	for request, want := range map[string]int{
		"GET /apis/none/v1":                                 404,
		"GET /apis/extensions/v1beta1/ingresses":            404,
		"GET /api/v1/configmaps/a":                          404,
		"GET /api/v1/namespaces/default/nodes":              404,
		"GET /api/v1/configmaps?limit=many":                 400,
		"GET /api/v1/configmaps?labelSelector=((":           400,
		"GET /api/v1/pods?watch=true&resourceVersion=x":     400,
		"POST /api/v1/namespaces/default/configmaps":        400,
		"POST /api/v1/configmaps":                           405,
		"PUT /api/v1/namespaces/default/configmaps":         405,
		"PATCH /api/v1/namespaces/default/configmaps/a":     415,
		"GET /api/v1/namespaces/default/configmaps/a/scale": 404,
		"GET /openapi/v3":                                   501,
	} {
		method, path, _ := strings.Cut(request, " ")
		response, err := c.conn.RoundTrip(httptest.NewRequest(method, path, nil))
		require.NoError(t, err, request)
		assert.Equal(t, want, response.StatusCode, request)
		require.NoError(t, response.Body.Close())
	}
	assert.ErrorIs(t, c.Err(), apiserver.ErrNotModelled)
}
