package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
)

func idsOf(result *reporter) (ids []string) {
	for _, r := range result.Proofs {
		ids = append(ids, r.ID)
	}
	return ids
}

func TestTheReportIsAFewLines(t *testing.T) {
	folder := folderOf(t, caseNamed(t, "merge_basic", "a\x1b[2J\n"), caseNamed(t, "merge_not_exhaustive", "b"))
	t.Chdir(t.TempDir())
	got := kcfgtool(t, "pushdown", folder, "--merge-on", "pc", "-o", "small")
	assert.Equal(t, outcome{stdout: got.stdout}, got)
	assert.Regexp(t, `^a\\x1b\[2J\\n \(PASSED\)
  nodes 6 → 3, rules 2 → 1, branches 2 → 1, splits 1 → 0
  proved: \d+ obligations met, \d+ quer(y|ies) to Z3
  wrote small/a\\x1b\[2J\\n
b \(PASSED\)
  nodes 6 → 6, rules 2 → 2, branches 2 → 2, splits 1 → 1
  proved: .*
  apart: nodes 5, 6: .*not exhaustive.*
  wrote small/b
total: 2 proofs, 2 proved
  nodes 12 → 9, rules 4 → 3, branches 4 → 3, splits 2 → 1
$`, got.stdout)
}

func TestPushdownFlags(t *testing.T) {
	after := func(path string, flags ...string) int {
		return reportOf(t, exitOK, append([]string{"pushdown", path, "--dry-run"}, flags...)...).Total.After.Nodes
	}
	partial, early := testenv.Case("merge_partial"), testenv.Case("merge_early_join")
	assert.NotEqual(t, after(partial), after(partial, "--merge-on", "k"))
	assert.Greater(t, after(early, "--merge-on", "pc", "--no-minimize"), after(early, "--merge-on", "pc"))

	guard := []string{"pushdown", testenv.Corpus(t, "swapvm"), "--match", "GuardFiresWhenBothZero", "--dry-run"}
	assert.Equal(t, 0, reportOf(t, exitOK, guard...).Total.After.Splits)
	assert.Equal(t, 1, reportOf(t, exitOK, append(guard, "--keep-splits")...).Total.After.Splits)
}

func TestBadUsageChangesNothing(t *testing.T) {
	t.Chdir(folderOf(t, caseNamed(t, "merge_three_way", "p"), caseNamed(t, "merge_three_way", "q")))
	testenv.Write(t, "g.json", testenv.Read(t, testenv.Case("merge_basic")))
	before := testenv.Files(t, ".")
	for line, want := range map[string]string{
		"minimise p":                                      "Did you mean this? minimize",
		"pushdown":                                        "usage: kcfgtool pushdown PROOF",
		"pushdown p":                                      "-o OUT or --in-place",
		"pushdown p -o out --in-place":                    "exclude each other",
		"pushdown p --nope":                               "unknown flag: --nope (see 'kcfgtool pushdown --help')",
		"pushdown gone -o out":                            "gone: no such file",
		"pushdown p/kcfg/nodes -o out":                    "has a proof.json",
		"pushdown p -o . --force":                         "would change the input",
		"pushdown g.json -o g.json --force":               "would change the input",
		"pushdown p -o q":                                 "not a folder of proofs",
		"pushdown p -o g.json":                            "not a directory",
		"pushdown p -o out --emit-smt p/smt":              "would change the input",
		"pushdown p -o out --merge-on nope":               "nope",
		"pushdown p -o out --match p":                     "is one proof",
		"pushdown . -o out --match z":                     `no proof matches "z"`,
		"pushdown p -o out --timeout 0s":                  "must be positive",
		"pushdown . -o out":                               "would change the input",
		"pushdown . --dry-run --definition g.json":        "g.json",
		"pushdown . --in-place --merge-on pc --z3 ./nope": "--z3",
		"verify p":                                        "usage: kcfgtool verify BEFORE AFTER",
		"verify p gone":                                   "gone: no such file",
	} {
		got := kcfgtool(t, strings.Fields(line)...)
		assert.Equal(t, exitBadInput, got.code, line)
		assert.Contains(t, got.stderr, want, line)
		assert.Equal(t, 1, strings.Count(got.stderr, "kcfgtool: "), line)
		assert.Equal(t, before, testenv.Files(t, "."), line)
	}
}

