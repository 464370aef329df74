package term_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

var noDefinition *kdef.Definition

// antiUnify names its variables V0, V1, …, and returns each term's substitution.
func antiUnify(terms ...*term.Term) (*term.Term, []term.Subst) {
	substs := make([]term.Subst, len(terms))
	for i := range substs {
		substs[i] = term.Subst{}
	}
	general := term.NewNormalizer(noDefinition).AntiUnify(terms, func(values []*term.Term, sort term.Sort) *term.Term {
		v := term.Var(fmt.Sprint("V", len(substs[0])), sort)
		for i, value := range values {
			substs[i][v.Name()] = value
		}
		return v
	})
	return general, substs
}

func TestAntiUnify(t *testing.T) {
	for _, c := range [][3]string{
		{"c{x: 1, y: 2}", "c{x: 1, y: 3}", "c{x: 1, y: V0}"},
		{"X * 2", "X * 3", "V0"},
		{"1", "true", "V0.KItem"},
		{"seq(a, b, K.K)", "seq(a, c, K.K)", "seq(a, V0.K)"},
		{"seq(a)", "a", "seq(a)"},
		{"Map{1: 2, 3: 4}", "Map{3: 4, 1: 2}", "Map{1: 2, 3: 4}"},
		{"Map{1: 2, 3: 4, M.Map}", "Map{M.Map, 3: 5, 1: 2}", "Map{1: 2, 3: V0, M.Map}"},
		{"Map{1: 2, 3: 4}", "Map{1: 2, 5: 4}", "Map{1: 2, V0.Map}"},
		{"Map{}", "Map{1: 2}", "V0.Map"},
		{"Map{1: 2, 1: 3}", "Map{1: 2}", "V0.Map"},
		{"Set{1, 2}", "Set{2, 3}", "Set{2, V0.Set}"},
		{"List{1, 2}", "List{1, 3}", "List{1, V0}"},
		{"List{1, 2}", "List{1, 2, 3}", "List{1, 2, V0.List}"},
		{"ACellMap{a{id: 1, n: 1}, a{id: 2, n: 2}}", "ACellMap{a{id: 2, n: 2}, a{id: 1, n: 7}}", "ACellMap{a{id: 1, n: V0}, a{id: 2, n: 2}}"},
	} {
		general, _ := antiUnify(sketch.Term(c[0]), sketch.Term(c[1]))
		assert.Equal(t, sketch.Term(c[2]), general, "%s and %s gave %v", c[0], c[1], general)
	}
}

func randomTerm(t *rapid.T, depth int) *term.Term {
	leaf := rapid.SampledFrom([]string{"0", "1", "X", "a", "f(X)"})
	if depth == 0 {
		return sketch.Term(leaf.Draw(t, "leaf"))
	}
	var parts []*term.Term
	kind := rapid.SampledFrom([]string{"Map", "Set", "List", "seq", "cell"}).Draw(t, "kind")
	c, _ := term.StandardCollection("." + kind)
	for range rapid.IntRange(0, 3).Draw(t, "size") {
		part := randomTerm(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
		if kind == "Map" {
			part = term.Apply(c.Element, sketch.Term(leaf.Draw(t, "key")), part)
		} else if c.Element != "" {
			part = term.Apply(c.Element, part)
		}
		parts = append(parts, part)
	}
	switch kind {
	case "seq":
		return term.Seq(parts...)
	case "cell":
		return term.Apply("<c>", parts...)
	}
	return c.Join(parts)
}

func TestEveryTermIsAnInstanceOfTheAntiUnifier(t *testing.T) {
	for seed := range 2000 {
		terms := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *term.Term { return randomTerm(t, 2) }), 2, 3).Example(seed)
		general, substs := antiUnify(terms...)
		for i, subst := range substs {
			require.True(t, term.NewNormalizer(noDefinition).Same(subst.Apply(general), terms[i]), "seed %d: %v from %v", seed, general, terms)
		}
	}
}

func TestSubstitutionRespectsBinders(t *testing.T) {
	subst := term.Subst{"X": sketch.Term("Z + 1"), "Z": sketch.Term("7")}
	assert.Equal(t, "#Forall Z' . Z' <Int Z +Int 1", subst.Apply(sketch.Term("Forall(Z, Z < X)")).String())
	assert.Equal(t, sketch.Term("(Z + 1) + 7"), subst.Apply(sketch.Term("X + Z")))
	assert.Equal(t, term.Vars{sketch.Term("X")}, term.FreeVars(sketch.Term("Exists(Z, Z < X)")))
}

func TestThenAppliesOneAfterTheOther(t *testing.T) {
	state := term.CTerm{Config: sketch.Term("c{x: X, y: Y}"), Constraints: sketch.Predicates("X < Y")}
	first := term.CSubst{Subst: term.Subst{"X": sketch.Term("Y + 1")}, Constraints: sketch.Predicates("Y > 0")}
	second := term.CSubst{Subst: term.Subst{"Y": sketch.Term("3")}}
	assert.True(t, first.Then(second).Apply(state).Equal(second.Apply(first.Apply(state))))
	assert.True(t, first.IsCondition())
	assert.False(t, term.CSubst{Subst: term.Subst{"X": sketch.Term("X + 1")}}.IsCondition())
}

func TestDisjunctsUndoesOr(t *testing.T) {
	for n := 1; n < 20; n++ {
		operands := make([]*term.Term, n)
		for i := range operands {
			operands[i] = sketch.Term(fmt.Sprintf("Or(X == %d, Y == 0)", i))
		}
		assert.Equal(t, operands, term.Disjuncts(term.Or(operands...), n))
	}
	assert.Nil(t, term.Disjuncts(sketch.Term("Or(X == 0, X == 1)"), 3))
}

func TestMatch(t *testing.T) {
	subst, ok := term.Match(sketch.Term("c{k: seq(a, K.K), x: X, y: X}"), sketch.Term("c{k: seq(a, b, c), x: 1, y: 1}"))
	assert.True(t, ok)
	assert.Equal(t, term.Subst{"K": sketch.Term("seq(b, c)"), "X": term.Int(1)}, subst)
	_, ok = term.Match(sketch.Term("c{x: X, y: X}"), sketch.Term("c{x: 1, y: 2}"))
	assert.False(t, ok)
}

func TestCellsLeavesSavedStatesAlone(t *testing.T) {
	state := term.CTerm{Config: sketch.Term("top{stack: List{saved{pc: 1}}, now{pc: 2}}")}
	assert.Equal(t, []*term.Term{term.Apply("<pc>", term.Int(2))}, state.Cells("<pc>"))
}
