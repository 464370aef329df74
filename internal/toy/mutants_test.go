package toy_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/toy"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/verify"
)

var mutated = flag.Uint64("mutated", 40, "of how many random programs to mutate the results")

func TestNoWrongMutantIsProved(t *testing.T) {
	t.Parallel()
	solver := smt.NewSolver(smt.Options{})
	defer solver.Close()
	count, options := *mutated, verify.Options{Solver: solver}
	if testing.Short() {
		count /= 5
	}
	ran, wrong, verdicts := 0, map[string]int{}, map[smt.Verdict]int{}
	for seed := range count {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			ran++
			program, random := toy.Generate(seed, mostNodes), rand.New(rand.NewPCG(seed, 2))
			for _, right := range rightResults(t, program.Proof, options) {
				for _, kind := range slices.Sorted(maps.Keys(mutations)) {
					if p, fault := wrongMutant(program, right.after, mutations[kind], random); p != nil {
						result, err := verify.Equivalent(t.Context(), right.before, p, options)
						require.NoError(t, err)
						wrong[kind]++
						verdicts[result.Verdict]++
						assert.NotEqual(t, smt.Proved, result.Verdict, "a wrong %s in %s: %v", kind, sketch.Shape(p.Graph), fault)
					}
				}
			}
		})
	}
	t.Log(wrong, verdicts)
	assert.GreaterOrEqual(t, verdicts[smt.Refuted]+verdicts[smt.Undecided], 25*ran, "forty programs must give a thousand mutants")
	for kind := range mutations {
		assert.GreaterOrEqual(t, wrong[kind], ran*3/2, "too few mutants had a wrong %s", kind)
	}
	assert.Greater(t, verdicts[smt.Refuted], 2*verdicts[smt.Undecided], "most faults are shown, and not just suspected")
}

type change struct{ before, after *proof.Proof }

func rightResults(t *testing.T, p *proof.Proof, options verify.Options) []change {
	minimized, err := minimize.Run(t.Context(), p, minimize.Options{Options: options})
	require.NoError(t, err)
	results := []change{{p, minimized.Proof}}
	for _, variant := range []pushdown.Options{
		{}, {Mergeable: always, Implications: true}, {Mergeable: always, KeepSplits: true}, {Mergeable: always, NoMinimize: true},
	} {
		variant.Options, variant.MergeOpen = options, true
		merged, err := pushdown.Run(t.Context(), p, variant)
		require.NoError(t, err)
		if merged.After.MergedEdges > 0 {
			results = append(results, change{p, merged.Proof})
		}
	}
	if merged := results[len(results)-1].after; merged != minimized.Proof {
		expanded, err := pushdown.Expand(t.Context(), merged, options)
		require.NoError(t, err)
		results = append(results, change{merged, expanded.Proof})
	}
	return results
}

// wrongMutant returns a well-formed mutant with its fault, unless it finds none soon.
// The interpreter is the judge, and for the proof's status, its leaves.
func wrongMutant(program *toy.Program, right *proof.Proof, mutation func(*mutator), random *rand.Rand) (*proof.Proof, error) {
	const mostTries, mostAudits = 200, 4
	for tries, audits := 0, 0; tries < mostTries && audits < mostAudits; tries++ {
		p := mutant(right, pick(random, right.Graph.IDs()...), mutation, random)
		if p == nil || p.Validate() != nil {
			continue
		}
		audits++
		// A part that is undefined in an idle case does not change what a node means.
		if err := program.Audit(p, inputs); err != nil && !errors.Is(err, toy.ErrUndefined) {
			return p, err
		}
		if p.Status() != right.Status() {
			return p, fmt.Errorf("its status is %v", p.Status())
		}
	}
	return nil, nil
}
