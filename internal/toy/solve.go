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
	smallBools    = []value{true, false}
	smallValues   = []value{-2, -1, 0, 1, 2, true, false}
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
	switch vars[i].Sort() {
	case sortMap:
		values = smallMemories
	case term.SortBool:
		values = smallBools
	case sortValue, term.SortKItem:
		values = smallValues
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
	case s.binds(p):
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
	case p.Is("#Equals", 2) && args[0] == term.True && loosely(args[1]) != p:
		// The strict test comes last, when the others have given its variables their values.
		strictly := func() bool { return s.holds(p, found) }
		return s.satisfy(append([]*term.Term{loosely(args[1])}, predicates[1:]...), strictly)
	case p.Is("#Equals", 2) && s.binds(args[0]) && s.in.evaluate(args[0]) != nil:
		return s.unify(args[1], s.in.evaluate(args[0]), rest)
	case p.Is("#Equals", 2) && args[0].Kind() == term.KVariable:
		return s.assign(term.FreeVars(args[1]), func() bool { return s.unify(args[0], s.in.evaluate(args[1]), rest) })
	}
	return s.holds(p, rest)
}

func (s *search) holds(p *term.Term, found func() bool) bool {
	return s.assign(term.FreeVars(p), func() bool { return s.in.evaluate(p) == true && found() })
}

// loosely returns a predicate that holds wherever a Bool is true, and shows its equations.
func loosely(b *term.Term) *term.Term {
	switch args := b.Args(); {
	case b.Is("_==K_", 2), b.Is("_==Int_", 2):
		return term.Equals(args[0], args[1])
	case b.Is("_andBool_", 2):
		return term.And(term.Each(args, loosely)...)
	case b.Is("_orBool_", 2):
		return term.Or(term.Each(args, loosely)...)
	case b.Is("_impliesBool_", 2):
		return term.Implies(term.Holds(args[0]), loosely(args[1]))
	}
	return term.Holds(b)
}

func (s *search) binds(t *term.Term) bool {
	return !slices.ContainsFunc(term.FreeVars(t), func(v *term.Term) bool { return s.in[v.Name()] == nil })
}

// unify makes a term have a value.
func (s *search) unify(t *term.Term, v value, found func() bool) bool {
	n, isNumber := v.(int)
	switch args := t.Args(); {
	case v == nil:
		return false
	case t.Kind() == term.KVariable && !s.binds(t):
		return ofSort(v, t.Sort()) != nil && s.with(t.Name(), v, found)
	case t.Kind() == term.KSequence && len(args) == 1:
		return s.unify(args[0], v, found)
	case isNumber && (t.Is("_+Int_", 2) || t.Is("_-Int_", 2)) && s.binds(args[1]):
		offset, ok := s.in.evaluate(args[1]).(int)
		if t.Name() == "_+Int_" {
			offset = -offset
		}
		return ok && s.unify(args[0], n+offset, found)
	}
	return s.assign(term.FreeVars(t), func() bool { return same(v, s.in.evaluate(t)) && found() })
}

// unifyAll makes each term have its value. Variables go first, as they leave no choice.
func (s *search) unifyAll(terms []*term.Term, values []value, found func() bool) bool {
	if len(terms) == 0 {
		return found()
	}
	i := max(0, slices.IndexFunc(terms, func(t *term.Term) bool { return t.Kind() == term.KVariable }))
	return s.unify(terms[i], values[i], func() bool {
		return s.unifyAll(slices.Concat(terms[:i], terms[i+1:]), slices.Concat(values[:i], values[i+1:]), found)
	})
}

// match makes a configuration a machine's.
func (s *search) match(config *term.Term, m machine, found func() bool) bool {
	return s.unifyAll(term.Each(config.Args(), func(cell *term.Term) *term.Term { return cell.Args()[0] }), m.cells(), found)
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
