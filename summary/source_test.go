package summary_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/summary"
	"github.com/kcfgtool/kcfgtool/term"
)

// These tests hold the text to what K is known to take. `make test-prover` gives it to K.

// text returns the first rule of a proof, or its comment, on one line and without its frame.
func text(t *testing.T, p *proof.Proof, options summary.Options) string {
	t.Helper()
	module, err := summary.Of(p, options)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, module.WriteK(&out))
	_, rule, _ := strings.Cut(out.String(), "\n\n")
	rule, _, _ = strings.Cut(strings.TrimPrefix(rule, "  rule [BASIC-BLOCK-1-TO-2]:"), "[priority")
	return strings.Join(strings.Fields(rule), " ")
}

func TestFunctionsLeaveTheLeftSide(t *testing.T) {
	for edge, want := range map[string]string{
		"1 {a: X + 1, b: X + 1}\n1 -1-> 2 {a: X}": "<a> VALUE:Int => X:Int </a> <b> VALUE:Int </b> requires VALUE:Int ==K X:Int +Int 1",
		"1 {a: f(VALUE * 2)}\n1 -1-> 2 {a: 0}":    "<a> `f`(VALUE:Int) => 0 </a> requires VALUE:Int ==K _VALUE:Int *Int 2",
		"1 {a: X, m: Map{X + 1: X - 1}}\n1 -1-> 2 {a: 0}": "<a> X:Int => 0 </a> <m> (X:Int +Int 1) |-> VALUE:Int </m> " +
			"requires VALUE:Int ==K X:Int -Int 1",
	} {
		assert.Equal(t, want, text(t, sketch.Proof(edge), summary.Options{}))
	}
}

func TestTokensReadBackAsThemselves(t *testing.T) {
	for want, token := range map[string]*term.Term{
		`#token("N", "Id")`:                            term.Token("N", "Id"),
		`#token("1 </c>", "Int")`:                      term.Token("1 </c>", term.SortInt),
		`#token("\"a\" \"b\"", "String")`:              term.Token(`"a" "b"`, "String"),
		`#token("\"\U0000001b\U000000e9\"", "String")`: term.Token("\"\x1bé\"", "String"),
		`"a\"b"`:            term.Token(`"a\"b"`, "String"),
		`b"\x00"`:           term.Token(`b"\x00"`, "Bytes"),
		`b"a\x20rule\x20c"`: term.Token(`b"a rule c"`, "Bytes"),
		"-7":                term.Int(-7),
	} {
		assert.Equal(t, "<c> 0 => "+want+" </c>", text(t, oneEdge(state(term.Int(0)), state(token)), summary.Options{}))
	}
}

func TestLongLiteralsAreCutOnRequest(t *testing.T) {
	long := `b"` + strings.Repeat("a", 200) + `"`
	p := oneEdge(state(term.Int(0)), state(term.Token(long, "Bytes")))
	assert.Contains(t, text(t, p, summary.Options{}), long)
	assert.Equal(t, "<c> 0 => "+long[:40]+"…(+163) </c>", text(t, p, summary.Options{CutLiterals: true}))
}

func TestARuleThatChangesNothingHasAnArrow(t *testing.T) {
	from, to := term.Token(`b"\x61"`, "Bytes"), term.Token(`b"a"`, "Bytes")
	assert.Equal(t, `<c> b"\x61" => b"\x61" </c>`, text(t, oneEdge(state(from), state(to)), summary.Options{}))
}

