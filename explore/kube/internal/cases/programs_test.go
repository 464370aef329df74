package cases

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// One controller fills a map and another reads it, so the result depends on which runs first.
func TestMemorySharedByTwoControllersMakesOutcomesDiffer(t *testing.T) {
	for _, reversed := range []bool{false, true} {
		wantProblem(t, kube.Cluster{Objects: objects(widget("w"), cm("tls")), Setup: func(mgr manager.Manager) error {
			var known sync.Map
			setups := []Setup{
				func(mgr manager.Manager) error {
					return builder.ControllerManagedBy(mgr).For(cm("")).Complete(reconcile.Func(func(_ Ctx, req reconcile.Request) (Result, error) {
						known.Store(req.Name, true)
						return done, nil
					}))
				},
				onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
					if _, tls := known.Load("tls"); w.Status.Phase == "" {
						return done, setPhase(ctx, c, w, fmt.Sprint("tls ", tls))
					}
					return done, nil
				}),
			}
			if reversed {
				slices.Reverse(setups)
			}
			return all(setups...)(mgr)
		}})
	}
}

// The ConfigMap is filled from a Go map with two keys.
func TestTheOrderOfAMapIsFoundEveryTime(t *testing.T) {
	c := kube.Cluster{Objects: objects(&Widget{ObjectMeta: named("w"), Spec: map[string]string{"a": "1", "b": "2"}}),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			settings := map[string]string{"a": w.Spec["a"], "b": w.Spec["b"]}
			text, child := "", cm("settings")
			for k, v := range settings {
				text += k + "=" + v + "\n"
			}
			_, err := controllerutil.CreateOrUpdate(ctx, c, child, func() error {
				child.Data = map[string]string{"file": text}
				return nil
			})
			return done, err
		})}
	for range 10 {
		wantProblem(t, c)
	}
}

func TestJitterIsNoProblem(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(widget("w")),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			return Result{RequeueAfter: wait.Jitter(time.Minute, 0.1)}, setPhase(ctx, c, w, "Ready")
		})})
}

// A lock for each key, made on first use, must not end the process.
func TestAChannelKeptBetweenReconcilesIsNoProblem(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(widget("w")), Setup: func(mgr manager.Manager) error {
		var locks sync.Map
		return onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			lock, _ := locks.LoadOrStore(w.Name, make(chan struct{}, 1))
			lock.(chan struct{}) <- struct{}{}
			defer func() { <-lock.(chan struct{}) }()
			return done, setPhase(ctx, c, w, "Ready")
		})(mgr)
	}})
}

// It watches ConfigMaps through a cache of its own.
func TestASecondCacheWorks(t *testing.T) {
	c := kube.Cluster{Objects: objects(widget("w"), cm("w")), Invariants: endsIn("Seen"), Setup: func(mgr manager.Manager) error {
		second, err := cache.New(mgr.GetConfig(), cache.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
		if err != nil {
			return err
		}
		return errors.Join(mgr.Add(second), onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if err := second.Get(ctx, key("w"), cm("")); err != nil {
				return done, err
			}
			return done, setPhase(ctx, c, w, "Seen")
		}, func(b *builder.Builder) {
			b.WatchesRawSource(source.Kind[client.Object](second, &corev1.ConfigMap{}, &handler.EnqueueRequestForObject{}))
		})(mgr))
	}}
	wantClean(t, c)
}

// A background task reads through a clientset, and wakes the controller through a channel.
func TestAClientsetAndAChannelSourceWork(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(widget("w"), cm("w")), Invariants: endsIn("Told"), Setup: func(mgr manager.Manager) error {
		clients, err := kubernetes.NewForConfig(mgr.GetConfig())
		if err != nil {
			return err
		}
		var told atomic.Bool
		events := make(chan event.GenericEvent)
		task := manager.RunnableFunc(func(ctx Ctx) error {
			found, err := clients.CoreV1().ConfigMaps(ns).Get(ctx, "w", metav1.GetOptions{})
			if told.Store(true); err == nil {
				select {
				case events <- event.GenericEvent{Object: found}:
				case <-ctx.Done():
				}
			}
			return err
		})
		return errors.Join(mgr.Add(task), onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if !told.Load() {
				return done, nil
			}
			return done, setPhase(ctx, c, w, "Told")
		}, func(b *builder.Builder) {
			b.WatchesRawSource(source.Channel(events, &handler.EnqueueRequestForObject{}))
		})(mgr))
	}})
}

func TestAHandlerMayAskTheQueue(t *testing.T) {
	h := handler.Funcs{CreateFunc: func(_ Ctx, e event.CreateEvent, q workqueue.TypedRateLimitingInterface[reconcile.Request]) {
		if req := (reconcile.Request{NamespacedName: key("w")}); q.NumRequeues(req) == 0 {
			q.Add(req)
		}
	}}
	wantClean(t, kube.Cluster{Objects: objects(widget("w"), cm("c")),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) { return done, setPhase(ctx, c, w, "Ready") },
			func(b *builder.Builder) { b.Watches(&corev1.ConfigMap{}, h) })})
}

// It skips the objects that it finds at its start.
func TestSkippingTheInitialListIsFound(t *testing.T) {
	skip := predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }}
	wantProblem(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn("Ready"),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) { return done, setPhase(ctx, c, w, "Ready") },
			func(b *builder.Builder) { b.WithEventFilter(skip) })})
}
