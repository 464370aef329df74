package smt

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// sort is an SMT-LIB sort.
type sort string

const (
	sortInt  sort = "Int"
	sortBool sort = "Bool"
	sortK    sort = "K"
)

// prelude declares K, the sort of all other values. A constructor's application is
// (con id args), with its arguments in pairs.
const prelude = "(declare-datatypes ((K 0)) (((int (toInt Int)) (bool (toBool Bool)) (token (tokenId Int)) " +
	"(con (conId Int) (conArgs K)) (pair (pairHead K) (pairTail K)) (other (otherId Int)))))\n"

// operator is the meaning of a label. In the templates #1 is the first argument.
type operator struct {
	args   []sort
	result sort
	// value is empty for an uninterpreted function.
	value  string
	domain bound
}

// bound says where an operator is defined: where one argument compares so with zero, or has a sort.
type bound struct {
	arg        int
	comparison string
}

var (
	everywhere     = bound{}
	nonZeroDivisor = bound{1, "_=/=Int_"}
	notNegative    = bound{1, "_>=Int_"}
	unknownDomain  = bound{arg: -1}
)

const (
	truncatedQuotient  = "(ite (>= #1 0) (div #1 #2) (- (div (- #1) #2)))"
	truncatedRemainder = "(ite (>= #1 0) (mod #1 #2) (- (mod (- #1) #2)))"
)

var (
	int1  = []sort{sortInt}
	int2  = []sort{sortInt, sortInt}
	bool2 = []sort{sortBool, sortBool}
)

// operators holds K's operators on Int and Bool. Like every K symbol, each is
// undefined if an argument is.
var operators = map[string]operator{
	"_+Int_":   {int2, sortInt, "(+ #1 #2)", everywhere},
	"_-Int_":   {int2, sortInt, "(- #1 #2)", everywhere},
	"_*Int_":   {int2, sortInt, "(* #1 #2)", everywhere},
	"_/Int_":   {int2, sortInt, truncatedQuotient, nonZeroDivisor},
	"_%Int_":   {int2, sortInt, truncatedRemainder, nonZeroDivisor},
	"_divInt_": {int2, sortInt, "(div #1 #2)", nonZeroDivisor},
	"_modInt_": {int2, sortInt, "(mod #1 #2)", nonZeroDivisor},
	"_^Int_":   {int2, sortInt, "", notNegative},
	"_^%Int__": {[]sort{sortInt, sortInt, sortInt}, sortInt, "", unknownDomain},
	"_<<Int_":  {int2, sortInt, "", notNegative},
	"_>>Int_":  {int2, sortInt, "", notNegative},
	"_&Int_":   {int2, sortInt, "", everywhere},
	"_|Int_":   {int2, sortInt, "", everywhere},
	"_xorInt_": {int2, sortInt, "", everywhere},
	"~Int_":    {int1, sortInt, "", everywhere},

	"absInt(_)_INT-COMMON_Int_Int":         {int1, sortInt, "(abs #1)", everywhere},
	"log2Int(_)_INT-COMMON_Int_Int":        {int1, sortInt, "", bound{0, "_>Int_"}},
	"minInt(_,_)_INT-COMMON_Int_Int_Int":   {int2, sortInt, "(ite (< #1 #2) #1 #2)", everywhere},
	"maxInt(_,_)_INT-COMMON_Int_Int_Int":   {int2, sortInt, "(ite (< #1 #2) #2 #1)", everywhere},
	"_dividesInt__INT-COMMON_Bool_Int_Int": {int2, sortBool, "(= (mod #2 #1) 0)", bound{0, "_=/=Int_"}},

	"_<Int_":   {int2, sortBool, "(< #1 #2)", everywhere},
	"_<=Int_":  {int2, sortBool, "(<= #1 #2)", everywhere},
	"_>Int_":   {int2, sortBool, "(> #1 #2)", everywhere},
	"_>=Int_":  {int2, sortBool, "(>= #1 #2)", everywhere},
	"_==Int_":  {int2, sortBool, "(= #1 #2)", everywhere},
	"_=/=Int_": {int2, sortBool, "(distinct #1 #2)", everywhere},

	"isInt":        {[]sort{sortK}, sortBool, "((_ is int) #1)", everywhere},
	"isBool":       {[]sort{sortK}, sortBool, "((_ is bool) #1)", everywhere},
	"project:Int":  {[]sort{sortK}, sortInt, "(toInt #1)", bound{0, "isInt"}},
	"project:Bool": {[]sort{sortK}, sortBool, "(toBool #1)", bound{0, "isBool"}},

	"notBool_":      {[]sort{sortBool}, sortBool, "(not #1)", everywhere},
	"_andBool_":     {bool2, sortBool, "(and #1 #2)", everywhere},
	"_andThenBool_": {bool2, sortBool, "(and #1 #2)", everywhere},
	"_orBool_":      {bool2, sortBool, "(or #1 #2)", everywhere},
	"_orElseBool_":  {bool2, sortBool, "(or #1 #2)", everywhere},
	"_xorBool_":     {bool2, sortBool, "(xor #1 #2)", everywhere},
	"_impliesBool_": {bool2, sortBool, "(=> #1 #2)", everywhere},
	"_==Bool_":      {bool2, sortBool, "(= #1 #2)", everywhere},
	"_=/=Bool_":     {bool2, sortBool, "(distinct #1 #2)", everywhere},
}

