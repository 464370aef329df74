package kube

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/simulate"
)

const fuzzSeeds, fuzzSeedLength = 16, 256

// Fuzz is a fuzz target whose input makes the choices of a simulated run, one byte each. An input
// fails, with a shrunk schedule, if its run has a finding, or ends otherwise than the run with no
// delay or fault. Problems named in allowed are let through.
//
//	func FuzzApp(f *testing.F) { kube.Fuzz(f, appCluster()) }
//
// Without -fuzz, go test runs a few fixed inputs and those under testdata/fuzz.
func Fuzz(f *testing.F, cluster Cluster, allowed ...explore.Problem) {
	f.Helper()
	ctx := context.WithoutCancel(f.Context())
	s, err := newSimulation(ctx, &cluster)
	if err != nil {
		f.Fatal(err)
	}
	// The fuzzer has worker processes of its own, and sees only the coverage in those.
	sampler := simulate.NewSampler(ctx, &s.System, &simulate.Call{})
	f.Cleanup(sampler.Close)
	if err := sampler.Sample(ctx, 1, 1, false); err != nil {
		f.Fatal(err)
	}
	random := rand.NewChaCha8([32]byte{})
	for range fuzzSeeds {
		input := make([]byte, fuzzSeedLength)
		_, _ = random.Read(input) // It never fails.
		f.Add(input)
	}
	allowed = append(slices.Clip(allowed), explore.Sampled)
	// passed saves building a result for an end that has been judged before.
	passed := map[string]bool{}
	f.Fuzz(func(t *testing.T, input []byte) {
		if !sampler.Unsafe() {
			sampler.KeepFirst(ctx)
			if err := sampler.Run(ctx, simulate.Job{Input: input}); err != nil {
				t.Fatal(err)
			}
		}
		if passed[sampler.Summary()] {
			return
		}
		sampler.Shrink(ctx)
		s.catalog = new(catalog)
		samples, err := s.samples(sampler)
		if err != nil {
			t.Fatal(err)
		}
		samples.Why = []string{"this is one input of the fuzzer, beside the run with no delay"}
		samples.Result().Require(t, allowed...)
		if len(passed) < 1<<16 {
			passed[sampler.Summary()] = true
		}
	})
}
