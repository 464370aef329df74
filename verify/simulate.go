package verify

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// simulation argues that one path through a stage of the later tree is a path of
// the earlier tree.
//
// Every later node is held between two bounds. On its own it holds no state that
// its counterpart lacks, so what the earlier proof says from there on applies. And
// it holds every state of its counterpart that the path can reach.
type simulation struct {
	*argument
	*trees
	earlier, later path
	// sameCondition is set once the paths are known to be taken by the same states.
	sameCondition bool
	onCommit      []func()
}

func (t *trees) simulate(earlier, later path) *simulation {
	s := &simulation{argument: t.argue(later[0].node.ID), trees: t, earlier: earlier, later: later}
	exit, takesStep := later.last(), len(later) > 1 && later.last().step != nil
	var rules []string
	if takesStep {
		rules = exit.step.Rules
	}
	if !earlier.applies(rules) || !takesStep && len(earlier.beforeFirstStep()) < len(earlier) {
		s.fail(smt.Undecided, exit.node.ID, "it is not reached by the steps that lead to node %d of the earlier proof", earlier.last().node.ID)
	}
	s.checkCondition()
	s.sameCondition = s.holds()
	for i := 1; i < len(later)-1; i++ {
		s.checkBranch(later[:i+1])
	}
	if takesStep {
		s.checkEdge()
		return s
	}
	if len(later) > 1 || len(earlier) > 1 {
		s.holdBetween(s.argument, later, earlier, nil)
	}
	if exit.isEnd {
		s.checkEnd(earlier.last(), exit)
	}
	return s
}

func (s *simulation) commit() {
	for _, f := range s.onCommit {
		f()
	}
	s.record()
}

func (s *simulation) checkCondition() {
	context, id := s.later[0].state.Constraints, s.later.last().node.ID
	earlier, later := s.earlier.guards(), s.later.guards()
	than := fmt.Sprintf(" than node %d of the earlier proof", s.earlier.last().node.ID)
	s.implies(id, "it is reached under a weaker condition"+than, slices.Concat(context, later), earlier...)
	s.implies(id, "it is reached under a stronger condition"+than, slices.Concat(context, earlier), later...)
}

// checkBranch justifies the branch at the end of a path of splits. It is an earlier
// node of the same depth, under the guards that the earlier proof takes only later.
func (s *simulation) checkBranch(later path) {
	branch := later.last()
	// A counterpart on another earlier path would not justify the steps of this one.
	if branch.counterpart != nil && branch.counterpart.isAbove(s.earlier.beforeFirstStep().last()) || !s.holds() {
		return
	}
	var first *argument
	for _, earlier := range s.startsByLikelihood(later) {
		a := s.argue(s.from)
		if s.holdBetween(a, later, earlier, s.Facts(earlier.guards()...).Unsettled(later.guards())); a.holds() {
			// The branch is right whether or not the rest of this simulation is.
			branch.counterpart = earlier.last()
			a.record()
			return
		}
		if first == nil {
			first = a
		}
	}
	s.obligations, s.failure = append(s.obligations, first.obligations...), first.failure
}

// startsByLikelihood returns the earlier paths that take no step: the one to the
// branch's own id first, then the longest whose guards the later path has taken.
func (s *simulation) startsByLikelihood(later path) []path {
	starts := s.earlier.beforeFirstStep()
	taken := s.Facts(slices.Concat(later[0].state.Constraints, later.guards())...)
	likeliest := slices.IndexFunc(starts, func(p *position) bool { return p.node.ID == later.last().node.ID })
	if likeliest < 0 {
		for likeliest = 0; likeliest+1 < len(starts) && taken.Unsettled(starts[likeliest+1].guard) == nil; {
			likeliest++
		}
	}
	paths := []path{starts[:likeliest+1]}
	for n := len(starts); n > 0; n-- {
		if n != likeliest+1 {
			paths = append(paths, starts[:n])
		}
	}
	return paths
}

// holdBetween demands that the end of later is the end of earlier under more guards.
func (s *simulation) holdBetween(a *argument, later, earlier path, more []*term.Term) {
	p, counterpart := later.last(), earlier.last()
	id, known := p.node.ID, slices.Concat(later[0].state.Constraints, later.guards())
	a.implies(id, fmt.Sprintf("it is reached where node %d of the earlier proof is not", counterpart.node.ID), known, earlier.guards()...)
	substitute, equalities := later.eliminated()
	if equalities != nil {
		// A substitution respells the conditions before it, which makes them no newer.
		more = s.Facts(term.Each(slices.Concat(later[0].state.Constraints, earlier.guards()), substitute)...).Unsettled(more)
	}
	bound := counterpart.state.And(more...)
	if !p.state.Equal(bound) {
		bound = bound.Map(substitute)
		s.within(a, id, p.state, bound, counterpart.node.ID, equalities)
		a.implies(id, lostStates(counterpart.node.ID), slices.Concat(known, bound.Constraints), p.state.Constraints...)
	}
}

// eliminated returns the path's substitutions for variables that its end no longer
// has, as a function and as equalities.
func (p path) eliminated() (func(*term.Term) *term.Term, []*term.Term) {
	var all term.CSubst
	for _, at := range p[1:] {
		if len(at.substituted) > 0 {
			all = all.Then(term.CSubst{Subst: at.substituted})
		}
	}
	if len(all.Subst) > 0 {
		for _, v := range p.last().variables() {
			delete(all.Subst, v.Name())
		}
	}
	if !all.IsCondition() {
		all = term.CSubst{}
	}
	return all.Subst.Applier(), all.Condition(p[0].variables())
}

// checkEdge justifies the edge that ends the later path.
func (s *simulation) checkEdge() {
	if !s.holds() {
		return
	}
	exit, counterpart := s.later.last(), s.earlier.last()
	source := exit.parent
	start := slices.Concat(source.state.Constraints, exit.guard)
	_, equalities := s.later[:len(s.later)-1].eliminated()
	if source != s.later[0] {
		// The edge becomes a rule, which must apply only where the earlier edges do.
		s.implies(source.node.ID, "the edge from it lacks a condition of the earlier path",
			slices.Concat(start, equalities, source.counterpart.pathFrom(s.earlier[0]).guards()), s.earlier.guards()...)
	}
	introduced := s.checkSkipped(source)
	assumed := s.checkAssumptions(start, exit)
	s.checkSorts(source, exit)
	for _, equality := range equalities {
		// The source lacks the variable, so only the exit's constraints can give its value.
		if name := equality.Args()[0].Name(); exit.variables().Has(name) && !introduced.Has(name) && s.earlier.beforeFirstStep().last().variables().Has(name) {
			s.implies(exit.node.ID, "it leaves free the variable "+name+", which a branch above it replaced", exit.state.Constraints, equality)
		}
	}
	s.within(s.argument, exit.node.ID, exit.state, counterpart.state, counterpart.node.ID, nil)
	s.implies(exit.node.ID, lostStates(counterpart.node.ID), slices.Concat(start, assumed, counterpart.state.Constraints), exit.state.Constraints...)
}
