package term

import "slices"

var atTop = []Sort{SortTop}

// The predicates that always and never hold.
var (
	Top    = ApplyAt("#Top", atTop)
	Bottom = ApplyAt("#Bottom", atTop)
)

// IsTop reports whether the term is #Top, at any sort.
func (t *Term) IsTop() bool { return t.Is("#Top", 0) }

// IsBottom reports whether the term is #Bottom, at any sort.
func (t *Term) IsBottom() bool { return t.Is("#Bottom", 0) }

// IsQuantifier reports whether the term binds its first argument in its second.
func (t *Term) IsQuantifier() bool {
	return (t.Is("#Exists", 2) || t.Is("#Forall", 2)) && t.args[0].kind == KVariable
}

// And returns the conjunction of the predicates, unsimplified.
func And(preds ...*Term) *Term { return balanced("#And", Top, preds) }

// Or returns the disjunction of the predicates, unsimplified.
func Or(preds ...*Term) *Term { return balanced("#Or", Bottom, preds) }

// balanced keeps a connective of thousands of operands shallow enough for pyk.
func balanced(label string, unit *Term, operands []*Term) *Term {
	switch len(operands) {
	case 0:
		return unit
	case 1:
		return operands[0]
	}
	half := len(operands) / 2
	return ApplyAt(label, atTop, balanced(label, unit, operands[:half]), balanced(label, unit, operands[half:]))
}

// Disjuncts undoes Or for n operands, which may be disjunctions themselves. It
// returns nil if Or gives no such term.
func Disjuncts(t *Term, n int) []*Term {
	if n == 1 {
		return []*Term{t}
	}
	if n < 1 || !t.Is("#Or", 2) {
		return nil
	}
	left, right := Disjuncts(t.args[0], n/2), Disjuncts(t.args[1], n-n/2)
	if left == nil || right == nil {
		return nil
	}
	return append(left, right...)
}

// Not returns the negation of a predicate.
func Not(pred *Term) *Term { return ApplyAt("#Not", atTop, pred) }

// Implies returns premise #Implies conclusion.
func Implies(premise, conclusion *Term) *Term { return ApplyAt("#Implies", atTop, premise, conclusion) }

// Equals returns the predicate that two terms are equal, at the first one's sort.
func Equals(a, b *Term) *Term {
	sort := a.sort
	if sort == "" {
		sort = SortK
	}
	return ApplyAt("#Equals", []Sort{sort, SortTop}, a, b)
}

// Ceil returns the predicate that a term has a value.
func Ceil(t *Term) *Term { return ApplyAt("#Ceil", []Sort{SortK, SortTop}, t) }

// Holds returns the predicate that a term of sort Bool is true.
func Holds(condition *Term) *Term { return Equals(True, condition) }

// Conjuncts flattens the #And of the predicates, in order, without repeats and
// without what trivially holds: #Top, and a term's equality with itself.
func Conjuncts(preds ...*Term) []*Term {
	flat := make([]*Term, 0, len(preds))
	seen := make(Set, len(preds))
	var add func(preds []*Term)
	add = func(preds []*Term) {
		for _, p := range preds {
			switch {
			case p.kind == KApply && p.name == "#And":
				add(p.args)
			case p.IsTop(), p.Is("#Equals", 2) && p.args[0] == p.args[1], seen[p]:
			default:
				seen[p] = true
				flat = append(flat, p)
			}
		}
	}
	add(preds)
	return flat
}

// Set is a set of terms.
type Set map[*Term]bool

// SetOf returns the set of all terms in the lists.
func SetOf(lists ...[]*Term) Set {
	size := 0
	for _, list := range lists {
		size += len(list)
	}
	set := make(Set, size)
	for _, list := range lists {
		for _, t := range list {
			set[t] = true
		}
	}
	return set
}

// Outside returns the terms that are not in the set, in order.
func (s Set) Outside(terms []*Term) []*Term {
	return slices.DeleteFunc(slices.Clone(terms), func(t *Term) bool { return s[t] })
}

// Inside returns the terms that are in the set, in order.
func (s Set) Inside(terms []*Term) []*Term {
	return slices.DeleteFunc(slices.Clone(terms), func(t *Term) bool { return !s[t] })
}
