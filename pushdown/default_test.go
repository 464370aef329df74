package pushdown_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
)

func TestTheDefaultMergesOnlyWhatACallersLemmasStillMatch(t *testing.T) {
	const start = `1 {kevm: kevm{k: seq(execute), output: "", storage: M.Map, callState{pc: 0, program: "p", localMem: ""}}, x: X}
		1 splits 3 if X < 0
		1 splits 4 if X >= 0`
	for _, c := range []struct {
		a, b   string
		merged string // the first cell of a, in the merged node
	}{
		{"output: buf(32, X)", "output: buf(32, 0 - X)", "buf(32, MERGED_1)"},
		{"storage: Map{1: X}", "storage: Map{1: 0}", "1 |-> MERGED_1"},
		{"x: X < 5", "x: true", "MERGED_1"},
		{"output: buf(32, X)", "output: buf(64, X)", ""},
		{"output: buf(32, X)", `output: ""`, ""},
		{"storage: Map{1: X}", "storage: Map{2: X}", ""},
		{"storage: Set{1}", "storage: Set{2}", ""},
		{"x: 1", "x: true", ""},
		{"pc: 1", "pc: 2", ""},
		{`localMem: "a"`, `localMem: "b"`, ""},
		{"pc: 1, k: seq(halt)", "pc: 2, k: seq(halt)", "MERGED_1"},
		{`localMem: "a", k: seq(halt)`, `localMem: buf(1, X), k: seq(halt)`, "MERGED_1"},
		{`program: "a", k: seq(halt)`, `program: "b", k: seq(halt)`, ""},
		{"k: seq(halt, 1)", "k: seq(halt, 2)", ""},
	} {
		p := sketch.Proof(fmt.Sprintf("%s\n3 -1-> 5 {%s}\n4 -2-> 6 {%s}", start, c.a, c.b))
		var got string
		if _, node := mergedNode(push(t, p, pushdown.Options{}).Proof.Graph); node != nil {
			got = node.Cells(sketch.Term("cells{" + c.a + "}").Args()[0].Name())[0].Args()[0].String()
		}
		assert.Equal(t, c.merged, got, "%s and %s", c.a, c.b)
	}
}

func TestUpdatesAndAppendsStayVisibleToLemmas(t *testing.T) {
	p := sketch.Proof(`1 {kevm: kevm{k: seq(execute), storage: S.Map, log: L.List}, x: X}
		1 splits 3 if X < 0
		1 splits 4 if X >= 0
		3 -1-> 5 {storage: update(S.Map, 0, 1), log: List{L.List, 1}}
		4 -1-> 6 {storage: update(S.Map, 0, 2), log: List{L.List, X}}`)
	for _, id := range p.Graph.IDs() {
		node := *p.Graph.Node(id)
		node.CTerm = node.Map(term.BottomUp(func(t *term.Term) *term.Term {
			if t.Is("update", 3) {
				return term.Apply("Map:update", t.Args()...)
			}
			return t
		}))
		p.Graph.Put(node)
	}
	_, node := mergedNode(push(t, p, pushdown.Options{}).Proof.Graph)
	require.NotNil(t, node)
	assert.Equal(t, "S[0 <- MERGED_1]", sketch.Cell(node, "storage"))
	assert.Equal(t, "L ListItem(MERGED_2)", sketch.Cell(node, "log"))
}

func TestTheReportSaysHowToMakeALabelKnown(t *testing.T) {
	for _, ends := range []string{
		"3 -1-> 5 {y: f(X)}\n4 -1-> 6 {y: 0}",
		"3 -1-> 5 {z: f(X)}\n4 -1-> 6 {z: f(0)}",
	} {
		p, options := sketch.Proof(fork+ends), pushdown.Options{}
		result := push(t, p, options)
		assert.Zero(t, result.After.MergedEdges, ends)
		assert.Contains(t, fmt.Sprint(result.Apart), "give its --definition, or --assume-total 'f'", ends)
		options.Definition = options.Definition.AssumeTotal("f")
		assert.Equal(t, 1, push(t, p, options).After.MergedEdges, ends)
	}
}

func TestOpenLeavesMergeOnlyInABareGraphOrOnRequest(t *testing.T) {
	const text = fork + "3 -1-> 5 {y: 1}\n4 -2-> 6 {y: 2} is stuck"
	result := push(t, resumable(text), pushdown.Options{})
	assert.Zero(t, result.After.MergedEdges)
	assert.Contains(t, fmt.Sprint(result.Apart), "--merge-open")
	assert.Equal(t, 1, push(t, resumable(text), pushdown.Options{MergeOpen: true}).After.MergedEdges)
	assert.Equal(t, 1, push(t, sketch.Proof(text), pushdown.Options{}).After.MergedEdges)

	bounded := load(t, testenv.Fault("pending-loses-bmc-count-and-refute"))
	assert.Equal(t, 1, push(t, bounded, pushdown.Options{MergeOpen: true}).After.MergedEdges)
}

