package toy

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// The values that a variable is tried at, unless an equation gives it one. They
// reach past what a havoc gives, so that a lost constraint shows.
var (
	smallInts     = []value{-2, -1, 0, 1, 2}
	smallMemories = []value{memory{}, memory{0: 1}, memory{-1: 2, 1: -1}}
)

// search extends a valuation in every way that satisfies some predicates. Each
// method calls found for each extension, until that returns true, and reports
// whether it did.
type search struct {
	in valuation
	// random, if set, shuffles the values, and gives up once tries are spent.
	random *rand.Rand
	tries  int
}

func (s *search) with(name string, v value, found func() bool) bool {
	s.in[name] = v
	defer delete(s.in, name)
	return found()
}

func (s *search) assign(vars term.Vars, found func() bool) bool {
	i := slices.IndexFunc(vars, func(v *term.Term) bool { return s.in[v.Name()] == nil })
	if i < 0 {
		return found()
	}
	values, first := smallInts, 0
	if vars[i].Sort() == sortMap {
		values = smallMemories
	}
	if s.random != nil {
		if s.tries--; s.tries < 0 {
			return true
		}
		first = s.random.IntN(len(values))
	}
	for n := range values {
		if s.with(vars[i].Name(), values[(first+n)%len(values)], func() bool { return s.assign(vars[i+1:], found) }) {
			return true
		}
	}
	return false
}

func (s *search) satisfy(predicates []*term.Term, found func() bool) bool {
	if len(predicates) == 0 {
		return found()
	}
	p, args := predicates[0], predicates[0].Args()
	rest := func() bool { return s.satisfy(predicates[1:], found) }
	switch {
	case !slices.ContainsFunc(term.FreeVars(p), func(v *term.Term) bool { return s.in[v.Name()] == nil }):
		return s.in.evaluate(p) == true && rest()
	case p.Is("#And", 2):
		return s.satisfy(args, rest)
	case p.Is("#Or", 2):
		return s.satisfy(args[:1], rest) || s.satisfy(args[1:], rest)
	case p.Is("#Implies", 2):
		return s.assign(term.FreeVars(args[0]), func() bool {
			if s.in.evaluate(args[0]) != true {
				return rest()
			}
			return s.satisfy(args[1:], rest)
		})
	case p.Is("#Equals", 2) && args[0] == term.True && args[1].Is("_==K_", 2) && args[1].Args()[0].Kind() == term.KVariable:
		return s.satisfy([]*term.Term{term.Equals(args[1].Args()[0], args[1].Args()[1])}, rest)
	case p.Is("#Equals", 2) && args[0].Kind() == term.KVariable:
		return s.assign(term.FreeVars(args[1]), func() bool {
			holds := func() bool { return s.in.evaluate(p) == true && rest() }
			if s.in[args[0].Name()] != nil {
				return holds()
			}
			v := s.in.evaluate(args[1])
			return v != nil && s.with(args[0].Name(), v, holds)
		})
	}
	return s.assign(term.FreeVars(p), func() bool { return s.in.evaluate(p) == true && rest() })
}

// instance is one concrete state of a node.
type instance struct {
	machine
	in valuation
}

func (s *search) instances(state term.CTerm, found func(instance) bool) {
	s.satisfy(state.Constraints, func() bool {
		return s.assign(term.FreeVars(state.Config), func() bool {
			m, ok := s.in.machineOf(state.Config)
			return ok && found(instance{m, maps.Clone(s.in)})
		})
	})
}

// instancesOf returns the states that agree with a valuation on the variables they share.
func instancesOf(state term.CTerm, given valuation) (all []instance) {
	s := search{in: valuation{}}
	for _, v := range state.Vars() {
		if known := given[v.Name()]; known != nil {
			s.in[v.Name()] = known
		}
	}
	s.instances(state, func(i instance) bool {
		all = append(all, i)
		return false
	})
	return all
}

// sample returns a random state, unless it finds none soon.
func sample(state term.CTerm, random *rand.Rand) (one instance, ok bool) {
	s := search{in: valuation{}, random: random, tries: 30}
	s.instances(state, func(i instance) bool {
		one, ok = i, true
		return true
	})
	return one, ok
}

// allows reports whether the predicates can hold in an extension of the valuation.
func (in valuation) allows(predicates ...*term.Term) bool {
	s := search{in: in}
	return s.satisfy(predicates, func() bool { return true })
}