// connectives holds the propositional connectives of matching logic.
var connectives = map[string]struct {
	arity int
	value string
}{
	"#Top": {0, "true"}, "#Bottom": {0, "false"}, "#Not": {1, "(not #1)"},
	"#And": {2, "(and #1 #2)"}, "#Or": {2, "(or #1 #2)"}, "#Implies": {2, "(=> #1 #2)"},
}

func isConnective(t *term.Term) bool {
	c, ok := connectives[t.Name()]
	return ok && t.Is(t.Name(), c.arity)
}

// IsLogical reports whether a term is one of matching logic's own forms.
func IsLogical(t *term.Term) bool {
	return isConnective(t) || t.IsQuantifier() || t.Is("#Equals", 2) || t.Is("#Ceil", 1)
}

// isPredicate reports whether a term holds of everything or of nothing, unlike #Or(1, 2).
func isPredicate(t *term.Term) bool {
	switch {
	case t.IsQuantifier():
		return isPredicate(t.Args()[1])
	case isConnective(t):
		return !slices.ContainsFunc(t.Args(), func(arg *term.Term) bool { return !isPredicate(arg) })
	}
	return IsLogical(t)
}

func isEquality(t *term.Term) bool { return t.Is("_==K_", 2) || t.Is("_=/=K_", 2) }

func builtinOperator(t *term.Term) (operator, bool) {
	op, ok := operators[t.Name()]
	return op, ok && t.Is(t.Name(), len(op.args))
}

// operatorOf returns what is known of an application's label. Where a sort is not
// known, args is nil and result is K.
func operatorOf(definition *kdef.Definition, t *term.Term) operator {
	if op, ok := builtinOperator(t); ok {
		return op
	}
	op := operator{result: sortK}
	if label, ok := definition.LabelOf(t); ok && len(t.Params()) == 0 {
		op.result = sortOf(label.Sort)
		interpreted := op.result != sortK
		for _, arg := range label.Args {
			op.args = append(op.args, sortOf(arg))
			interpreted = interpreted && sortOf(arg) != sortK
		}
		if p := definition.Production(t.Name()); p != nil && interpreted {
			op.value = hookTemplate(p.Attrs["smt-hook"], len(p.Args))
		}
	}
	return op
}

func sortOf(s term.Sort) sort {
	if s == term.SortInt || s == term.SortBool {
		return sort(s)
	}
	return sortK
}
