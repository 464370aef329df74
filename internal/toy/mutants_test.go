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
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/verify"
)

var mutated = flag.Uint64("mutated", 40, "of how many random programs to mutate the results")

func TestNoWrongMutantIsProved(t *testing.T) {
	t.Parallel()
	solver := smt.NewSolver(smt.Options{})
	defer solver.Close()
	ran, wrong, verdicts := 0, map[string]int{}, map[smt.Verdict]int{}
	for seed := range shortened(*mutated) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			ran++
			program, random := toy.Generate(seed, mostNodes), rand.New(rand.NewPCG(seed, 2))
			options := verify.Options{Solver: solver, Definition: program.Definition}
			for _, right := range rightResults(t, program.Proof, options) {
				for _, kind := range slices.Sorted(maps.Keys(mutations)) {
					if p, fault := wrongMutant(right.after, mutations[kind], random, audit(program, right.after)); p != nil {
						result, err := verify.Equivalent(t.Context(), right.before, p, options)
						require.NoError(t, err)
						wrong[kind]++
						verdicts[result.Verdict]++
						assert.NotEqual(t, smt.Proved, result.Verdict, "a wrong %s in %s: %v%s%s", kind, sketch.Shape(p.Graph), fault, keepAside(t, right.before), keepAside(t, p))
					}
				}
			}
		})
	}
	t.Log(wrong, verdicts)
	assert.GreaterOrEqual(t, verdicts[smt.Refuted]+verdicts[smt.Undecided], 25*ran, "forty programs must give a thousand mutants")
	for kind := range mutations {
		least := ran * 3 / 2
		if kind == "renaming" { // few provers have the habit
			least = ran / 10
		}
		assert.GreaterOrEqual(t, wrong[kind], least, "too few mutants had a wrong %s", kind)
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

// audit has the interpreter judge a mutant, and its leaves judge its status.
func audit(program *toy.Program, right *proof.Proof) func(*proof.Proof) error {
	return func(p *proof.Proof) error {
		// A part that is undefined in an idle case does not change what a node means.
		if err := program.Audit(p, inputs); err != nil && !errors.Is(err, toy.ErrUndefined) {
			return err
		}
		if p.Status() != right.Status() {
			return fmt.Errorf("its status is %v", p.Status())
		}
		return nil
	}
}

// wrongMutant returns a well-formed mutant with its fault, unless it finds none soon.
func wrongMutant(right *proof.Proof, mutation func(*mutator), random *rand.Rand, judge func(*proof.Proof) error) (*proof.Proof, error) {
	const mostTries, mostAudits = 200, 4
	for tries, audits := 0, 0; tries < mostTries && audits < mostAudits; tries++ {
		p := mutant(right, pick(random, right.Graph.IDs()...), mutation, random)
		if p == nil || p.Validate() != nil {
			continue
		}
		audits++
		if err := judge(p); err != nil {
			return p, err
		}
	}
	return nil, nil
}

func TestRenamingAnExistentialIsNoDifference(t *testing.T) {
	t.Parallel()
	solver := smt.NewSolver(smt.Options{})
	defer solver.Close()
	renamed := 0
	for seed := range shortened(*programs) {
		program := toy.Generate(seed, mostNodes)
		if p := renaming(program.Proof, "?H1", "?OTHER"); p != nil {
			renamed++
			require.NoError(t, program.Audit(p, inputs), "seed %d", seed)
			result, err := verify.Equivalent(t.Context(), program.Proof, p, verify.Options{Solver: solver, Definition: program.Definition})
			require.NoError(t, err)
			assert.Equal(t, smt.Proved, result.Verdict, "seed %d: %v%s%s", seed, result, keepAside(t, program.Proof), keepAside(t, p))
		}
	}
	assert.GreaterOrEqual(t, renamed, int(shortened(*programs)/10))
}

// renaming returns a proof with another name for a variable, or nil if it has no such variable.
func renaming(p *proof.Proof, old, name string) *proof.Proof {
	g := p.Graph.Clone()
	if _, ok := g.VariableSorts()[old]; !ok {
		return nil
	}
	rename := term.BottomUp(func(t *term.Term) *term.Term {
		if t.Kind() == term.KVariable && t.Name() == old {
			return term.Var(name, t.Sort())
		}
		return t
	})
	for _, id := range g.IDs() {
		node, successor := *g.Node(id), mapSuccessor(g.Successor(id), rename)
		node.CTerm = node.Map(rename)
		g.Put(node)
		g.Link(id, successor)
		for _, subst := range substitutions(successor) {
			if value := subst[old]; value != nil {
				subst[name] = value
				delete(subst, old)
			}
		}
	}
	return p.WithGraph(g)
}