func TestWhatKCannotNameIsLeftOut(t *testing.T) {
	assert.Equal(t, "<a> 0 => 1 </a>", text(t, sketch.Proof("1 {a: 0, generatedCounter: 5}\n1 -1-> 2 {a: 1}"), summary.Options{}))
	assert.Contains(t, text(t, sketch.Proof("1 {a: 0, generatedCounter: 5}\n1 -1-> 2 {generatedCounter: 6}"), summary.Options{}),
		"// BASIC-BLOCK-1-TO-2 is left out: it changes <generatedCounter>")
	assert.Contains(t, text(t, oneEdge(state(v("X")), state(term.Apply("#freezerplus0_", v("X")))), summary.Options{}),
		"// BASIC-BLOCK-1-TO-2 is left out: K generates #freezerplus0_")
	assert.Contains(t, text(t, oneEdge(state(term.Var("X", "Int </c>")), state(term.Int(0))), summary.Options{}), "the sort of _X is no name in K")
	either := term.If("ACellMap", sketch.Term("X < 0"), term.Var("REST", "ACellMap"), term.Apply(".ACellMap"))
	assert.Contains(t, text(t, oneEdge(state(v("X")), state(either)), summary.Options{}), "is left out: K takes no #if in place of cells")
}

func TestDotsStandForCellsThatSayNothing(t *testing.T) {
	substate := func(log, refund string) *term.Term {
		return sketch.Term("substate{selfDestruct: A.Set, log: " + log + ", refund: " + refund +
			", accessedAccounts: B.Set, accessedStorage: C.Map, createdAccounts: D.Set}")
	}
	account := term.Apply("<account>", sketch.Term(
		"cells{acctID: I, balance: 5, code: E.Bytes, storage: F.Map, origStorage: G.Map, transientStorage: H.Map, nonce: J}").Args()...)
	accounts := func(parts ...*term.Term) *term.Term {
		cellMap, _ := term.StandardCollection("_AccountCellMap_")
		return term.Apply("<accounts>", cellMap.Join(parts))
	}
	rest := term.Var("REST", "AccountCellMap")
	const entry = "<account> <acctID> _I:Int </acctID> <balance> 5 </balance> <code> _E:Bytes </code> ... </account>"
	for want, sides := range map[string][2]*term.Term{
		"<substate> <refund> _R:Int => 1 </refund> ... </substate>":                          {substate("L.List", "R"), substate("L.List", "1")},
		"<substate> <log> .List </log> <refund> 0 => 1 </refund> ... </substate>":            {substate("List{}", "0"), substate("List{}", "1")},
		"<substate> <log> L:List </log> <refund> 0 => `f`(L:List) </refund> ... </substate>": {substate("L.List", "0"), substate("L.List", "f(L.List)")},
		"<accounts> " + entry + " ... </accounts>":                                           {accounts(account, rest), accounts(rest, account)},
		"<accounts> " + entry + " </accounts>":                                               {accounts(account), accounts(account)},
		"<accounts> .Bag </accounts>":                                                        {accounts(), accounts()},
		"<id> _X:Int </id>":                                                                  {term.Apply("<id>", v("X")), term.Apply("<id>", v("X"))},
		"":                                                                                   {term.Apply("<id>", term.Var("X", "")), term.Apply("<id>", term.Var("X", "Account"))},
	} {
		at := func(side int) term.CTerm {
			return term.CTerm{Config: term.Apply("<generatedTop>", term.Apply("<kevm>", term.Int(side)), sides[side])}
		}
		assert.Equal(t, strings.TrimSpace("<kevm> 0 => 1 </kevm> "+want), text(t, oneEdge(at(0), at(1)), summary.Options{}))
	}
}

func TestALabelHasItsOwnSyntaxIfNoOtherDoes(t *testing.T) {
	production := func(label, terminal, sort string) string {
		return `{"node":"KProduction","klabel":{"name":"` + label + `"},"sort":{"name":"Op"},` +
			`"productionItems":[{"value":"` + terminal + `"},{"sort":{"name":"` + sort + `"}}]}`
	}
	definition, err := kdef.Parse([]byte(`{"term":{"mainModule":"M","modules":[{"name":"M","localSentences":[` +
		production("gas", "GAS", "Int") + "," + production("f", "#f", "Int") + "," + production("g", "#f", "Bytes") + `]}]}}`))
	require.NoError(t, err)
	assert.Equal(t, "<a> GAS GAS_1:Int => `f`(GAS_1:Int) </a>",
		text(t, sketch.Proof("1 {a: gas(GAS)}\n1 -1-> 2 {a: f(GAS)}"), summary.Options{Definition: definition}))
}

