package kcfg_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

const topJSON = `{"node":"KApply","label":{"node":"KLabel","name":"#Top","params":[]},"args":[]}`

// threeNodes is the JSON of a graph with the nodes 1, 2 and 3, and more keys.
func threeNodes(more string) []byte {
	node := `{"id":#,"cterm":{"config":` + topJSON + `,"constraints":[]},"attrs":[]}`
	numbered := func(id string) string { return strings.Replace(node, "#", id, 1) }
	return []byte(`{"nodes":[` + numbered("1") + "," + numbered("2") + "," + numbered("3") + "]," + more + "}")
}

func TestBadGraphsAreExplained(t *testing.T) {
	const edge, csubst = `{"source":1,"target":2,"depth":1,"rules":[]}`, `"csubst":{"subst":{},"constraints":[]}`
	for more, want := range map[string]string{
		`"edges":[{"source":1,"target":9,"depth":1,"rules":[]}]`:                   "leads to node 9, which does not exist",
		`"edges":[{"source":9,"target":1,"depth":1,"rules":[]}]`:                   "starts at node 9",
		`"edges":[{"source":1,"target":2,"depth":-1,"rules":[]}]`:                  "depth -1",
		`"edges":[{"source":1,"target":2,"depth":1.5,"rules":[]}]`:                 "expected an integer",
		`"edges":[{"source":0,"target":2,"depth":1,"rules":[]}]`:                   "node id 0 is outside",
		`"edges":[{"source":1,"target":2,"target":3,"depth":1,"rules":[]}]`:        `the key "target" twice`,
		`"edges":[{"source":1,"target":2,"depth":1}]`:                              `lacks the key "rules": an older pyk`,
		`"edges":[` + edge + `],"covers":[{"source":1,"target":3,` + csubst + `}]`: "node 1 has two successors: an edge and a cover",
		`"edges":[],"edges":[]`:                                                                         `"edges" appears twice`,
		`"covers":[{"source":1,"target":1,` + csubst + `}]`:                                             "a cycle that takes no step",
		`"splits":[{"source":1,"targets":{}}]`:                                                          "an older pyk",
		`"splits":[{"source":1,"targets":[{"target":2,` + csubst + `}]}]`:                               "fewer than two targets",
		`"merged_edges":[{"source":1,"target":2,"edges":[]}]`:                                           "has no cases",
		`"merged_edges":[{"source":1,"target":2,"edges":[` + strings.Replace(edge, "1", "7", 1) + `]}]`: "names node 7",
		`"aliases":{"a":4}`: "names node 4",
	} {
		_, err := kcfg.Parse(threeNodes(more))
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryPartSurvivesWritingAndReading(t *testing.T) {
	x := term.Var("X", term.SortInt)
	zero := term.Equals(x, term.Int(0))
	g := kcfg.New()
	for i := range 8 {
		g.Add(term.CTerm{Config: term.Apply("<k>", term.Int(i), x), Constraints: []*term.Term{zero}})
	}
	narrow := term.CSubst{Subst: term.Subst{"X": term.Int(0)}, Constraints: []*term.Term{zero}}
	g.Link(1, &kcfg.Split{Branches: []kcfg.Branch{{Target: 4, CSubst: narrow}, {Target: 3}}})
	g.Link(3, kcfg.NewEdge(5, 7, "a", `"b"`))
	g.Link(4, &kcfg.Edge{Target: 6, Cases: []kcfg.Case{{Depth: 1, Rules: []string{"c"}, Condition: zero}, {Depth: 2, Condition: term.Top}}})
	g.Link(5, &kcfg.Cover{Target: 2, CSubst: narrow})
	g.Link(6, &kcfg.NDBranch{Choices: []kcfg.NodeID{7, 2}, Rules: []string{"d", "e"}})
	g.Mark(7, kcfg.Attrs{Terminal: true, Stuck: true, Vacuous: true, Other: []string{"mine"}})
	g.Aliases["head"] = 3
	g.Remove(8)

	text, err := g.MarshalJSON()
	require.NoError(t, err)
	read, err := kcfg.Parse(text)
	require.NoError(t, err)
	assert.Equal(t, g.IDs(), read.IDs())
	assert.Equal(t, g.Aliases, read.Aliases)
	assert.EqualValues(t, 9, read.Next())
	for _, id := range g.IDs() {
		assert.True(t, g.Node(id).Equal(*read.Node(id)), id)
		assert.Empty(t, cmp.Diff(g.Successor(id), read.Successor(id)), id)
	}
}

func TestUnknownKeysAreKept(t *testing.T) {
	g, err := kcfg.Parse([]byte(strings.Replace(string(threeNodes(`"mine":[1,{"a":null}]`)), `"attrs"`, `"note":"n","attrs"`, 1)))
	require.NoError(t, err)
	text, _ := g.MarshalJSON()
	assert.Contains(t, string(text), `"mine":[1,{"a":null}]`)
	assert.Contains(t, string(text), `"note":"n"`)
}

// FuzzParse checks that whatever is read is valid, and is written as what reads the same.
func FuzzParse(f *testing.F) {
	f.Add(threeNodes(`"ndbranches":[{"source":1,"targets":[2,3],"rules":["a"]}],"vacuous":[2],"aliases":{"a":1},"next":9`))
	for _, name := range []string{"merge_basic", "merged_by_pyk", "lift_split_subst", "lift_edge_cover_target"} {
		f.Add([]byte(testenv.Read(f, testenv.Case(name))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := kcfg.Parse(data)
		if err != nil {
			return
		}
		require.NoError(t, g.Validate())
		first, _ := g.MarshalJSON()
		again, err := kcfg.Parse(first)
		require.NoError(t, err)
		require.Equal(t, g.Size(), again.Size())
		second, _ := again.MarshalJSON()
		require.Equal(t, string(first), string(second))
	})
}
