package kube

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/simulate"
)

// A Result is what the simulation and the search found.
type Result struct {
	*explore.Result
	reader  func(explore.Objects) client.Reader
	catalog *catalog
}

// Reader gives typed access to the objects of one of the result's outcomes or findings.
func (r *Result) Reader(objects explore.Objects) client.Reader { return r.reader(objects) }

// Explore simulates the cluster, and then searches it if the runs show that a search can stand
// for it. Otherwise, or if the search is too large, it simulates more, and the result is
// [explore.Sampled]. Options.MaxTime or the cancellation of ctx is no error, but makes the result
// incomplete.
//
// In a test, the runs are made by worker processes, each of which runs that test up to this call.
func Explore(ctx context.Context, cluster Cluster) (*Result, error) {
	s, err := newSimulation(ctx, &cluster)
	if err != nil {
		return nil, err
	}
	if cluster.Options.Runs < 0 {
		if why := cluster.beyondSearch(); why != "" {
			return nil, errors.New("Options.Runs is negative, but " + why)
		}
		return s.searchOnly(ctx, cluster.Options)
	}
	call := simulate.NewCall(cluster.describe())
	call.Serve(&s.System)
	result, hadWorkers, err := s.explore(ctx, call)
	if err != nil || !hadWorkers {
		call.End(nil)
		return result, err
	}
	call.End(func(t testing.TB) {
		again, _, err := s.explore(context.WithoutCancel(ctx), &simulate.Call{})
		if err == nil && slices.ContainsFunc(again.Problems(), func(p explore.Problem) bool { return !slices.Contains(result.Problems(), p) }) {
			t.Errorf("the first cluster of this loop has more problems than were reported; give each a subtest:\n%v", again)
		}
	})
	return result, nil
}

// Check explores the cluster and fails the test, with a report, unless the
// result is complete, has at most one outcome and has no findings. Problems
// named in allowed, such as [explore.Sampled], are let through.
//
// It logs its progress, and stops in time to report before go test's timeout.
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
