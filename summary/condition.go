package summary

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

var boolConnectives = map[string]struct {
	label string
	arity int
}{
	"#Not": {"notBool_", 1}, "#And": {"_andBool_", 2}, "#Or": {"_orBool_", 2}, "#Implies": {"_impliesBool_", 2},
}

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
	if done {
		return condition
	}
	switch connective, ok := boolConnectives[pred.Name()]; {
	case pred.IsTop():
		condition = term.True
	case pred.IsBottom():
		condition = term.False
	case pred.Is("#Equals", 2):
		condition = b.equality(pred.Args()[0], pred.Args()[1])
	case ok && pred.Is(pred.Name(), connective.arity):
		if operands := term.Each(pred.Args(), b.asBool); !slices.Contains(operands, nil) {
			condition = connect(connective.label, operands)
		}
	}
	b.conditions[pred] = condition
	return condition
}

func connect(label string, operands []*term.Term) *term.Term {
	if i := slices.Index(operands, term.True); label == "_andBool_" && i >= 0 {
		return operands[1-i]
	}
	return term.Apply(label, operands...)
}

func (b *builder) equality(left, right *term.Term) *term.Term {
	if hasPredicate(left, right) {
		return nil
	}
	if right == term.True || right == term.False {
		left, right = right, left
	}
	switch left {
	case term.True:
		return right
	case term.False:
		return term.Apply("notBool_", right)
	}
	isInt := func(t *term.Term) bool { return b.definition.SortOf(t) == term.SortInt }
	mayBeInt := func(t *term.Term) bool { return isInt(t) || t.Kind() == term.KApply && b.definition.SortOf(t) == "" }
	if isInt(left) && mayBeInt(right) || isInt(right) && mayBeInt(left) {
		return term.Apply("_==Int_", left, right)
	}
	return term.Apply("_==K_", left, right)
}

func hasPredicate(terms ...*term.Term) bool {
	found := false
	term.Walk(func(t *term.Term) bool {
		_, isConnective := boolConnectives[t.Name()]
		found = found || t.Kind() == term.KApply && isConnective ||
			t.IsTop() || t.IsBottom() || t.IsQuantifier() || t.Is("#Equals", 2) || t.Is("#Ceil", 1)
		return !found
	}, terms...)
	return found
}
