package wiring

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

const (
	internalController = "sigs.k8s.io/controller-runtime/pkg/internal/controller"
	internalSource     = "sigs.k8s.io/controller-runtime/pkg/internal/source"
	publicSource       = "sigs.k8s.io/controller-runtime/pkg/source"
)

type controller struct {
	name          string
	concurrent    bool
	priorityQueue bool
	reconciler    reconcile.Reconciler
	queue         recorder

	mu      sync.Mutex // sources start concurrently
	watches []watch
}

type watch struct {
	gvk     schema.GroupVersionKind
	form    transport.Form
	handler toolscache.ResourceEventHandler
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// capture warms up a runnable that is a controller, which registers its handlers with the cache.
func (w *Wiring) capture(ctx context.Context, runnable manager.Runnable) error {
	value := reflect.Indirect(reflect.ValueOf(runnable))
	if value.Type().PkgPath() != internalController {
		w.ignored = append(w.ignored, fmt.Sprintf("%T", runnable))
		return nil
	}
	name, do, newQueue := value.FieldByName("Name"), value.FieldByName("Do"), value.FieldByName("NewQueue")
	sources, enableWarmup, workers := value.FieldByName("startWatches"), value.FieldByName("EnableWarmup"), value.FieldByName("MaxConcurrentReconciles")
	warmable, ok := runnable.(interface{ Warmup(context.Context) error })
	if !ok || slices.ContainsFunc([]reflect.Value{name, do, newQueue, sources, enableWarmup, workers}, func(v reflect.Value) bool { return !v.IsValid() }) {
		return fmt.Errorf("this version of controller-runtime is not supported: its %T has changed", runnable)
	}
	c := &controller{name: w.uniqueName(name.String()), concurrent: workers.Int() > 1}
	if c.reconciler, ok = do.Interface().(reconcile.Reconciler); !ok {
		method, _ := do.Type().MethodByName("Reconcile")
		return w.refuse("controller %s has the request type %v, and not reconcile.Request", c.name, method.Type.In(1))
	}
	expected := sources.Len()
	for i := range expected {
		if source := reflect.Indirect(sources.Index(i).Elem()).Type(); !isInformerSource(source) {
			return w.refuse("controller %s watches %s, whose events do not come from stored objects", c.name, describeSource(source))
		}
	}
	own := newQueue.Interface().(func(string, workqueue.TypedRateLimiter[reconcile.Request]) queue)(c.name, workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	_, c.priorityQueue = own.(priorityqueue.PriorityQueue[reconcile.Request])
	own.ShutDown()
	c.queue.w = w
	enableWarmup.Set(reflect.ValueOf(ptr.To(true)))
	newQueue.Set(reflect.ValueOf(func(string, workqueue.TypedRateLimiter[reconcile.Request]) queue { return &c.queue }))

	w.warming.Store(c)
	defer w.warming.Store(nil)
	if err := warmable.Warmup(ctx); err != nil {
		return fmt.Errorf("controller %s: %w", c.name, err)
	}
	if len(c.watches) != expected {
		return w.refuse("controller %s watches a cache other than its manager's", c.name)
	}
	w.controllers = append(w.controllers, c)
	return nil
}

func (w *Wiring) uniqueName(name string) string {
	unique := name
	for n := 2; slices.ContainsFunc(w.controllers, func(c *controller) bool { return c.name == unique }); n++ {
		unique = fmt.Sprintf("%s#%d", name, n)
	}
	return unique
}

func isInformerSource(t reflect.Type) bool {
	return t.PkgPath() == internalSource && strings.HasPrefix(t.Name(), "Kind[") ||
		t.PkgPath() == publicSource && strings.HasPrefix(t.Name(), "TypedInformer[")
}

func describeSource(t reflect.Type) string {
	name, _, _ := strings.Cut(t.String(), "[")
	if name == "source.channel" {
		return "a channel source"
	}
	return "a source of type " + name
}

// recorder is a queue that only notes what is added.
type recorder struct {
	queue
	w     *Wiring
	added []Enqueue
}

func (r *recorder) Add(req reconcile.Request)            { r.AddAfter(req, 0) }
func (r *recorder) AddRateLimited(req reconcile.Request) { r.AddAfter(req, 0) }
func (r *recorder) AddAfter(req reconcile.Request, after time.Duration) {
	r.added = append(r.added, Enqueue{req, max(after, 0)})
}
func (r *recorder) NumRequeues(reconcile.Request) int { return r.Len() }
func (r *recorder) Len() int {
	_ = r.w.refuse("an event handler that asks about the queue")
	return 0
}
func (r *recorder) Forget(reconcile.Request) {}
func (r *recorder) ShutDown()                {}
