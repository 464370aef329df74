package kube

import (
	"context"
	"errors"
	"iter"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore"
)

// A Cluster is what to explore. Only Setup is required.
//
// Reconcilers must be deterministic and keep nothing from one reconcile to the
// next. The search runs one at a time, and checks a sample of the runs.
type Cluster struct {
	// Scheme holds the Go types. If nil, it is client-go's.
	Scheme *runtime.Scheme
	// Setup registers controllers, indexes and webhooks, as main does.
	Setup func(manager.Manager) error
	// Objects exist at the start, with their status. Put owners before what they own.
	Objects    []client.Object
	Actions    []Action
	Invariants []Invariant
	Faults     []Faults

	// Ignore lists further fields that do not make outcomes different, such as
	// "status.lastSeen" or, for one kind, "Job:status.startTime". A path runs
	// through lists without an index.
	Ignore []string
	// ClusterScoped lists the custom kinds without a manifest that have no namespace.
	ClusterScoped []client.Object
	// Manifests are YAML files, or directories of them, with
	// CustomResourceDefinitions and webhook configurations.
	Manifests []string

	Options explore.Options
}

// An Action is something a user does, once. If Do fails it stays pending, so an
// error also serves to wait for a condition.
type Action struct {
	Name string
	Do   func(context.Context, client.Client) error
	// After names an earlier action that must succeed first.
	After string
	// AtRest makes the action wait until the controllers have nothing left to do.
	// Otherwise it is tried at every point.
	AtRest bool
}

// An Invariant must hold between any two steps. Check reports a violation by returning an error.
type Invariant struct {
	Name  string
	Check func(context.Context, client.Reader) error
	// Final restricts the check to outcomes.
	Final bool
}

// A Result is what the search found.
type Result struct {
	*explore.Result
	system *system
}

// Reader gives typed access to the objects of one of the result's outcomes or findings.
func (r *Result) Reader(objects explore.Objects) client.Reader { return r.system.reader(objects) }

// Explore searches every order of the cluster's reconciles. A limit or the
// cancellation of ctx is no error, but makes the result incomplete.
func Explore(ctx context.Context, cluster Cluster) (*Result, error) {
	s, err := newSystem(ctx, &cluster)
	if err != nil {
		return nil, err
	}
	defer s.wiring.Close()
	result, err := explore.Search(ctx, s.System, cluster.Options)
	if err != nil {
		return nil, err
	}
	return &Result{result, s}, nil
}

// Check explores the cluster and fails the test, with a report, unless the
// search is complete, has at most one outcome and has no findings. Problems
// named in allowed are let through.
//
// It logs the progress of a long search, and stops in time to report before go test's timeout.
func Check(t testing.TB, cluster Cluster, allowed ...explore.Problem) *Result {
	t.Helper()
	ctx := t.Context()
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, ok := timed.Deadline(); ok {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, time.Until(deadline)*9/10, errors.New("the test was about to time out"))
			defer cancel()
		}
	}
	if cluster.Options.Progress == nil {
		cluster.Options.Progress = func(p explore.Progress) { t.Log(p) }
		if cluster.Options.ProgressInterval == 0 {
			cluster.Options.ProgressInterval = 10 * time.Second
		}
	}
	result, err := Explore(ctx, cluster)
	if err != nil {
		t.Fatal(err)
	}
	result.Require(t, allowed...)
	return result
}

// A Frame is a replayed step, with the cluster as the step left it.
type Frame struct {
	explore.Frame
	Reader client.Reader
}

// Replay takes the steps of a report's "replay:" line, one for each turn of the
// loop. A breakpoint in a reconciler is hit at each of its steps, and a logger
// in ctx gets its output. After an error the loop ends.
func Replay(ctx context.Context, cluster Cluster, steps []string) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		s, err := newSystem(ctx, &cluster)
		if err != nil {
			yield(Frame{}, err)
			return
		}
		defer s.wiring.Close()
		for frame, err := range explore.Replay(ctx, s.System, steps) {
			if !yield(Frame{frame, s.reader(frame.Objects)}, err) {
				return
			}
		}
	}
}
