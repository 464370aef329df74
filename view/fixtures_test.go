package view_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
)

func load(t testing.TB, path string) *proof.Proof {
	p, err := proof.Load(path)
	require.NoError(t, err)
	return p
}

// merged returns a hard case after pushdown.
func merged(t testing.TB, name string) *proof.Proof {
	result, err := pushdown.Run(t.Context(), load(t, testenv.Case(name)), pushdown.Options{Implications: name == "merge_overlap"})
	require.NoError(t, err)
	return result.Proof
}

// largestRealProof returns the path of the corpus's proof of 166 nodes and 74 MB.
func largestRealProof(t testing.TB) string {
	return testenv.Corpus(t, "swapvm", "test%kontrol%PeggedSwapSpec.test_seam_deadCode_noSolutionIsUnreachable_exactIn"+
		"(uint256,uint256,uint256,uint128,uint128,uint128,uint128,uint256,uint256,uint256,uint256,uint256):0")
}

func state(cells ...*term.Term) term.CTerm { return term.CTerm{Config: term.Apply("<top>", cells...)} }

func cell(name string, contents ...*term.Term) *term.Term {
	return term.Apply("<"+name+">", contents...)
}

// mapOf returns a K map of keys and values in turn, which are ints, strings or terms.
func mapOf(pairs ...any) *term.Term {
	var entries []*term.Term
	for i := 0; i < len(pairs); i += 2 {
		entries = append(entries, term.Apply("_|->_", termOf(pairs[i]), termOf(pairs[i+1])))
	}
	maps, _ := term.StandardCollection("_Map_")
	return maps.Join(entries)
}

func termOf(value any) *term.Term {
	switch v := value.(type) {
	case int:
		return term.Int(v)
	case string:
		return term.Token(strconv.Quote(v), "String")
	}
	return value.(*term.Term)
}

// chainOf returns a proof that steps through the states.
func chainOf(states ...term.CTerm) *proof.Proof {
	g := kcfg.New()
	for i, s := range states {
		if id := g.Add(s); i > 0 {
			g.Link(id-1, kcfg.NewEdge(id, 3))
		}
	}
	return proof.FromGraph(g)
}

// splitting returns a proof of n nodes in which the leaf chosen by pick splits in two.
func splitting(n int, pick func(leaves int) int) *proof.Proof {
	g := kcfg.New()
	add := func() kcfg.NodeID { return g.Add(state(cell("k", term.Apply(fmt.Sprintf("at%dx", g.Next()))))) }
	for leaves := []kcfg.NodeID{add()}; g.Len()+2 <= n; {
		i := pick(len(leaves))
		source, left, right := leaves[i], add(), add()
		test := term.Holds(term.Apply("_<Int_", term.Var("X", term.SortInt), term.Int(int(source))))
		g.Link(source, &kcfg.Split{Branches: []kcfg.Branch{
			{Target: left, CSubst: term.CSubst{Constraints: []*term.Term{test}}},
			{Target: right, CSubst: term.CSubst{Constraints: []*term.Term{term.Not(test)}}},
		}})
		leaves[i], leaves = left, append(leaves, right)
	}
	return proof.FromGraph(g)
}

// awkward is text that means something to a terminal, to Graphviz and to a browser.
const awkward = "</script><img src=x onerror=\"document.title=1\"><!-- &lt; %s \\N \\\" \x1b[2J\n\u202e\\"

// awkwardProof has awkward text in every place that holds a user's.
func awkwardProof() *proof.Proof {
	x := term.Var(awkward, term.SortInt)
	at := func(n int) term.CTerm {
		return state(cell("k", term.Token(awkward, "Id")), cell(awkward, term.Apply(awkward, x, term.Int(n)))).And(term.Holds(x))
	}
	p := chainOf(at(1), at(2), at(3), at(4))
	p.ID, p.Graph.Aliases[awkward] = awkward, 1
	p.Graph.Mark(2, kcfg.Attrs{Other: []string{awkward}})
	p.Graph.Link(1, kcfg.NewEdge(2, 1, awkward))
	narrowing := term.CSubst{Subst: term.Subst{awkward: term.Int(1)}, Constraints: []*term.Term{term.Holds(x)}}
	p.Graph.Link(2, &kcfg.Split{Branches: []kcfg.Branch{{Target: 3, CSubst: narrowing}, {Target: 4, CSubst: narrowing}}})
	return p
}
