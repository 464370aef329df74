package diff

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// branch is an end with its condition in names that both proofs share.
type branch struct {
	*end
	condition []*term.Term
	// locals are the variables of the condition that init does not have.
	locals  []string
	partner *branch
}

func branchesOf(ends []*end, shared func(string) string) []*branch {
	branches := make([]*branch, len(ends))
	for i, e := range ends {
		condition, locals := numbered(e.path.list(), shared)
		branches[i] = &branch{end: e, condition: condition, locals: locals}
	}
	return branches
}

func unpaired(branches []*branch) []*branch {
	return slices.DeleteFunc(slices.Clone(branches), func(b *branch) bool { return b.partner != nil })
}

// pair gives partners to the branches whose conditions are written alike, and then
// to those whose conditions Z3 finds equivalent.
func (c *comparison) pair(old, renewed []*branch) {
	condition := func(b *branch) *term.Term {
		conjuncts := term.Each(b.condition, c.Normal)
		slices.SortFunc(conjuncts, byHash)
		return term.Apply("condition", conjuncts...)
	}
	// The choices of an ndbranch have one condition. Those that end alike belong together.
	nameless := renamer(func(string) string { return "?" })
	ending := func(b *branch) *term.Term { return term.Apply(b.status, c.Normal(nameless(b.state.Config))) }
	both := func(b *branch) *term.Term { return term.Apply("both", condition(b), ending(b)) }
	for _, key := range []func(*branch) *term.Term{both, condition} {
		waiting := map[*term.Term][]*branch{}
		for _, b := range unpaired(renewed) {
			k := key(b)
			waiting[k] = append(waiting[k], b)
		}
		for _, b := range unpaired(old) {
			if k := key(b); len(waiting[k]) > 0 {
				b.partner, waiting[k][0].partner = waiting[k][0], b
				waiting[k] = waiting[k][1:]
			}
		}
	}
	old, renewed = unpaired(old), unpaired(renewed)
	endingAlike := map[*term.Term][]*branch{}
	for _, b := range renewed {
		endingAlike[ending(b)] = append(endingAlike[ending(b)], b)
	}
	for i, b := range old {
		candidates := likeliest(b, endingAlike[ending(b)], renewed, i*len(renewed)/len(old))
		if partner := c.equivalent(b, candidates); partner != nil {
			b.partner, partner.partner = partner, b
		}
	}
}

// likeliest picks the few branches that Z3 is asked about, since all pairs would take
// quadratic time: those that end like b, and those near its place in the order that
// share the most of its condition.
func likeliest(b *branch, endingAlike, all []*branch, place int) []*branch {
	const few, near = 4, 64
	own := term.SetOf(b.condition)
	best := func(among []*branch) []*branch {
		among = unpaired(among)
		slices.SortStableFunc(among, func(x, y *branch) int { return len(own.Inside(y.condition)) - len(own.Inside(x.condition)) })
		return among[:min(len(among), few)]
	}
	alike := best(endingAlike[:min(len(endingAlike), 2*near)])
	nearby := slices.Clone(all[max(place-near, 0):min(place+near, len(all))])
	return slices.Concat(alike, best(slices.DeleteFunc(nearby, func(other *branch) bool { return slices.Contains(alike, other) })))
}

// equivalent halves the candidates until one is left, so it asks few questions.
func (c *comparison) equivalent(b *branch, candidates []*branch) *branch {
	if len(candidates) == 0 || !c.implies(b, candidates...) {
		return nil
	}
	if len(candidates) == 1 {
		if c.implies(candidates[0], b) {
			return candidates[0]
		}
		return nil
	}
	half := len(candidates) / 2
	if c.implies(b, candidates[:half]...) {
		return c.equivalent(b, candidates[:half])
	}
	return c.equivalent(b, candidates[half:])
}

func (c *comparison) implies(b *branch, anyOf ...*branch) bool {
	conditions := make([]*term.Term, len(anyOf))
	for i, other := range anyOf {
		conditions[i] = term.And(other.condition...)
	}
	return c.prover.Proves(slices.Concat(c.assumed, b.condition), term.Or(conditions...))
}
