package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// These results are wrong in several fields at once, which agree with each other.
// No single mutation makes them.

// withCases reads a sketch whose edges apply no rules. The edges from some nodes get
// one case for each of a list of conditions.
func withCases(text string, conditions map[kcfg.NodeID]string) *proof.Proof {
	p := sketch.Proof(text)
	for _, id := range p.Graph.IDs() {
		if edge, ok := p.Graph.Successor(id).(*kcfg.Edge); ok {
			cases := []*term.Term{term.Top}
			if conditions[id] != "" {
				cases = sketch.Predicates(conditions[id])
			}
			merged := &kcfg.Edge{Target: edge.Target}
			for _, condition := range cases {
				merged.Cases = append(merged.Cases, kcfg.Case{Depth: edge.Cases[0].Depth, Condition: condition})
			}
			p.Graph.Link(id, merged)
		}
	}
	return p
}

func TestForgeriesAreNotProved(t *testing.T) {
	const overlap = `Or(And(X <= 0, true, And()), And(X >= 0, true, And()))`
	for name, c := range map[string]struct {
		before, after string
		cases         map[kcfg.NodeID]string
		// edits turn a right pair of proofs into a wrong one: an old text, and its replacement.
		edits []string
	}{
		"a branch of overlapping cases lacks its condition": {
			before: `1 {pc: 0, x: X}
				1 splits 2 if X <= 0
				1 splits 3 if X >= 0
				2 -1-> 4 {pc: 1}
				3 -1-> 5 {pc: 1}`,
			after: `1 {pc: 0, x: X}
				1 -1-> 6 {pc: 1} if ` + overlap + `
				4 {pc: 1, x: X} if X <= 0
				6 splits 4 if X <= 0
				6 splits 5 only if X >= 0`,
			cases: map[kcfg.NodeID]string{1: "X <= 0, X >= 0"},
			edits: []string{"6 splits 4 if X <= 0", "6 splits 4"},
		},
		"a case that no state takes lets the last edge apply at X = 3": {
			before: `1 {pc: 0, x: X} if Or(X == 1, X == 2)
				1 splits 2 if X == 1
				1 splits 3 if X == 2
				2 -1-> 4 {pc: 1}
				3 -1-> 5 {pc: 1}
				4 -1-> 6 {pc: 2}
				5 -1-> 7 {pc: 2}
				6 -1-> 8 {pc: 3} only if true
				7 -1-> 8`,
			after: `1 {pc: 0, x: X} if Or(X == 1, X == 2)
				1 -1-> 9 {pc: 1}
				9 -1-> 10 {pc: 2} only if Or(X==1, X==2)
				10 -1-> 8 {pc: 3} only if true`,
			cases: map[kcfg.NodeID]string{1: "X == 1, X == 2", 9: "X==1, X==2"},
			edits: []string{"X==2", "X==2, X==3"},
		},
		"substitutions are lifted above the edge that introduces their variable": {
			before: `1 {pc: 0, x: B.Bool}
				1 -1-> 2 {pc: 1}
				2 -1-> 3 {pc: 2, x: f(B.Bool)}
				3 splits 4 with B = true
				3 splits 5 with B = false`,
			after: `1 {pc: 0, x: B.Bool}
				1 splits 6 with B = true
				1 splits 7 with B = false
				6 -2-> 4 {pc: 2, x: f(true)}
				7 -2-> 5 {pc: 2, x: f(false)}`,
			edits: []string{"{pc: 1}", "{pc: 1, x: 0}"},
		},
		"a variable that a branch replaced comes back free": {
			before: `1 {pc: 0, x: X}
				1 splits 2 if X == 0
				1 splits 3 if X != 0
				2 -1-> 4 {pc: 1, x: X} only if 0 == X`,
			after: `1 {pc: 0, x: X}
				1 splits 2 with X = 0
				1 splits 3 if X != 0
				2 -1-> 4 {pc: 1, x: X} only if 0 == X`,
			edits: []string{"0 == X", "true"},
		},
		"a variable matches more sorts": {
			before: "1 {x: X.Int}\n1 -1-> 2 {x: f(X.Int)}", after: "1 {x: X }\n1 -1-> 2 {x: f(X )}",
			edits: []string{"X ", "X.KItem"},
		},
		"a variable matches fewer sorts": {
			before: "1 {x: X.Int}\n1 -1-> 2 {x: f(X.Int)}", after: "1 {x: X}\n1 -1-> 2 {x: f(X)}",
			edits: []string{"X.Int", "X.KItem"},
		},
		"a divisor's guard is itself undefined": {
			before: `1 {pc: 0, x: X}
				1 splits 2 if X != 0
				1 splits 3 if X == 0
				2 -1-> 4 {x: 6 / X}
				3 -1-> 5`,
			after: `1 {pc: 0, x: X}
				1 -1-> 6 {x: V} if Or(X != 0, X == 0), Implies(X != 0, Equals(V, 6 / ite(X == 0, 1, X))), Implies(X == 0, Equals(V, X))`,
			cases: map[kcfg.NodeID]string{1: "X != 0, X == 0"},
			edits: []string{", 1, X)", ", 1 / 0, X)"},
		},
		"a branch takes the steps of a sibling that holds fewer states": {
			before: `1 {pc: 0, x: X} if Y > 0
				1 splits 2 only if X >= 0
				1 splits 3 if X >= 0
				1 splits 7 if X < 0
				2 -1-> 4 {pc: 1} only if true
				3 -1-> 4`,
			after: `1 {pc: 0, x: X} if Y > 0
				1 splits 2 if X>=0
				1 splits 7 if X < 0
				2 -1-> 4 {pc: 1} only if true`,
			cases: map[kcfg.NodeID]string{2: "X >= 0, X >= 0"},
			edits: []string{"if X>=0", "only if X>=0"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			honest := judge(t, withCases(c.before, nil), withCases(c.after, c.cases))
			assert.Equal(t, smt.Proved, honest.Verdict, "%v", honest)
			forge := strings.NewReplacer(c.edits...).Replace
			for id, conditions := range c.cases {
				c.cases[id] = forge(conditions)
			}
			assert.NotEqual(t, smt.Proved, judge(t, withCases(forge(c.before), nil), withCases(forge(c.after), c.cases)).Verdict)
		})
	}
}

