package smt

import (
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// refutation reads the model of a satisfied script, whose last predicate is the
// negated goal. The model counts only if nothing that bears on the goal is opaque.
func (p *Prover) refutation(z3 *process, s *script, preds []*term.Term, opaque []bool) (Result, error) {
	bearing, vars := bearingOnLast(preds)
	for _, i := range bearing {
		if opaque[i] {
			return Result{Reason: "Z3's counterexample leans on a symbol that it does not interpret"}, nil
		}
	}
	model := map[string]string{}
	for _, v := range s.variables {
		if !vars.Has(v.Name()) {
			continue
		}
		value, err := z3.ask(p.ctx, "(eval "+s.names[s.symbolOf(v)]+" :completion true)")
		if err != nil {
			return Result{}, err
		}
		model[v.Name()] = valueInK(value)
	}
	return Result{Verdict: Refuted, Model: model}, nil
}

// bearingOnLast returns the predicates that variables link to the last one, and those variables.
func bearingOnLast(preds []*term.Term) ([]int, term.Vars) {
	mentioning := map[string][]int{}
	for i, pred := range preds {
		for _, v := range term.FreeVars(pred) {
			mentioning[v.Name()] = append(mentioning[v.Name()], i)
		}
	}
	var vars term.Vars
	bearing, taken := []int{len(preds) - 1}, map[int]bool{len(preds) - 1: true}
	for next := 0; next < len(bearing); next++ {
		own := term.FreeVars(preds[bearing[next]])
		vars = vars.Union(own)
		for _, v := range own {
			for _, i := range mentioning[v.Name()] {
				if !taken[i] {
					taken[i], bearing = true, append(bearing, i)
				}
			}
			delete(mentioning, v.Name())
		}
	}
	return bearing, vars
}

func valueInK(value string) string {
	words := strings.Fields(strings.NewReplacer("(", " ", ")", " ").Replace(value))
	if len(words) > 1 && (words[0] == "int" || words[0] == "bool") {
		words = words[1:]
	}
	if len(words) == 1 || len(words) == 2 && words[0] == "-" {
		return strings.Join(words, "")
	}
	return "a value that is neither Int nor Bool"
}
