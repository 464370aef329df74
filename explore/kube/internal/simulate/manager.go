package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// A steeredManager is the real one, but for putting the scheduler between each controller and its queue.
type steeredManager struct {
	manager.Manager
	instance *instance
	standIns []func(manager.Manager) error
}

func (in *instance) newManager() (*steeredManager, error) {
	sim, webhooks := in.r.sim, transport.NewWebhookServer()
	options := sim.Manager
	options.Scheme, options.Logger, options.Controller.Logger = sim.Server.Scheme(), sim.Logger, sim.Logger
	options.MapperProvider = func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return sim.Server.RESTMapper(), nil }
	options.LeaderElection, options.WebhookServer = false, webhooks
	options.Metrics, options.HealthProbeBindAddress, options.PprofBindAddress = metricsserver.Options{BindAddress: "0"}, "", ""
	options.Controller.SkipNameValidation = ptr.To(true)
	// The default resync, after ten hours, would hide every missed event.
	options.Cache.SyncPeriod = cmp.Or(options.Cache.SyncPeriod, new(time.Duration))
	options.NewClient = func(config *rest.Config, o client.Options) (client.Client, error) {
		if o.Cache != nil && o.Cache.Reader != nil {
			cached := *o.Cache
			cached.Reader, o.Cache = cacheReader{cached.Reader, in}, &cached
		}
		if sim.Manager.NewClient != nil {
			return sim.Manager.NewClient(config, o)
		}
		return client.New(config, o)
	}
	if options.Client.Cache != nil {
		options.Client.Cache = ptr.To(*options.Client.Cache) // the manager stores its cache there
	}
	inner, err := manager.New(in.config(), options)
	if err != nil {
		return nil, fmt.Errorf("Cluster.Manager: %w", err)
	}
	m := &steeredManager{Manager: inner, instance: in}
	if sim.Setup != nil {
		if err := sim.Setup(m); err != nil {
			return nil, fmt.Errorf("setting up the controllers: %w", err)
		}
	}
	return m, in.r.store.UseWebhooks(webhooks)
}

func (m *steeredManager) Start(context.Context) error {
	return errors.New("the explorer runs the controllers itself: do not start the manager")
}

// AddStandIn keeps a stand-in out of this process, whose caches and faults are not its own.
func (m *steeredManager) AddStandIn(setup func(manager.Manager) error) error {
	m.standIns = append(m.standIns, setup)
	return nil
}

func (m *steeredManager) setUpStandIns(mgr manager.Manager) (err error) {
	for _, setup := range m.standIns {
		err = errors.Join(err, setup(mgr))
	}
	return err
}

func (m *steeredManager) Add(runnable manager.Runnable) error {
	in := m.instance
	in.r.mu.Lock()
	steered, err := in.steer(reflect.Indirect(reflect.ValueOf(runnable)))
	if !steered {
		in.hasRunnables = true
		in.r.misfit("the manager runs a %T, which the search does not model", runnable)
	}
	in.r.mu.Unlock()
	if err != nil {
		return err
	}
	return m.Manager.Add(runnable)
}

// A cacheReader makes a read from the cache a call at which a reconcile can be interrupted.
type cacheReader struct {
	client.Reader
	in *instance
}

// read takes from the store what a webhook asks for while its manager is not running.
func (c cacheReader) read(ctx context.Context, read func(client.Reader) error, answered func(*activity, error) error) error {
	if c.in.refuse(); !c.in.serving.Load() {
		return read(c.in.r.store.Client(transport.Session{}))
	}
	a, err := c.in.awaitRead(ctx)
	if err != nil {
		return err
	}
	err = read(c.Reader)
	c.in.r.mu.Lock()
	defer c.in.r.mu.Unlock()
	if a != nil {
		a.reading--
	}
	return answered(a, err)
}

func (c cacheReader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return c.read(ctx, func(from client.Reader) error { return from.Get(ctx, key, obj, opts...) }, func(a *activity, err error) error {
		c.in.r.observeRead(a, obj, key, err, obj)
		return err
	})
}

// List sorts the items, which the cache gives in the order of a Go map, and leaves their order to the policy.
func (c cacheReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return c.read(ctx, func(from client.Reader) error { return from.List(ctx, list, opts...) }, func(a *activity, err error) error {
		var items []runtime.Object
		if err == nil {
			items, err = meta.ExtractListWithAlloc(list)
		}
		if len(items) > 1 {
			slices.SortFunc(items, func(a, b runtime.Object) int {
				x, y := a.(client.Object), b.(client.Object)
				return cmp.Or(cmp.Compare(x.GetNamespace(), y.GetNamespace()), cmp.Compare(x.GetName(), y.GetName()))
			})
			reorder(a.listOrder(), len(items), reflect.Swapper(items))
			err = meta.SetList(list, items)
		}
		c.in.r.observeRead(a, list, client.ObjectKey{}, err, items...)
		return err
	})
}
