package pushdown

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// A merged node becomes a rule's "ensures", where both sides of an implication are
// evaluated. So nothing that is undefined in another case may go under a guard. A
// divisor that its own case proves non-zero is made total:
//
//	X /Int Y      becomes      X /Int #if Y ==Int 0 #then 1 #else Y #fi

// guardedCase is a case with its divisors guarded.
type guardedCase struct {
	condition *term.Term
	outcome   []*term.Term
}

func isZero(t *term.Term) *term.Term { return term.Apply("_==Int_", t, term.Int(0)) }

func isNotZero(t *term.Term) *term.Term { return term.Equals(term.False, isZero(t)) }

func guardDivisor(divisor *term.Term) *term.Term {
	return term.ApplyAt("ite", []term.Sort{term.SortInt}, isZero(divisor), term.Int(1), divisor)
}

func isGuard(t *term.Term) bool { return t.Is("ite", 3) && t == guardDivisor(t.Args()[2]) }

// unguard undoes the guards in a term.
func unguard(t *term.Term) *term.Term { return unguarder(func(*term.Term) bool { return true })(t) }

// unguarder returns a function that undoes the guards of the divisors that qualify.
func unguarder(qualifies func(divisor *term.Term) bool) func(*term.Term) *term.Term {
	return term.BottomUp(func(t *term.Term) *term.Term {
		if isGuard(t) && qualifies(t.Args()[2]) {
			return t.Args()[2]
		}
		return t
	})
}

// guardCases spells each case for the new nodes, if there are any, and says which arms cannot be.
func (m *merger) guardCases(makesNodes bool) (obstacles map[int]string) {
	obstacles = map[int]string{}
	g := &guarder{merger: m, done: map[*term.Term]guarded{}}
	fromSource := term.SetOf(m.source.Constraints).Inside(m.shared)
	for i, own := range m.members {
		if !makesNodes {
			m.guarded = append(m.guarded, guardedCase{condition: m.conditions[i]})
			continue
		}
		condition, inCondition := g.all(own.condition)
		outcome, inOutcome := g.all(slices.Concat(m.bindings(i), m.rests[i]))
		m.guarded = append(m.guarded, guardedCase{term.And(condition...), outcome})
		if reason := cmp.Or(
			m.whyUnsafe(inCondition, fromSource, own.condition, condition),
			m.whyUnsafe(inOutcome, m.shared, slices.Concat(own.condition, m.rests[i]), slices.Concat(condition, outcome)),
		); reason != "" {
			obstacles[own.arm] = reason
		}
	}
	return obstacles
}

// whyUnsafe looks for a hazard, or a guarded divisor that may be zero. The case must
// rule that out both as it was and as it is spelled, or the two would differ there.
func (m *merger) whyUnsafe(g guarded, context, original, spelled []*term.Term) string {
	const longest = 80
	if h := g.hazard; h != nil && smt.Advice(m.Prover.Definition(), h) != "" {
		return fmt.Sprintf("%s would go under a guard, where it may be undefined (%s)", h.Brief(longest), smt.Advice(m.Prover.Definition(), h))
	}
	if g.hazard != nil {
		return fmt.Sprintf("%s would go under a guard, where it may be undefined", g.hazard.Brief(longest))
	}
	for _, divisor := range g.divisors {
		if !m.Prover.Proves(slices.Concat(context, spelled), isNotZero(divisor)) ||
			!m.Prover.Proves(slices.Concat(context, original), isNotZero(divisor)) {
			return fmt.Sprintf("the divisor %s would go under a guard, and its branch does not prove it non-zero", divisor.Brief(longest))
		}
	}
	return ""
}

type guarder struct {
	*merger
	done map[*term.Term]guarded
}

type guarded struct {
	term     *term.Term
	divisors []*term.Term
	// hazard is a subterm that no guard makes safe.
	hazard *term.Term
}

func (g *guarder) all(terms []*term.Term) (spelled []*term.Term, found guarded) {
	for _, t := range terms {
		one := g.guard(t)
		spelled = append(spelled, one.term)
		if found.hazard == nil {
			found.hazard = one.hazard
		}
		for _, divisor := range one.divisors {
			if !slices.Contains(found.divisors, divisor) {
				found.divisors = append(found.divisors, divisor)
			}
		}
	}
	return spelled, found
}

func (g *guarder) guard(t *term.Term) guarded {
	if t.Is("#Ceil", 1) || t.IsQuantifier() {
		return guarded{term: t, hazard: t}
	}
	if known, ok := g.done[t]; ok {
		return known
	}
	args, result := g.all(t.Args())
	switch smt.TotalityOf(g.Prover.Definition(), t) {
	case smt.AssumedTotal:
		g.assumedTotal[t.Name()] = true
	case smt.Division:
		if !g.Prover.Proves(g.source.Constraints, isNotZero(args[1])) {
			result.divisors, args[1] = append(result.divisors, args[1]), guardDivisor(args[1])
		}
	case smt.Partial:
		if result.hazard == nil && !g.Prover.Proves(g.source.Constraints, term.Ceil(t)) {
			result.hazard = t
		}
	case smt.Total:
	}
	if result.term = t; !slices.Equal(args, t.Args()) {
		result.term = t.WithArgs(args...)
	}
	g.done[t] = result
	return result
}
