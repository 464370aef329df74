package cases

import (
	"errors"
	"fmt"
	"math/rand"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

// simulated keeps a cluster from being searched, by giving its manager an option that has no effect.
func simulated(c kube.Cluster) kube.Cluster {
	c.Manager.LeaderElectionID = "simulated"
	return c
}

func phases(t *testing.T, c kube.Cluster) (found []string) {
	t.Helper()
	r, err := explored(t, c)
	require.NoError(t, err)
	require.Empty(t, r.Findings, r)
	for _, o := range r.Outcomes {
		var w Widget
		require.NoError(t, r.Reader(o.Objects).Get(t.Context(), key("w"), &w))
		found = append(found, w.Status.Phase)
	}
	slices.Sort(found)
	return found
}

// once sets the phase at the first reconcile that gets through.
func once(phase func(Ctx, client.Client) string, options ...option) Setup {
	return onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
		if w.Status.Phase != "" {
			return done, nil
		}
		return done, setPhase(ctx, c, w, phase(ctx, c))
	}, options...)
}

func TestTheManagersOptionsApply(t *testing.T) {
	selecting := cache.Options{ByObject: map[client.Object]cache.ByObject{cm(""): {Label: labels.SelectorFromSet(labels.Set{"ours": "yes"})}}}
	for name, c := range map[string]struct {
		options manager.Options
		want    string
	}{
		"a selector": {manager.Options{Cache: selecting}, "missing"},
		"DisableFor": {manager.Options{Cache: selecting, Client: client.Options{Cache: &client.CacheOptions{DisableFor: objects(cm(""))}}}, "data: x"},
		"namespaces": {manager.Options{Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{cm(""): {Namespaces: map[string]cache.Config{"other": {}}}}}}, "missing"},
		"a transform": {manager.Options{Cache: cache.Options{DefaultTransform: func(o any) (any, error) {
			if stripped, ok := o.(*corev1.ConfigMap); ok {
				stripped.Data = nil
			}
			return o, nil
		}}}, "data: "},
	} {
		t.Run(name, func(t *testing.T) {
			theirs := &corev1.ConfigMap{ObjectMeta: named("theirs"), Data: map[string]string{"k": "x"}}
			assert.Equal(t, []string{c.want}, phases(t, kube.Cluster{Manager: c.options, Objects: objects(widget("w"), theirs),
				Setup: once(func(ctx Ctx, c client.Client) string {
					got := cm("")
					if c.Get(ctx, key("theirs"), got) != nil {
						return "missing"
					}
					return "data: " + got.Data["k"]
				})}))
		})
	}
}

func TestACoinIsTossedBothWays(t *testing.T) {
	assert.Equal(t, []string{"0", "1"}, phases(t, kube.Cluster{Objects: objects(widget("w")),
		Setup: once(func(Ctx, client.Client) string { return fmt.Sprint(rand.Intn(2)) })}))
}

func TestTheQueueMayBeThePlainOne(t *testing.T) {
	plain := false
	assert.Equal(t, []string{"Ready"}, phases(t, simulated(kube.Cluster{Objects: objects(widget("w"), widget("x")), Faults: []kube.Faults{{APIErrors: 1}},
		Setup: once(func(Ctx, client.Client) string { return "Ready" }, func(b *builder.Builder) { b.WithOptions(controller.Options{UsePriorityQueue: &plain}) })})))
}

func TestOnlyAStallTakesMoreThanASecondOrSo(t *testing.T) {
	c := simulated(kube.Cluster{Objects: objects(widget("w")), Setup: once(func(Ctx, client.Client) string {
		return fmt.Sprint("late: ", time.Now().UTC().Minute() > 0)
	})})
	assert.Equal(t, []string{"late: false"}, phases(t, c))
	c.Faults = []kube.Faults{{Stalls: 1}}
	assert.Equal(t, []string{"late: false", "late: true"}, phases(t, c))
}

func TestACrashLosesMemoryButNotAnOutsideService(t *testing.T) {
	const cloud = kube.Service("a cloud")
	c := kube.Cluster{Objects: objects(widget("w")), Setup: func(mgr manager.Manager) error {
		ordered := false
		return once(func(ctx Ctx, c client.Client) string {
			disks, _ := cloud.List(ctx, c)
			if !ordered {
				ordered = cloud.Create(ctx, c, fmt.Sprint("disks/", len(disks)), "100%") == nil
			}
			return "Ready"
		})(mgr)
	}}
	c.Faults = []kube.Faults{{Crashes: 1}}
	r, err := explored(t, c)
	require.NoError(t, err)
	var found []map[string]string
	for _, o := range r.Outcomes {
		disks, err := cloud.List(t.Context(), r.Reader(o.Objects))
		require.NoError(t, err)
		found = append(found, disks)
	}
	assert.Equal(t, []map[string]string{{"disks/0": "100%"}, {"disks/0": "100%", "disks/1": "100%"}}, found)
}