func TestOneBadProofDoesNotStopTheOthers(t *testing.T) {
	folder, out := folderOf(t, caseNamed(t, "lift_basic", "a"), caseNamed(t, "lift_basic", "b"), caseNamed(t, "lift_basic", "c")), t.TempDir()
	damaged := filepath.Join(folder, "b", "kcfg", "nodes", "3.json")
	require.NoError(t, os.Truncate(damaged, 50))
	before := testenv.Files(t, folder)

	got := kcfgtool(t, "minimize", folder, "-o", out)
	assert.Equal(t, exitBadInput, got.code)
	assert.Regexp(t, `^kcfgtool: .*/b/kcfg/nodes/3.json: line 1, column \d+: the JSON is truncated.*\n$`, got.stderr)
	assert.Contains(t, got.stdout, "total: 3 proofs, 2 proved, 1 with errors")
	written, err := proof.List(out)
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(out, "a"), filepath.Join(out, "c")}, written)
	assert.Equal(t, before, testenv.Files(t, folder))
	assert.Contains(t, reportOf(t, exitBadInput, "check", folder).Proofs[1].Error, damaged)
}

func TestOlderProofsAreRefused(t *testing.T) {
	out := t.TempDir()
	for _, r := range reportOf(t, exitBadInput, "pushdown", testenv.Corpus(t, "older"), "-o", out).Proofs {
		assert.Contains(t, r.Error, `proof.json: the key "bounded" is missing: an older pyk`)
	}
	assert.Empty(t, testenv.Files(t, out))
}

func TestDryRunForceAndInPlace(t *testing.T) {
	folder, out := folderOf(t, caseNamed(t, "merge_basic", "p")), filepath.Join(t.TempDir(), "out")
	input := testenv.Files(t, folder)
	assert.Contains(t, kcfgtool(t, "pushdown", folder, "-o", out, "--dry-run").stdout, "would write")
	assert.False(t, reportOf(t, exitOK, "pushdown", folder, "--in-place", "--dry-run").Proofs[0].Written)
	assert.NoDirExists(t, out)

	reportOf(t, exitOK, "minimize", folder, "-o", out)
	first := testenv.Files(t, out)
	assert.Contains(t, reportOf(t, exitBadInput, "pushdown", folder, "-o", out).Proofs[0].Error, "--force replaces it")
	assert.Equal(t, first, testenv.Files(t, out))
	reportOf(t, exitOK, "pushdown", folder, "-o", out, "--force")
	assert.NotEqual(t, first, testenv.Files(t, out))
	assert.Equal(t, input, testenv.Files(t, folder))

	reportOf(t, exitOK, "pushdown", folder, "--in-place")
	assert.Equal(t, testenv.Files(t, out), testenv.Files(t, folder))
}

func TestMatchTakesTheLatestVersion(t *testing.T) {
	var proofs []*proof.Proof
	for _, id := range []string{"test%T.a(uint8[]):10", "test%T.a(uint8[]):9", "test%T.b():0", "test%U.a():0"} {
		proofs = append(proofs, caseNamed(t, "lift_basic", id))
	}
	folder := folderOf(t, proofs...)
	for pattern, want := range map[string][]string{
		`T\.`:                 {"test%T.a(uint8[]):10", "test%T.b():0"},
		"T.a(uint8[])":        {"test%T.a(uint8[]):10"},
		"test%T.a(uint8[]):9": {"test%T.a(uint8[]):9"},
		"T.b|U.a":             {"test%T.b():0", "test%U.a():0"},
	} {
		assert.Equal(t, want, idsOf(reportOf(t, exitOK, "minimize", folder, "--dry-run", "--match", pattern)), pattern)
	}
}

func TestSubproofsLieBesideResults(t *testing.T) {
	lemma := caseNamed(t, "merge_basic", "z-lemma")
	folder := folderOf(t, caseNamed(t, "merge_basic", "a", lemma), caseNamed(t, "merge_basic", "b", lemma))
	testenv.Write(t, filepath.Join(folder, "refutation", "proof.json"), `{"id":"refutation","type":"RefutationProof","subproof_ids":[],"antecedent":{},"consequent":{}}`)
	testenv.Edit(t, filepath.Join(folder, "a", "proof.json"), `["z-lemma"]`, `["z-lemma","refutation"]`)
	lemmaRules := func(args ...string) int {
		out := t.TempDir()
		reportOf(t, exitOK, append([]string{"pushdown", "-o", out}, args...)...)
		reportOf(t, exitOK, "verify", filepath.Join(folder, "a"), out)
		return loadProof(t, filepath.Join(out, "a")).Subproofs[0].Graph.Size().Rules
	}
	assert.Equal(t, 2, lemmaRules(filepath.Join(folder, "a")))
	assert.Equal(t, 2, lemmaRules(folder, "--match", "^a$|^b$"))
	assert.Equal(t, 1, lemmaRules(folder))
	assert.Equal(t, 3, reportOf(t, exitOK, "pushdown", folder, "--in-place").Total.After.MergedEdges)
}

