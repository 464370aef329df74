package toy_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/internal/toy"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/summary"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/verify"
)

const calls = 6

func rulesOf(p *proof.Proof, options verify.Options) (rules []toy.Rule, err error) {
	module, err := summary.Of(p, summary.Options{Definition: options.Definition, Solver: options.Solver})
	if err != nil {
		return nil, err
	}
	for _, r := range module.Rules {
		rules = append(rules, toy.Rule{Source: r.Source, Body: r.Body, Requires: r.Requires, Ensures: r.Ensures})
	}
	return rules, nil
}

func TestTheAuditOfRulesCanFail(t *testing.T) {
	t.Parallel()
	found := map[string]int{}
	for seed := range uint64(30) {
		program := toy.Generate(seed, mostNodes)
		rules, err := rulesOf(program.Proof, verify.Options{Definition: program.Definition})
		require.NoError(t, err)
		for want, edit := range map[string]func(*toy.Rule){
			"no state of its source": func(r *toy.Rule) { r.Requires = nil },
			"it does not apply":      func(r *toy.Rule) { r.Requires = append(slices.Clip(r.Requires), term.False) },
			"and the interpreter to": func(r *toy.Rule) { r.Ensures = nil },
			"it is missing":          func(r *toy.Rule) { r.Source = 0 },
		} {
			edited := slices.Clone(rules)
			for i := range edited {
				edit(&edited[i])
			}
			if err := program.AuditRules(program.Proof.Graph, edited, calls); err != nil && strings.Contains(err.Error(), want) {
				found[want]++
			}
		}
	}
	assert.Len(t, found, 4, found)
}

var conditionalAtK = regexp.MustCompile(`"name": "ite", "params": \[[^\]]*"name": "K"`)

// pykRule is a rule from pyk's to_rules, and what is wrong with its Kore.
type pykRule struct {
	Source                  kcfg.NodeID
	Body, Requires, Ensures json.RawMessage
	Fault                   string
}

func askPyk(t *testing.T, graphs []*kcfg.Graph) (modules [][]pykRule) {
	var input bytes.Buffer
	require.NoError(t, json.NewEncoder(&input).Encode(graphs))
	file := filepath.Join(t.TempDir(), "graphs.json")
	testenv.Write(t, file, input.String())
	require.NoError(t, json.Unmarshal(testenv.Python(t, testenv.Read(t, filepath.Join("testdata", "pyk_rules.py")), file), &modules))
	require.Len(t, modules, len(graphs))
	return modules
}

// auditMerged judges pyk's rule for each merged edge, as pyk's prover would use it.
func auditMerged(t *testing.T, program *toy.Program, g *kcfg.Graph, module []pykRule) error {
	parse := func(text json.RawMessage) *term.Term {
		parsed, err := term.Parse(text)
		require.NoError(t, err)
		return parsed
	}
	for _, r := range module {
		rule := toy.Rule{Source: r.Source, Body: parse(r.Body), Requires: []*term.Term{parse(r.Requires)}, Ensures: []*term.Term{parse(r.Ensures)}, IsUnquantified: true}
		edge, alone := g.Successor(r.Source).(*kcfg.Edge), kcfg.New()
		alone.Put(*g.Node(r.Source))
		alone.Put(kcfg.Node{ID: edge.Target})
		alone.Link(r.Source, edge)
		if err := program.AuditRules(alone, []toy.Rule{rule}, 2*calls); err != nil {
			return err
		}
	}
	return nil
}

// pyk makes the rules of a subproof, so its rules are the ones that a caller's proof meets.
func TestPyksRulesOfMergedEdgesServeRepeatedCalls(t *testing.T) {
	t.Parallel()
	solver := smt.NewSolver(smt.Options{})
	defer solver.Close()
	var merged []*toy.Program
	var graphs []*kcfg.Graph
	for seed, count := uint64(0), shortened(*programs/2); uint64(len(merged)) < count; seed++ {
		// Merged or not, pyk shares a program's own new values between calls, and drops a #Ceil.
		program := toy.Generate(seed, mostNodes)
		options := pushdown.Options{Options: verify.Options{Solver: solver, Definition: program.Definition}}
		if g := program.Proof.Graph; !program.IsDeterministic ||
			slices.ContainsFunc(g.IDs(), func(id kcfg.NodeID) bool { return slices.ContainsFunc(g.Node(id).Constraints, isOwnCeil) }) {
			continue
		}
		if seed%2 == 0 { // then <k> and the memory get an #if too
			options.Mergeable, options.MergeOpen = always, true
		}
		result, err := pushdown.Run(t.Context(), program.Proof, options)
		require.NoError(t, err)
		if result.After.MergedEdges > 0 {
			options.Implications = true
			implications, err := pushdown.Run(t.Context(), program.Proof, options)
			require.NoError(t, err)
			merged, graphs = append(merged, program), append(graphs, result.Proof.Graph, implications.Proof.Graph)
			program.Proof.ID = fmt.Sprint("seed ", seed)
		}
	}
	modules, shared, sequences := askPyk(t, graphs), 0, 0
	for i, program := range merged {
		require.NotEmpty(t, modules[2*i])
		for _, rule := range modules[2*i] {
			assert.Empty(t, rule.Fault, "%s, the rule from node %d", program.Proof.ID, rule.Source)
			sequences += len(conditionalAtK.FindAll(rule.Body, 1))
		}
		assert.NoError(t, auditMerged(t, program, graphs[2*i], modules[2*i]), program.Proof.ID)
		if auditMerged(t, program, graphs[2*i+1], modules[2*i+1]) != nil {
			shared++
			assert.True(t, slices.ContainsFunc(modules[2*i+1], func(r pykRule) bool { return r.Fault != "" }), program.Proof.ID)
		}
	}
	assert.Positive(t, sequences, "no rule had an #if of sort K")
	assert.Greater(t, shared, len(merged)/3, "the test must see that two calls share a variable of the implications")
}
