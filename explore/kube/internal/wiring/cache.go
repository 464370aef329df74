package wiring

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

// standInCache records indexes and event handlers, and holds no objects.
type standInCache struct{ routedReader }

func (c standInCache) IndexField(_ context.Context, obj client.Object, field string, extract client.IndexerFunc) error {
	if c.w.current.Load() != nil {
		return c.w.refuse("adding the index %s after setup", field)
	}
	gvk, err := c.servedKind(obj)
	if err != nil {
		return err
	}
	index := transport.Index{Kind: gvk, Form: transport.FormOf(obj), Field: field}
	if c.w.indexes[index] != nil {
		return fmt.Errorf("indexer conflict: %s already has the index %s", gvk.Kind, field)
	}
	c.w.indexes[index] = extract
	return nil
}

func (c standInCache) servedKind(obj client.Object) (schema.GroupVersionKind, error) {
	if _, err := c.w.server.KeyOf(obj); err != nil {
		return schema.GroupVersionKind{}, err
	}
	return apiutil.GVKForObject(obj, c.w.server.Scheme())
}

// GetInformer puts off its error until a handler is added: a source would retry it for two minutes.
func (c standInCache) GetInformer(_ context.Context, obj client.Object, _ ...cache.InformerGetOption) (cache.Informer, error) {
	gvk, err := c.servedKind(obj)
	return informer{w: c.w, watch: watch{gvk: gvk, form: transport.FormOf(obj)}, err: err}, nil
}

func (c standInCache) GetInformerForKind(_ context.Context, gvk schema.GroupVersionKind, _ ...cache.InformerGetOption) (cache.Informer, error) {
	_, err := c.w.server.Scheme().New(gvk)
	return informer{w: c.w, watch: watch{gvk: gvk}}, err
}

func (c standInCache) RemoveInformer(context.Context, client.Object) error {
	return c.w.refuse("removing an informer")
}

func (c standInCache) Start(context.Context) error           { return errNotStartable }
func (c standInCache) WaitForCacheSync(context.Context) bool { return true }

type informer struct {
	cache.Informer // nil: it stands for the methods of later versions, which no source calls

	w     *Wiring
	watch watch
	err   error
}

func (i informer) AddEventHandler(handler toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	if i.err != nil {
		return nil, i.err
	}
	c := i.w.warming.Load()
	if c == nil {
		return nil, i.w.refuse("an event handler for %s that is not one of a controller's watches at setup", i.watch.gvk.Kind)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	i.watch.handler = handler
	c.watches = append(c.watches, i.watch)
	return registration{}, nil
}

func (i informer) AddEventHandlerWithResyncPeriod(handler toolscache.ResourceEventHandler, _ time.Duration) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandler(handler)
}

func (i informer) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, _ toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandler(handler)
}

func (i informer) RemoveEventHandler(toolscache.ResourceEventHandlerRegistration) error {
	return i.w.refuse("removing an event handler for %s", i.watch.gvk.Kind)
}

func (i informer) AddIndexers(toolscache.Indexers) error {
	return i.w.refuse("adding indexers to the informer for %s, and not through the field indexer", i.watch.gvk.Kind)
}

func (i informer) HasSynced() bool { return true }
func (i informer) IsStopped() bool { return false }

type registration struct {
	toolscache.ResourceEventHandlerRegistration // nil, as in informer
}

func (registration) HasSynced() bool { return true }
