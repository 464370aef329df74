package term_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/kcfgtool/kcfgtool/term"
)

func TestString(t *testing.T) {
	x, y, z := term.Var("X", term.SortInt), term.Var("Y", term.SortInt), term.Var("Z", term.SortInt)
	f := term.Apply
	less, same := f("_<Int_", x, y), f("_==Int_", y, z)
	const cons, concat = "_:__EVM-TYPES_WordStack_Int_WordStack", "_+Bytes__BYTES-HOOKED_Bytes_Bytes_Bytes"
	for want, subject := range map[string]*term.Term{
		"X -Int Y -Int Z":                          f("_-Int_", f("_-Int_", x, y), z),
		"X -Int (Y -Int Z)":                        f("_-Int_", x, f("_-Int_", y, z)),
		"(X +Int Y) *Int Z":                        f("_*Int_", f("_+Int_", x, y), z),
		"X +Int Y *Int Z <=Int 5":                  f("_<=Int_", f("_+Int_", x, f("_*Int_", y, z)), term.Int(5)),
		"(X ^Int Y) ^Int Z":                        f("_^Int_", f("_^Int_", x, y), z),
		"(X <Int Y andBool Y ==Int Z) orBool true": f("_orBool_", f("_andBool_", less, same), term.True),
		"X <Int Y":                                 term.Holds(less),
		"notBool (X <Int Y)":                       term.Equals(less, term.False),
		"{ X #Equals Y +Int Z }":                   term.Equals(x, f("_+Int_", y, z)),
		"{ X #Equals Y } #Implies X <Int Y":        term.Implies(term.Equals(x, y), term.Holds(less)),
		"((X +Int Y) >>Int Z >>Int Z) ==Int X":     f("_==Int_", f("_>>Int_", f("_>>Int_", f("_+Int_", x, y), z), z), x),
		"X <Int Y #And #Not(Y ==Int Z) #And #Top":  term.And(term.Holds(less), term.Not(term.Holds(same)), term.Top),
		"(X #Or Y) #Implies (X #And Y)":            term.Implies(term.Or(x, y), term.And(x, y)),
		"(#Exists X . X <Int Y) #And #Ceil(Z)":     term.And(f("#Exists", x, term.Holds(less)), f("#Ceil", z)),
		"#Forall X . (X #Or Y)":                    f("#Forall", x, term.Or(x, y)),
		"#if X <Int Y #then X #else Y #fi":         f("ite", less, x, y),
		"(X +Bytes Y) +Bytes Y +Bytes Z":           f(concat, f(concat, x, y), f(concat, y, z)),
		"X : (Y +Int 1) : .WordStack":              f(cons, x, f(cons, f("_+Int_", y, term.Int(1)), f(".WordStack_EVM-TYPES_WordStack"))),
		"lengthBytes(X +Bytes Y)":                  f("lengthBytes(_)_BYTES-HOOKED_Int_Bytes", f(concat, x, y)),
		"(X /Word Y) +Int Z":                       f("_+Int_", f("_/Word__EVM-TYPES_Int_Int_Int", x, y), z),
		"JUMPI X Y ~> #pc[Z]":                      term.Seq(f("____EVM_InternalOp_BinStackOp_Int_Int", f("JUMPI_EVM_BinStackOp"), x, y), f("#pc[_]_EVM_InternalOp_OpCode", z)),
		"EVMC_REVERT":                              f("EVMC_REVERT_NETWORK_EndStatusCode"),
		"EVMC_OUT_OF_GAS":                          f("EVMC_OUT_OF_GAS"),
		"cheatcode_assume(X)":                      f("cheatcode_assume", x),
		"X in_keys(Y)":                             f("_in_keys(_)_MAP_Bool_KItem_Map", x, y),
		"_+Int_(X)":                                f("_+Int_", x),
		"g((X, Y), Z)":                             f("g", f("_,_", x, y), z),
		"(X |-> Y) (Y |-> Z) Z":                    f("_Map_", f("_|->_", x, y), f("_Map_", f("_|->_", y, z), z)),
		"<k> (X => .K) ~> Y </k>":                  f("<k>", term.Seq(term.Rewrite(x, term.Seq()), y)),
		"<k> X => Y ~> Z </k>":                     f("<k>", term.Rewrite(x, term.Seq(y, z))),
		"X ==K (Y ~> Z)":                           f("_==K_", term.Seq(x), term.Seq(y, z)),
		`a\x1b[2J\n(é\u202e)`:                      f("a\x1b[2J\n", term.Token("é\u202e", "Id")),
	} {
		assert.Equal(t, want, subject.String())
	}
}

func TestPrintingIsBounded(t *testing.T) {
	huge := term.Var("é", "")
	for range 200 {
		huge = term.Apply("_+Int_", huge, huge)
	}
	assert.Equal(t, 64<<10, utf8.RuneCountInString(huge.String()))
	assert.Equal(t, "é +Int é +Int (é…", huge.Brief(17))
	assert.Equal(t, "12345", term.Int(12345).Brief(5))
	assert.Equal(t, "123…", term.Int(12345).Brief(4))
	long := term.Token(strings.Repeat("7", 1000), term.SortInt)
	assert.Equal(t, "f("+strings.Repeat("7", 40)+"…(+960))", term.Apply("f", long).Brief(200))
	assert.Equal(t, long.Name(), long.String())
}

func TestPrintSource(t *testing.T) {
	x := term.Var("X", term.SortInt)
	p := term.Printer{Source: true}
	assert.Equal(t, "{ true #Equals `a\\`b`(X:Int, `halt`(.KList), .Map) }",
		p.Line(term.Holds(term.Apply("a`b", x, term.Apply("halt"), term.Apply(".Map")))))
}

func TestLines(t *testing.T) {
	long := term.Var(strings.Repeat("L", 95), "")
	entry := func(key int, value *term.Term) *term.Term { return term.Apply("_|->_", term.Int(key), value) }
	item := func(n int) *term.Term { return term.Apply("SetItem", term.Int(n)) }
	config := term.Apply("<top>",
		term.Apply("<set>", term.Apply("_Set_", item(1), term.Apply("_Set_", item(2), long))),
		term.Apply("<k>", term.Seq(term.Rewrite(long, term.Seq()), term.Int(2))),
		term.Apply("<mem>", term.Apply("_Map_", entry(1, long), entry(2, term.True))),
		term.Apply("<all>", term.Apply("_OneCellMap_", term.Apply("<one>", term.Int(1)), term.Var("REST", ""))))
	assert.Equal(t, []string{
		"<top>",
		"  <set>", "    SetItem(1) SetItem(2)", "    " + long.Name(), "  </set>",
		"  <k>", "    (" + long.Name() + " => .K)", "    ~> 2", "  </k>",
		"  <mem>", "    1 |-> " + long.Name(), "    2 |-> true", "  </mem>",
		"  <all>", "    <one> 1 </one>", "    REST", "  </all>",
		"</top>",
	}, slices.Collect(new(term.Printer).Lines(config)))
}
