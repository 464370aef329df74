package cases

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/simulate"
)

// whenAsked calls misbehave only if the user's request comes before the first reconcile.
func whenAsked(misbehave func(Ctx, client.Client)) kube.Cluster {
	return kube.Cluster{Objects: objects(widget("w")),
		Actions: []kube.Action{{Name: "ask", Do: func(ctx Ctx, c client.Client) error { return merge(ctx, c, widget("w"), `{"spec":{"asked":"yes"}}`) }}},
		Setup: onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			if w.Status.Phase == "" && w.Spec["asked"] != "" {
				misbehave(ctx, c)
			}
			return done, setPhase(ctx, c, w, "Ready")
		})}
}

func findingOf(t *testing.T, c kube.Cluster, problem explore.Problem) explore.Finding {
	t.Helper()
	r, err := explored(t, c)
	require.NoError(t, err)
	for _, f := range r.Findings {
		if f.Problem == problem {
			return f
		}
	}
	require.FailNow(t, "no finding of the kind "+string(problem), r.String())
	return explore.Finding{}
}

func beImpatient(t *testing.T) {
	old := simulate.Patience
	simulate.Patience = 3 * time.Second
	t.Cleanup(func() { simulate.Patience = old })
}

func recurse(depth *int) {
	if *depth++; *depth > 0 {
		recurse(depth)
	}
}

func spin() {
	for n := 0; n >= 0; n ^= 1 {
	}
}

func TestWhatWouldEndOrStallTheTestIsAFinding(t *testing.T) {
	for name, c := range map[string]struct {
		misbehave func(Ctx, client.Client)
		problem   explore.Problem
		message   string
	}{
		"a panic in a goroutine": {func(Ctx, client.Client) { go func() { panic("lost") }() }, explore.Fatal, "panic: lost"},
		"a fatal error":          {func(Ctx, client.Client) { new(sync.Mutex).Unlock() }, explore.Fatal, "unlock of unlocked mutex"},
		"endless recursion":      {func(Ctx, client.Client) { recurse(new(int)) }, explore.Fatal, "stack overflow"},
		"an endless loop":        {func(Ctx, client.Client) { spin() }, explore.Hang, "cases.spin"},
		"a wait for nothing":     {func(Ctx, client.Client) { <-make(chan int) }, explore.Hang, "a default/w never returns"},
		"a leak":                 {func(Ctx, client.Client) { go func() { <-make(chan int) }() }, explore.Leak, "a default/w starts a goroutine"},
		"a deadlock": {func(Ctx, client.Client) {
			var mu sync.Mutex
			for range 2 {
				mu.Lock()
			}
		}, explore.Hang, "never released"},
		"a poll that never sleeps": {func(ctx Ctx, c client.Client) {
			for c.Get(ctx, key("never"), widget("")) != nil && ctx.Err() == nil {
			}
		}, explore.Hang, "does not return"},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "an endless loop" {
				beImpatient(t)
			}
			f := findingOf(t, whenAsked(c.misbehave), c.problem)
			assert.Contains(t, f.Message, c.message)
			assert.Contains(t, f.Stack, "containment_test.go")
			assert.Contains(t, f.Schedule.String(), "user: ask")
		})
	}
}

func TestAnExitIsAFindingWithAShortestSchedule(t *testing.T) {
	f := findingOf(t, whenAsked(func(Ctx, client.Client) { os.Exit(3) }), explore.Fatal)
	assert.Contains(t, f.Message, "exit status 3")
	assert.Equal(t, []string{"start", "user: ask", "a default/w"}, f.Schedule.Names())
}

func TestAPanicInAPredicateIsAFinding(t *testing.T) {
	broken := predicate.NewPredicateFuncs(func(client.Object) bool { panic("broken") })
	f := findingOf(t, kube.Cluster{Objects: objects(widget("w")), Setup: onWidget("a", nil, func(b *builder.Builder) { b.WithEventFilter(broken) })}, explore.Panic)
	assert.Contains(t, f.Message, "broken")
	assert.Contains(t, f.Stack, "containment_test.go")
}

