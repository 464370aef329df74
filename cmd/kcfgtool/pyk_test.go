package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// pykJob loads a proof, and then makes its rules, minimizes it, or saves it in a folder.
type pykJob struct {
	Path     string `json:"path"`
	Rules    bool   `json:"rules"`
	Minimize bool   `json:"minimize"`
	Save     string `json:"save"`
}

type pykSaw struct {
	Status proof.Status
	Rules  int
	Crash  string
}

// pyk returns what pyk saw, by path.
func pyk(t *testing.T, jobs ...pykJob) map[string]pykSaw {
	t.Helper()
	request, err := json.Marshal(jobs)
	require.NoError(t, err)
	script := testenv.Read(t, testenv.Root("cmd", "kcfgtool", "testdata", "pyk_jobs.py"))
	var answers []pykSaw
	require.NoError(t, json.Unmarshal(testenv.Python(t, script, string(request)), &answers))
	saw := map[string]pykSaw{}
	for i, job := range jobs {
		saw[job.Path] = answers[i]
	}
	return saw
}

// withoutIDs describes a graph by a sorted line for each node, in which states stand for ids.
func withoutIDs(t *testing.T, path string) []string {
	g := loadProof(t, path).Graph
	set := func(terms []*term.Term) (sum uint64) {
		for _, each := range terms {
			sum += each.Hash()
		}
		return sum
	}
	state := func(id kcfg.NodeID) string {
		node := g.Node(id)
		return fmt.Sprintf("%x/%x%v", node.Config.Hash(), set(node.Constraints), node.Attrs)
	}
	narrowing := func(s term.CSubst, target kcfg.NodeID) string {
		return fmt.Sprintf("%x→%s", set(s.Condition(nil)), state(target))
	}
	var lines []string
	for _, id := range g.IDs() {
		var arrows []string
		switch s := g.Successor(id).(type) {
		case *kcfg.Edge:
			arrows = append(arrows, fmt.Sprint("edge ", s.Cases, state(s.Target)))
		case *kcfg.Cover:
			arrows = append(arrows, "cover "+narrowing(s.CSubst, s.Target))
		case *kcfg.Split:
			for _, branch := range s.Branches {
				arrows = append(arrows, "branch "+narrowing(branch.CSubst, branch.Target))
			}
		case *kcfg.NDBranch:
			for _, choice := range s.Choices {
				arrows = append(arrows, fmt.Sprint("choice ", s.Rules, state(choice)))
			}
		}
		slices.Sort(arrows)
		lines = append(lines, state(id)+" "+strings.Join(arrows, " "))
	}
	slices.Sort(lines)
	return lines
}

// agreesWithPyk takes a folder of real proofs through every command and through
// pyk, and returns the reports of minimize and pushdown.
func agreesWithPyk(t *testing.T, folder string) (minimized, pushed *reporter) {
	ours, pushedOut, theirs, resaved, expanded := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	finished := t.TempDir()
	minimized = reportOf(t, exitOK, "minimize", folder, "-o", ours)
	pushed = reportOf(t, exitOK, "pushdown", folder, "-o", pushedOut)
	var jobs []pykJob
	for _, r := range minimized.Proofs {
		jobs = append(jobs, pykJob{Path: r.Path, Minimize: true, Save: theirs})
	}
	for i, r := range minimized.Proofs {
		jobs = append(jobs, pykJob{Path: r.Output, Rules: true, Minimize: true, Save: finished}, pykJob{Path: pushed.Proofs[i].Output, Rules: true, Save: resaved})
	}
	saw := pyk(t, jobs...)

	for _, r := range slices.Concat(minimized.Proofs, pushed.Proofs) {
		assert.Equal(t, pykSaw{Status: r.Status}, saw[r.Path], r.ID)
		assert.Equal(t, pykSaw{Status: r.Status, Rules: r.After.Rules}, saw[r.Output], r.Output)
	}
	// pyk also fuses an edge that brings a name back, as each Kontrol test has after setUp.
	for _, r := range minimized.Proofs {
		own := filepath.Join(theirs, r.ID)
		assert.Equal(t, withoutIDs(t, own), withoutIDs(t, filepath.Join(finished, r.ID)), r.ID)
		if strings.Contains(fmt.Sprint(r.Apart), "an earlier node has another of that name") {
			assert.Equal(t, loadProof(t, own).Graph.Len()+1, r.After.Nodes, r.ID)
		} else {
			assert.Equal(t, withoutIDs(t, own), withoutIDs(t, r.Output), r.ID)
		}
		// A finished test has overwritten that variable. A pending leaf may still hold it.
		if got := kcfgtool(t, "verify", r.Path, own); got.code != exitOK {
			assert.Equal(t, proof.Pending, r.Status, r.ID)
			assert.Contains(t, got.stdout, "the variable STATUSCODE, which is new in node", r.ID)
		}
	}
	restored := reportOf(t, exitOK, "expand", resaved, "-o", expanded).Total.After
	assert.Equal(t, []int{0, minimized.Total.After.Rules}, []int{restored.MergedEdges, restored.Rules})
	for _, after := range []string{ours, pushedOut, resaved, expanded} {
		reportOf(t, exitOK, "verify", folder, after)
	}
	reportOf(t, exitOK, "check", folder)
	reportOf(t, exitOK, "check", pushedOut)

	for _, r := range pushed.Proofs {
		alone := reportOf(t, exitOK, "pushdown", r.Path, "-o", t.TempDir()).Proofs[0]
		assert.True(t, maps.Equal(testenv.Files(t, r.Output), testenv.Files(t, alone.Output)), "%s alone gives other bytes", r.ID)
	}
	return minimized, pushed
}