// createsTwice makes a second child if it does not hear that the first was made.
func createsTwice() kube.Cluster {
	return simulated(kube.Cluster{Objects: objects(widget("w"), widget("bystander")), Faults: []kube.Faults{{APIErrors: 1, Crashes: 1, Stalls: 1}},
		Invariants: []kube.Invariant{{Name: "one child", Check: func(ctx Ctx, r client.Reader) error {
			if len(configMaps(ctx, r)) > 1 {
				return errors.New("there are two")
			}
			return nil
		}}},
		Setup: func(mgr manager.Manager) error {
			return onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
				for w.Name == "w" && len(configMaps(ctx, mgr.GetAPIReader())) == 0 {
					for c.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: ns, GenerateName: "child-"}}) != nil && ctx.Err() == nil {
					}
				}
				return done, setPhase(ctx, c, w, "Ready")
			})(mgr)
		}})
}

func TestAFindingIsShrunkAndReplays(t *testing.T) {
	f := findingOf(t, createsTwice(), explore.Violation)
	steps := f.Schedule.Names()
	assert.Regexp(t, `^a default/w \[call \d (fails|takes effect and times out)\]$`, steps[len(steps)-1])
	assert.LessOrEqual(t, len(steps), 3, steps)

	var last kube.Frame
	for frame, err := range kube.Replay(t.Context(), withWidgets(createsTwice()), steps) {
		require.NoError(t, err)
		last = frame
	}
	assert.Len(t, configMaps(t.Context(), last.Reader), 2)
	assert.Equal(t, f.Objects, last.Objects)
}

func TestReplayNamesAStepThatCannotRun(t *testing.T) {
	var errs []error
	for _, err := range kube.Replay(t.Context(), withWidgets(createsTwice()), []string{"start", "b default/w"}) {
		errs = append(errs, err)
	}
	require.Len(t, errs, 2)
	assert.NoError(t, errs[0])
	assert.ErrorContains(t, errs[1], `step 2: "b default/w" cannot run here; possible are ["a default/bystander"`)
}

func TestAnInvariantOverAWriteKnowsWhoWrote(t *testing.T) {
	keeps := func(who string) kube.Cluster {
		return simulated(kube.Cluster{Objects: objects(widget("w"), cm("data"), cm("theirs")),
			Actions: []kube.Action{{Name: "tidy", Do: func(ctx Ctx, c client.Client) error { return c.Delete(ctx, cm("theirs")) }}},
			Invariants: []kube.Invariant{{Name: "nothing is deleted", CheckWrite: func(w kube.Write) error {
				if old, ok := w.Old.(*corev1.ConfigMap); ok && w.New == nil && w.By == who {
					return errors.New(old.Name)
				}
				return nil
			}}},
			Setup: once(func(ctx Ctx, c client.Client) string { _ = c.Delete(ctx, cm("data")); return "Ready" })})
	}
	assert.Equal(t, "nothing is deleted: data", findingOf(t, keeps("a"), explore.Violation).Message)
	assert.Equal(t, "nothing is deleted: theirs", findingOf(t, keeps("user"), explore.Violation).Message)
	wantClean(t, keeps("garbage collector"))
}

// mirror is plain client-go. It keeps a Secret for each ConfigMap, and may ignore tombstones.
func mirror(tombstones bool) kube.Program {
	return func(ctx Ctx, config *rest.Config) error {
		clients, err := kubernetes.NewForConfig(config)
		if err != nil {
			return err
		}
		secrets, factory := clients.CoreV1().Secrets(ns), informers.NewSharedInformerFactory(clients, 0)
		retry := func(call func() error) {
			for client.IgnoreNotFound(client.IgnoreAlreadyExists(call())) != nil && ctx.Err() == nil {
				time.Sleep(time.Second)
			}
		}
		_, err = factory.Core().V1().ConfigMaps().Informer().AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc: func(o any) {
				retry(func() error {
					_, err := secrets.Create(ctx, &corev1.Secret{ObjectMeta: named(o.(*corev1.ConfigMap).Name)}, metav1.CreateOptions{})
					return err
				})
			},
			DeleteFunc: func(o any) {
				if tombstone, ok := o.(toolscache.DeletedFinalStateUnknown); ok && tombstones {
					o = tombstone.Obj
				}
				if gone, ok := o.(*corev1.ConfigMap); ok {
					retry(func() error { return secrets.Delete(ctx, gone.Name, metav1.DeleteOptions{}) })
				}
			},
		})
		factory.Start(ctx.Done())
		<-ctx.Done()
		return err
	}
}

