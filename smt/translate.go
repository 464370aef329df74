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
	return expr{text: s.call(symbol{name: "holds"}, sortBool, e, e.ceil()), sort: sortBool, opaque: true}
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
	if c, ok := concatenation(s.definition, t); ok {
		return s.concatenation(c, t, in)
	}
	args := make([]expr, len(t.Args()))
	for i, arg := range t.Args() {
		if isConnective(t) {
			args[i] = s.predicate(arg, in)
			continue
		}
		if IsLogical(arg) && (!IsLogical(t) || !isPredicate(t.Args()[0]) || !isPredicate(t.Args()[len(args)-1])) {
			s.err = fmt.Errorf("%s stands where a value belongs", arg.Name())
		}
		args[i] = s.translate(arg, in)
	}
	switch {
	case isConnective(t):
		return combine(connectives[t.Name()].value, sortBool, args...)
	case t.Is("#Equals", 2):
		return equals(args[0], args[1])
	case t.Is("#Ceil", 1) && IsLogical(t.Args()[0]):
		return args[0]
	case t.Is("#Ceil", 1):
		return args[0].ceil()
	case t.Is("_==K_", 2):
		return combine("(= #1 #2)", sortBool, alike(args[0], args[1])...)
	case t.Is("_=/=K_", 2):
		return combine("(distinct #1 #2)", sortBool, alike(args[0], args[1])...)
	case t.Is("ite", 3):
		arms := alike(args[1], args[2])
		return combine("(ite #1 #2 #3)", arms[0].sort, args[0].as(sortBool), arms[0], arms[1])
	}
	if cases := membershipByCases(s.definition, t); cases != t {
		e, value := derived(sortBool, args), s.translate(cases, in)
		e.text, e.opaque = value.text, value.opaque || e.opaqueDomain
		return e
	}
	return s.restrict(s.function(t, args), t, args, in)
}

// concatenation takes all parts of a collection at once, so that its keys are compared once.
func (s *script) concatenation(c term.Collection, t *term.Term, in scope) expr {
	var parts []expr
	for _, part := range c.Parts(t) {
		parts = append(parts, s.translate(part, in).as(sortK))
	}
	e := derived(sortK, parts)
	e.text, e.opaque = s.call(symbol{kind: term.KApply, name: c.Concat}, sortK, parts...), true
	return s.restrict(e, t, parts, in)
}

// restrict narrows an application to where its head is defined.
func (s *script) restrict(e expr, t *term.Term, args []expr, in scope) expr {
	conditions, known := headDomain(s.definition, t)
	if !known {
		id := s.symbolOf(t)
		id.params += "\x00domain"
		return e.within(expr{text: s.call(id, sortBool, args...), opaque: true})
	}
	if len(conditions) > 0 {
		return e.within(s.predicate(term.And(conditions...), in))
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
	if s.linear && isNonlinear(t) {
		op.value, s.abstracted = "", true
	}
	e := derived(op.result, args)
	switch {
	case op.value != "":
		e.text = fill(op.value, texts(args)...)
		// A hook has no domain to keep the solver's own choice for a zero divisor out.
		if _, isBuiltin := builtinOperator(t); !isBuiltin && (strings.Contains(op.value, "div") || strings.Contains(op.value, "mod")) {
			e.opaque = true
		}
	case op.result == sortK && IsConstructor(s.definition, t):
		var text strings.Builder
		for _, arg := range args {
			text.WriteString("(pair " + arg.as(sortK).text + " ")
		}
		e.text = "(con " + s.idOf(id) + " " + text.String() + "(other 0))" + strings.Repeat(")", len(args))
	default:
		e.text, e.opaque = s.declared(id, op.result, args), true
	}
	return e.as(cmp.Or(s.sorts[symbol{of: t}], e.sort))
}