func TestDroppingAPathThatNoStateTakesIsNotRefuted(t *testing.T) {
	const live = "1 {x: X}\n1 splits 2 if X < 0\n1 splits 3 if X >= 0\n"
	assert.Equal(t, smt.Undecided, judge(t, sketch.Proof(live+"1 splits 4 if X < 5, X > 5"), sketch.Proof(live)).Verdict)
	assert.Equal(t, smt.Refuted, judge(t, sketch.Proof(live+"1 splits 4 if X < 5, X > 3"), sketch.Proof(live)).Verdict)
}

func TestANameThatComesBackIsANewVariableUnlessNothingDependsOnIt(t *testing.T) {
	const start = "1 {x: H}\n1 -1-> 2 {x: 0}\n2 -1-> 3 {x: H}"
	for name, c := range map[string]struct {
		before, after string
		want          smt.Verdict
	}{
		"the end has it":      {"\n3 -1-> 4 {x: H + 1}", "1 -3-> 4 {x: H + 1}", smt.Refuted},
		"it is overwritten":   {"\n3 -1-> 4 {x: 1}", "1 -3-> 4 {x: 1}", smt.Proved},
		"even after the edge": {"\n3 -1-> 4 {x: 1}", "1 -2-> 3\n3 -1-> 4 {x: 1}", smt.Proved},
		"a later end has it":  {"\n3 -1-> 4 {y: H}", "1 -2-> 3\n3 -1-> 4 {y: H}", smt.Refuted},
		"it is constrained":   {" if H > 0\n3 -1-> 4 {x: 1} only if true", "1 -3-> 4 {x: 1}", smt.Undecided},
		"a split tests it": {
			"\n3 splits 4 {x: 1} only if H > 0\n3 splits 5 {x: 2} only if H <= 0",
			"1 -2-> 3\n3 splits 4 {x: 1} only if H > 0\n3 splits 5 {x: 2} only if H <= 0", smt.Refuted,
		},
	} {
		assert.Equal(t, c.want, judge(t, withCases(start+c.before, nil), withCases("1 {x: H}\n"+c.after, nil)).Verdict, name)
	}
}

func TestASplitIsJudgedOnAllStatesOfABranchThatForgetsItsPath(t *testing.T) {
	const graph = `1 {x: X, y: Y}
		1 splits 2 if X < 0
		1 splits 3 if X >= 0
		2 splits 4 only if Y < 0
		2 splits 5 only if Y >= 0`
	forgetful := func(condition, held string) *proof.Proof {
		p := sketch.Proof(graph)
		p.Graph.Put(kcfg.Node{ID: 2, CTerm: p.Graph.Node(1).CTerm})
		p.Graph.Put(kcfg.Node{ID: 4, CTerm: p.Graph.Node(1).And(sketch.Predicates(held)...)})
		p.Graph.Successor(2).(*kcfg.Split).Branches[0].CSubst.Constraints = sketch.Predicates(condition)
		return p
	}
	before := forgetful("Y < 0", "Y < 0")
	assert.Equal(t, smt.Proved, judge(t, before, forgetful("0 > Y", "Y <= -1")).Verdict)
	assert.NotEqual(t, smt.Proved, judge(t, before, forgetful("Y < 0 || X > 0", "Y < 0")).Verdict)
	assert.NotEqual(t, smt.Proved, judge(t, before, forgetful("Y < 0, X < 0", "Y < 0")).Verdict)
	assert.NotEqual(t, smt.Proved, judge(t, before, forgetful("Y < 0", "Y < 0, X < 0")).Verdict)
}