func TestKontrolProofsAgreeWithPyk(t *testing.T) {
	t.Parallel()
	minimized, pushed := agreesWithPyk(t, testenv.Corpus(t, "kontrol"))
	fiveToFour := 0
	for _, r := range minimized.Proofs {
		if r.Before.Nodes == 5 && r.After.Nodes == 4 {
			fiveToFour++
		}
	}
	assert.Equal(t, 4, fiveToFour)

	require.Equal(t, "cse_f", pushed.Proofs[0].ID)
	g := loadProof(t, pushed.Proofs[0].Output).Graph
	var depths [][]int
	for _, id := range g.IDs() {
		if edge, ok := g.Successor(id).(*kcfg.Edge); ok {
			require.Len(t, edge.Cases, 2)
			depths = append(depths, []int{edge.Cases[0].Depth, edge.Cases[1].Depth})
		}
	}
	assert.ElementsMatch(t, [][]int{{651, 606}, {556, 517}}, depths)
}

func TestPykLoadsEveryCaseAndExpandReadsItBack(t *testing.T) {
	t.Parallel()
	out, resaved := t.TempDir(), t.TempDir()
	var reports []*report
	var jobs []pykJob
	for _, path := range testenv.Cases(t, "*") {
		args := []string{"minimize", path, "-o", filepath.Join(out, filepath.Base(path))}
		if strings.HasPrefix(filepath.Base(path), "merge_") {
			args = append([]string{"pushdown", "--merge-on", "pc"}, args[1:]...)
		}
		r := reportOf(t, exitOK, args...).Proofs[0]
		reports, jobs = append(reports, r), append(jobs, pykJob{Path: path}, pykJob{Path: r.Output, Rules: true, Save: resaved})
	}
	saw := pyk(t, jobs...)
	for _, r := range reports {
		assert.Equal(t, r.Status, saw[r.Path].Status, r.ID)
		assert.Equal(t, pykSaw{Status: r.Status, Rules: r.After.Rules}, saw[r.Output], r.ID)
		if r.Before.MergedEdges == 0 {
			again := filepath.Join(resaved, r.ID+".json")
			assert.Zero(t, reportOf(t, exitOK, "expand", again, "--in-place").Total.After.MergedEdges, r.ID)
			reportOf(t, exitOK, "verify", r.Path, again)
		}
	}
}

func TestVerifyJudgesPyksMinimizer(t *testing.T) {
	t.Parallel()
	wrong := map[string]exitCode{
		"lift_edge_alias_attr":          exitFault,    // drops the aliased node
		"lift_edge_cover_target":        exitFault,    // drops the loop head
		"lift_split_loop_head":          exitFault,    // likewise
		"lift_split_assume":             exitFault,    // the lifted split does not cover its source
		"lift_split_simplified_sibling": exitFault,    // loses the split
		"lift_split_subst":              exitFault,    // loses X = 0
		"merged_by_pyk":                 exitBadInput, // drops a node that the merged edge names
	}
	theirs := t.TempDir()
	var jobs []pykJob
	for _, path := range testenv.Cases(t, "*") {
		jobs = append(jobs, pykJob{Path: path, Minimize: true, Save: theirs})
	}
	for path, saw := range pyk(t, jobs...) {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		if name == "lift_edge_loop_body" {
			assert.Contains(t, saw.Crash, "zero-length loop")
			continue
		}
		require.Empty(t, saw.Crash, name)
		got := kcfgtool(t, "verify", path, filepath.Join(theirs, name+".json"))
		assert.Equal(t, wrong[name], got.code, "%s%s", got.stdout, got.stderr)
	}
}