func TestMaxTimeEndsARunThatHangs(t *testing.T) {
	c := whenAsked(func(Ctx, client.Client) { spin() })
	c.Options.MaxTime = simulate.Patience / 10
	r, err := explored(t, c)
	require.NoError(t, err)
	assert.Contains(t, r.Problems(), explore.Incomplete)
	assert.NotContains(t, r.Problems(), explore.Hang, "it has outlasted the watchdog")
}

func TestAGoroutineOfSetupIsNoLeak(t *testing.T) {
	wantClean(t, kube.Cluster{Objects: objects(widget("w")), Setup: func(mgr manager.Manager) error {
		go func() { <-make(chan int) }()
		return becomesReady(mgr)
	}})
}

var becomesReady = onWidget("a", func(ctx Ctx, c client.Client, w *Widget) (Result, error) { return done, setPhase(ctx, c, w, "Ready") })

func locking(while func()) kube.Cluster {
	return kube.Cluster{Objects: objects(widget("w")), Invariants: endsIn("Ready"), Setup: func(mgr manager.Manager) error {
		var mu sync.Mutex
		locked := func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
			mu.Lock()
			defer mu.Unlock()
			while()
			return done, setPhase(ctx, c, w, "Ready")
		}
		return all(onWidget("a", locked), onWidget("b", locked))(mgr)
	}}
}

func TestAMutexMayBeHeldAcrossACall(t *testing.T) { wantClean(t, locking(func() {})) }

func TestAMutexHeldAcrossASleepIsALimitAndNoFinding(t *testing.T) {
	r, err := explored(t, locking(func() { time.Sleep(time.Second) }))
	require.NoError(t, err)
	assert.Empty(t, r.Findings)
	assert.Contains(t, r.Problems(), explore.Incomplete)
	assert.Contains(t, r.String(), "waits for a mutex while another sleeps")
}

func TestStateThatOutlivesSetupIsNamed(t *testing.T) {
	var installed bool
	var count int
	var turns chan bool
	for name, c := range map[string]struct {
		phase func() string
		names string
	}{
		"a flag": {func() string {
			defer func() { installed = true }()
			return map[bool]string{false: "Installed", true: "Skipped"}[installed]
		}, "Skipped"},
		"a counter": {func() string { count++; return time.Duration(count).String() }, `a default/w writes`},
		"a channel": {func() string {
			if turns == nil {
				turns = make(chan bool, 1)
			}
			turns <- true
			<-turns
			return "Ready"
		}, "TestStateThatOutlivesSetupIsNamed"},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := explored(t, kube.Cluster{Objects: objects(widget("w")), Setup: onWidget("a", func(ctx Ctx, cl client.Client, w *Widget) (Result, error) {
				if w.Status.Phase != "" {
					return done, nil
				}
				return done, setPhase(ctx, cl, w, c.phase())
			})})
			require.NoError(t, err)
			assert.Equal(t, []explore.Problem{explore.Sampled, explore.Incomplete}, r.Problems())
			require.Len(t, r.Cuts, 1)
			assert.Contains(t, r.Cuts[0], "state outlives Setup")
			assert.Contains(t, r.Cuts[0], c.names)
		})
	}
}

// Outside a test's own goroutine there are no workers.
func TestRunsInTheCallersProcessFindTheSame(t *testing.T) {
	c := whenAsked(func(ctx Ctx, c client.Client) { _ = c.Create(ctx, cm("extra")) })
	c.Manager.LeaderElectionID = "simulated"
	inWorkers, err := explored(t, c)
	require.NoError(t, err)
	var inProcess *kube.Result
	var group sync.WaitGroup
	group.Go(func() { inProcess, err = explored(t, c) })
	group.Wait()
	require.NoError(t, err)
	assert.Len(t, inWorkers.Outcomes, 2)
	assert.Equal(t, inWorkers.String(), inProcess.String())
}

func TestCancellationIsNoError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, err := kube.Explore(ctx, withWidgets(kube.Cluster{Objects: objects(widget("w")), Setup: becomesReady}))
	require.NoError(t, err)
	assert.Contains(t, r.Problems(), explore.Incomplete)
}
