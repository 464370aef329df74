package smt_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// grammar makes random predicates with partial functions and collections, as text for a sketch.
type grammar struct{ *rand.Rand }

// expand picks one form, and replaces i, b, m, s and p after a $ by an Int, a Bool, a map, a set and a predicate.
func (g grammar) expand(kind byte, depth int) string {
	leaves := map[byte][]string{
		'i': {"X", "Y", "0", "1", "2"}, 'b': {"(X < Y)", "true", "false"}, 'm': {"M.Map", "Map{}", "Map{1: 2}"},
		's': {"Set{}", "Set{X}"}, 'p': {"X == 0", "Y > 0"},
	}
	forms := map[byte][]string{
		'i': {"($i / $i)", "($i % $i)", "($i - $i)", "($i * $i)", "($i << $i)", "toInt(get($m, $i))", "ite($b, $i, $i)"},
		'b': {"!$b", "($b && $b)", "($b || $b)", "($i <= $i)", "($i != $i)", "($i == $i)", "has($i, $m)", "isInt(get($m, $i))"},
		'm': {"Map{$i: $i, $m}", "Map{$i: $b, $i: $i}", "set($m, $i, $i)", "Map{$m, $m}"},
		's': {"Set{$i, $i}", "Set{$i, $i, $i}"},
		'p': {"$b", "Equals(false, $b)", "Equals($i, $i)", "Equals($m, $m)", "Ceil($i)", "Ceil($m)", "Ceil($s)", "Not($p)", "Or($p, $p)", "And($p, $p)", "Implies($p, $p)"},
	}
	choices := forms[kind]
	if depth == 0 || kind != 'p' && g.IntN(3) == 0 {
		choices = leaves[kind]
	}
	var text string
	for form, i := choices[g.IntN(len(choices))], 0; i < len(form); i++ {
		if form[i] == '$' {
			i++
			text += g.expand(form[i], depth-1)
		} else {
			text += form[i : i+1]
		}
	}
	return text
}

// The translation and the evaluator share no meaning of an operator, so each checks the other.
func TestNoVerdictContradictsEvaluation(t *testing.T) {
	p, g := proverFor(t, nil, nil), grammar{rand.New(rand.NewPCG(3, 4))}
	count, proved := 400, 0
	if testing.Short() {
		count /= 4
	}
	for range count {
		pred := withMapLabels(sketch.Predicates(g.expand('p', 4))[0])
		values := term.Subst{"X": term.Int(g.IntN(4) - 1), "Y": term.Int(g.IntN(3)), "M": sketch.Term("Map{0: 5, 1: true}")}
		truth, _ := smt.NewEvaluator(nil, values).Value(pred)
		if truth == nil {
			continue
		}
		right, wrong := pred, term.Not(pred)
		if truth == term.False {
			right, wrong = wrong, right
		}
		premises := []*term.Term{smt.Equal(sketch.Term("M.Map"), values["M"]), term.Equals(sketch.Term("X"), values["X"]), term.Equals(sketch.Term("Y"), values["Y"])}
		require.NotEqual(t, smt.Proved, p.Implies(premises, wrong).Verdict, "%v where %v", wrong, premises)
		require.False(t, p.Contradictory(append(premises, right)), "%v where %v", right, premises)
		require.NotEqual(t, smt.Infeasible, p.Solve(append(premises, right)).Feasibility, "%v where %v", right, premises)
		verdict := p.Implies(premises, right).Verdict
		require.NotEqual(t, smt.Refuted, verdict, "%v where %v", right, premises)
		if verdict == smt.Proved {
			proved++
		}
	}
	assert.Greater(t, proved, count/2)
	require.NoError(t, p.Failure())
}