func TestWhatMayBeUndefinedStaysApart(t *testing.T) {
	definition, err := kdef.Load(testenv.Fault("lemma-makes-partial-total.definition.json"))
	require.NoError(t, err)
	for name, definition := range map[string]*kdef.Definition{
		"map-concat-under-guard": nil, "map-lookup-under-guard": nil, "lemma-makes-partial-total": definition,
	} {
		options := pushdown.Options{MergeOn: []string{"k"}}
		options.Definition = definition
		result := push(t, load(t, testenv.Fault(name+".json")), options)
		assert.Zero(t, result.After.MergedEdges, name)
		assert.Contains(t, fmt.Sprint(result.Apart), "where it may be undefined", name)
	}
}

func TestNewVariablesThatAMergeWouldHarmStayApart(t *testing.T) {
	for why, ends := range map[string]string{
		"at different sorts":       "3 -1-> 5 {y: R.Int}\n4 -1-> 6 {y: R.Bool}",
		"pyk substitutes a new va": "3 -1-> 5 {y: R} if Equals(R.KItem, X)\n4 -1-> 6 {y: 0}",
	} {
		result := push(t, sketch.Proof(fork+ends), onPC)
		assert.Zero(t, result.After.MergedEdges, why)
		assert.Contains(t, fmt.Sprint(result.Apart), why)
	}
}

func TestALoneEntryOfACellMapKeepsItsMapsLabel(t *testing.T) {
	const old = "account{acctID: 1, balance: 0}"
	p := sketch.Proof(fork + `3 -1-> 5 {y: AccountCellMap{` + old + `, account{acctID: 2, balance: X}}}
		4 -1-> 6 {y: AccountCellMap{` + old + `}}
		2 {pc: 0, x: X, y: ACCOUNTS.AccountCellMap}
		5 covered by 2
		6 covered by 2`)
	for _, id := range p.Graph.IDs() { // as pyk writes entries: bare cells
		node := *p.Graph.Node(id)
		node.CTerm = node.Map(term.BottomUp(func(t *term.Term) *term.Term {
			if t.Is("AccountCellMapItem", 1) {
				return t.Args()[0]
			}
			return t
		}))
		p.Graph.Put(node)
	}
	m := push(t, p, onPC).Proof.Graph.Merge(1)
	require.NotNil(t, m)
	assert.Equal(t, term.Apply("_AccountCellMap_", sketch.Term("account{acctID: 2, balance: X}"), term.Apply(".AccountCellMap")), m.Cases[0].Values["MERGED_1"])
}

func TestConditionsAndAssumptionsAreFactored(t *testing.T) {
	p := sketch.Proof(`1 {pc: 0, x: X, y: Y, z: Z} if 0 < Z
		1 splits 3 if X < 0, Y < 0
		1 splits 4 if X < 0, Y >= 0
		1 splits 5 if X >= 0, Y < 0
		1 splits 6 if X >= 0, Y >= 0
		3 -1-> 7 {x: 1} if Z < 9, -5 < Z
		4 -1-> 8 {x: 1} if Z < 9
		5 -1-> 9 {x: 2}
		6 -1-> 10 {pc: 1}`)
	_, node := mergedNode(push(t, p, onPC).Proof.Graph)
	assert.Equal(t, []string{
		"0 <Int Z",
		"X <Int 0 #Or (X >=Int 0 #And Y <Int 0)",
		"X <Int 0 #Implies Z <Int 9",
		"MERGED_1 ==K #if X <Int 0 #then 1 #else 2 #fi",
	}, sketch.Texts(node.Constraints[:len(node.Constraints)-1]))
}

func TestLaddersStayShallowAndGrowWithTheirInput(t *testing.T) {
	for _, noMinimize := range []bool{false, true} {
		result := push(t, synth.Ladder(100), pushdown.Options{NoMinimize: noMinimize})
		assert.Equal(t, 3, result.After.Nodes)
		_, node := mergedNode(result.Proof.Graph)
		var height func(t *term.Term) int
		height = func(t *term.Term) (h int) {
			for _, arg := range t.Args() {
				h = max(h, height(arg))
			}
			return h + 1
		}
		assert.Less(t, height(term.And(node.Constraints...)), 150)
	}
	p := synth.LadderOfNewVariables(50)
	result := push(t, p, pushdown.Options{MergeOpen: true})
	assert.Equal(t, 50, result.After.MergedEdges)
	before, err := p.Graph.MarshalJSON()
	require.NoError(t, err)
	after, err := result.Proof.Graph.MarshalJSON()
	require.NoError(t, err)
	assert.Less(t, len(after), 3*len(before))
}
