package smt

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// The conditions of a flattened split are the paths of a decision tree. A property
// of all of them follows from the same property of the tests at each fork, so
// the work is linear where comparing them in pairs would be quadratic.

// Exclusive decides whether, under the premises, no two conditions hold at once.
func (p *Prover) Exclusive(premises, conditions []*term.Term) Result {
	return p.decideCases(premises, conditions, atMostOne)
}

// Exhaustive decides whether, under the premises, one of the conditions holds.
func (p *Prover) Exhaustive(premises, conditions []*term.Term) Result {
	goal := atLeastOne(conditions)
	isEitherOr := len(conditions) == 2 && slices.Equal(p.Literals(term.Not(conditions[0])), p.Literals(conditions[1]))
	if isEitherOr || slices.Contains(premises, goal) || p.coverEachCase(premises, conditions) ||
		slices.ContainsFunc(premises, func(premise *term.Term) bool { return p.splitsInto(premise, conditions) }) {
		return Result{Verdict: Proved, Premises: premises, Goals: []*term.Term{goal}}
	}
	return p.decideCases(premises, conditions, atLeastOne)
}

// splitsInto reports whether each disjunct of a premise implies its own condition. The
// other premises stay out: in a merged node they are as many as the conditions.
func (p *Prover) splitsInto(premise *term.Term, conditions []*term.Term) bool {
	disjuncts := term.Disjuncts(premise, len(conditions))
	if len(disjuncts) < 2 {
		return false
	}
	for i, disjunct := range disjuncts {
		if disjunct != conditions[i] && !p.Proves(disjuncts[i:i+1], conditions[i]) {
			return false
		}
	}
	return true
}

func atLeastOne(conditions []*term.Term) *term.Term { return term.Or(conditions...) }

// atMostOne has the size of its argument, because the disjunctions share their halves.
func atMostOne(conditions []*term.Term) *term.Term {
	if len(conditions) < 2 {
		return term.Top
	}
	left, right := conditions[:len(conditions)/2], conditions[len(conditions)/2:]
	apart := term.Not(term.And(term.Or(left...), term.Or(right...)))
	return term.And(slices.DeleteFunc([]*term.Term{apart, atMostOne(left), atMostOne(right)}, (*term.Term).IsTop)...)
}

// fork is a place where conditions with a common prefix part ways.
type fork struct {
	prefix []*term.Term
	paths  [][]*term.Term // whole, with the prefix
	// claim is the property of the next literals, or nil if syntax settles it.
	claim *term.Term
	below []*fork
}

func (p *Prover) decideCases(premises, conditions []*term.Term, property func([]*term.Term) *term.Term) Result {
	goal := property(conditions)
	holds := func(conditions []*term.Term) bool {
		var claims []*term.Term
		root := newFork(p.paths(premises, conditions), 0, property, &claims)
		p.proveValid(claims)
		return len(conditions) > 0 && p.forkHolds(root, premises, property)
	}
	// Partial merges leave disjunctions of a tree's paths. Both properties follow from the paths'.
	if paths := allDisjuncts(nil, conditions); len(paths)-len(conditions) > min(len(conditions), manyCases) && holds(paths) || holds(conditions) {
		return Result{Verdict: Proved, Premises: premises, Goals: []*term.Term{goal}}
	}
	return p.Implies(premises, goal)
}

// allDisjuncts multiplies out a factored disjunction, in which each disjunct may end
// in another: a ∧ (b ∨ c) ∨ d gives a ∧ b, a ∧ c and d.
func allDisjuncts(found, preds []*term.Term) []*term.Term {
	var add func(prefix []*term.Term, pred *term.Term)
	add = func(prefix []*term.Term, pred *term.Term) {
		last := pred
		for last.Is("#And", 2) {
			last = last.Args()[1]
		}
		switch args := pred.Args(); {
		case !last.Is("#Or", 2):
			found = append(found, term.And(append(prefix, pred)...))
		case pred == last:
			add(prefix, args[0])
			add(prefix, args[1])
		default:
			add(append(prefix, args[0]), args[1])
		}
	}
	for _, pred := range preds {
		add(nil, pred)
	}
	return found
}

func (p *Prover) paths(premises, conditions []*term.Term) [][]*term.Term {
	facts := p.Facts(premises...)
	paths := make([][]*term.Term, len(conditions))
	for i, condition := range conditions {
		paths[i] = facts.known.Outside(term.Conjuncts(p.Literals(condition)...))
	}
	return paths
}

// Anticipate asks, in a few queries, what Exclusive and Exhaustive will each need to
// know of many splits.
func (p *Prover) Anticipate(splits [][]*term.Term) {
	var claims []*term.Term
	for _, conditions := range splits {
		if len(conditions) != 2 || len(allDisjuncts(nil, conditions)) > manyCases {
			continue
		}
		if paths := p.paths(nil, conditions); len(paths[0]) == 1 && len(paths[1]) == 1 {
			newFork(paths, 0, atMostOne, &claims)
			newFork(paths, 0, atLeastOne, &claims)
		}
	}
	p.proveValid(claims)
}

func newFork(paths [][]*term.Term, depth int, property func([]*term.Term) *term.Term, claims *[]*term.Term) *fork {
	f := &fork{paths: paths}
	var tests []*term.Term
	groups := map[*term.Term][][]*term.Term{}
	for _, path := range paths {
		f.prefix = path[:depth]
		if len(path) == depth {
			// This condition holds wherever the prefix does.
			if len(paths) > 1 {
				f.claim = term.Bottom
			}
			return f
		}
		if groups[path[depth]] == nil {
			tests = append(tests, path[depth])
		}
		groups[path[depth]] = append(groups[path[depth]], path)
	}
	if len(tests) != 2 || !areOpposite(tests[0], tests[1]) {
		if claim := property(tests); !claim.IsTop() {
			f.claim, *claims = claim, append(*claims, claim)
		}
	}
	for _, test := range tests {
		f.below = append(f.below, newFork(groups[test], depth+1, property, claims))
	}
	return f
}

// proveValid finds claims that hold without premises, many in one query.
func (p *Prover) proveValid(claims []*term.Term) {
	const batchSize = 32
	for batch := range slices.Chunk(p.valid.Outside(term.Conjuncts(claims...)), batchSize) {
		if result, _ := p.decide(nil, batch); result.Verdict == Proved {
			for _, claim := range batch {
				p.valid[claim] = true
			}
		}
	}
}

func (p *Prover) forkHolds(f *fork, premises []*term.Term, property func([]*term.Term) *term.Term) bool {
	proves := func(goal *term.Term) bool { return p.Proves(slices.Concat(premises, f.prefix), goal) }
	holds := f.claim == nil ||
		f.claim != term.Bottom && (len(p.valid.Outside(term.Conjuncts(f.claim))) == 0 || proves(f.claim))
	for _, below := range f.below {
		holds = holds && p.forkHolds(below, premises, property)
	}
	// The order of the literals may hide the tree. Ask for a small subtree as a whole.
	const largestSubtree = 64
	if holds || len(f.prefix) == 0 || len(f.paths) < 2 || len(f.paths) > largestSubtree {
		return holds
	}
	rests := make([]*term.Term, len(f.paths))
	for i, path := range f.paths {
		rests[i] = term.And(path[len(f.prefix):]...)
	}
	return proves(property(rests))
}
