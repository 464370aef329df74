package summary_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/summary"
	"github.com/kcfgtool/kcfgtool/term"
)

func oneEdge(from, to term.CTerm) *proof.Proof {
	g := kcfg.New()
	source := g.Add(from)
	g.Link(source, kcfg.NewEdge(g.Add(to), 1))
	return proof.FromGraph(g)
}

func state(value *term.Term, constraints ...*term.Term) term.CTerm {
	return term.CTerm{Config: term.Apply("<c>", value), Constraints: constraints}
}

func ruleOf(t *testing.T, from, to term.CTerm) summary.Rule {
	module, err := summary.Of(oneEdge(from, to), summary.Options{})
	require.NoError(t, err)
	return module.Rules[0]
}

func v(name string) *term.Term { return term.Var(name, term.SortInt) }

func ExampleOf() {
	x := term.Var("X", term.SortInt)
	positive := term.Holds(term.Apply("_>Int_", x, term.Int(0)))
	g := kcfg.New()
	from := g.Add(term.CTerm{Config: term.Apply("<k>", x), Constraints: []*term.Term{positive}})
	to := g.Add(term.CTerm{Config: term.Apply("<k>", term.Apply("_-Int_", x, term.Int(1)))})
	g.Link(from, kcfg.NewEdge(to, 12))

	module, err := summary.Of(proof.FromGraph(g), summary.Options{Imports: []string{"COUNTER"}})
	if err == nil {
		err = module.WriteK(os.Stdout)
	}
	if err != nil {
		panic(err)
	}
	// Output:
	// module SUMMARY
	//   imports COUNTER
	//
	//   rule [BASIC-BLOCK-1-TO-2]:
	//     <k> X:Int => X:Int -Int 1 </k>
	//     requires X:Int >Int 0
	//     [priority(20)]
	// endmodule
}

func TestRewritesSurroundWhatChanges(t *testing.T) {
	n := term.Int
	maps, _ := term.StandardCollection("_Map_")
	lists, _ := term.StandardCollection("_List_")
	mapOf := func(pairs ...int) *term.Term {
		var entries []*term.Term
		for i := 0; i < len(pairs); i += 2 {
			entries = append(entries, term.Apply("_|->_", n(pairs[i]), n(pairs[i+1])))
		}
		return maps.Join(entries)
	}
	one, two := term.Apply("ListItem", n(1)), term.Apply("ListItem", n(2))
	account := func(id, balance int) *term.Term {
		key := term.Apply("<id>", n(id))
		return term.Apply("ACellMapItem", key, term.Apply("<a>", key, term.Apply("<b>", n(balance))))
	}
	for want, sides := range map[string][2]*term.Term{
		"1 ~> (2 => 4 ~> 5) ~> 3":                            {term.Seq(n(1), n(2), n(3)), term.Seq(n(1), n(4), n(5), n(3))},
		"1 ~> (1 => .K)":                                     {term.Seq(n(1), n(1)), n(1)},
		"(1 |-> 1) (2 |-> (2 => 7)) (3 |-> 3 => 4 |-> 4)":    {mapOf(1, 1, 2, 2, 3, 3), mapOf(4, 4, 2, 7, 1, 1)},
		"(1 |-> 1) (.Map => 2 |-> 2)":                        {mapOf(1, 1), mapOf(2, 2, 1, 1)},
		"(1 |-> 1) (2 |-> 2)":                                {mapOf(1, 1, 2, 2), mapOf(2, 2, 1, 1)},
		"ListItem(1) ListItem(2) => ListItem(2) ListItem(1)": {lists.Join([]*term.Term{one, two}), lists.Join([]*term.Term{two, one})},
		"<a> <id> 1 </id> <b> 0 => 5 </b> </a> <a> <id> 2 </id> <b> 0 </b> </a>": {
			term.Apply("_ACellMap_", account(1, 0), account(2, 0)), term.Apply("_ACellMap_", account(2, 0), account(1, 5)),
		},
	} {
		assert.Equal(t, "<c> "+want+" </c>", ruleOf(t, state(sides[0]), state(sides[1])).Body.String())
	}
}

func TestRenamingKeepsVariablesApart(t *testing.T) {
	from := term.Apply("f", v("X"), v("_X"), v("?W"), v("W"), v("_"), v("a-b"))
	to := term.Apply("g", v("?W"), v("W"), v("_"), v("Y"), v("?Y"), v("Z"), v("Z"))
	assert.Equal(t, "<c> f(_X_1, _X, W_1, W, V, _Va_b) => g(W_1, W, V, ?_Y_1, ?_Y, ?Z, ?Z) </c>",
		ruleOf(t, state(from), state(to)).Body.String())
}

func TestSideConditions(t *testing.T) {
	less := term.Holds(term.Apply("_<Int_", v("X"), term.Int(1)))
	rule := ruleOf(t, state(v("X"), less, term.Ceil(v("X"))),
		state(v("V"), less, term.Implies(term.Not(less), term.Equals(v("V"), term.Int(2))), term.Equals(v("V"), term.Var("I", term.SortKItem))))
	assert.Equal(t, "X <Int 1", term.And(rule.Requires...).String())
	assert.Equal(t, "(notBool (X <Int 1) impliesBool ?V ==Int 2) #And ?V ==K ?_I", term.And(rule.Ensures...).String())

	for _, constraint := range []*term.Term{
		term.Apply("#Exists", v("X"), less), term.Not(term.Apply("#Ceil", v("X"))), term.Equals(less, term.Top),
	} {
		_, err := summary.Of(oneEdge(state(v("X")), state(v("X"), constraint)), summary.Options{})
		assert.ErrorContains(t, err, "node 2 has a constraint that is not a Bool condition")
	}
}

func TestModuleNames(t *testing.T) {
	p := oneEdge(state(v("X")), state(v("X")))
	p.ID = "test%T.test_a(uint8[]):0\nendmodule"
	module, err := summary.Of(p, summary.Options{})
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, module.WriteK(&text))
	assert.True(t, strings.HasPrefix(text.String(), "module SUMMARY-TEST-T-TEST-A-UINT8-0-ENDMODULE\n"), text.String())

	_, err = summary.Of(p, summary.Options{Imports: []string{"A B"}})
	assert.ErrorContains(t, err, `"A B" is not the name of a K module`)
}
