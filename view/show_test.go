package view_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/view"
)

func show(t *testing.T, p *proof.Proof, details view.Details, options view.Options) string {
	var out strings.Builder
	require.NoError(t, view.Text(&out, p, details, options))
	return out.String()
}

func ExampleText() {
	x := term.Var("X", term.SortInt)
	small := term.Holds(term.Apply("_<=Int_", x, term.Int(5)))
	start := term.CTerm{Config: term.Apply("<k>", x)}
	g := kcfg.New()
	root, low, high := g.Add(start), g.Add(start.And(small)), g.Add(start.And(term.Not(small)))
	g.Link(root, &kcfg.Split{Branches: []kcfg.Branch{
		{Target: low, CSubst: term.CSubst{Constraints: []*term.Term{small}}},
		{Target: high, CSubst: term.CSubst{Constraints: []*term.Term{term.Not(small)}}},
	}})

	details := view.Details{Deltas: [][2]kcfg.NodeID{{root, low}}}
	if err := view.Text(os.Stdout, proof.FromGraph(g), details, view.Options{}); err != nil {
		panic(err)
	}
	// Output:
	// ┌─ 1 (root, split, init)
	// │   k: X
	// ┃
	// ┃ (branch)
	// ┣━━┓ constraint: X <=Int 5
	// ┃  │
	// ┃  └─ 2 (leaf, pending)
	// ┃      k: X
	// ┃
	// ┗━━┓ constraint: #Not(X <=Int 5)
	//    │
	//    └─ 3 (leaf, pending)
	//        k: X
	//
	// State Delta 1 => 2:
	//
	// constraint added: X <=Int 5
}

func TestTreeShowsLoopsJoinsAndCases(t *testing.T) {
	x := term.Var("X", term.SortInt)
	g := kcfg.New()
	for range 5 {
		g.Add(state(cell("x", x)))
	}
	g.Link(1, &kcfg.NDBranch{Choices: []kcfg.NodeID{2, 3}, Rules: []string{"M.left:/long/path/m.k:(1, 2, 3, 4)", "right"}})
	g.Link(2, &kcfg.Edge{Target: 3, Cases: []kcfg.Case{{Depth: 4, Condition: term.Holds(term.Apply("_<=Int_", x, term.Int(5)))}, {Depth: 1}}})
	g.Link(3, &kcfg.Cover{Target: 1, CSubst: term.CSubst{Subst: term.Subst{"X": term.Int(0), "Y": term.Var("Y", "")}}})
	g.Link(4, kcfg.NewEdge(5, 1, "there"))
	g.Link(5, kcfg.NewEdge(4, 2))
	g.Aliases["head"] = 1
	assert.Equal(t, `
┌─ 1 (@head, init)
┃
┃ (1 step)
┣━━┓ M.left:m.k:(1, 2, 3, 4)
┃  │
┃  ├─ 2
┃  │
┃  │  (4|1 steps)
┃  │    steps  condition
┃  │    4      X <=Int 5
┃  │    1      (not recorded)
┃  ├─ 3
┃  │
┃  ┊  constraint: true
┃  ┊  subst: X <- 0
┃  └─ 1 (@head, init)
┃     (looped back)
┃
┗━━┓ right
   │
   └─ 3
      (continues as previously)

┌─ 4
│
│  (1 step) there
├─ 5
│
│  (2 steps)
└─ 4
   (looped back)
`, show(t, proof.FromGraph(g), view.Details{}, view.Options{}))
}

