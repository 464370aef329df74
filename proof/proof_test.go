package proof_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// chain returns a pending proof: 1 → 3 → … → last, beside the target, 2.
func chain(id string, last kcfg.NodeID) *proof.Proof {
	g := kcfg.New()
	for i := range last {
		g.Add(term.CTerm{Config: term.Apply("<k>", term.Int(int(i+1)))})
	}
	g.Link(1, kcfg.NewEdge(3, 1))
	for id := kcfg.NodeID(3); id < last; id++ {
		g.Link(id, kcfg.NewEdge(id+1, 1))
	}
	return &proof.Proof{ID: id, Graph: g, Init: 1, Target: 2}
}

// saved returns the directory of a proof, in a new folder.
func saved(t *testing.T, p *proof.Proof) string {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, p.Save(folder, proof.SaveOptions{}))
	return filepath.Join(folder, p.ID)
}

func load(t *testing.T, path string) *proof.Proof {
	t.Helper()
	p, err := proof.Load(path)
	require.NoError(t, err)
	return p
}

func asJSON(t *testing.T, p *proof.Proof) string {
	t.Helper()
	text, err := p.MarshalJSON()
	require.NoError(t, err)
	return string(text)
}

func TestFromGraph(t *testing.T) {
	ends := func(change func(g *kcfg.Graph)) [2]kcfg.NodeID {
		g := chain("", 4).Graph
		change(g)
		p := proof.FromGraph(g)
		return [2]kcfg.NodeID{p.Init, p.Target}
	}
	assert.Equal(t, [2]kcfg.NodeID{1, 2}, ends(func(*kcfg.Graph) {}))
	assert.Equal(t, [2]kcfg.NodeID{1, 2}, ends(func(g *kcfg.Graph) { g.Link(4, &kcfg.Cover{Target: 2}) }))
	assert.Equal(t, [2]kcfg.NodeID{1, 2}, ends(func(g *kcfg.Graph) { g.Link(4, &kcfg.Cover{Target: 1}) }))
	assert.Equal(t, [2]kcfg.NodeID{1, 0}, ends(func(g *kcfg.Graph) { g.Link(4, kcfg.NewEdge(2, 1)) }))
	assert.Equal(t, [2]kcfg.NodeID{1, 0}, ends(func(g *kcfg.Graph) { g.Remove(2); g.Link(4, kcfg.NewEdge(1, 1)) }))
}

func TestValidate(t *testing.T) {
	for want, change := range map[string]func(p *proof.Proof){
		`"init" names node 9`:             func(p *proof.Proof) { p.Init = 9 },
		`"target" names node 9`:           func(p *proof.Proof) { p.Target = 9 },
		`"bounded" names node 9`:          func(p *proof.Proof) { p.Bounded = []kcfg.NodeID{9} },
		`"node_refutations" names node 9`: func(p *proof.Proof) { p.Refutations = map[kcfg.NodeID]string{9: "r"} },
		"not a refutation":                func(p *proof.Proof) { p.Refutations = map[kcfg.NodeID]string{3: "r"} },
		"leads to node 3":                 func(p *proof.Proof) { p.Graph.Remove(3) },
		"node 4 has no configuration":     func(p *proof.Proof) { p.Graph.Add(term.CTerm{}) },
		"depends on itself":               func(p *proof.Proof) { p.Subproofs = []*proof.Proof{p} },
		"a subproof is nil":               func(p *proof.Proof) { p.Subproofs = []*proof.Proof{nil} },
		`two proofs have the id "p"`:      func(p *proof.Proof) { p.Subproofs = []*proof.Proof{chain("p", 3)} },
	} {
		p := chain("p", 3)
		require.NoError(t, p.Validate())
		change(p)
		assert.ErrorContains(t, p.Validate(), want)
	}
}

func TestOneJSONValueHoldsEachSubproofOnce(t *testing.T) {
	level := []*proof.Proof{chain("base", 3)}
	for _, name := range "abcdefghijklmnopqrstuvwxyz0123456789" { // 2^36 paths to base
		left, right := chain("left-"+string(name), 3), chain("right-"+string(name), 3)
		left.Subproofs, right.Subproofs = level, level
		level = []*proof.Proof{left, right}
	}
	p := level[0]
	depth := 2
	p.Bounded, p.BMCDepth, p.Circularity = []kcfg.NodeID{3}, &depth, true
	read, err := proof.Parse([]byte(asJSON(t, p)))
	require.NoError(t, err)
	assert.Len(t, read.Dependencies(), 71)
	assert.Equal(t, proof.Pending, read.Status())
	assert.Equal(t, []any{p.Bounded, 2, true}, []any{read.Bounded, *read.BMCDepth, read.Circularity})
	assert.Equal(t, asJSON(t, p), asJSON(t, load(t, saved(t, read))))
}

func TestSameClaimIgnoresSpelling(t *testing.T) {
	claim := func(kind, consequent string) *proof.Proof {
		p, err := proof.Parse([]byte(`{"id":"r","type":"` + kind + `","subproof_ids":[],"antecedent":{},"consequent":` + consequent + `}`))
		require.NoError(t, err)
		return p
	}
	const x = `{"node":"KVariable","name":"X"}`
	refutation := claim("RefutationProof", x)
	assert.True(t, refutation.SameClaim(claim("RefutationProof", `{ "name": "X", "node": "KVariable" }`)))
	assert.False(t, refutation.SameClaim(claim("RefutationProof", `{"node":"KVariable","name":"Y"}`)))
	assert.False(t, refutation.SameClaim(claim("EqualityProof", x)))
}
