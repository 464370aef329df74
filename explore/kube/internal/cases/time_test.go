package cases

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// The token lasts one second and is used after two. Nothing but the timer wakes the controller.
func TestATimerFiresOnTime(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn("Done"),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			switch expiry, _ := time.Parse(time.RFC3339Nano, w.Status.Note); {
			case w.Status.Phase == "":
				w.Status.Note = time.Now().Add(time.Second).Format(time.RFC3339Nano)
				return Result{RequeueAfter: 2 * time.Second}, setPhase(ctx, c, w, "Waiting")
			case w.Status.Phase != "Waiting":
				return done, nil
			case time.Now().After(expiry):
				return done, setPhase(ctx, c, w, "Expired")
			}
			return done, setPhase(ctx, c, w, "Done")
		}, specOnly)})
}

// Once its trial of two seconds is over, the Widget ignores a payment.
func TestAnActionCanComeAfterATimer(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn("Paid"),
		Actions: []kube.Action{{Name: "pay", Do: func(ctx Ctx, c client.Client) error {
			return c.Patch(ctx, widget("w"), client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"paid":"yes"}}`)))
		}}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			switch left := time.Until(w.CreationTimestamp.Add(2 * time.Second)); {
			case w.Status.Phase != "":
				return done, nil
			case w.Spec["paid"] != "":
				return done, setPhase(ctx, c, w, "Paid")
			case left > 0:
				return Result{RequeueAfter: left}, nil
			}
			return done, setPhase(ctx, c, w, "Expired")
		})})
}

// It polls each minute and wrecks the Widget between 02:00 and 04:00.
func TestAPollerReachesItsNightlyWindow(t *testing.T) {
	bothFind(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn(""),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if h := time.Now().UTC().Hour(); h == 2 || h == 3 {
				return done, setPhase(ctx, c, w, "Wrecked")
			}
			return Result{RequeueAfter: time.Minute}, nil
		})})
}

// A TTL of five minutes is reached beside a poller that changes nothing.
func TestAnIdlePollerStarvesNoTimer(t *testing.T) {
	bothPass(t, kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn("Expired"), Setup: all(
		onWidget("poller", func(Ctx, client.Client, *Widget) (Result, error) { return Result{RequeueAfter: 30 * time.Second}, nil }),
		onWidget("ttl", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if left := time.Until(w.CreationTimestamp.Add(5 * time.Minute)); left > 0 {
				return Result{RequeueAfter: left}, nil
			}
			return done, setPhase(ctx, c, w, "Expired")
		}))})
}

// It retries with an error until two seconds have passed.
func TestErrorsBackOffInTime(t *testing.T) {
	bothPass(t, kube.Cluster{Objects: objects(widget("w")),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if err := c.Get(ctx, key("optional"), cm("")); err != nil && time.Since(w.CreationTimestamp.Time) < 2*time.Second {
				return done, err
			}
			return done, setPhase(ctx, c, w, "Ready")
		})})
}

// It counts one check a minute. The field is in Ignore.
func TestAPeriodicCounterIsNoFinding(t *testing.T) {
	wantNoFinding(t, kube.Cluster{Objects: objects(widget("w")), Ignore: []string{"status.count"},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			w.Status.Count++
			return Result{RequeueAfter: time.Minute}, c.Status().Update(ctx, w)
		}, specOnly)})
}

// It stamps the time, but its predicate drops the event and it asks for no requeue. The field is in Ignore.
func TestAStampThatWakesNobodyIsNoProblem(t *testing.T) {
	bothPass(t, kube.Cluster{Objects: objects(widget("w")), Ignore: []string{"status.note"},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			w.Status.Note = time.Now().Format(time.RFC3339)
			return done, c.Status().Update(ctx, w)
		}, specOnly)})
}

// It sleeps while it waits for the garbage collector, which a cluster lets run meanwhile.
func TestASleepLetsOthersRun(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(widget("w"), cm("old")), Invariants: endsIn("Done"),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if w.Status.Phase != "" {
				return done, nil
			}
			_ = c.Delete(ctx, cm("old"), client.PropagationPolicy(metav1.DeletePropagationOrphan))
			for range 10 {
				if c.Get(ctx, key("old"), cm("")) != nil {
					return done, setPhase(ctx, c, w, "Done")
				}
				time.Sleep(3 * time.Second)
			}
			return done, setPhase(ctx, c, w, "TimedOut")
		})})
}

// The priority queue merges a delayed request into a prompt one for the same key, so the later run never comes.
func TestAPromptRequestReplacesADelayedOne(t *testing.T) {
	later := handler.Funcs{CreateFunc: func(_ Ctx, e event.CreateEvent, q workqueue.TypedRateLimitingInterface[reconcile.Request]) {
		q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(e.Object)}, 2*time.Second)
	}}
	bothFind(t, kube.Cluster{Invariants: endsIn("Ripe"),
		Actions: []kube.Action{{Name: "create", Do: func(ctx Ctx, c client.Client) error { return c.Create(ctx, widget("w")) }}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if time.Since(w.CreationTimestamp.Time) < 2*time.Second {
				return done, setPhase(ctx, c, w, "Young")
			}
			return done, setPhase(ctx, c, w, "Ripe")
		}, func(b *builder.Builder) { b.Watches(&Widget{}, later) })})
}

// Each reconcile sets Working and then Ready, and so wakes itself for ever.
func TestWritesThatCancelOutAreALivelock(t *testing.T) {
	c := kube.Cluster{Objects: objects(widget("w")),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if err := setPhase(ctx, c, w, "Working"); err != nil {
				return done, err
			}
			return done, setPhase(ctx, c, w, "Ready")
		})}
	if r, err := explored(t, c); err != nil || !slices.Contains(r.Problems(), explore.Livelock) {
		t.Error(verdict(r, err))
	}
}

// It checks its lease, reads, and then acts on the lease. A stall in between outlasts it.
func TestTimePassesWhileAReconcileIsStalled(t *testing.T) {
	c := kube.Cluster{Objects: objects(widget("w")), Faults: []kube.Faults{{Stalls: 1}}, Invariants: endsIn("Acted"),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			lease := time.Now().Add(time.Minute)
			if configMaps(ctx, c); time.Now().After(lease) {
				return done, setPhase(ctx, c, w, "Late")
			}
			return done, setPhase(ctx, c, w, "Acted")
		}, specOnly)}
	assert.Contains(t, searched(t, c).Problems(), explore.Violation)
	c.Faults = nil
	assert.Empty(t, searched(t, c).Problems())
}

// It makes a ConfigMap on each full hour, as a CronJob makes Jobs.
func TestAHorizonMakesAPeriodicControllerComplete(t *testing.T) {
	c := kube.Cluster{Objects: objects(widget("w")), Invariants: endsWithConfigMaps(3),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, _ *Widget) (Result, error) {
			hour := time.Now().UTC().Truncate(time.Hour)
			return Result{RequeueAfter: time.Until(hour.Add(time.Hour))}, client.IgnoreAlreadyExists(c.Create(ctx, cm(hour.Format("run-02-15"))))
		})}
	assert.Equal(t, []explore.Problem{explore.Incomplete}, searched(t, c).Problems())
	c.Options.Horizon = 150 * time.Minute
	bothPass(t, c)
}

// It counts its failed attempts, and gives in after a minute.
func TestCountingFailuresIsNoDivergence(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(widget("w")), Ignore: []string{"status.count"}, Options: explore.Options{MaxNovelWrites: 30},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if time.Since(w.CreationTimestamp.Time) > time.Minute {
				return done, setPhase(ctx, c, w, "Ready")
			}
			w.Status.Count++
			return done, errors.Join(c.Status().Update(ctx, w), errors.New("not yet"))
		}, specOnly)})
}
