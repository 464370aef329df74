package verify_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/verify"
)

func ExampleEquivalent() {
	before, err := proof.Load("../testdata/kcfg/cases/merge_basic.json")
	if err != nil {
		log.Fatal(err)
	}
	after, err := proof.Load("../testdata/kcfg/cases/merge_not_exhaustive.json")
	if err != nil {
		log.Fatal(err)
	}
	result, err := verify.Equivalent(context.Background(), before, after, verify.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Findings[0])
	// Output:
	// refuted: node 6: it is reached under a stronger condition than node 6 of the earlier proof
	//   obligation: (X >=Int 0) #Implies (X >Int 0)
	//   counterexample: X = 0
}

func judge(t *testing.T, before, after *proof.Proof) *verify.Result {
	t.Helper()
	result, err := verify.Equivalent(t.Context(), before, after, verify.Options{})
	require.NoError(t, err)
	return result
}

const loop = `
	1 {pc: 0, x: X}
	2 {pc: 9, x: X_F}
	1 -1-> 3 {pc: 1}
	3 splits 4 if X > 0
	3 splits 5 if X <= 0
	4 -2-> 6 {x: X - 1}
	6 covered by 3
	5 -3-> 7 {pc: 8}
	7 chooses 8 {pc: 9}
	7 chooses 9 {pc: 7} is stuck
	8 covered by 2`

func TestVerdictsOnALoop(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     smt.Verdict
	}{
		{"X > 0", "1 <= X", smt.Proved},
		{"X - 1", "X + -1", smt.Proved},
		{"X - 1", "X - 2", smt.Refuted},
		{"X - 1", "f(X)", smt.Undecided},
		{"X > 0", "X > 1", smt.Refuted},
		{"4 -2-> 6", "4 -3-> 6", smt.Refuted},
		{"{pc: 7}", "{pc: 6}", smt.Refuted},
		{" is stuck", " is terminal", smt.Refuted},
		{"8 covered by 2", "8 covered by 2\n 10 {pc: 0} is stuck", smt.Refuted},
		{"6 covered by 3", "", smt.Refuted},
	} {
		result := judge(t, sketch.Proof(loop), sketch.Proof(strings.Replace(loop, c.from, c.to, 1)))
		assert.Equal(t, c.want, result.Verdict, "%s for %s: %v", c.to, c.from, result)
	}
}

func TestNodeIDsDoNotMatter(t *testing.T) {
	before := sketch.Proof(loop)
	renumber := func(id kcfg.NodeID) kcfg.NodeID { return 100 - id }
	g := kcfg.New()
	for _, id := range before.Graph.IDs() {
		node := *before.Graph.Node(id)
		node.ID = renumber(id)
		g.Put(node)
		switch s := before.Graph.Successor(id).(type) {
		case *kcfg.Edge:
			g.Link(node.ID, &kcfg.Edge{Target: renumber(s.Target), Cases: s.Cases})
		case *kcfg.Cover:
			g.Link(node.ID, &kcfg.Cover{Target: renumber(s.Target), CSubst: s.CSubst})
		case *kcfg.NDBranch:
			g.Link(node.ID, &kcfg.NDBranch{Choices: []kcfg.NodeID{renumber(s.Choices[0]), renumber(s.Choices[1])}, Rules: s.Rules})
		case *kcfg.Split:
			a, b := s.Branches[0], s.Branches[1]
			a.Target, b.Target = renumber(a.Target), renumber(b.Target)
			g.Link(node.ID, &kcfg.Split{Branches: []kcfg.Branch{b, a}})
		}
	}
	result := judge(t, before, &proof.Proof{Graph: g, Init: 99, Target: 98})
	assert.Equal(t, smt.Proved, result.Verdict, result)
}

func TestAFinerGraphIsUndecided(t *testing.T) {
	fine := sketch.Proof("1 {pc: 0}\n 1 -1-> 3 {pc: 1}\n 3 -1-> 4 {pc: 2}")
	coarse := fine.WithGraph(fine.Graph.Clone())
	coarse.Graph.Remove(3)
	coarse.Graph.Link(1, kcfg.NewEdge(4, 2, "r1_3", "r3_4"))
	assert.Equal(t, smt.Proved, judge(t, fine, coarse).Verdict)
	assert.Equal(t, smt.Undecided, judge(t, coarse, fine).Verdict, "nothing vouches for node 3")
}

func TestWhatAProofRecordsMustAgree(t *testing.T) {
	withSubproof := func(graph string) *proof.Proof {
		p, sub := sketch.Proof(loop), sketch.Proof(graph)
		sub.ID, p.Subproofs = "lemma", []*proof.Proof{sub}
		return p
	}
	assert.Equal(t, smt.Proved, judge(t, withSubproof(loop), withSubproof(loop)).Verdict)
	result := judge(t, withSubproof(loop), withSubproof(strings.Replace(loop, "X - 1", "X", 1)))
	assert.Equal(t, smt.Refuted, result.Verdict)
	assert.Equal(t, "lemma", result.Findings[0].Proof)

	depth := 3
	for name, change := range map[string]func(*proof.Proof){
		"subproofs":   func(p *proof.Proof) { p.Subproofs = nil },
		"admitted":    func(p *proof.Proof) { p.Admitted = true },
		"circularity": func(p *proof.Proof) { p.Circularity = true },
		"bmc_depth":   func(p *proof.Proof) { p.BMCDepth = &depth },
		"bounded":     func(p *proof.Proof) { p.Bounded = []kcfg.NodeID{9} },
		"alias":       func(p *proof.Proof) { p.Graph.Aliases["head"] = 3 },
	} {
		after := withSubproof(loop)
		change(after)
		result := judge(t, withSubproof(loop), after)
		assert.Equal(t, smt.Refuted, result.Verdict, name)
		assert.Contains(t, result.String(), name)
	}
}

func TestARefutationMustStayWithItsNodeAndItsClaim(t *testing.T) {
	refuting := func(node kcfg.NodeID, claim string) *proof.Proof {
		refutation, err := proof.Parse([]byte(`{"id":"r","type":"RefutationProof","subproof_ids":[],"antecedent":{},"consequent":` + claim + `}`))
		require.NoError(t, err)
		p := sketch.Proof("1 {x: X}\n 1 splits 3 if X < 0\n 1 splits 4 if X >= 0")
		p.Subproofs, p.Refutations = []*proof.Proof{refutation}, map[kcfg.NodeID]string{node: "r"}
		return p
	}
	const claim = `{"node":"KVariable","name":"X"}`
	assert.Equal(t, smt.Proved, judge(t, refuting(3, claim), refuting(3, claim)).Verdict)
	assert.Equal(t, smt.Refuted, judge(t, refuting(3, claim), refuting(4, claim)).Verdict)
	assert.Equal(t, smt.Undecided, judge(t, refuting(3, claim), refuting(3, strings.Replace(claim, "X", "Y", 1))).Verdict)
}
