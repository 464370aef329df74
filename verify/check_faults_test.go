package verify_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/verify"
)

// checkFunc returns a function that says what Check makes of a proof: its verdict, or "trusted".
func checkFunc(t *testing.T) func(*proof.Proof) (string, *verify.Result) {
	solver := smt.NewSolver(smt.Options{})
	t.Cleanup(solver.Close)
	return func(p *proof.Proof) (string, *verify.Result) {
		result, err := verify.Check(t.Context(), p, verify.Options{Solver: solver})
		require.NoError(t, err)
		if result.Verdict == smt.Proved && result.Trusted != nil {
			return "trusted", result
		}
		return result.Verdict.String(), result
	}
}

func TestCheckOnStoredFaults(t *testing.T) {
	check := checkFunc(t)
	for name, want := range map[string]string{
		"check-cover-binds-source.json":           "refuted",
		"check-false-alarm-undefined-config.json": "proved",
		"check-passes-false-cover.json":           "refuted",
		"check-passes-ill-sorted-cover.json":      "refuted",
		"check-passes-other-k-in-branch.json":     "undecided",
		"check-trusts-contradicted-cover.json":    "refuted",
		"exist-cover/ensures":                     "proved",
		"exist-cover/plain":                       "proved",
		"feasible-refuted/p":                      "refuted",
		"feasible-refuted/p.node-infeasible-4":    "refuted",
	} {
		p, err := proof.Load(filepath.Join("testdata", "check", name))
		require.NoError(t, err)
		got, result := check(p)
		assert.Equal(t, want, got, "%s: %s", name, result)
	}
}

// substitution reads "X = 1; Y = X".
func substitution(text string) term.Subst {
	subst := term.Subst{}
	for binding := range strings.SplitSeq(text, ";") {
		if name, value, ok := strings.Cut(binding, "="); ok {
			subst[strings.TrimSpace(name)] = sketch.Term(value)
		}
	}
	return subst
}

func TestCheckOnCovers(t *testing.T) {
	check := checkFunc(t)
	for _, c := range []struct{ source, target, subst, want string }{
		{"{x: X + 1}", "{x: R}", "R = X + 1", "proved"},
		{"{x: X}", "{x: R}", "X = R", "proved"},
		{"{x: List{X, Y}}", "{x: List{R, R}}", "X = R; Y = R", "refuted"},
		{"{x: List{X, Y}} if X == Y", "{x: List{R, R}}", "X = R; Y = R", "proved"},
		{"{x: X} if X == 0", "{x: 0}", "X = 0", "proved"},
		{"{x: X}", "{x: R} if R == 0", "X = 0", "refuted"},
		// The target's X is the one that the proof began with.
		{"{x: X + 1}", "{x: X}", "X = X + 1", "refuted"},
		{"{x: 0}", "{x: X}", "X = 0", "refuted"},
		{"{x: 0}", "{x: R} if R == X", "", "refuted"},

		// What K leaves out.
		{"{x: seq(halt, X, K.K)}", "{x: seq(halt, REST.K)}", "", "proved"},
		{"{x: Map{1: X, 2: Y, 3: 0}}", "{x: Map{2: R, M.Map}} if R == Y", "", "proved"},
		{"{x: Map{1: X, 2: Y}}", "{x: Map{2: R, M.Map}} if R == X", "", "refuted"},
		{"{x: List{1, 2, X}}", "{x: List{L.List, R}} if R == X", "", "proved"},
		{"{x: X}", "{x: X} if R > X, R < X + 2", "", "proved"},
		{"{x: X}", "{x: X} if R > X, R < X + 1", "", "refuted"},
		{"{x: X}", "{x: X} if Equals(R, 1 / X)", "", "refuted"},
		{"{x: X + 1}", "{x: R + 1} if R == X", "", "proved"},
		{"{x: X * 0}", "{x: R * 0} if R == 5", "", "undecided"},

		// Sorts.
		{"{x: Y.KItem}", "{x: R}", "R = Y.KItem", "refuted"},
		{"{x: Y.KItem}", "{x: Y}", "", "refuted"},
		{"{x: Y}", "{x: R.KItem}", "R = Y", "proved"},
		{"{x: true}", "{x: R}", "", "refuted"},

		// What is left to K.
		{"{x: X}", "{x: R} if good(R)", "R = X", "trusted"},
		{"{x: X}", "{x: R} if good(R) && R > 0", "R = X", "refuted"},
		{"{x: X} if !good(X)", "{x: R} if good(R)", "R = X", "refuted"},
		{"{x: X} if good(X)", "{x: R} if R > 0", "R = X", "undecided"},
		{"{x: chop(X)}", "{x: R} if R >= 0", "R = chop(X)", "proved"},
		{"{x: chop(X)}", "{x: R} if R == X", "R = chop(X)", "refuted"},
	} {
		p := sketch.Proof("1 {x: X}\n 2 " + c.target + "\n 1 -1-> 3 " + c.source)
		p.Graph.Link(3, &kcfg.Cover{Target: 2, CSubst: term.CSubst{Subst: substitution(c.subst)}})
		got, result := check(p)
		assert.Equal(t, c.want, got, "%v: %s", c, result)
	}
}

func TestCheckRemembersAVariableThatABranchReplaced(t *testing.T) {
	got, result := checkFunc(t)(sketch.Proof(`
		1 {k: run, x: X}
		2 {k: halt, x: X}
		1 splits 3 with X = 0
		1 splits 4 if X != 0
		3 -1-> 5 {k: halt}
		5 covered by 2`))
	assert.Equal(t, "proved", got, result)
}

