package smt

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/term"
)

// symbol identifies a variable or a function within one script.
type symbol struct {
	kind   term.Kind
	name   string
	params string
	arity  int
	of     *term.Term // for a symbol that says something of one term
}

func (s *script) symbolOf(t *term.Term) symbol {
	id := symbol{kind: t.Kind(), name: t.Name(), params: string(term.Sort("").Of(t.Params()...)), arity: len(t.Args())}
	if t.Kind() == term.KToken {
		id.params = string(t.Sort())
	}
	return id
}

// inferSorts finds the free variables and unknown functions that are Int or Bool,
// from their own sorts and from the operators that they are passed to.
func (s *script) inferSorts(preds []*term.Term) {
	term.Walk(func(t *term.Term) bool {
		args := t.Args()
		switch op, isBuiltin := builtinOperator(t); {
		case t.Kind() == term.KVariable:
			s.expect(t, sortOf(t.Sort()))
		case isBuiltin:
			for i, arg := range args {
				s.expect(arg, op.args[i])
			}
		case t.Is("ite", 3):
			s.expect(args[0], sortBool)
		case t.Is("#Equals", 2) && len(t.Params()) > 0 && t.Params()[0] == term.SortBool:
			s.expect(args[0], sortBool)
			s.expect(args[1], sortBool)
		}
		return true
	}, preds...)
}

func (s *script) expect(t *term.Term, want sort) {
	switch _, isBuiltin := builtinOperator(t); {
	case want == sortK || isBuiltin:
	case t.Is("ite", 3):
		s.expect(t.Args()[1], want)
		s.expect(t.Args()[2], want)
	case t.Kind() == term.KVariable || t.Kind() == term.KApply:
		id := s.symbolOf(t)
		if label, ok := s.definition.LabelOf(t); ok && label.Sort != "" && sortOf(label.Sort) == sortK {
			id = symbol{of: t} // that one lookup gives an Int says nothing of the others
		}
		if have, ok := s.sorts[id]; ok && have != want {
			s.err = fmt.Errorf("%.80q is used both as Int and as Bool", t.Name())
		}
		s.sorts[id] = want
	}
}

// separateBinders renames each bound variable after its quantifier, so that it
// shares its name, and so its inferred sort, with no other.
func separateBinders(t *term.Term) *term.Term {
	if !t.IsQuantifier() {
		return t
	}
	bound := t.Args()[0]
	renamed := term.Var(fmt.Sprintf("%s\x00%x", bound.Name(), t.Hash()), bound.Sort())
	return t.WithArgs(renamed, term.Subst{bound.Name(): renamed}.Apply(t.Args()[1]))
}
