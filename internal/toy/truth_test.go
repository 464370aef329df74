package toy_test

import (
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/internal/toy"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

var programs = flag.Uint64("programs", 100, "how many random programs to try")

const (
	mostNodes = 22
	inputs    = 16
)

// shortened returns how many programs to try.
func shortened(count uint64) uint64 {
	if testing.Short() {
		return count / 5
	}
	return count
}

var aside = flag.String("keep", "", "a `folder` in which to keep the graph of each failure")

// keepAside returns a text that, if it is printed, saves a graph and names its file.
func keepAside(t *testing.T, p *proof.Proof) fmt.Stringer { return keeper{t, p} }

type keeper struct {
	*testing.T
	*proof.Proof
}

func (k keeper) String() string {
	if *aside == "" {
		return ""
	}
	text, err := k.Graph.MarshalJSON()
	require.NoError(k, err)
	path := filepath.Join(*aside, fmt.Sprintf("%s-%x.json", k.Name(), crc32.ChecksumIEEE(text)))
	testenv.Write(k, path, string(text))
	return "\n" + path
}

// trial transforms the proof of one program, and counts the features that it meets.
type trial struct {
	*testing.T
	*toy.Program
	options verify.Options
	seen    map[string]int
	// isInDoubt is set once a step was left out, or a right result was undecided.
	isInDoubt bool
}

func TestTransformationsAgreeWithTheInterpreter(t *testing.T) {
	t.Parallel()
	solver := smt.NewSolver(smt.Options{})
	defer solver.Close()
	ran, inDoubt, seen := 0, 0, map[string]int{}
	for seed := range shortened(*programs) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			ran++
			program := toy.Generate(seed, mostNodes)
			one := &trial{T: t, Program: program, options: verify.Options{Solver: solver, Definition: program.Definition}, seen: seen}
			if one.run(rand.New(rand.NewPCG(seed, 1))); one.isInDoubt {
				inDoubt++
			}
		})
	}
	t.Log(seen)
	// Expanding a merge over a name that comes back may be held back.
	assert.LessOrEqual(t, inDoubt, ran/200, "too many programs had a result that verify could not decide")
	for feature := range features {
		if ran >= 100 {
			assert.GreaterOrEqual(t, seen[feature], 3, "too few graphs had %s", feature)
		}
	}
	assert.GreaterOrEqual(t, seen["a merged edge"], ran/2)
}

func always(_, _ term.CTerm) bool { return true }

func (t *trial) run(random *rand.Rand) {
	require.NoError(t, t.Audit(t.Proof, inputs), "the prover's own graph")
	t.checkRules("the prover's own graph", t.Proof)
	t.count(t.Proof)
	t.check("minimize", t.Proof, func(ctx context.Context) (*transform.Result, error) {
		return minimize.Run(ctx, t.Proof, minimize.Options{Options: t.options})
	})
	salt := random.Uint64()
	sometimes := func(a, b term.CTerm) bool { return (a.Config.Hash()^b.Config.Hash()^salt)%3 > 0 }
	for _, variant := range []struct {
		name    string
		options pushdown.Options
	}{
		{"default", pushdown.Options{}},
		{"keep splits", pushdown.Options{KeepSplits: true}},
		{"no minimize", pushdown.Options{NoMinimize: true}},
		{"always", pushdown.Options{Mergeable: always, MergeOpen: true}},
		{"implications", pushdown.Options{Mergeable: always, MergeOpen: true, Implications: true, NoMinimize: salt%2 == 1}},
		{"always, no minimize", pushdown.Options{Mergeable: always, MergeOpen: true, NoMinimize: true}},
		{"sometimes", pushdown.Options{Mergeable: sometimes, NoMinimize: salt%2 == 0, KeepSplits: salt%3 == 0}},
	} {
		name, merged := variant.name, t.pushdown(variant.name, t.Proof, variant.options)
		if merged.Graph.Size().MergedEdges == 0 {
			continue
		}
		if random.IntN(2) == 0 {
			name += ", saved by pyk"
			merged = t.resave(name, merged, random)
		}
		t.expand(name+", expanded", merged)
		if random.IntN(2) == 0 {
			variant.options = pushdown.Options{Mergeable: always, MergeOpen: true, NoMinimize: random.IntN(2) == 0, Implications: random.IntN(4) == 0}
		}
		t.expand(name+", twice, expanded", t.pushdown(name+", twice", merged, variant.options))
	}
}