func TestAVariableHasOneSort(t *testing.T) {
	for edge, want := range map[string]string{
		"1 {a: X.KItem}\n1 -1-> 2 {a: X}":          "<a> X:KItem => ?X1:Int </a> ensures ?X1:Int ==K X:KItem",
		"1 {a: X, b: 0}\n1 -1-> 2 {b: X.KItem}":    "<a> X:Int </a> <b> 0 => X:Int </b>",
		"1 {a: X.KItem} if X < 0\n1 -1-> 2 {a: 0}": "<a> X:Int => 0 </a> requires X:Int <Int 0",
	} {
		assert.Equal(t, want, text(t, sketch.Proof(edge), summary.Options{}))
	}
	_, err := summary.Of(sketch.Proof("1 {a: 0, b: 0}\n1 -1-> 2 {a: R, b: R.Bytes}"), summary.Options{})
	assert.ErrorContains(t, err, "the variable R has the sorts Int and Bytes in one node")
}

func TestDefinednessIsKeptOrTheRuleRefused(t *testing.T) {
	for constraints, want := range map[[2]string]string{
		{"Ceil(100 / X)", ""}:                      "requires X:Int =/=Int 0",
		{"", "Ceil(100 / X)"}:                      "ensures X:Int =/=Int 0",
		{"Ceil(Map{X: 1, Y: 2})", ""}:              "requires notBool (Y:Int ==K X:Int)",
		{"Ceil(f(X)), f(X) > 0", ""}:               "requires `f`(X:Int) >Int 0",
		{"X > 0", "Or(Y == 0, 100 / X == Y)"}:      "ensures (Y:Int ==Int 0 orBool 100 /Int X:Int ==Int Y:Int)",
		{"Ceil(f(X))", ""}:                         "no Bool condition says that f(X) is defined (the label is unknown",
		{"", "Ceil(f(X))"}:                         "no Bool condition says that f(X) is defined",
		{"", "Or(X == 0, 100 / X == Y)"}:           "would lose the states in which 100 /Int X is undefined",
		{"", "Implies(X != 0, Not(100 / X == Y))"}: "would lose the states in which 100 /Int X is undefined",
	} {
		p := oneEdge(state(sketch.Term("pair(X, Y)"), sketch.Predicates(constraints[0])...), state(term.Int(0), sketch.Predicates(constraints[1])...))
		if _, err := summary.Of(p, summary.Options{}); err != nil {
			assert.ErrorContains(t, err, want)
		} else {
			assert.Contains(t, text(t, p, summary.Options{}), want)
		}
	}
}

func TestVacuousBranchesGetNoRule(t *testing.T) {
	module, err := summary.Of(sketch.Proof(`
		1 {pc: 0, x: X}
		1 -1-> 2 {pc: 1}
		2 splits 3 if X < 0
		2 splits 4 if X >= 0
		3 -1-> 5 {pc: 2}
		5 -1-> 6 {pc: 3} is vacuous
		4 -1-> 7 {pc: 4}
		7 -1-> 8 {pc: 0}
		8 covered by 1`), summary.Options{})
	require.NoError(t, err)
	var sources []kcfg.NodeID
	for _, rule := range module.Rules {
		sources = append(sources, rule.Source)
	}
	assert.Equal(t, []kcfg.NodeID{1, 4, 7}, sources)
}

func TestALoneEntryStaysUnderItsMap(t *testing.T) {
	key := term.Apply("<id>", term.Int(1))
	rule := ruleOf(t, state(term.Apply(".ACellMap")), state(term.Apply("ACellMapItem", key, term.Apply("<a>", key))))
	assert.Equal(t, "<c> (.ACellMap => <a> <id> 1 </id> </a>) .ACellMap </c>", rule.Body.String())
}
