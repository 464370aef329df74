package kube

import (
	"context"
	"iter"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/simulate"
)

// A Frame is a replayed step, with the cluster as the step left it.
type Frame struct {
	explore.Frame
	Reader client.Reader
}

// Replay takes the steps of a report's "replay:" line in this process, and gives a frame for each.
// A breakpoint in a reconciler is hit at each of its steps, and a logger in ctx gets its output.
// After an error the loop ends.
//
// A search's step runs in its own turn of the loop. A simulated schedule runs before the first.
func Replay(ctx context.Context, cluster Cluster, steps []string) iter.Seq2[Frame, error] {
	if simulate.IsSimulated(steps) {
		return replayRun(ctx, &cluster, steps)
	}
	s, err := newSimulation(ctx, &cluster)
	if err != nil {
		return func(yield func(Frame, error) bool) { yield(Frame{}, err) }
	}
	return s.replaySearch(ctx, steps)
}

func (s *simulation) replaySearch(ctx context.Context, steps []string) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		sys, err := newSystem(ctx, s.Server, s.cluster)
		if err != nil {
			yield(Frame{}, err)
			return
		}
		defer sys.wiring.Close()
		for frame, err := range explore.Replay(ctx, sys.System, steps) {
			if !yield(Frame{frame, sys.reader(frame.Objects)}, err) {
				return
			}
		}
	}
}

func replayRun(ctx context.Context, cluster *Cluster, steps []string) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		s, err := newSimulation(ctx, cluster)
		if err != nil {
			yield(Frame{}, err)
			return
		}
		trace, stopped := simulate.Replay(ctx, &s.System, steps)
		h, err := s.history(trace)
		if err != nil {
			yield(Frame{}, err)
			return
		}
		for i, step := range h.steps {
			objects := h.after(i + 1)
			if !yield(Frame{explore.Frame{Step: step, Objects: objects}, s.reader(objects)}, nil) {
				return
			}
		}
		if stopped != nil {
			yield(Frame{}, stopped)
		}
	}
}
