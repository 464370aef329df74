package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

func addedStates(earlier kcfg.NodeID) string {
	return fmt.Sprintf("it holds states that node %d of the earlier proof does not", earlier)
}

func lostStates(earlier kcfg.NodeID) string {
	return fmt.Sprintf("it lacks states that node %d of the earlier proof holds", earlier)
}

// within demands that every state of later is a state of earlier.
func (c *comparison) within(a *argument, node kcfg.NodeID, later, earlier term.CTerm, earlierID kcfg.NodeID, assumed []*term.Term) {
	if !a.holds() {
		return
	}
	premises := slices.Concat(later.Constraints, assumed)
	a.implies(node, addedStates(earlierID), premises, earlier.Constraints...)
	a.sameTerms(node, fmt.Sprintf("differs from node %d of the earlier proof", earlierID), premises, "the configuration", later.Config, earlier.Config)
	c.sameSorts(a, node, later, earlier, earlierID)
}

// sameSorts demands that a variable which two nodes share has the same sorts in both.
// To the solver a variable is its name. To a rule, its sort says what it matches.
func (c *comparison) sameSorts(a *argument, node kcfg.NodeID, later, earlier term.CTerm, earlierID kcfg.NodeID) {
	for _, name := range c.resorted() {
		is, was := later.Occurrences(name), earlier.Occurrences(name)
		for i, v := range slices.Concat(is, was) {
			others := is
			if i < len(is) {
				others = was
			}
			if slices.ContainsFunc(others, func(other *term.Term) bool { return other.Sort() != "" }) && !c.isAmong(v, others) {
				a.fail(smt.Undecided, node, "%s has sort %s in only one of it and node %d of the earlier proof", name, v.Sort(), earlierID)
			}
		}
	}
}

// sameTerms demands that two terms are equal under the premises. It goes inside
// what has no meaning to the solver, and leaves it the smallest parts that differ.
func (a *argument) sameTerms(node kcfg.NodeID, fault string, premises []*term.Term, place string, x, y *term.Term) {
	if x == y || !a.holds() {
		return
	}
	if x.IsCell() && x.SameHead(y) {
		place = x.Name()
	} else if a.Normalizer().Same(x, y) {
		return
	}
	if xs, ys := a.partsInStep(x, y); xs != nil {
		for i := range xs {
			a.sameTerms(node, fault, premises, place, xs[i], ys[i])
		}
		return
	}
	if x.Kind() == term.KVariable && a.Definition().Excludes(x.Sort(), y) && a.Definition().Excludes(y.Sort(), x) {
		a.fail(smt.Refuted, node, "%s %s: sort %s is not %s", place, fault, x.Sort(), y.Sort())
	}
	a.implies(node, place+" "+fault, premises, smt.Equal(x, y))
}

// partsInStep returns parts of x and y whose equality, one by one, makes them equal.
func (a *argument) partsInStep(x, y *term.Term) (xs, ys []*term.Term) {
	normal := a.Normalizer()
	c, isCollection := normal.CollectionOf(x, y)
	switch {
	case x.SameHead(y) && (x.IsCell() || isCollection && c.IsElement(x)):
		return x.Args(), y.Args()
	case x.Kind() == term.KSequence || y.Kind() == term.KSequence:
		xs, ys = x.Items(), y.Items()
	case isCollection && x.Is(c.Concat, 2):
		xs, ys = c.Parts(x), c.Parts(y)
		if c.Kind != term.ListKind {
			xs, ys = pairByKey(xs, ys, func(part *term.Term) *term.Term { return normal.Normal(c.Key(part)) })
		}
	}
	if len(xs) != len(ys) {
		return nil, nil
	}
	return xs, ys
}

// pairByKey orders the parts so that equal keys meet. The others keep their order.
func pairByKey(xs, ys []*term.Term, key func(*term.Term) *term.Term) (orderedXs, orderedYs []*term.Term) {
	common := term.SetOf(term.SetOf(term.Each(xs, key)).Inside(term.Each(ys, key)))
	order := func(parts []*term.Term) []*term.Term {
		rank := func(part *term.Term) uint64 {
			if common[key(part)] {
				return key(part).Hash()
			}
			return 0
		}
		return slices.SortedStableFunc(slices.Values(parts), func(a, b *term.Term) int { return cmp.Compare(rank(a), rank(b)) })
	}
	return order(xs), order(ys)
}
