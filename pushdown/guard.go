package pushdown

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// K evaluates all parts of an #if, and both sides of an implication in a rule.
// So nothing that is undefined in another case may go under a guard. A
// divisor that its own case proves non-zero is made total:
//
//	X /Int Y      becomes      X /Int #if Y ==Int 0 #then 1 #else Y #fi

func isZero(t *term.Term) *term.Term { return term.Apply("_==Int_", t, term.Int(0)) }

func isNotZero(t *term.Term) *term.Term { return term.Equals(term.False, isZero(t)) }

func guardDivisor(divisor *term.Term) *term.Term {
	return term.If(term.SortInt, isZero(divisor), term.Int(1), divisor)
}

func isGuard(t *term.Term) bool { return t.IsIf() && t == guardDivisor(t.Args()[2]) }

// unguard undoes the guards in a term.
func unguard(t *term.Term) *term.Term { return unguarderOfAll()(t) }

func unguarderOfAll() func(*term.Term) *term.Term {
	return unguarder(func(*term.Term) bool { return true })
}

// unguarder returns a function that undoes the guards of the divisors that qualify.
func unguarder(qualifies func(divisor *term.Term) bool) func(*term.Term) *term.Term {
	return term.BottomUp(func(t *term.Term) *term.Term {
		if isGuard(t) && qualifies(t.Args()[2]) {
			return t.Args()[2]
		}
		return t
	})
}

// guardConditions spells each condition for the new nodes, and says which arms cannot be.
func (m *merger) guardConditions() (obstacles map[int]string) {
	obstacles, m.guarder = map[int]string{}, &guarder{site: m.site, done: map[*term.Term]guarded{}}
	m.guarder.defined = sync.OnceValue(func() *smt.Definedness {
		return m.Prover.DefinedIn(term.CTerm{Config: m.source.Config, Constraints: m.given})
	})
	for _, own := range m.members {
		condition, found := m.guarder.all(own.condition)
		m.spelled = append(m.spelled, condition)
		if reason := m.whyUnsafe(found, m.given, own.condition, condition); reason != "" {
			obstacles[own.arm] = reason
		}
	}
	return obstacles
}

// guardCases does so for the values and the other constraints too.
func (m *merger) guardCases() (obstacles map[int]string) {
	obstacles = m.guardConditions()
	for i, own := range m.members {
		said := slices.Clone(m.rests[i])
		for _, v := range m.variables {
			said = append(said, v.values[i])
		}
		said, found := m.guarder.all(said)
		c := kcfg.MergeCase{Condition: term.And(m.spelled[i]...), Values: term.Subst{}, Rest: said[:len(m.rests[i])]}
		for j, v := range m.variables {
			c.Values[v.variable.Name()] = said[len(c.Rest)+j]
		}
		m.node.Cases = append(m.node.Cases, c)
		if reason := m.whyUnsafe(found, m.node.Shared, slices.Concat(own.condition, m.rests[i]), slices.Concat(m.spelled[i], c.Rest)); reason != "" {
			obstacles[own.arm] = cmp.Or(obstacles[own.arm], reason)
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
	*site
	done map[*term.Term]guarded
	// defined says what the source makes defined.
	defined func() *smt.Definedness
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
	if !smt.IsLogical(t) && g.Prover.IsTotal(t) {
		g.noteAssumptions(t)
		g.done[t] = guarded{term: t}
		return g.done[t]
	}
	args, result := g.all(t.Args())
	totality := smt.TotalityOf(g.Prover.Definition(), t)
	if totality == smt.Division && !g.Prover.Proves(g.given, isNotZero(args[1])) {
		result.divisors, args[1] = append(result.divisors, args[1]), guardDivisor(args[1])
	}
	result.term = t.WithArgs(args...)
	if totality == smt.AssumedTotal {
		g.AssumeTotal(t.Name())
	} else if totality == smt.Partial && !g.defined().Has(result.term) {
		result.hazard = cmp.Or(result.hazard, t)
	}
	g.done[t] = result
	return result
}

func (g *guarder) noteAssumptions(t *term.Term) {
	term.Walk(func(t *term.Term) bool {
		if t.Kind() == term.KApply && g.Prover.Definition().IsAssumedTotal(t.Name()) {
			g.AssumeTotal(t.Name())
		}
		return true
	}, t)
}
