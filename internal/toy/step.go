package toy

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// run takes the step of a statement without arms, on an edge whose source has these variables.
func (x *prover) run(next statement, s state, source term.Vars) state {
	taken := source.Union(s.vars())
	switch s.todo = s.todo[1:]; next.kind {
	case assign:
		s.variables[next.target] = s.value(next.value)
	case divide:
		quotient := s.value(next.value)
		s.variables[next.target] = quotient
		s = s.and(term.Ceil(quotient), pick(x.Rand, fromAssumption, fromDefinedness))
	case load:
		s.variables[next.target] = s.lookup(s.value(next.key))
	case store:
		s.memory = s.update(s.value(next.key), s.value(next.value))
	case insert:
		s.memory = memories.Join(append([]*term.Term{term.Apply(memories.Element, s.value(next.key), s.value(next.value))}, memories.Parts(s.memory)...))
	case assume:
		s = s.and(x.spell(s.value(next.value)), fromAssumption)
	case box:
		s.item = s.value(next.value)
	case anyBool:
		s.item = x.newVariable(x.start.item, term.SortBool, taken)
	case anyInt:
		s.item = x.newVariable(x.start.item, term.SortInt, taken)
		s = s.andInRange(s.item)
	default:
		s.variables[next.target] = x.newVariable(x.start.variables[next.target], term.SortInt, taken)
		s = s.andInRange(s.variables[next.target])
	}
	return s
}

func (s state) vars() term.Vars {
	vars := term.FreeVars(s.values()...)
	for _, c := range s.constraints {
		vars = vars.Union(term.FreeVars(c.predicate))
	}
	return vars
}

func (s state) andInRange(v *term.Term) state {
	s = s.and(term.Holds(term.Apply("_<=Int_", term.Int(0), v)), fromHavoc)
	return s.and(term.Holds(term.Apply("_<Int_", v, term.Int(havocValues))), fromHavoc)
}

// newVariable names a cell's new value. A name may come back, even the one that the cell began with.
func (x *prover) newVariable(first *term.Term, sort term.Sort, taken term.Vars) *term.Term {
	if x.reusesNames {
		if x.havocs = 0; !taken.Has(first.Name()) {
			return term.Var(first.Name(), sort)
		}
	}
	for {
		if x.havocs++; !taken.Has(fmt.Sprint("?H", x.havocs)) {
			return term.Var(fmt.Sprint("?H", x.havocs), sort)
		}
	}
}

// simplify respells and drops constraints, as a backend does at the end of an edge whose
// source has the earlier ones.
func (x *prover) simplify(s state, earlier []*term.Term) state {
	old, forgets, inCells := s.constraints, x.forgets && x.IntN(3) > 0, term.FreeVars(s.values()...)
	s.constraints = nil
	for _, c := range old {
		if c.origin == fromBranch && c.predicate.Is("#Equals", 2) && c.predicate.Args()[0] == term.True && x.IntN(4) == 0 {
			c.predicate = x.spell(c.predicate.Args()[1])
		}
		isSpent := x.IntN(3) > 0 && !c.predicate.IsGround() && len(term.FreeVars(c.predicate).Common(inCells)) == 0 && slices.Contains(earlier, c.predicate)
		if c.origin != fromHavoc && !isSpent && (!forgets || c.origin != fromBranch) {
			s.constraints = append(s.constraints, c)
		}
	}
	live := s.vars()
	for _, c := range old {
		if c.origin == fromHavoc && len(term.FreeVars(c.predicate).Common(live)) > 0 {
			s.constraints = append(s.constraints, c)
		}
	}
	return s
}
