package pushdown_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
	"github.com/kcfgtool/kcfgtool/verify/verifytest"
)

var (
	// merge_kseq_tail has these labels, which no definition declares.
	assumed        = verify.Options{Definition: (*kdef.Definition)(nil).AssumeTotal("a", "b", "c")}
	onPC           = pushdown.Options{MergeOn: []string{"pc"}, Options: assumed}
	asImplications = pushdown.Options{MergeOn: onPC.MergeOn, Implications: true, Options: assumed}
)

// push also checks that no step was held back, and that expand undoes it all.
func push(t *testing.T, p *proof.Proof, options pushdown.Options) *transform.Result {
	t.Helper()
	result, err := pushdown.Run(t.Context(), p, options)
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(result.Apart), "left out")
	expanded, err := pushdown.Expand(t.Context(), result.Proof, options.Options)
	require.NoError(t, err)
	assert.Empty(t, expanded.Apart)
	assert.Zero(t, expanded.After.MergedEdges)
	verifytest.Equivalent(t, p, expanded.Proof, options.Options)
	return result
}

func loadCase(t *testing.T, name string) *proof.Proof {
	p, err := proof.Load(testenv.Case(name))
	require.NoError(t, err)
	return p
}

// mergedNode returns the target of the first merged edge.
func mergedNode(g *kcfg.Graph) (*kcfg.Edge, *kcfg.Node) {
	for _, id := range g.IDs() {
		if edge, ok := g.Successor(id).(*kcfg.Edge); ok && edge.IsMerged() {
			return edge, g.Node(edge.Target)
		}
	}
	return nil, nil
}

func TestShapesOfTheCases(t *testing.T) {
	const whole, apart = "1 =5,7=> 7; 7 covered by 2", "1 splits 3 4; 3 -5-> 5; 4 -7-> 6; 5 covered by 2; 6 covered by 2"
	for name, want := range map[string]struct{ shape, why string }{
		"merge_basic":             {whole, ""},
		"merge_three_way":         {"1 =5,5,5=> 9; 9 covered by 2", ""},
		"merge_partial":           {"1 splits 10 5; 5 -5-> 8; 8 covered by 2; 9 covered by 2; 10 =5,5=> 9", "with the same <pc>"},
		"merge_overlap":           {apart, "may overlap, so that an #if would lose results"},
		"merge_leaf_branch":       {"1 splits 9 5; 8 covered by 2; 9 =5,5=> 8", "without an edge"},
		"merge_bottom_target":     {"1 splits 3 4; 3 -5-> 5; 4 -5-> 6; 5 covered by 2", "vacuous"},
		"merge_cover_into_branch": {"1 splits 3 4; 3 -5-> 5; 4 -5-> 6; 5 covered by 2; 6 chooses 7 8; 7 covered by 4; 8 covered by 2", "something else names"},
		"merge_ceil":              {apart, "#Ceil(1 /Int X) would go under a guard"},
		"merge_not_exhaustive":    {apart, "not exhaustive: none takes X = 0"},
		"merge_after_edge":        {"1 -5-> 3; 3 =5,5=> 8; 8 covered by 2", ""},
	} {
		result := push(t, loadCase(t, name), onPC)
		assert.Empty(t, cmp.Diff(want.shape, sketch.Shape(result.Proof.Graph)), name)
		assert.Contains(t, fmt.Sprint(result.Apart), want.why, name)
		assert.Equal(t, want.why == "", result.Apart == nil, name)
	}
}

