package summary

import (
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// withoutFunctions moves the function calls of a left side, which K refuses, to requires:
//
//	<x> A +Int 1 => 0 </x>    becomes    <x> VALUE => 0 </x> requires VALUE ==K A +Int 1
func withoutFunctions(r Rule, definition *kdef.Definition) Rule {
	taken, done := term.FreeVars(r.terms()...), map[*term.Term]*term.Term{}
	var equations []*term.Term
	var pattern func(t *term.Term) *term.Term
	pattern = func(t *term.Term) *term.Term {
		result, ok := done[t]
		switch args := t.Args(); {
		case ok:
			return result
		case t.Kind() == term.KRewrite:
			result = term.Rewrite(pattern(args[0]), args[1])
		case t.Is("SetItem", 1): // K evaluates a key, and does not match it
			result = t
		case t.Is("_|->_", 2):
			result = t.WithArgs(args[0], pattern(args[1]))
		case isFunction(t, definition):
			result = newVariable("VALUE", definition.SortOf(t), &taken)
			equations = append(equations, term.Apply("_==K_", result, t))
		default:
			result = t.Map(pattern)
		}
		done[t] = result
		return result
	}
	r.Body = pattern(r.Body)
	r.Requires = slices.Concat(equations, r.Requires)
	return r
}

func isFunction(t *term.Term, definition *kdef.Definition) bool {
	if _, isCollection := definition.Collection(t.Name()); isCollection || t.Kind() != term.KApply || t.IsCell() {
		return false
	}
	if p := definition.Production(t.Name()); p != nil {
		return p.Has("function")
	}
	label, isKnown := definition.LabelOf(t)
	return isKnown && label.Kind != kdef.Constructor || t.Is("ite", 3) || strings.HasPrefix(t.Name(), "project:")
}