func (t *trial) pushdown(name string, p *proof.Proof, options pushdown.Options) *proof.Proof {
	options.Options = t.options
	return t.check(name, p, func(ctx context.Context) (*transform.Result, error) { return pushdown.Run(ctx, p, options) })
}

func (t *trial) expand(name string, p *proof.Proof) {
	expanded := t.check(name, p, func(ctx context.Context) (*transform.Result, error) { return pushdown.Expand(ctx, p, t.options) })
	if expanded.Graph.Size().MergedEdges > 0 {
		t.doubt(name, "merged edges are left")
	}
}

// doubt notes an outcome that is safe, but short of the best.
func (t *trial) doubt(name string, what any) {
	t.Logf("in doubt: %s: %v", name, what)
	t.isInDoubt = true
}

func (t *trial) check(name string, input *proof.Proof, run func(context.Context) (*transform.Result, error)) *proof.Proof {
	var result *transform.Result
	var err error
	require.NotPanics(t, func() { result, err = run(t.Context()) }, "%s%s", name, keepAside(t.T, input))
	require.NoError(t, err, "%s%s", name, keepAside(t.T, input))
	for _, apart := range result.Apart {
		if strings.HasPrefix(apart.Reason, "a step was left out") {
			t.doubt(name, apart)
		}
	}
	t.checkAgainstOriginal(name, result.Proof)
	t.checkRules(name, result.Proof)
	t.count(result.Proof)
	return result.Proof
}

func (t *trial) checkRules(name string, p *proof.Proof) {
	rules, err := rulesOf(p, t.options)
	if err != nil {
		t.doubt(name, err)
		return
	}
	require.NoError(t, t.AuditRules(p.Graph, rules, calls), "%s%s%s", name, keepAside(t.T, t.Proof), keepAside(t.T, p))
}

func (t *trial) checkAgainstOriginal(name string, p *proof.Proof) {
	require.NoError(t, t.Audit(p, inputs), "%s%s%s", name, keepAside(t.T, t.Proof), keepAside(t.T, p))
	result, err := verify.Equivalent(t.Context(), t.Proof, p, t.options)
	require.NoError(t, err, name)
	require.NotEqual(t, smt.Refuted, result.Verdict, "%s: %v%s%s", name, result, keepAside(t.T, t.Proof), keepAside(t.T, p))
	if result.Verdict == smt.Undecided {
		t.doubt(name, result)
	}
}

// resave drops the conditions of merged edges and reorders constraints, as pyk does.
func (t *trial) resave(name string, p *proof.Proof, random *rand.Rand) *proof.Proof {
	g := p.Graph.Clone()
	for _, id := range g.IDs() {
		node := *g.Node(id)
		node.Constraints = slices.Clone(node.Constraints)
		random.Shuffle(len(node.Constraints), func(i, j int) {
			node.Constraints[i], node.Constraints[j] = node.Constraints[j], node.Constraints[i]
		})
		g.Put(node)
		if edge, ok := g.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() {
			bare := &kcfg.Edge{Target: edge.Target}
			for _, c := range edge.Cases {
				bare.Cases = append(bare.Cases, kcfg.Case{Depth: c.Depth, Rules: c.Rules})
			}
			g.Link(id, bare)
		}
	}
	saved, err := g.MarshalJSON()
	require.NoError(t, err)
	g, err = kcfg.Parse(saved)
	require.NoError(t, err)
	for _, id := range g.IDs() {
		if edge, ok := g.Successor(id).(*kcfg.Edge); ok && edge.Conditions() == nil {
			// Where branches end in one node, nothing but the edge had their conditions.
			require.NotNil(t, t.Proof.Graph.Node(edge.Target), "%s: the conditions of the edge from %d are lost", name, id)
			result, err := verify.Equivalent(t.Context(), t.Proof, p.WithGraph(g), t.options)
			require.NoError(t, err)
			require.Equal(t, smt.Undecided, result.Verdict, "%s: %v", name, result)
			return p
		}
	}
	t.seen["conditions recovered"]++
	t.checkAgainstOriginal(name, p.WithGraph(g))
	return p.WithGraph(g)
}