func TestMergedNodesOfTheCasesAsImplications(t *testing.T) {
	v := func(sort term.Sort) *term.Term { return term.Var("MERGED_1", sort) }
	for name, want := range map[string]struct {
		cell, content string
		sort          term.Sort
		constraints   string
	}{
		"merge_basic": {"y", "MERGED_1", "Int",
			"Or(X < 0, X >= 0), Implies(X < 0, Equals(MERGED_1, 1)), Implies(X >= 0, Equals(MERGED_1, 2))"},
		"merge_three_way": {"y", "MERGED_1", "Int", "Or(X < 0, X == 0, X > 0), " +
			"Implies(X < 0, Equals(MERGED_1, 1)), Implies(X == 0, Equals(MERGED_1, 2)), Implies(X > 0, Equals(MERGED_1, 3))"},
		"merge_overlap": {"y", "MERGED_1", "Int", "Or(And(X <= 0, Equals(MERGED_1, 1), And()), And(X >= 0, Equals(MERGED_1, 2), And()))"},
		"merge_common_constraint": {"y", "MERGED_1", "Int",
			"Y > 100, Or(X < 0, X >= 0), Implies(X < 0, Equals(MERGED_1, 1)), Implies(X >= 0, Equals(MERGED_1, 2))"},
		"merge_kseq_tail": {"k", "seq(MERGED_1.K)", "K",
			"Or(X < 0, X >= 0), Implies(X < 0, Equals(MERGED_1.K, seq(a, b, K.K))), Implies(X >= 0, Equals(MERGED_1.K, seq(c, K.K)))"},
		"merge_map_order":      {"y", "Map{1: 10, 2: 20}", "", "Or(X < 0, X >= 0)"},
		"merge_map_insert":     {"y", "Map{1: 10, 2: 20, 3: 30, MERGED_1.Map}", "Map", ""},
		"merge_under_function": {"y", "MERGED_1", "Int", ""},
		"merge_token_sort":     {"y", "MERGED_1.KItem", "KItem", ""},
		"merge_cellmap_order":  {"balance", "MERGED_1", "Int", ""},
	} {
		p := loadCase(t, name)
		result := push(t, p, asImplications)
		assert.Equal(t, want.sort != "", len(result.Warnings) > 0, name)
		_, merged := mergedNode(result.Proof.Graph)
		require.NotNil(t, merged, name)
		assert.Equal(t, sketch.Term(want.content), merged.Cells("<" + want.cell + ">")[0].Args()[0], name)
		var fresh term.Vars
		if want.sort != "" {
			fresh = term.Vars{v(want.sort)}
		}
		assert.Equal(t, fresh, merged.Vars().Minus(p.Graph.Node(1).Vars()), name)
		if want.constraints != "" {
			assert.Empty(t, cmp.Diff(sketch.Predicates(want.constraints), merged.Constraints), name)
		}
		if name != "merge_overlap" {
			_, conditional := mergedNode(push(t, p, onPC).Proof.Graph)
			assert.Equal(t, merged.Config, conditional.Config, name)
		}
	}
}

func TestMergedNodesOfTheCases(t *testing.T) {
	const two = "#Ceil(#if X <Int 0 #then 1 #else #if X >=Int 0 #then 2 #else 0 #fi #fi)"
	for name, want := range map[string][]string{
		"merge_basic":             {"MERGED_1 ==K #if X <Int 0 #then 1 #else 2 #fi", two},
		"merge_common_constraint": {"Y >Int 100", "MERGED_1 ==K #if X <Int 0 #then 1 #else 2 #fi", two},
		"merge_kseq_tail":         {"MERGED_1 ==K #if X <Int 0 #then a ~> b ~> K #else c ~> K #fi", two},
		"merge_map_order":         {two},
		"merge_three_way": {
			"MERGED_1 ==K #if X <Int 0 #then 1 #else #if X ==Int 0 #then 2 #else 3 #fi #fi",
			"#Ceil(#if X <Int 0 #then 1 #else #if X ==Int 0 #then 2 #else #if X >Int 0 #then 3 #else 0 #fi #fi #fi)",
		},
		"merge_partial": {
			"X <Int 0 #Or X ==Int 0", "MERGED_1 ==K #if X <Int 0 #then 1 #else 2 #fi",
			"#Ceil(#if X <Int 0 #then 1 #else #if X ==Int 0 #then 2 #else 0 #fi #fi)",
		},
	} {
		result := push(t, loadCase(t, name), onPC)
		_, merged := mergedNode(result.Proof.Graph)
		assert.Equal(t, want, sketch.Texts(merged.Constraints), name)
		assert.Empty(t, result.Warnings, name)
	}
}

func TestOverlappingConditionsKeepBothResultsAsImplications(t *testing.T) {
	result := push(t, loadCase(t, "merge_overlap"), asImplications)
	assert.Equal(t, "1 =5,7=> 7; 5 covered by 2; 6 covered by 2; 7 splits 5 6", sketch.Shape(result.Proof.Graph))
	assert.Contains(t, fmt.Sprint(result.Apart), "conditions may overlap")
}

