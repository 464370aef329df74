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
	// linear leaves products and quotients of variables uninterpreted. It sets abstracted if there are any.
	linear, abstracted bool
	err                error
}

// newScript asserts the predicates, and returns which of them are opaque.
func (p *Prover) newScript(preds []*term.Term, linear bool) (*script, []bool) {
	s := &script{definition: p.definition, linear: linear, sorts: map[symbol]sort{}, names: map[symbol]string{}, tokenIDs: map[symbol]int{}}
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

func (s *script) idOf(id symbol) string {
	if _, ok := s.tokenIDs[id]; !ok {
		s.tokenIDs[id] = len(s.tokenIDs)
	}
	return strconv.Itoa(s.tokenIDs[id])
}

// call applies an uninterpreted function whose arguments are all of sort K.
func (s *script) call(id symbol, result sort, args ...expr) string {
	args = slices.Clone(args)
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
