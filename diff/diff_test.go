package diff_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/diff"
	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
)

const base = `
	1 {x: X, y: Y, m: Map{K: V, 1: 0}, r: 0} if 0 <= Y
	2 {x: A, y: B, m: C.Map, r: D}
	1 -2-> 3 {r: F}
	3 splits 4 if X < F
	3 splits 5 if X >= F
	4 -1-> 6 {r: G - Y} if G > 0 is terminal
	5 -1-> 7 {r: X} is terminal
	6 covered by 2
	7 covered by 2`

func changes(t *testing.T, old, renewed *proof.Proof) string {
	t.Helper()
	d, err := diff.Proofs(t.Context(), old, renewed, diff.Options{})
	require.NoError(t, err)
	assert.Equal(t, d.Changed, d.Lines() != nil)
	return strings.Join(strings.Fields(strings.Join(d.Lines(), " ")), " ")
}

func TestWhatIsAChange(t *testing.T) {
	for want, edits := range map[string][][]string{
		"": {
			{"X", "Y", "Y", "X", "K", "V", "V", "K"},
			{"F", "G", "G", "H", "A", "Z"},
			{"3", "13", "6", "9", "4", "24"},
			{"K: V, 1: 0", "1: 0, J: W"},
			{"X >= F", "!(X < F)", "X < F", "X + 1 <= F"},
			{"0 <= Y", "Y > 0 - 1"},
			{"1 -2-> 3", "1 -1-> 8\n8 -1-> 3"},
		},
		"changed: where X >=Int F node 7, passed, depth 3 r: X => Y unchanged branches: 1":                                   {{"{r: X}", "{r: Y}"}},
		"changed: where X >=Int F node 7, passed, depth 3 => 4 unchanged branches: 1":                                        {{"5 -1->", "5 -2->"}},
		"changed: where X <Int F node 6, passed, depth 3 r: G -Int Y => F -Int Y unchanged branches: 1":                      {{"G - Y", "F - Y"}},
		"changed: where X <Int F node 6, passed, depth 3 constraint added: G >Int 1 unchanged branches: 1":                   {{"G > 0", "G > 1"}},
		"init: m › 1: 0 => 5 unchanged branches: 2":                                                                          {{"1: 0", "1: 5"}},
		"init: constraint removed: 0 <=Int Y unchanged branches: 2":                                                          {{" if 0 <= Y", ""}},
		"target: constraint added: D >Int 0 unchanged branches: 2":                                                           {{"r: D}", "r: D} if D > 0"}},
		"status: PASSED => FAILED changed: where X >=Int F node 7, passed => failing, depth 3 unchanged branches: 1":         {{"7 covered by 2", ""}},
		"lost: where X >=Int F node 7, passed, depth 3 gained: where X >Int F node 7, passed, depth 3 unchanged branches: 1": {{"X >= F", "X > F"}},
	} {
		for _, edit := range edits {
			assert.Equal(t, want, changes(t, sketch.Proof(base), sketch.Proof(strings.NewReplacer(edit...).Replace(base))), edit)
		}
	}
}

func TestChoicesArePairedByHowTheyEnd(t *testing.T) {
	choices := func(a, b string) *proof.Proof {
		return sketch.Proof("1 {x: 0}\n1 chooses 2 {x: " + a + "} is terminal\n1 chooses 3 {x: " + b + "} is terminal")
	}
	assert.Empty(t, changes(t, choices("1", "2"), choices("2", "1")))
	assert.Equal(t, "changed: the path with no conditions node 3 => 2, terminal, depth 1 x: 2 => 5 unchanged branches: 1",
		changes(t, choices("1", "2"), choices("5", "1")))
}

func TestShrinkingIsNoChange(t *testing.T) {
	for _, path := range append(testenv.Cases(t, "merge_*"), testenv.Cases(t, "lift_*")...) {
		p, err := proof.Load(path)
		require.NoError(t, err)
		minimized, err := minimize.Run(t.Context(), p, minimize.Options{})
		require.NoError(t, err)
		merged, err := pushdown.Run(t.Context(), p, pushdown.Options{})
		require.NoError(t, err)
		assert.Empty(t, changes(t, p, minimized.Proof), path)
		assert.Empty(t, changes(t, merged.Proof, p), path)
	}
}

