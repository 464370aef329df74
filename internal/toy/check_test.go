package toy_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/toy"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/verify"
)

// habit matches what check rightly says of this prover, which has no solver and lets arms overlap.
var habit = regexp.MustCompile(`overlap|vacuous`)

func TestCheckNeitherAccusesNorExcuses(t *testing.T) {
	t.Parallel()
	solver := smt.NewSolver(smt.Options{})
	defer solver.Close()
	count, ran, wrong := shortened(2**mutated), 0, map[string]int{}
	for seed := range count {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			program, random := toy.Generate(seed, mostNodes), rand.New(rand.NewPCG(seed, 3))
			check := func(p *proof.Proof) *verify.Result {
				result, err := verify.Check(t.Context(), p, verify.Options{Solver: solver, Definition: program.Definition})
				require.NoError(t, err)
				return result
			}
			own := check(program.Proof)
			for _, finding := range own.Findings {
				if finding.Verdict == smt.Refuted {
					assert.Regexp(t, habit, finding.Message, "a false alarm at node %d", finding.Node)
				}
			}
			if ran++; own.Verdict != smt.Proved {
				return
			}
			for _, kind := range []string{"binding", "branch", "cell", "condition", "constraint", "cover", "sort"} {
				for range 3 {
					if p, fault := wrongMutant(program.Proof, mutations[kind], random, func(p *proof.Proof) error { return program.AuditArrows(p, inputs) }); p != nil {
						wrong[kind]++
						result := check(p)
						assert.NotEqual(t, smt.Proved, result.Verdict, "a wrong %s in %s: %v\n%v%s", kind, sketch.Shape(p.Graph), fault, result, keepAside(t, p))
					}
				}
			}
		})
	}
	t.Log(wrong)
	if ran >= 40 {
		assert.Len(t, wrong, 7)
		for kind, n := range wrong {
			assert.GreaterOrEqual(t, n, ran/8, "too few mutants had a wrong %s", kind)
		}
	}
}