func TestDeltas(t *testing.T) {
	account := func(id, balance int) *term.Term {
		return cell("account", cell("id", term.Int(id)), cell("storage", mapOf(0, balance)))
	}
	accounts := func(a, b *term.Term) *term.Term { return term.Apply("_AccountCellMap_", a, b) }
	set := func(a, b int) *term.Term {
		return term.Apply("_Set_", term.Apply("SetItem", term.Int(a)), term.Apply("SetItem", term.Int(b)))
	}
	list := func(item *term.Term) *term.Term { return term.Apply("ListItem", item) }
	long := strings.Repeat("a", 200)
	for _, c := range []struct {
		from, to *term.Term
		want     string
	}{
		{mapOf(1, 1, 2, set(1, 2)), mapOf(2, set(2, 1), 1, 1), "(no difference)"},
		{set(1, 2), set(2, 3), "c: removed 1\nc: added 3"},
		{term.Var("X", "Int"), term.Var("X", "Account"), "(no difference)"},
		{mapOf("a", 1, "b", 2), mapOf("c", 3, "a", 4), "c › a: 1 => 4\nc › b: removed 2\nc › c: added 3"},
		{mapOf(), mapOf("pod", mapOf("ready", 1)), `c › pod: added "ready" |-> 1`},
		{mapOf("pod", list(mapOf("n", 1))), mapOf("pod", list(mapOf("n", 2))), "c › pod › [0] › n: 1 => 2"},
		{accounts(account(1, 5), account(2, 5)), accounts(account(2, 6), account(1, 5)), "account[2] › storage › 0: 5 => 6"},
		{account(1, 5), accounts(account(2, 0), account(1, 5)), "account[2]: added <account> <id> 2 </id> <storage> 0 |-> 0 </storage> </account>"},
		{term.Var("M", "Map"), mapOf(1, 1), "c: M => 1 |-> 1"},
		{term.Token("1", "Int"), term.Token("1", "Id"), "c: 1:Int => 1:Id"},
		{termOf(long + "1"), termOf(long + "2"), `c: …aaaaaaaaaaaa1" => …aaaaaaaaaaaa2"`},
		{mapOf(1, cell("a", term.Int(1))), mapOf(1, cell("b", term.Int(1))), "c › 1: <a> 1 </a> => <b> 1 </b>"},
		{term.Apply("ListItem", mapOf(), mapOf()), term.Apply("_Map_", mapOf()), "c: ListItem(.Map, .Map) => _Map_(.Map)"},
	} {
		k := cell("k", term.Seq())
		p := chainOf(state(k, cell("outer", cell("c", c.from))), state(k, cell("outer", cell("c", c.to))))
		_, got, _ := strings.Cut(show(t, p, view.Details{Deltas: [][2]kcfg.NodeID{{1, 2}}}, view.Options{}), "State Delta 1 => 2:\n\n")
		assert.Equal(t, c.want+"\n", got)
		require.NoError(t, view.Page(io.Discard, p, view.Options{}))
	}
}

func TestNodesWithoutTheUsualCellsShowTheirChanges(t *testing.T) {
	p := chainOf(state(cell("k", termOf("step")), cell("objects", mapOf("a", 1))), state(cell("k", term.Seq()), cell("objects", mapOf("a", 2))))
	assert.Contains(t, show(t, p, view.Details{}, view.Options{}), "└─ 2 (leaf, pending)\n    k: .K\n    objects › a: 1 => 2\n")
	var dot strings.Builder
	require.NoError(t, view.DOT(&dot, p, view.Options{}))
	assert.Contains(t, dot.String(), "objects › a: 1 => 2")
}

func TestLongTokensAreCutUnlessAskedFor(t *testing.T) {
	long := termOf(strings.Repeat("z", 5000))
	p, details := chainOf(state(cell("k", long))), view.Details{Nodes: []kcfg.NodeID{1}}
	assert.Less(t, len(show(t, p, details, view.Options{})), 300)
	assert.Equal(t, 2, strings.Count(show(t, p, details, view.Options{Full: true}), long.Name()))
}

func TestBadChoicesAreNamedBeforeAnyOutput(t *testing.T) {
	p := load(t, testenv.Case("merge_basic"))
	var out strings.Builder
	assert.ErrorContains(t, view.Text(&out, p, view.Details{Deltas: [][2]kcfg.NodeID{{1, 99}}}, view.Options{}), "no node 99")
	assert.ErrorContains(t, view.Text(&out, p, view.Details{}, view.Options{Cells: []string{"gas"}}), "has a cell <gas>")
	assert.ErrorContains(t, view.DOT(&out, &proof.Proof{ID: "r"}, view.Options{}), "no graph")
	assert.Empty(t, out.String())
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	details := view.Details{Nodes: []kcfg.NodeID{1}, Deltas: [][2]kcfg.NodeID{{1, 2}}}
	text := show(t, awkwardProof(), details, view.Options{Cells: []string{"k"}, Full: true})
	assert.Contains(t, text, term.Printable(awkward))
	assert.NotContains(t, text, "[2J\n")
	assert.Equal(t, -1, strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }))
}

