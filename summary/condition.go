package summary

import (
	"cmp"
	"fmt"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// sideCondition returns a state's constraints as conjuncts of sort Bool. A #Ceil gives
// the conditions that it is known to need; [builder.checkDefined] sees that they suffice.
func (b *builder) sideCondition(id kcfg.NodeID, state term.CTerm) ([]*term.Term, error) {
	var conjuncts []*term.Term
	seen := term.Set{term.True: true}
	var add func(t *term.Term)
	add = func(t *term.Term) {
		if seen[t] {
			return
		}
		seen[t] = true
		if t.Is("_andBool_", 2) {
			add(t.Args()[0])
			add(t.Args()[1])
		} else {
			conjuncts = append(conjuncts, t)
		}
	}
	for _, constraint := range term.Conjuncts(state.Constraints...) {
		if constraint.Is("#Ceil", 1) {
			for _, need := range b.prover.Domain(constraint.Args()[0]) {
				add(cmp.Or(b.asBool(need), term.True))
			}
			continue
		}
		condition := b.asBool(constraint)
		if condition == nil {
			return nil, fmt.Errorf("node %d has a constraint that is not a Bool condition: %s", id, constraint.Brief(200))
		}
		add(condition)
	}
	return conjuncts, nil
}

// asBool returns the term of sort Bool that says what a predicate says, or nil.
func (b *builder) asBool(pred *term.Term) *term.Term {
	condition, done := b.conditions[pred]
	if !done {
		if condition = term.AsBool(b.atOperandSorts(pred)); condition != nil && hasPredicate(condition) {
			condition = nil
		}
		b.conditions[pred] = condition
	}
	return condition
}

// atOperandSorts has an #Equals at Int only if both sides are, which ==Int needs.
func (b *builder) atOperandSorts(pred *term.Term) *term.Term {
	if isConnective(pred) {
		return pred.Map(b.atOperandSorts)
	}
	if !pred.Is("#Equals", 2) {
		return pred
	}
	sort, left, right := term.SortK, pred.Args()[0], pred.Args()[1]
	if b.definition.SortOf(left) == term.SortInt && b.definition.SortOf(right) == term.SortInt {
		sort = term.SortInt
	}
	return term.ApplyAt("#Equals", []term.Sort{sort, term.SortTop}, left, right)
}

func isConnective(t *term.Term) bool {
	return t.Is("#Not", 1) || t.Is("#And", 2) || t.Is("#Or", 2) || t.Is("#Implies", 2)
}

func hasPredicate(t *term.Term) (found bool) {
	term.Walk(func(t *term.Term) bool {
		found = found || smt.IsLogical(t)
		return !found
	}, t)
	return found
}
