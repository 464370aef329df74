package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// unfinished returns a proof whose node 5 is failing and whose node 6 is pending.
func unfinished(t *testing.T, id string) *proof.Proof {
	p := caseNamed(t, "merge_basic", id)
	p.Graph.Link(5, nil)
	p.Graph.Link(6, nil)
	p.Graph.Mark(6, kcfg.Attrs{})
	p.Graph.Aliases["left"] = 3
	return p
}

func TestShowPicksNodes(t *testing.T) {
	folder := folderOf(t, unfinished(t, "a"))
	for flags, want := range map[string]string{
		"--failing":                                   "Node 5:",
		"--pending":                                   "Node 6:",
		"--node 6 --node @left --pending":             "Node 6: Node 3:",
		"--node-delta 1,@left --node-delta 5,6":       "State Delta 1 => 3: State Delta 5 => 6:",
		"--failing --pending --node-delta 1,1 --full": "Node 5: Node 6: State Delta 1 => 1:",
	} {
		got := kcfgtool(t, append([]string{"show", folder}, strings.Fields(flags)...)...)
		require.Equal(t, exitOK, got.code, got.stderr)
		assert.Equal(t, want, strings.Join(regexp.MustCompile(`(?m)^(Node|State).*`).FindAllString(got.stdout, -1), " "))
	}
	for flags, want := range map[string]string{
		"--node 99": "has no node 99", "--node @x": `"@x" is neither`, "--node-delta 1": "takes two nodes", "--cells gas": "has a cell <gas>",
	} {
		got := kcfgtool(t, append([]string{"show", folder + "/a"}, strings.Fields(flags)...)...)
		assert.Equal(t, exitBadInput, got.code)
		assert.Contains(t, got.stderr, want)
		assert.Empty(t, got.stdout)
	}
}

func TestOneDamagedProofDoesNotHideTheOthers(t *testing.T) {
	folder := folderOf(t, unfinished(t, "a"), unfinished(t, "b\x1b[2J"))
	testenv.Write(t, filepath.Join(folder, "a", "kcfg", "nodes", "4.json"), "{")
	for command, want := range map[string]string{"show": `b\x1b[2J: FAILED`, "dot": `b\\x1b[2J`, "rules": "module SUMMARY-B-2J"} {
		got := kcfgtool(t, command, folder)
		assert.Equal(t, exitBadInput, got.code)
		assert.Contains(t, got.stderr, "4.json")
		assert.Contains(t, got.stdout, want)
		assert.NotContains(t, got.stdout, "\x1b")
	}
}

func TestShowUsesTheDefinitionsSyntax(t *testing.T) {
	definition := filepath.Join(t.TempDir(), "compiled.json")
	testenv.Write(t, definition, `{"term": {"mainModule": "M", "modules": [{"name": "M", "localSentences": [
		{"node": "KProduction", "klabel": {"name": "run"}, "sort": {"name": "KItem"}, "productionItems": [{"value": "#go"}]}]}]}}`)
	for _, command := range []string{"show", "dot", "rules"} {
		assert.Contains(t, kcfgtool(t, command, testenv.Case("merge_basic"), "--definition", definition).stdout, " #go", command)
	}
}

func TestListShowsWhatTheStatusHides(t *testing.T) {
	folder := folderOf(t, unfinished(t, "a\tb"), caseNamed(t, "merge_three_way", "c"), caseNamed(t, "merge_basic", "d"))
	require.NoError(t, os.RemoveAll(filepath.Join(folder, "c", "kcfg", "nodes")))
	testenv.Write(t, filepath.Join(folder, "d", "proof.json"), "[")
	require.NoError(t, os.Mkdir(filepath.Join(folder, "a\tb:1"), 0o777))
	testenv.Edit(t, filepath.Join(folder, "a\tb", "proof.json"), `"init"`, `"execution_time":75.2,"init"`)
	got := kcfgtool(t, "list", folder)
	assert.Equal(t, `STATUS               NODES  BRANCHES  PENDING  FAILING  TIME   PROOF
FAILED (old)         6      2         1        1        1m15s  a\tb
UNSAVED              -      -         -        -        -      a\tb:1
PASSED (unreadable)  8      3         0        0        -      c
ERROR                -      -         -        -        -      d
`, got.stdout)
	assert.Equal(t, exitBadInput, got.code)
	assert.Contains(t, got.stderr, filepath.Join("d", "proof.json"))
}

func TestListCountsAsPykDoes(t *testing.T) {
	const script = `
import json, pathlib, sys
from pyk.proof.reachability import APRProof
folder = pathlib.Path(sys.argv[1])
proofs = [APRProof.read_proof_data(folder, d.name) for d in sorted(folder.iterdir()) if d.is_dir()]
print(json.dumps([dict(status=p.status.name, nodes=len(p.kcfg.nodes), pending=len(p.pending), failing=len(p.failing)) for p in proofs]))`
	var want, got []struct {
		Status                  string
		Nodes, Pending, Failing int
	}
	folder := testenv.Corpus(t, "kontrol")
	require.NoError(t, json.Unmarshal(testenv.Python(t, script, folder), &want))
	require.NoError(t, json.Unmarshal([]byte(kcfgtool(t, "list", folder, "--json").stdout), &got))
	require.Len(t, want, 6)
	assert.Equal(t, want, got)
}

func TestRulesFlags(t *testing.T) {
	path := testenv.Case("merge_basic")
	got := kcfgtool(t, "rules", path, "--module", "M", "--import", "A", "--import", "B", "--priority", "7")
	assert.Regexp(t, `(?s)^module M\n  imports A\n  imports B\n.*\[priority\(7\)\]\nendmodule\n$`, got.stdout)
	assert.Contains(t, kcfgtool(t, "rules", path, "--json").stdout, `{"node":"KFlatModule"`)
	assert.Equal(t, exitBadInput, kcfgtool(t, "rules", path, "--priority", "0").code)
	assert.Equal(t, exitBadInput, kcfgtool(t, "rules", path, "--json", "--cut-literals").code)

	path = filepath.Join(t.TempDir(), "p.json")
	require.NoError(t, sketch.Proof(`1 {a: 0, generatedCounter: 0}
		1 -1-> 2 {a: "`+strings.Repeat("x", 200)+`"}
		2 -1-> 3 {generatedCounter: 1}`).SaveFile(path, proof.SaveOptions{}))
	got = kcfgtool(t, "rules", path, "--cut-literals")
	assert.Contains(t, got.stdout, "…(+163)")
	assert.Contains(t, got.stderr, "BASIC-BLOCK-2-TO-3 is left out")
}

func TestAGraphWithNoTargetHasNotFailed(t *testing.T) {
	g := kcfg.New()
	start, end := g.Add(term.CTerm{Config: term.Apply("<k>", term.Int(0))}), g.Add(term.CTerm{Config: term.Apply("<k>", term.Int(1))})
	g.Link(start, kcfg.NewEdge(end, 1))
	g.Mark(end, kcfg.Attrs{Terminal: true})
	path := filepath.Join(t.TempDir(), "search.json")
	require.NoError(t, proof.FromGraph(g).SaveFile(path, proof.SaveOptions{}))
	for _, args := range [][]string{{"list"}, {"list", "--json"}, {"show", "--json"}, {"check"}, {"minimize", "--dry-run"}} {
		got := kcfgtool(t, append(args, path)...)
		assert.Equal(t, exitOK, got.code, args)
		assert.Contains(t, got.stdout, "search", args)
		assert.NotContains(t, got.stdout, "FAILED", args)
	}
}