func TestDeepBranchingKeepsLinesShortAndShowsEveryNode(t *testing.T) {
	text := show(t, splitting(2001, func(leaves int) int { return leaves - 1 }), view.Details{}, view.Options{})
	for line := range strings.Lines(text) {
		require.Less(t, len(line), 200)
	}
	for id := 1; id <= 2001; id += 20 {
		require.Contains(t, text, fmt.Sprintf("k: at%dx\n", id))
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestTextStreams(t *testing.T) {
	const nodes, nodeSize = 400, 100_000
	p, reads, peak := splitting(nodes, func(leaves int) int { return leaves * 7 / 11 }), 0, uint64(0)
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	options := view.Options{Full: true, State: func(id kcfg.NodeID) (term.CTerm, error) {
		if reads++; reads%100 == 0 {
			peak = max(peak, heap())
		}
		return state(cell("k", term.Token(fmt.Sprint(id)+strings.Repeat("0", nodeSize), term.SortInt))), nil
	}}
	base := heap()
	require.NoError(t, view.Text(io.Discard, p, view.Details{Nodes: p.Graph.IDs()}, options))
	assert.Less(t, peak, base+nodes*nodeSize/4)

	reads = 0
	assert.ErrorIs(t, view.Text(failingWriter{}, p, view.Details{Nodes: p.Graph.IDs()}, options), io.ErrClosedPipe)
	assert.Less(t, reads, 5, "a closed pipe ends the walk")

	damaged := errors.New("damaged")
	options.State = func(kcfg.NodeID) (term.CTerm, error) { return term.CTerm{}, damaged }
	assert.ErrorIs(t, view.Text(io.Discard, p, view.Details{}, options), damaged)
	assert.ErrorIs(t, view.JSON(io.Discard, p, view.Details{}, options), damaged)
	assert.ErrorIs(t, view.DOT(io.Discard, p, options), damaged)
	assert.ErrorIs(t, view.Page(io.Discard, p, options), damaged)
}

func TestJSON(t *testing.T) {
	p := chainOf(state(cell("k", term.Int(1))), state(cell("k", term.Int(2))).And(term.Holds(term.Var("B", term.SortBool))))
	var out strings.Builder
	require.NoError(t, view.JSON(&out, p, view.Details{Nodes: []kcfg.NodeID{2}, Deltas: [][2]kcfg.NodeID{{1, 2}}}, view.Options{}))
	assert.JSONEq(t, `{"id": "", "status": "", "nodes": [
		{"id": 1, "marks": ["root", "init"], "cells": [{"name": "k", "value": "1"}], "arrows": [{"kind": "edge", "target": 2, "cases": [{"depth": 3}]}]},
		{"id": 2, "marks": ["leaf", "pending"], "cells": [{"name": "k", "value": "2"}], "arrows": []}],
		"states": [{"node": 2, "config": ["<top>", "  <k> 2 </k>", "</top>"], "constraints": ["B"]}],
		"deltas": [{"from": 1, "to": 2, "changes": [{"path": "k", "before": "1", "after": "2"}], "added_constraints": ["B"], "removed_constraints": []}]}`, out.String())

	out.Reset()
	require.NoError(t, view.JSON(&out, awkwardProof(), view.Details{}, view.Options{}))
	assert.True(t, json.Valid([]byte(out.String())))
}

func TestEveryCaseShowsWithoutJSON(t *testing.T) {
	for _, path := range testenv.Cases(t, "*") {
		p := load(t, path)
		text := show(t, p, view.Details{Nodes: p.Graph.IDs()}, view.Options{})
		assert.NotRegexp(t, `KApply|"node"|_(==|<|<=|>|>=)Int_`, text, path)
		for _, id := range p.Graph.IDs() {
			assert.Regexp(t, fmt.Sprintf(`─ %d\b`, id), text, path)
		}
	}
}

func TestBothMergedFormsShowOneTable(t *testing.T) {
	before := sketch.Proof(`
		1 {k: run, x: X, y: 0, data: ""}
		1 splits 2 if X > 5, X < 9
		1 splits 3 if X > 5, X >= 9
		1 splits 4 if X <= 5
		2 -5-> 5 {y: 1, data: "\x00A"} if X != 7
		3 -7-> 6 {y: X + 1, data: "\x01A"}
		4 -1-> 7 {k: other}`)
	for _, implications := range []bool{false, true} {
		result, err := pushdown.Run(t.Context(), before, pushdown.Options{MergeOn: []string{"k"}, Implications: implications})
		require.NoError(t, err)
		assert.Contains(t, strings.ReplaceAll(show(t, result.Proof, view.Details{}, view.Options{}), "┃", " "), `
   │    in all cases: X >Int 5
   │    steps  condition  MERGED_1 (y)  MERGED_2 (data)  also holds
   │    5      X <Int 9   1             0x0041           X =/=Int 7
   │    7      X >=Int 9  X +Int 1      0x0141
`)
		var text strings.Builder
		require.NoError(t, view.JSON(&text, result.Proof, view.Details{}, view.Options{}))
		assert.Contains(t, text.String(), `"values":[{"name":"MERGED_1","value":"1"},{"name":"MERGED_2","value":"0x0041"}],"also":["X =/=Int 7"]`)
	}
}