func TestConditionsOfTheCases(t *testing.T) {
	edge, _ := mergedNode(push(t, loadCase(t, "merge_basic"), onPC).Proof.Graph)
	assert.Empty(t, cmp.Diff([]kcfg.Case{
		{Depth: 5, Rules: []string{"r3_5"}, Condition: sketch.Predicates("X < 0")[0]},
		{Depth: 7, Rules: []string{"r4_6"}, Condition: sketch.Predicates("X >= 0")[0]},
	}, edge.Cases))

	edge, merged := mergedNode(push(t, loadCase(t, "merge_subst_condition"), asImplications).Proof.Graph)
	assert.Equal(t, sketch.Predicates("Equals(X, 0), X != 0"), edge.Conditions())
	assert.Contains(t, merged.Constraints, sketch.Term("Implies(Equals(X, 0), And(Equals(MERGED_1, 0), Equals(MERGED_2, 1)))"))
}

func TestADivisorIsGuarded(t *testing.T) {
	result := push(t, loadCase(t, "merge_division"), onPC)
	_, merged := mergedNode(result.Proof.Graph)
	assert.Contains(t, fmt.Sprint(merged.Constraints), "100 /Int #if X ==Int 0 #then 1 #else X #fi")
	expanded, err := pushdown.Expand(t.Context(), result.Proof, onPC.Options)
	require.NoError(t, err)
	g := expanded.Proof.Graph
	assert.Equal(t, "100 /Int X", sketch.Cell(g.Node(g.Targets(g.Targets(1)[0])[0]), "y"))
}

func TestAFreshNameIsNewToTheGraph(t *testing.T) {
	p := loadCase(t, "merge_capture_constraint")
	rename := term.Subst{"V_bf4cc0b3": term.Var("MERGED_1", term.SortInt)}.Applier()
	for _, id := range p.Graph.IDs() {
		node := *p.Graph.Node(id)
		node.CTerm = node.Map(rename)
		p.Graph.Put(node)
	}
	_, merged := mergedNode(push(t, p, onPC).Proof.Graph)
	assert.Equal(t, "MERGED_2", sketch.Cell(merged, "y"))
}

func TestAHeuristicNeedNotBeTransitive(t *testing.T) {
	pc := func(state term.CTerm) int {
		n, _ := strconv.Atoi(state.Cells("<pc>")[0].Args()[0].Name())
		return n
	}
	near := pushdown.Options{Mergeable: func(a, b term.CTerm) bool { return max(pc(a)-pc(b), pc(b)-pc(a)) <= 1 }}
	assert.Equal(t, "1 splits 10 5; 5 -5-> 8; 8 covered by 2; 9 covered by 2; 10 =5,5=> 9",
		sketch.Shape(push(t, loadCase(t, "merge_nontransitive"), near).Proof.Graph))
}

func TestWithoutMinimizingBranchesMeetEarly(t *testing.T) {
	options := onPC
	options.NoMinimize = true
	g := push(t, loadCase(t, "merge_early_join"), options).Proof.Graph
	assert.Equal(t, "1 =5,5=> 9; 5 -5-> 6; 6 covered by 2; 7 -5-> 8; 8 covered by 2; 9 splits 5 7", sketch.Shape(g))
	assert.Equal(t, "5", sketch.Cell(g.Node(9), "pc"))
}

func TestKeepSplitsBindsTheFreshVariablesInEveryBranch(t *testing.T) {
	options := onPC
	options.KeepSplits = true
	g := push(t, loadCase(t, "merge_basic"), options).Proof.Graph
	assert.Empty(t, cmp.Diff(&kcfg.Split{Branches: []kcfg.Branch{
		{Target: 5, CSubst: term.CSubst{Subst: term.Subst{"MERGED_1": term.Int(1)}, Constraints: sketch.Predicates("X < 0")}},
		{Target: 6, CSubst: term.CSubst{Subst: term.Subst{"MERGED_1": term.Int(2)}, Constraints: sketch.Predicates("X >= 0")}},
	}}, g.Successor(7)))
}

func TestPyksMergeIsExpanded(t *testing.T) {
	assert.Equal(t, "1 =5,5=> 7; 6 splits 8 9; 7 splits 5 6", sketch.Shape(push(t, loadCase(t, "merged_by_pyk"), onPC).Proof.Graph))
}

func TestAFunctionSummaryMergesAsKsDevelopersExpect(t *testing.T) {
	p, err := proof.Load(testenv.Corpus(t, "kontrol", "cse_f"))
	require.NoError(t, err)
	assert.Regexp(t, `=651,606=> \d+; \d+ =556,517=>`, sketch.Shape(push(t, p, pushdown.Options{}).Proof.Graph))
}