func TestCheckOnSplits(t *testing.T) {
	check := checkFunc(t)
	for branches, want := range map[string]string{
		"if good(X) | if !good(X)":                                      "trusted",
		"if 1/X > 0 | if 1/X <= 0":                                      "trusted",
		"if good(X) | if !good(X + 1)":                                  "undecided",
		"if X != 0, 1/X > 0 | if X != 0, !(1/X > 0)":                    "refuted",
		"if X == 0 | if X != 0, 1/X > 0 | if !(1/X > 0)":                "proved",
		"if chop(X) > 0 | if chop(X) == 0":                              "proved",
		"if chop(X) > 1 | if chop(X) == 0":                              "refuted",
		"if N > 0 | if N <= 0":                                          "proved",
		"with X = X + 1 if X > 0 | if X <= 1":                           "proved",
		"with X = X + 1 if X > 0 | if X <= 0":                           "refuted",
		"with X = Y + 1 if Y >= 0 | with X = Y if Y <= 5":               "refuted",
		"with V = nil | with V = cons(H, T.List)":                       "trusted",
		"{x: X + 5} with X = X + 1 if X > 0 | if X <= 1":                "refuted",
		"if V > 0 | if V <= 0":                                          "refuted",
		"{v: V} if X > 0 | if X <= 0":                                   "refuted",
		"{x: halt} if X > 0 | if X <= 0":                                "refuted",
		"{x: Bottom} if X > 0 | if X <= 0":                              "refuted",
		"{x: Bottom} if X > 0, X < 0 is vacuous | if X < 9 | if X >= 9": "proved",
	} {
		text := "1 {x: X, v: V.KItem}"
		for i, branch := range strings.Split(branches, " | ") {
			text += "\n 1 splits " + string(rune('2'+i)) + " " + branch
		}
		p := sketch.Proof(text)
		if node := *p.Graph.Node(2); strings.Contains(branches, "Bottom") {
			node.CTerm = term.CTerm{Config: term.Bottom}
			node.Vacuous = true
			p.Graph.Put(node)
		}
		got, result := check(p)
		assert.Equal(t, want, got, "%s: %s", branches, result)
	}
}

func TestAFailingLeafIsNotExcusedByMarkingItVacuous(t *testing.T) {
	check := checkFunc(t)
	for constraint, want := range map[string]string{"X > 5": "refuted", "chop(X) < 0": "proved", "bad(X)": "trusted"} {
		p := sketch.Proof("1 {x: X}\n 1 -1-> 2 if " + constraint + " is terminal")
		node := *p.Graph.Node(2)
		node.Vacuous = true
		p.Graph.Put(node)
		got, result := check(p)
		assert.Equal(t, want, got, "%s: %s", constraint, result)
	}
}

func TestCheckOnRefutations(t *testing.T) {
	check := checkFunc(t)
	for _, c := range []struct{ assumed, branch, claimed, want string }{
		{"X > 0", "X < 0", "X < 0", "proved"},
		{"X >= 0, X < 9", "chop(X) > 9", "chop(X) > 9", "proved"},
		{"X > 0", "X < 5", "X < 0", "refuted"},
		{"X > 0", "bad(X) > 0", "bad(X) > 0", "trusted"},
		{"X > 0", "bad(X) > 0", "other(X) > 0", "undecided"},
	} {
		p := sketch.Proof("1 {x: X} if " + c.assumed + "\n 1 splits 2 if " + c.branch + "\n 1 splits 3 if !(" + c.branch + ")")
		kast := func(t *term.Term) string { text, _ := t.MarshalJSON(); return string(text) }
		dir := filepath.Join(t.TempDir(), "r")
		testenv.Write(t, filepath.Join(dir, "proof.json"), `{"id": "r", "type": "RefutationProof", "admitted": false, "subproof_ids": [], "antecedent": `+
			kast(term.And(sketch.Predicates(c.assumed)...))+`, "consequent": `+kast(term.Equals(term.False, sketch.Term(c.claimed)))+
			`, "simplified_antecedent": `+kast(term.Top)+`, "simplified_consequent": `+kast(term.Top)+`, "csubst": {"subst": {}, "constraints": []}}`)
		sub, err := proof.Load(dir)
		require.NoError(t, err)
		p.Subproofs, p.Refutations = []*proof.Proof{sub}, map[kcfg.NodeID]string{2: "r"}
		got, result := check(p)
		assert.Equal(t, c.want, got, "%v: %s", c, result)
	}
}

func TestCheckRefutesForgedCoversOfRealProofs(t *testing.T) {
	check, forged := checkFunc(t), 0
	for _, path := range slices.Concat(testenv.Proofs(t, "kontrol"), testenv.Proofs(t, "swapvm")[6:10]) {
		p, err := proof.Load(path)
		require.NoError(t, err)
		for _, id := range p.Graph.IDs() {
			if cover, ok := p.Graph.Successor(id).(*kcfg.Cover); ok {
				g := p.Graph.Clone()
				g.Link(id, &kcfg.Cover{Target: cover.Target, CSubst: term.CSubst{Subst: cover.CSubst.Subst, Constraints: sketch.Predicates("false")}})
				got, _ := check(p.WithGraph(g))
				assert.Equal(t, "refuted", got, path)
				forged++
				break
			}
		}
	}
	assert.Greater(t, forged, 6)

	// A failing test, closed by a cover that leaves all values to be found.
	p, err := proof.Load(testenv.Corpus(t, "kontrol", "test%AssertTest.test_assert_false():0"))
	require.NoError(t, err)
	p.Graph.Link(6, &kcfg.Cover{Target: p.Target})
	got, result := check(p)
	assert.Equal(t, "refuted", got)
	assert.Contains(t, result.String(), "foundry_success(EVMC_REVERT")
}
