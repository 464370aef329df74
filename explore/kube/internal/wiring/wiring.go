package wiring

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// Wiring holds the controllers of one run of a setup function. It serves one call of
// [Wiring.Reconcile] or [Wiring.Deliver] at a time, though they may nest.
type Wiring struct {
	server      *apiserver.Server
	controllers []*controller
	ignored     []string
	indexes     transport.Indexes
	admission   *apiserver.Admission
	stop        context.CancelFunc

	// current gets the calls that come with no client in their context, such as a predicate's.
	current atomic.Pointer[transport.Client]
	// warming is the controller whose sources are starting, and nil at any other time.
	warming atomic.Pointer[controller]
	refused atomic.Pointer[error]
}

// Controller describes a captured controller.
type Controller struct {
	// Name is the controller's own, followed by "#2", "#3" and so on if earlier ones have it too.
	Name string
	// Kinds are those that it watches.
	Kinds []schema.GroupKind
	// Concurrent is set if it may reconcile several requests at once.
	Concurrent bool
	// OtherQueue is set if it does not use the priority queue, which holds one entry for a key, delayed or not.
	OtherQueue bool
}

// Enqueue is a request that an event handler added to its controller's queue.
type Enqueue struct {
	Request reconcile.Request
	After   time.Duration
}

// New runs setup and captures what it registers. It must not be called in a synctest bubble.
func New(server *apiserver.Server, setup func(manager.Manager) error) (*Wiring, error) {
	ctx, cancel := context.WithCancel(log.IntoContext(context.Background(), quiet))
	w := &Wiring{server: server, indexes: transport.Indexes{}, stop: cancel}
	if err := w.setUp(ctx, setup); err != nil {
		cancel()
		return nil, err
	}
	return w, nil
}

func (w *Wiring) setUp(ctx context.Context, setup func(manager.Manager) error) (err error) {
	mgr := newManager(w)
	if err := setup(withRecorder(mgr, manager.Manager.GetEventRecorder)); err != nil {
		return fmt.Errorf("setting up the controllers: %w", err)
	}
	for _, runnable := range mgr.runnables {
		if err := w.capture(ctx, runnable); err != nil {
			return err
		}
	}
	if len(mgr.webhooks.byPath) > 0 { // A simulation wires its stand-ins apart from the operator's webhooks.
		if w.admission, err = w.server.Admission(mgr.webhooks.byPath); err != nil {
			return err
		}
	}
	return w.Err()
}

// Close ends the idle goroutine that each controller keeps.
func (w *Wiring) Close() { w.stop() }

// Controllers returns the controllers in the order of their setup, which is their numbering.
func (w *Wiring) Controllers() []Controller {
	described := make([]Controller, len(w.controllers))
	for i, c := range w.controllers {
		described[i].Name, described[i].Concurrent, described[i].OtherQueue = c.name, c.concurrent, !c.priorityQueue
		for _, watch := range c.watches {
			if kind := watch.gvk.GroupKind(); !slices.Contains(described[i].Kinds, kind) {
				described[i].Kinds = append(described[i].Kinds, kind)
			}
		}
		slices.SortFunc(described[i].Kinds, func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) })
	}
	return described
}

// Ignored returns the Go types of the runnables that are not controllers. They are never run.
func (w *Wiring) Ignored() []string { return w.ignored }

// Err returns the first thing that the user's code tried and the stand-ins cannot follow, such as
// adding a watch while it runs. Results obtained after that are not to be trusted.
func (w *Wiring) Err() error {
	if err := w.refused.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *Wiring) refuse(format string, args ...any) error {
	err := fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), apiserver.ErrNotModelled)
	w.refused.CompareAndSwap(nil, &err)
	return err
}

// Client returns a client for the session, with the indexes and webhooks that setup registered.
func (w *Wiring) Client(session transport.Session) *transport.Client {
	session.Indexes, session.Admission = w.indexes, w.admission
	return transport.NewClient(w.server, session)
}

// Reconcile runs a controller's reconciler, with the manager's client leading to c.
// A panic is not recovered.
func (w *Wiring) Reconcile(ctx context.Context, c *transport.Client, controller int, req reconcile.Request) (reconcile.Result, error) {
	defer w.current.Store(w.current.Swap(c))
	result, err := w.controllers[controller].reconciler.Reconcile(withClient(ctx, c), req)
	return result, cmp.Or(w.Err(), err)
}

// Event is a change to an object. Old is nil for a creation, New for a deletion.
type Event struct {
	Old, New *apiserver.Object
	// Initial is set for an object of the first list.
	Initial bool
}

// Enqueued is Deliver for a change that comes after the first list.
func (w *Wiring) Enqueued(c *transport.Client, controller int, old, new *apiserver.Object) ([]Enqueue, error) {
	return w.Deliver(c, controller, Event{Old: old, New: new})
}

// Deliver gives an event to a controller's predicates and handlers, whose reads go to c, and
// returns the distinct requests that they add, sorted.
func (w *Wiring) Deliver(c *transport.Client, controller int, e Event) ([]Enqueue, error) {
	defer w.current.Store(w.current.Swap(c))
	target := w.controllers[controller]
	target.queue.added = nil
	kind := cmp.Or(e.New, e.Old).Key().Kind
	for _, watch := range target.watches {
		if watch.gvk.GroupKind() == kind {
			if err := watch.deliver(e); err != nil {
				return nil, fmt.Errorf("controller %s: %w", target.name, err)
			}
		}
	}
	added := target.queue.added
	slices.SortFunc(added, func(a, b Enqueue) int {
		return cmp.Or(cmp.Compare(a.Request.Namespace, b.Request.Namespace), cmp.Compare(a.Request.Name, b.Request.Name), cmp.Compare(a.After, b.After))
	})
	return slices.Compact(added), w.Err()
}

func (w watch) deliver(e Event) error {
	var seen [2]client.Object
	for i, o := range [...]*apiserver.Object{e.Old, e.New} {
		if o == nil {
			continue
		}
		var err error
		if seen[i], err = transport.As(o, w.form); err != nil {
			return err
		}
		if stored := seen[i].GetObjectKind().GroupVersionKind(); stored != w.gvk {
			return fmt.Errorf("converting %v from %s to %s: %w", o.Key(), stored.Version, w.gvk.Version, apiserver.ErrNotModelled)
		}
	}
	switch {
	case e.Old == nil:
		w.handler.OnAdd(seen[1], e.Initial)
	case e.New == nil:
		w.handler.OnDelete(seen[0])
	default:
		w.handler.OnUpdate(seen[0], seen[1])
	}
	return nil
}

type clientKey struct{}

// withClient also gives ctx a logger if it has none: controller-runtime's default one keeps every
// logger derived from it, and prints a warning after 30 s.
func withClient(ctx context.Context, c *transport.Client) context.Context {
	if _, err := logr.FromContext(ctx); err != nil {
		ctx = log.IntoContext(ctx, quiet)
	}
	return context.WithValue(ctx, clientKey{}, c)
}

// quiet has a sink, unlike logr.Discard, so that controller-runtime does not replace it.
var quiet = logr.New(log.NullLogSink{})