func TestEachProofOfKMIRHasItsOwnDefinition(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a", "b"} {
		require.NoError(t, caseNamed(t, "lift_basic", name).Save(folder, proof.SaveOptions{}))
	}
	compiled := filepath.Join(folder, "a", "haskell", "compiled.json")
	testenv.Write(t, compiled, "{")
	proofs := reportOf(t, exitBadInput, "check", folder).Proofs
	assert.Contains(t, proofs[0].Error, compiled)
	assert.Empty(t, proofs[1].Error)
}

func TestTheDefinitionDefaultsToKontrols(t *testing.T) {
	project := t.TempDir()
	require.NoError(t, caseNamed(t, "lift_basic", "p").Save(filepath.Join(project, "out", "proofs"), proof.SaveOptions{}))
	compiled := filepath.Join(project, "out", "kompiled", "compiled.json")
	testenv.Write(t, compiled, "{")
	for _, path := range []string{"out/proofs", "out/proofs/p"} {
		assert.Contains(t, reportOf(t, exitBadInput, "check", filepath.Join(project, path)).Proofs[0].Error, compiled)
	}
	assert.Empty(t, reportOf(t, exitOK, "minimize", filepath.Join(project, "out/proofs"), "--definition=", "--dry-run").Definition)

	testenv.Write(t, compiled, testenv.Read(t, testenv.Corpus(t, "definition", "compiled.json")))
	elsewhere := testenv.Case("lift_basic")
	assert.Equal(t, compiled, reportOf(t, exitOK, "minimize", elsewhere, "--dry-run", "--definition", filepath.Dir(compiled)).Definition)
	t.Chdir(project)
	assert.Contains(t, kcfgtool(t, "minimize", elsewhere, "--dry-run").stdout, "definition: out/kompiled/compiled.json\n")
}

func TestASolverThatFailsLeavesItUndecided(t *testing.T) {
	input := testenv.Case("merge_three_way")
	for _, script := range []string{"exit 1", "exec sleep 60"} {
		out := filepath.Join(t.TempDir(), "out.json")
		got := kcfgtool(t, "pushdown", input, "--merge-on", "pc", "-o", out, "--z3", fakeZ3(t, script), "--timeout", "50ms")
		assert.Equal(t, exitUndecided, got.code, got)
		assert.Contains(t, got.stdout, "Z3 hung or died")
		assert.Zero(t, reportOf(t, exitOK, "verify", input, out).Total.After.MergedEdges)
	}
}

func TestReformattedFilesGiveTheSameBytes(t *testing.T) {
	folder, clean := folderOf(t, caseNamed(t, "merge_cellmap_order", "p")), t.TempDir()
	reportOf(t, exitOK, "pushdown", folder, "-o", clean)
	for name, text := range testenv.Files(t, folder) {
		var value any
		require.NoError(t, json.Unmarshal([]byte(text), &value))
		sorted, err := json.MarshalIndent(value, "", "\t") // and writes <k> as \u003ck\u003e
		require.NoError(t, err)
		testenv.Write(t, filepath.Join(folder, name), string(bytes.ReplaceAll(append(sorted, '\n'), []byte("\n"), []byte("\r\n"))))
	}
	reportOf(t, exitOK, "pushdown", folder, "--in-place")
	assert.Equal(t, testenv.Files(t, clean), testenv.Files(t, folder))
}

func TestAProofThatChangesMeanwhileIsKept(t *testing.T) {
	folder := folderOf(t, caseNamed(t, "merge_three_way", "p"))
	want := testenv.Files(t, folder)
	want["p/kcfg/nodes/99.json"] = "new\n"
	z3 := fakeZ3(t, `while IFS= read -r line; do # queries come between load and save
		case $line in *check-sat*) echo new > '`+folder+`/p/kcfg/nodes/99.json';; esac
		printf '%s\n' "$line"
	done | z3 "$@"`)
	assert.Contains(t, reportOf(t, exitBadInput, "pushdown", folder, "--in-place", "--z3", z3).Proofs[0].Error, "another program changed the proof")
	assert.Equal(t, want, testenv.Files(t, folder))
}

func TestAMapOf12000EntriesLoadsAndSaves(t *testing.T) {
	folder, out := folderOf(t, synth.Map(12_000)), t.TempDir()
	assert.Equal(t, 1, reportOf(t, exitOK, "pushdown", folder, "-o", out).Total.After.MergedEdges)
	reportOf(t, exitOK, "verify", folder, out)
}