func TestAProgramThatIgnoresTombstonesIsFound(t *testing.T) {
	cluster := func(tombstones bool) kube.Cluster {
		return kube.Cluster{Objects: objects(cm("c")), Programs: map[string]kube.Program{"mirror": mirror(tombstones)},
			Faults: []kube.Faults{{APIErrors: 1}}, Options: explore.Options{Runs: 300},
			Actions: []kube.Action{{Name: "delete", AtRest: true, Do: func(ctx Ctx, c client.Client) error { return c.Delete(ctx, cm("c")) }}}}
	}
	wantClean(t, cluster(true))
	r, err := explored(t, cluster(false))
	require.NoError(t, err)
	require.Len(t, r.Outcomes, 2, r)
	assert.Contains(t, r.String(), "mirror: create Secret default/c")
	assert.Contains(t, r.String(), "the ConfigMap cache of mirror loses its watch")
}

func TestAProgramThatKeepsExitingIsAFinding(t *testing.T) {
	f := findingOf(t, kube.Cluster{Programs: map[string]kube.Program{"p": func(Ctx, *rest.Config) error {
		time.Sleep(time.Second)
		return errors.New("no licence")
	}}}, explore.Fatal)
	assert.Equal(t, "p exits again and again: no licence", f.Message)
}

func TestARunFindsDeadEnds(t *testing.T) {
	reconciling := func(body func(Ctx, client.Client, *Widget) error) kube.Cluster {
		return simulated(kube.Cluster{Objects: objects(widget("w")),
			Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) { return done, body(ctx, c, w) })})
	}
	growing := reconciling(func(ctx Ctx, c client.Client, w *Widget) error { w.Status.Count++; return c.Status().Update(ctx, w) })
	growing.Options.MaxNovelWrites = 20
	terminating := reconciling(func(ctx Ctx, c client.Client, w *Widget) error { return c.Delete(ctx, w) })
	terminating.Objects[0].SetFinalizers([]string{"test.example/nobody"})
	for problem, c := range map[explore.Problem]kube.Cluster{
		explore.Stuck:       reconciling(func(Ctx, client.Client, *Widget) error { return errors.New("no") }),
		explore.GaveUp:      reconciling(func(Ctx, client.Client, *Widget) error { return reconcile.TerminalError(errors.New("no")) }),
		explore.Panic:       reconciling(func(Ctx, client.Client, *Widget) error { panic("no") }),
		explore.Divergence:  growing,
		explore.Terminating: terminating,
		explore.Livelock: reconciling(func(ctx Ctx, c client.Client, w *Widget) error {
			return errors.Join(setPhase(ctx, c, w, "Working"), setPhase(ctx, c, w, "Ready"))
		}),
	} {
		t.Run(string(problem), func(t *testing.T) { assert.Contains(t, findingOf(t, c, problem).Message, "default/w") })
	}
}

func TestTimeIsBoundedByTheHorizon(t *testing.T) {
	hourly := simulated(kube.Cluster{Objects: objects(widget("w")),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			return Result{RequeueAfter: time.Hour}, setPhase(ctx, c, w, fmt.Sprint(int(time.Since(w.CreationTimestamp.Time).Hours())))
		})})
	r, err := explored(t, hourly)
	require.NoError(t, err)
	assert.Contains(t, r.Problems(), explore.Incomplete)
	hourly.Options.Horizon = 150 * time.Minute
	assert.Equal(t, []string{"2"}, phases(t, hourly))
}

func TestATimerOfDaysFires(t *testing.T) {
	assert.Equal(t, []string{"Expired"}, phases(t, simulated(kube.Cluster{Objects: objects(widget("w")),
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if left := time.Until(w.CreationTimestamp.AddDate(0, 0, 2)); left > 0 {
				return Result{RequeueAfter: left}, nil
			}
			return done, setPhase(ctx, c, w, "Expired")
		})})))
}

func TestWhatCannotBeSimulatedIsAnError(t *testing.T) {
	idle := func(ctx Ctx, _ *rest.Config) error { <-ctx.Done(); return nil }
	for message, c := range map[string]kube.Cluster{
		"setting up the controllers: no": {Setup: func(manager.Manager) error { return errors.New("no") }},
		"registered no controller":       {Setup: all()},
		`the controllers are ["a"]`:      {Setup: becomesReady, Faults: []kube.Faults{{Controller: "b"}}},
		"a fault budget is negative":     {Setup: becomesReady, Faults: []kube.Faults{{Stalls: -1}}},
		`a name of its own for "a"`:      {Setup: becomesReady, Programs: map[string]kube.Program{"a": idle}},
		`Programs["p"] is nil`:           {Programs: map[string]kube.Program{"p": nil}},
		"p does not start: no":           {Programs: map[string]kube.Program{"p": func(Ctx, *rest.Config) error { return errors.New("no") }}},
		"Cluster.Objects[1]":             {Setup: becomesReady, Objects: objects(widget("w"), widget("w"))},
		"Options.Runs is negative":       {Programs: map[string]kube.Program{"p": idle}, Options: explore.Options{Runs: -1}},
	} {
		t.Run(message, func(t *testing.T) {
			_, err := explored(t, c)
			assert.ErrorContains(t, err, message)
		})
	}
}
