package smt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

const leansOnUnknown = "Z3's counterexample leans on a symbol that it does not interpret"

// refutation reads the model of a satisfied script, whose last predicate is the
// negated goal. The model counts only if nothing that bears on the goal is opaque.
func (p *Prover) refutation(z3 *process, s *script, preds []*term.Term, opaque []bool) (Result, error) {
	bearing := groupOfLast(preds)
	bears := term.SetOf(bearing)
	for i, pred := range preds {
		if opaque[i] && bears[pred] {
			return Result{Reason: leansOnUnknown}, nil
		}
	}
	names := namesIn(bearing)
	variables := slices.DeleteFunc(slices.Clone(s.variables), func(v *term.Term) bool { return !names[v.Name()] })
	values, err := p.values(z3, s, variables)
	if err != nil {
		return Result{}, err
	}
	model := map[string]string{}
	for _, v := range variables {
		model[v.Name()] = "a value that is neither Int nor Bool"
		if value := values[v.Name()]; value != nil {
			model[v.Name()] = value.Name()
		}
	}
	return Result{Verdict: Refuted, Model: model}, nil
}

// groupOfLast returns the predicates that variables link to the last one.
func groupOfLast(preds []*term.Term) []*term.Term {
	groups := independent(preds)
	return groups[slices.IndexFunc(groups, func(group []*term.Term) bool { return slices.Contains(group, preds[len(preds)-1]) })]
}

// namesIn returns the names of the free variables, in time that is linear in their number.
func namesIn(terms []*term.Term) map[string]bool {
	names := map[string]bool{}
	for _, t := range terms {
		for _, v := range term.FreeVars(t) {
			names[v.Name()] = true
		}
	}
	return names
}

// values asks for the variables' values in the model. One that is neither Int nor Bool is left out.
func (p *Prover) values(z3 *process, s *script, variables []*term.Term) (term.Subst, error) {
	if len(variables) == 0 {
		return nil, nil
	}
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = s.names[s.symbolOf(v)]
	}
	reply, err := z3.ask(p.ctx, "(get-value ("+strings.Join(names, " ")+"))")
	if err != nil {
		return nil, err
	}
	// The reply is ((s0 5) (s1 (- 3)) (s2 (int 7))).
	var pairs [][]string
	depth := 0
	for _, word := range tokenize(reply) {
		switch {
		case word == "(":
			if depth++; depth == 2 {
				pairs = append(pairs, nil)
			}
		case word == ")":
			depth--
		case depth >= 2:
			pairs[len(pairs)-1] = append(pairs[len(pairs)-1], word)
		}
	}
	if !slices.EqualFunc(pairs, names, func(pair []string, name string) bool { return len(pair) > 1 && pair[0] == name }) {
		return nil, fmt.Errorf("z3 answered %.200q", reply)
	}
	values := term.Subst{}
	for i, pair := range pairs {
		if value := valueInK(pair[1:]); value != nil {
			values[variables[i].Name()] = value
		}
	}
	return values, nil
}

func valueInK(words []string) *term.Term {
	if len(words) > 1 && (words[0] == "int" || words[0] == "bool") {
		words = words[1:]
	}
	text := strings.Join(words, "")
	if text == "true" || text == "false" {
		return term.Token(text, term.SortBool)
	}
	value := term.Token(text, term.SortInt)
	if _, ok := intValue(value); !ok {
		return nil
	}
	return value
}