// renamed gives every variable of a graph another name.
func renamed(p *proof.Proof) *proof.Proof {
	name := func(old string) string { return "R" + old }
	rename := term.BottomUp(func(t *term.Term) *term.Term {
		if t.Kind() == term.KVariable {
			return term.Var(name(t.Name()), t.Sort())
		}
		return t
	})
	g := p.Graph.Clone()
	for _, id := range g.IDs() {
		node := *g.Node(id)
		node.CTerm = node.Map(rename)
		g.Put(node)
		if split, ok := g.Successor(id).(*kcfg.Split); ok {
			changed := new(kcfg.Split)
			for _, b := range split.Branches {
				csubst := term.CSubst{Subst: term.Subst{}, Constraints: term.Each(b.CSubst.Constraints, rename)}
				for v, value := range b.CSubst.Subst {
					csubst.Subst[name(v)] = rename(value)
				}
				changed.Branches = append(changed.Branches, kcfg.Branch{Target: b.Target, CSubst: csubst})
			}
			g.Link(id, changed)
		}
	}
	return p.WithGraph(g)
}

func TestRenamingARealProofIsNoChange(t *testing.T) {
	for _, path := range append(testenv.Proofs(t, "kontrol"), testenv.Proofs(t, "swapvm")...) {
		p, err := proof.Load(path)
		require.NoError(t, err)
		assert.Empty(t, changes(t, p, renamed(p)), path)
	}
}

func TestFoldersArePairedByTheLatestVersionOfEachTest(t *testing.T) {
	folder := func(leaves map[string]int) string {
		dir := t.TempDir()
		for id, n := range leaves {
			p := synth.Tree(n)
			p.ID = id
			require.NoError(t, p.Save(dir, proof.SaveOptions{}))
		}
		return dir
	}
	old := folder(map[string]int{"a:0": 3, "a:1": 2, "lost:0": 2, "begun:0": 2, "damaged:0": 2})
	renewed := folder(map[string]int{"a:7": 2, "gained:0": 2, "begun:0": 2, "damaged:0": 2})
	require.NoError(t, os.Mkdir(filepath.Join(renewed, "begun:1"), 0o777))
	testenv.Write(t, filepath.Join(old, "damaged:0/proof.json"), "{")
	lines := func(oldPath, match string) []string {
		before, after, err := diff.Select(oldPath, renewed, match)
		require.NoError(t, err)
		result, err := diff.Run(t.Context(), before, after, diff.Options{})
		require.NoError(t, err)
		return result.Lines()
	}
	assert.Equal(t, []string{
		"begun:0 => begun:1", "  status: PASSED => UNSAVED", "not compared: damaged:0",
		"gained: gained:0, PASSED", "lost: lost:0, PASSED", "4 of 5 proofs changed",
	}, lines(old, ""))
	assert.Equal(t, []string{"gained: gained:0, PASSED"}, lines(old, "gained"))
	assert.Equal(t, []string{"no change"}, lines(filepath.Join(old, "a:1"), ""))
}

func TestManyRewrittenConditionsArePaired(t *testing.T) {
	old := synth.Tree(40)
	g := old.Graph.Clone()
	rewrite := term.BottomUp(func(t *term.Term) *term.Term {
		if t.Is("_<Int_", 2) {
			return term.Apply("_>Int_", t.Args()[1], t.Args()[0])
		}
		return t
	})
	for _, id := range g.IDs() {
		if split, ok := g.Successor(id).(*kcfg.Split); ok {
			branches := slices.Clone(split.Branches)
			slices.Reverse(branches)
			for i, b := range branches {
				branches[i].CSubst.Constraints = term.Each(b.CSubst.Constraints, rewrite)
			}
			g.Link(id, &kcfg.Split{Branches: branches})
		}
	}
	assert.Empty(t, changes(t, old, old.WithGraph(g)))
}

func TestLongBytesAreShownWhereTheyDiffer(t *testing.T) {
	ending := func(last string) *proof.Proof {
		return sketch.Proof(`1 {x: 0}` + "\n" + `1 -1-> 2 {x: "` + strings.Repeat(`\x00`, 500) + last + `"} is terminal`)
	}
	assert.Regexp(t, `x: …0+41 => …0+42$`, changes(t, ending("A"), ending("B")))
}
