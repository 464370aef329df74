package kube

import (
	"context"
	"errors"
	"iter"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore"
)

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
