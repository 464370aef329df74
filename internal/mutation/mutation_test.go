//go:build mutation

package mutation_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/mutation"
	"github.com/kcfgtool/kcfgtool/internal/toy"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

var (
	programs = flag.Uint64("programs", 120, "how many random programs to transform")
	tries    = flag.Int("tries", 6, "on how many of the jobs that reach it to try each mutant")
	only     = flag.String("only", "", "try only the mutants whose place or code matches this `regexp`")
	keep     = flag.String("keep", "", "an existing `folder` for the graphs of each wrong result")
)

// job is one transformation of one program's proof.
type job struct {
	name    string
	program *toy.Program
	run     func(context.Context) (*transform.Result, error)
}

// outcome is what came of a mutant. Of its tries, the greatest counts.
type outcome int

const (
	unreached outcome = iota
	harmless          // each result was right
	crashed           // it panicked, or did not end
	refused           // verify held a step back, or refused the whole result
	proved            // verify proved a wrong result
)

func (o outcome) String() string {
	return [...]string{"unreached", "harmless", "crashed", "refused", "PROVED THOUGH WRONG"}[o]
}

func TestVerifyRefusesWhatABrokenRuleMakes(t *testing.T) {
	if mutation.Mutants == nil {
		again := exec.CommandContext(t.Context(), "go", "test", "-overlay", writeOverlay(t), "-tags", "mutation", "-vet=off", "-count=1", "-timeout=0", "-v", ".",
			fmt.Sprint("-programs=", *programs), fmt.Sprint("-tries=", *tries), "-only="+*only, "-keep="+*keep)
		again.Stdout, again.Stderr = os.Stdout, os.Stderr
		require.NoError(t, again.Run())
		return
	}
	solver := smt.NewSolver(smt.Options{})
	defer solver.Close()
	reaching := map[int][]job{}
	for seed := range *programs {
		for _, j := range jobsOf(t, seed, solver) {
			clear(mutation.Reached)
			if got, err := j.try(t.Context(), mutation.None); got != harmless {
				require.Equal(t, refused, got, "%s, with no mutant: %v", j.name, err)
				continue
			}
			for mutant := range mutation.Reached {
				reaching[mutant] = append(reaching[mutant], j)
			}
		}
	}
	counts, total := map[string]map[outcome]int{}, map[outcome]int{}
	for mutant, name := range mutation.Mutants {
		if !regexp.MustCompile(*only).MatchString(name) {
			continue
		}
		jobs, worst := reaching[mutant], unreached
		for i := range min(*tries, len(jobs)) {
			j := jobs[(mutant+i*len(jobs)/min(*tries, len(jobs)))%len(jobs)]
			got, err := j.try(t.Context(), mutant)
			assert.NotEqual(t, proved, got, "mutant %d, %s\n%s: %v", mutant, name, j.name, err)
			worst = max(worst, got)
		}
		file, _, _ := strings.Cut(name, ":")
		if counts[file] == nil {
			counts[file] = map[outcome]int{}
		}
		counts[file][worst]++
		total[worst]++
	}
	for _, file := range slices.Sorted(maps.Keys(counts)) {
		t.Log(file, counts[file])
	}
	t.Log("all", total)
	if *only == "" {
		assert.Greater(t, total[refused], len(mutation.Mutants)/8, "too few mutants broke anything")
		assert.Less(t, total[unreached], len(mutation.Mutants)/4, "the programs reach too little")
	}
}

func jobsOf(t *testing.T, seed uint64, solver *smt.Solver) []job {
	program := toy.Generate(seed, 22)
	options := verify.Options{Solver: solver, Definition: program.Definition}
	pushing := func(p *proof.Proof, o pushdown.Options) func(context.Context) (*transform.Result, error) {
		o.Options = options
		return func(ctx context.Context) (*transform.Result, error) { return pushdown.Run(ctx, p, o) }
	}
	name := func(job string) string { return fmt.Sprint(job, ", seed ", seed) }
	everything := pushdown.Options{Mergeable: func(_, _ term.CTerm) bool { return true }, MergeOpen: true}
	varied := everything
	varied.Implications, varied.NoMinimize, varied.KeepSplits = seed%2 == 0, seed%3 == 0, seed%5 == 0
	mutation.Active, mutation.Budget = mutation.None, budget
	merged, err := pushing(program.Proof, varied)(t.Context())
	require.NoError(t, err)
	return []job{
		{name("minimize"), program, func(ctx context.Context) (*transform.Result, error) {
			return minimize.Run(ctx, program.Proof, minimize.Options{Options: options})
		}},
		{name("pushdown"), program, pushing(program.Proof, pushdown.Options{})},
		{name("pushdown of everything"), program, pushing(program.Proof, varied)},
		{name("a second pushdown"), program, pushing(merged.Proof, everything)},
		{name("expand"), program, func(ctx context.Context) (*transform.Result, error) {
			return pushdown.Expand(ctx, merged.Proof, options)
		}},
	}
}

// budget is far above what a job needs.
const budget = 200_000

// try runs a job with a mutant, and has the interpreter judge the result that verify let through.
func (j job) try(ctx context.Context, mutant int) (got outcome, err error) {
	result, err := j.runWith(ctx, mutant)
	switch {
	case errors.Is(err, errPanic), err == nil && result == nil:
		return crashed, err
	case err != nil:
		return refused, err
	}
	if err := j.program.Audit(result.Proof, 16); err != nil {
		return proved, errors.Join(err, save(j.name+", before", j.program.Proof), save(fmt.Sprint(j.name, ", mutant ", mutant), result.Proof))
	}
	if before, after := j.program.Proof.Status(), result.Proof.Status(); before != after {
		return proved, fmt.Errorf("the status went from %v to %v", before, after)
	}
	for _, apart := range result.Apart {
		if strings.HasPrefix(apart.Reason, "a step was left out") {
			return refused, nil
		}
	}
	return harmless, nil
}

func save(name string, p *proof.Proof) error {
	text, err := p.Graph.MarshalJSON()
	if err != nil || *keep == "" {
		return err
	}
	return os.WriteFile(filepath.Join(*keep, strings.NewReplacer(", ", "-", " ", "-").Replace(name)+".json"), text, 0o666)
}

var errPanic = errors.New("panic")

func (j job) runWith(ctx context.Context, mutant int) (result *transform.Result, err error) {
	mutation.Active, mutation.Budget = mutant, budget
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	return j.run(ctx)
}
