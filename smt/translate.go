package smt

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// scope holds the bound variables around a term, and the terms translated there.
type scope struct {
	bound map[string]expr
	done  map[*term.Term]expr
}

func (s *script) predicate(t *term.Term, in scope) expr {
	if IsLogical(t) {
		return s.translate(t, in)
	}
	// Any other pattern in a predicate's place says something unknown of its term.
	e := s.translate(t, in)
	return expr{text: s.call(symbol{name: "holds"}, sortBool, e), sort: sortBool, opaque: true}
}

func (s *script) translate(t *term.Term, in scope) expr {
	e, ok := in.done[t]
	if !ok {
		e = s.build(t, in)
		e.text, e.domain = s.share(e.text, e.sort, in), s.share(e.domain, sortBool, in)
		in.done[t] = e
	}
	return e
}

func (s *script) build(t *term.Term, in scope) expr {
	if n, ok := intValue(t); ok {
		return expr{text: numeral(n), sort: sortInt}
	}
	switch {
	case t == term.True || t == term.False:
		return expr{text: t.Name(), sort: sortBool}
	case t.Kind() == term.KToken:
		return s.token(t)
	case t.Kind() == term.KVariable:
		return s.variable(t, in)
	case t.IsQuantifier():
		return s.quantifier(t, in)
	}
	args := make([]expr, len(t.Args()))
	for i, arg := range t.Args() {
		if isConnective(t) {
			args[i] = s.predicate(arg, in)
		} else {
			args[i] = s.translate(arg, in)
		}
	}
	switch {
	case isConnective(t):
		return combine(connectives[t.Name()].value, sortBool, args...)
	case t.Is("#Equals", 2):
		return equals(args[0], args[1])
	case t.Is("#Ceil", 1):
		return s.ceil(t.Args()[0], args[0], in)
	case t.Is("_==K_", 2):
		return combine("(= #1 #2)", sortBool, alike(args[0], args[1])...)
	case t.Is("_=/=K_", 2):
		return combine("(distinct #1 #2)", sortBool, alike(args[0], args[1])...)
	case t.Is("ite", 3):
		arms := alike(args[1], args[2])
		return combine("(ite #1 #2 #3)", arms[0].sort, args[0].as(sortBool), arms[0], arms[1])
	}
	return s.function(t, args)
}

// ceil does not take unknown labels as total: K keeps a #Ceil only where it is in doubt.
func (s *script) ceil(t *term.Term, arg expr, in scope) expr {
	e := expr{text: cmp.Or(arg.domain, "true"), sort: sortBool, opaque: arg.opaque}
	inDoubt := false
	term.Walk(func(sub *term.Term) bool {
		c, isCollection := s.definition.Collection(sub.Name())
		inDoubt = inDoubt || TotalityOf(s.definition, sub) == AssumedTotal || isCollection && sub.Is(c.Concat, 2)
		return !inDoubt
	}, t)
	if inDoubt {
		var vars []expr
		for _, v := range term.FreeVars(t) {
			vars = append(vars, s.translate(v, in))
		}
		e.text, e.opaque = both(arg.domain, s.call(symbol{name: "ceil", of: t}, sortBool, vars...)), true
	}
	return e
}

func (s *script) token(t *term.Term) expr {
	value, ok := decodedToken(s.definition, t)
	if !ok {
		return expr{text: s.call(s.symbolOf(t), sortK), sort: sortK, opaque: true}
	}
	return expr{text: "(token " + s.idOf(symbol{kind: term.KToken, name: value, params: string(t.Sort())}) + ")", sort: sortK}
}

func (s *script) variable(t *term.Term, in scope) expr {
	if bound, ok := in.bound[t.Name()]; ok {
		return bound
	}
	id := s.symbolOf(t)
	if s.names[id] == "" {
		s.variables = append(s.variables, t)
	}
	of := cmp.Or(s.sorts[id], sortK)
	// The solver does not know which values a user's sort has.
	isNarrow := of == sortK && t.Sort() != "" && t.Sort() != term.SortK && t.Sort() != term.SortKItem
	return expr{text: s.call(id, of), sort: of, opaque: isNarrow}
}

func (s *script) quantifier(t *term.Term, in scope) expr {
	v := t.Args()[0]
	bound := expr{text: "b" + strconv.Itoa(len(in.bound)), sort: cmp.Or(s.sorts[s.symbolOf(v)], sortK)}
	inner := scope{bound: map[string]expr{}, done: map[*term.Term]expr{}}
	maps.Copy(inner.bound, in.bound)
	inner.bound[v.Name()] = bound
	body := s.predicate(t.Args()[1], inner)
	keyword, restrict := "forall", "(=> #1 #2)"
	if t.Name() == "#Exists" {
		keyword, restrict = "exists", "(and #1 #2)"
	}
	if bound.sort == sortK {
		member := s.call(symbol{name: "member", params: string(v.Sort())}, sortBool, bound)
		body.text, body.opaque = fill(restrict, member, body.text), true
	}
	body.text = fmt.Sprintf("(%s ((%s %s)) %s)", keyword, bound.text, bound.sort, body.text)
	return body
}

func (s *script) function(t *term.Term, args []expr) expr {
	op, id := operatorOf(s.definition, t), s.symbolOf(t)
	for i := range args {
		if op.args == nil {
			args[i] = args[i].as(sortK)
		} else {
			args[i] = args[i].as(op.args[i])
		}
	}
	if op.result == sortK {
		op.result = cmp.Or(s.sorts[id], sortK)
	}
	e := derived(op.result, args)
	switch {
	case op.value != "":
		e.text = fill(op.value, texts(args)...)
	case op.result == sortK && t.Kind() == term.KApply && s.definition.IsConstructor(t.Name()):
		e.text = "(con " + s.idOf(id) + " "
		for _, arg := range args {
			e.text += "(pair " + arg.as(sortK).text + " "
		}
		e.text += "(other 0))" + strings.Repeat(")", len(args))
	default:
		e.text, e.opaque = s.declared(id, op.result, args), true
	}
	switch {
	case op.domain == unknownDomain:
		id.params += "\x00domain"
		e.domain, e.opaque = both(e.domain, s.declared(id, sortBool, args)), true
	case op.domain != "" && TotalityOf(s.definition, t) != Total:
		e.domain = both(e.domain, fill(op.domain, texts(args)...))
	}
	return e
}
