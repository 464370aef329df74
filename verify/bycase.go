package verify

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// byCase simplifies constraints under each case of a merge, so that a question about
// one case is not as large as all of them. It knows logic, and nothing of how merged
// nodes are written: wherever a case's condition holds, as its edge and as its node
// spell it, the result is equivalent to the constraints.
type byCase struct {
	*merge
	// under holds what is implied under each case's own condition, which rules out the others'.
	under  map[*term.Term][]*term.Term
	others []*term.Term
	// areDefined is set if all parts are, so that an #if is the arm that it chooses.
	areDefined bool
}

func (m *merge) byCase(constraints []*term.Term, areDefined bool) *byCase {
	b := &byCase{merge: m, areDefined: areDefined, under: map[*term.Term][]*term.Term{}}
	isCase := term.SetOf(m.guards)
	for _, c := range constraints {
		if args := c.Args(); m.spelledExclusive && c.Is("#Implies", 2) && isCase[args[0]] {
			b.under[args[0]] = append(b.under[args[0]], args[1])
		} else {
			b.others = append(b.others, c)
		}
	}
	return b
}

func (b *byCase) inCase(i int) []*term.Term {
	spelled := b.guards[i]
	return b.simplify(b.prover.Facts(b.conditions[i], spelled), slices.Concat(b.others, b.under[spelled]))
}

func (b *byCase) simplify(facts smt.Facts, constraints []*term.Term) (simpler []*term.Term) {
	holds := func(pred *term.Term) bool { return facts.Unsettled([]*term.Term{pred}) == nil }
	fails := func(pred *term.Term) bool {
		isTest := pred.Is("#Equals", 2) && pred.Args()[0] == term.True
		return holds(term.Not(pred)) || isTest && holds(term.Equals(term.False, pred.Args()[1]))
	}
	choose := func(t *term.Term) *term.Term {
		for b.areDefined && t.IsIf() {
			if test := term.Holds(t.Args()[0]); holds(test) {
				t = t.Args()[1]
			} else if holds(term.Equals(term.False, t.Args()[0])) {
				t = t.Args()[2]
			} else {
				break
			}
		}
		return t
	}
	for _, c := range term.Conjuncts(constraints...) {
		switch args := c.Args(); {
		case c.Is("#Implies", 2) && holds(args[0]):
			simpler = append(simpler, b.simplify(facts, args[1:])...)
		case c.Is("#Implies", 2) && fails(args[0]), c.Is("#Or", 2) && holds(c):
		case c.Is("#Ceil", 1):
			if value := choose(args[0]); value.Kind() != term.KToken {
				simpler = append(simpler, c.WithArgs(value))
			}
		case c.Is("#Equals", 2) && args[0] == term.True && args[1].Is("_==K_", 2) && args[1].Args()[0].Kind() == term.KVariable:
			simpler = append(simpler, term.Equals(args[1].Args()[0], choose(args[1].Args()[1])))
		default:
			simpler = append(simpler, c)
		}
	}
	return simpler
}
