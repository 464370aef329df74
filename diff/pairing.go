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
	ending := func(b *branch) *term.Term {
		return term.Apply(b.status, condition(b), c.Normal(nameless(b.state.Config)))
	}
	for _, key := range []func(*branch) *term.Term{ending, condition} {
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
	for _, b := range unpaired(old) {
		if partner := c.equivalent(b, unpaired(renewed)); partner != nil {
			b.partner, partner.partner = partner, b
		}
	}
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
