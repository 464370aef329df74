package pushdown

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// The conditions of a flattened split are the paths of a tree. Read as one, they
// give the tests of an #if, and a short disjunction:
//
//	a ∧ b    a ∧ ¬b    ¬a ∧ c      #if a #then (#if b #then 1 #else 2 #fi) #else 3 #fi
//	                               a ∨ ¬a ∧ c

// route is the condition of one case.
type route struct {
	conjuncts []*term.Term
	number    int
}

// fork is a set of routes that agree on their first depth conjuncts.
type fork struct {
	routes []route
	depth  int
}

// deepest bounds how far tests nest, since Python reads terms by recursion.
const deepest = 32

func (m *merger) root() fork {
	var f fork
	for i, conjuncts := range m.spelled {
		f.routes = append(f.routes, route{conjuncts, i})
	}
	return f
}

// next returns the conjunct that a route has at the fork.
func (f fork) next(r route) *term.Term {
	if f.depth == len(r.conjuncts) {
		return term.Top
	}
	return r.conjuncts[f.depth]
}

func (f fork) hasEnded() bool {
	return slices.ContainsFunc(f.routes, func(r route) bool { return len(r.conjuncts) == f.depth })
}

func (f fork) isDeep() bool {
	return len(f.routes) > deepest && slices.ContainsFunc(f.routes, func(r route) bool { return len(r.conjuncts) > f.depth+deepest })
}

func (f fork) halves() (fork, fork) {
	return fork{f.routes[:len(f.routes)/2], f.depth}, fork{f.routes[len(f.routes)/2:], f.depth}
}

// meaning is equal for the spellings of one conjunct.
func (m *merger) meaning(conjunct *term.Term) *term.Term {
	return term.And(m.Prover.Literals(conjunct)...)
}

// ways sorts the routes of a fork, none of which has ended, by their next conjunct.
func (m *merger) ways(f fork) (tests []*term.Term, below []fork) {
	place := map[*term.Term]int{}
	for _, r := range f.routes {
		meaning := m.meaning(f.next(r))
		if _, ok := place[meaning]; !ok {
			place[meaning], tests, below = len(tests), append(tests, f.next(r)), append(below, fork{depth: f.depth + 1})
		}
		below[place[meaning]].routes = append(below[place[meaning]].routes, r)
	}
	return tests, below
}

// reach returns conjuncts that hold exactly where one of the cases' conditions does.
func (m *merger) reach() []*term.Term {
	if m.Implications {
		conditions := make([]*term.Term, len(m.spelled))
		for i, conjuncts := range m.spelled {
			conditions[i] = term.And(conjuncts...)
		}
		return []*term.Term{term.Or(conditions...)}
	}
	return m.factor(m.root())
}

func (m *merger) factor(f fork) []*term.Term {
	var prefix []*term.Term
	for ; !f.hasEnded(); f.depth++ {
		tests, below := m.ways(f)
		if len(tests) == 1 {
			prefix = append(prefix, tests[0])
			continue
		}
		if f.isDeep() {
			first, second := f.halves()
			return append(prefix, term.Or(term.And(m.factor(first)...), term.And(m.factor(second)...)))
		}
		rests, disjuncts := make([][]*term.Term, len(tests)), make([]*term.Term, len(tests))
		for i, test := range tests {
			rests[i] = m.factor(below[i])
			disjuncts[i] = term.And(append([]*term.Term{test}, rests[i]...)...)
		}
		if !slices.ContainsFunc(rests, func(rest []*term.Term) bool { return !slices.Equal(rest, rests[0]) }) &&
			m.Prover.Exhaustive(m.given, tests).Verdict == smt.Proved {
			return append(prefix, rests[0]...)
		}
		return append(prefix, term.Or(disjuncts...))
	}
	return prefix
}

// decision returns tests that tell the cases apart, where one of them holds.
func (m *merger) decision() *kcfg.Decision {
	return (&decider{m, map[*term.Term]*term.Term{}}).decide(m.root())
}

type decider struct {
	*merger
	// used has the test for each meaning. Subtrees that ask the same in the same
	// words are equal, so that an #if can leave out the tests above them.
	used map[*term.Term]*term.Term
}

func (d *decider) decide(f fork) *kcfg.Decision {
	var tests []*term.Term
	var below []fork
	if !f.hasEnded() {
		tests, below = d.ways(f)
	} else if len(f.routes) == 1 {
		return &kcfg.Decision{Case: f.routes[0].number}
	}
	if len(tests) != 1 && (tests == nil || f.isDeep() || len(tests) > deepest ||
		d.Prover.Exclusive(slices.Concat(d.node.Shared, f.routes[0].conjuncts[:f.depth]), tests).Verdict != smt.Proved) {
		// The whole conditions exclude each other, whatever their next conjuncts do.
		first, second := f.halves()
		test := term.AsBool(term.And(d.factor(first)...))
		return &kcfg.Decision{Test: test, Then: d.decide(first), Else: d.decide(second)}
	}
	if len(tests) == 2 && d.used[d.meaning(tests[0])] == nil && d.used[d.meaning(tests[1])] != nil {
		slices.Reverse(tests)
		slices.Reverse(below)
	}
	var decision *kcfg.Decision
	for i, test := range slices.Backward(tests) {
		meaning := d.meaning(test)
		if d.used[meaning] == nil {
			d.used[meaning] = term.AsBool(test)
		}
		decision = &kcfg.Decision{Test: d.used[meaning], Then: d.decide(below[i]), Else: decision}
	}
	return decision
}
