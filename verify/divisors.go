package verify

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// withoutGuard returns the divisor that t guards, or else t.
func withoutGuard(t *term.Term) *term.Term {
	if args := t.Args(); t.Is("ite", 3) && args[0].Is("_==Int_", 2) && args[0].Args()[0] == args[2] && args[1].Kind() == term.KToken {
		return args[2]
	}
	return t
}

// dropDivisorGuards replaces "#if Y ==Int 0 #then 1 #else Y #fi" by Y wherever the
// conjuncts prove that Y is not zero, and then says so in a conjunct of its own.
func (a *argument) dropDivisorGuards(node kcfg.NodeID, shared, conjuncts []*term.Term) []*term.Term {
	var nonZero []*term.Term
	done := map[*term.Term]*term.Term{}
	var drop func(t *term.Term) *term.Term
	drop = func(t *term.Term) *term.Term {
		if len(t.Args()) == 0 || t.IsQuantifier() {
			return t
		}
		if done[t] != nil {
			return done[t]
		}
		result := t.Map(drop)
		if args := result.Args(); withoutGuard(result) != result {
			goal := term.Equals(term.False, args[0])
			if r := a.Implies(slices.Concat(shared, conjuncts, nonZero), goal); r.Verdict == smt.Proved {
				a.demand(node, "a guarded divisor is zero in its own case", r)
				result, nonZero = args[2], append(nonZero, goal)
			}
		}
		done[t] = result
		return result
	}
	dropped := term.Each(conjuncts, drop)
	return append(dropped, nonZero...)
}
