package smt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// script is the SMT-LIB for one question. Every name in it is generated, so no
// text from a proof reaches the solver.
type script struct {
	definition *kdef.Definition
	text       strings.Builder
	sorts      map[symbol]sort
	names      map[symbol]string
	// variables are the free ones, in order of appearance.
	variables []*term.Term
	tokenIDs  map[symbol]int
	defined   int
	err       error
}

// expr is a translated term.
type expr struct {
	text string
	sort sort
	// domain is the condition under which the term has a value: "" for always.
	domain string
	// opaque is set if a model could give the term a value that K does not.
	opaque bool
}

// scope holds the bound variables around a term, and the terms translated there.
type scope struct {
	bound map[string]expr
	done  map[*term.Term]expr
}

// newScript asserts the predicates, and returns which of them are opaque.
func (p *Prover) newScript(preds []*term.Term) (*script, []bool) {
	s := &script{definition: p.definition, sorts: map[symbol]sort{}, names: map[symbol]string{}, tokenIDs: map[symbol]int{}}
	preds = term.Each(preds, func(t *term.Term) *term.Term { return p.separateBinders(p.normalizer.Normal(t)) })
	s.inferSorts(preds)
	top := scope{done: map[*term.Term]expr{}}
	opaque := make([]bool, len(preds))
	for i, pred := range preds {
		e := s.predicate(pred, top)
		opaque[i] = e.opaque
		fmt.Fprintf(&s.text, "(assert %s)\n", e.text)
	}
	return s, opaque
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

// share names a long expression, so that a script grows with the terms' DAG.
func (s *script) share(text string, of sort, in scope) string {
	const longestInline = 80
	if len(text) <= longestInline {
		return text
	}
	s.defined++
	name := "e" + strconv.Itoa(s.defined)
	var params, args []string
	for _, variable := range slices.Sorted(maps.Keys(in.bound)) {
		bound := in.bound[variable]
		params, args = append(params, "("+bound.text+" "+string(bound.sort)+")"), append(args, bound.text)
	}
	fmt.Fprintf(&s.text, "(define-fun %s (%s) %s %s)\n", name, strings.Join(params, " "), of, text)
	return application(name, args)
}

func application(name string, args []string) string {
	if len(args) == 0 {
		return name
	}
	return "(" + name + " " + strings.Join(args, " ") + ")"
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

// combine fills a template. The result is defined where all arguments are.
func combine(template string, result sort, args ...expr) expr {
	e := derived(result, args)
	e.text = fill(template, texts(args)...)
	return e
}

func derived(result sort, args []expr) expr {
	e := expr{sort: result}
	for _, arg := range args {
		e.domain, e.opaque = both(e.domain, arg.domain), e.opaque || arg.opaque
	}
	return e
}

func texts(args []expr) []string {
	all := make([]string, len(args))
	for i, arg := range args {
		all[i] = arg.text
	}
	return all
}

func both(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return "(and " + a + " " + b + ")"
}

// as converts between K and the sorts that it includes.
func (e expr) as(want sort) expr {
	switch {
	case e.sort == want:
	case want == sortK:
		e.text = "(" + strings.ToLower(string(e.sort)) + " " + e.text + ")"
	default:
		e.text, e.opaque = "(to"+string(want)+" "+e.as(sortK).text+")", true
	}
	e.sort = want
	return e
}

func alike(a, b expr) []expr {
	if a.sort != b.sort {
		a, b = a.as(sortK), b.as(sortK)
	}
	return []expr{a, b}
}

// equals is matching logic's equality, which also holds of two undefined terms.
func equals(a, b expr) expr {
	e := combine("(= #1 #2)", sortBool, alike(a, b)...)
	switch {
	case a.domain != "" && b.domain != "":
		e.text = fill("(ite #1 (and #2 #3) (not #2))", a.domain, b.domain, e.text)
	case e.domain != "":
		e.text = both(e.domain, e.text)
	}
	e.domain = ""
	return e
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

func (s *script) idOf(id symbol) string {
	if _, ok := s.tokenIDs[id]; !ok {
		s.tokenIDs[id] = len(s.tokenIDs)
	}
	return strconv.Itoa(s.tokenIDs[id])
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

// call applies an uninterpreted function whose arguments are all of sort K.
func (s *script) call(id symbol, result sort, args ...expr) string {
	for i := range args {
		args[i] = args[i].as(sortK)
	}
	id.arity += len(args)
	return s.declared(id, result, args)
}

func (s *script) declared(id symbol, result sort, args []expr) string {
	name, ok := s.names[id]
	if !ok {
		name = "s" + strconv.Itoa(len(s.names))
		s.names[id] = name
		var sorts []string
		for _, arg := range args {
			sorts = append(sorts, string(arg.sort))
		}
		fmt.Fprintf(&s.text, "(declare-fun %s (%s) %s)\n", name, strings.Join(sorts, " "), result)
	}
	return application(name, texts(args))
}

// legend returns comments that say what the generated names stand for.
func (s *script) legend() string {
	var lines []string
	for id, name := range s.names {
		lines = append(lines, fmt.Sprintf("; %s is %+.120q\n", name, id.name))
	}
	slices.SortFunc(lines, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Index(a, " is "), strings.Index(b, " is ")), cmp.Compare(a, b))
	})
	return strings.Join(lines, "")
}
