package term

import (
	"slices"
	"strconv"
	"sync/atomic"
)

// Kind is the form of a term.
type Kind uint8

// The forms of KAST.
const (
	KToken Kind = iota
	KVariable
	KApply
	KSequence
	KRewrite
	KAs
)

// Term is a KAST term. Build one with the functions of this package, and never
// change a slice that its methods return.
type Term struct {
	head
	args    []*Term
	hash    uint64
	varMask uint64 // one bit for each variable name in the term; names may share a bit
	weight  int
	height  int // 1 for a term without arguments
	vars    atomic.Pointer[Vars]
}

// head is a term without its arguments.
type head struct {
	kind     Kind
	name     string
	sort     Sort
	params   []Sort
	headHash uint64
}

// Token returns a literal, such as 42 or "text", spelled as in K source.
func Token(text string, sort Sort) *Term { return intern(newHead(KToken, text, sort, nil), nil) }

// Int returns an integer literal.
func Int(n int) *Term { return Token(strconv.Itoa(n), SortInt) }

// The literals of sort Bool.
var (
	True  = Token("true", SortBool)
	False = Token("false", SortBool)
)

// Var returns a variable. Its sort may be empty.
func Var(name string, sort Sort) *Term { return intern(newHead(KVariable, name, sort, nil), nil) }

// Apply returns a label applied to arguments. A label such as "<k>" makes a cell.
func Apply(label string, args ...*Term) *Term { return ApplyAt(label, nil, args...) }

// ApplyAt is Apply for a label with sort parameters.
func ApplyAt(label string, params []Sort, args ...*Term) *Term {
	return intern(newHead(KApply, label, "", params), args)
}

// Seq returns the K sequence of the items. Nested sequences are spliced in.
func Seq(items ...*Term) *Term {
	if slices.ContainsFunc(items, func(t *Term) bool { return t.kind == KSequence }) {
		var flat []*Term
		for _, item := range items {
			flat = append(flat, item.Items()...)
		}
		items = flat
	}
	return intern(newHead(KSequence, "", "", nil), items)
}

// Rewrite returns lhs => rhs.
func Rewrite(lhs, rhs *Term) *Term { return intern(newHead(KRewrite, "", "", nil), []*Term{lhs, rhs}) }

// As returns pattern #as alias.
func As(pattern, alias *Term) *Term {
	return intern(newHead(KAs, "", "", nil), []*Term{pattern, alias})
}

// Kind returns the term's form.
func (t *Term) Kind() Kind { return t.kind }

// Name returns a token's text, a variable's name or an application's label.
func (t *Term) Name() string { return t.name }

// Sort returns the sort written on a token or variable.
func (t *Term) Sort() Sort { return t.sort }

// Params returns the sort parameters of an application's label.
func (t *Term) Params() []Sort { return t.params }

// Args returns the direct subterms.
func (t *Term) Args() []*Term { return t.args }

// Items returns the items of a sequence. Any other term is its own only item.
func (t *Term) Items() []*Term {
	if t.kind == KSequence {
		return t.args
	}
	return []*Term{t}
}

// Hash returns a hash of the term's content, the same on every run.
func (t *Term) Hash() uint64 { return t.hash }

// Weight estimates the length of the term's JSON, in bytes.
func (t *Term) Weight() int { return t.weight }

// Equal reports whether the terms are the same. It is ==, for go-cmp.
func (t *Term) Equal(other *Term) bool { return t == other }

// Is reports whether the term applies the label to that many arguments.
func (t *Term) Is(label string, arity int) bool {
	return t.kind == KApply && len(t.args) == arity && t.name == label
}

// IsCell reports whether the term is a cell of a configuration.
func (t *Term) IsCell() bool {
	return t.kind == KApply && len(t.name) > 1 && t.name[0] == '<' && t.name[len(t.name)-1] == '>'
}

// IsGround reports whether no variable, free or bound, occurs in the term.
func (t *Term) IsGround() bool { return t.varMask == 0 }

// SameHead reports whether the terms differ at most inside their arguments.
func (t *Term) SameHead(other *Term) bool {
	return len(t.args) == len(other.args) && t.equal(&other.head)
}

// WithArgs returns the term with other arguments.
func (t *Term) WithArgs(args ...*Term) *Term {
	if t.kind == KSequence {
		return Seq(args...)
	}
	return intern(t.head, args)
}

// Map returns the term with f applied to each argument.
func (t *Term) Map(f func(*Term) *Term) *Term {
	var changed []*Term
	for i, arg := range t.args {
		if mapped := f(arg); mapped != arg {
			if changed == nil {
				changed = slices.Clone(t.args)
			}
			changed[i] = mapped
		}
	}
	if changed == nil {
		return t
	}
	return t.WithArgs(changed...)
}

// Walk visits each distinct subterm once, parents first, and goes below a
// subterm only if visit returns true.
func Walk(visit func(*Term) bool, roots ...*Term) {
	seen := map[*Term]bool{}
	var walk func(terms []*Term)
	walk = func(terms []*Term) {
		for _, t := range terms {
			if !seen[t] {
				seen[t] = true
				if visit(t) {
					walk(t.args)
				}
			}
		}
	}
	walk(roots)
}

// BottomUp returns a function that applies f to every subterm of a term, leaves
// first. It remembers its results, so a shared subterm is rewritten once.
func BottomUp(f func(*Term) *Term) func(*Term) *Term {
	done := map[*Term]*Term{}
	var rewrite func(*Term) *Term
	rewrite = func(t *Term) *Term {
		result, ok := done[t]
		if !ok {
			result = f(t.Map(rewrite))
			done[t] = result
		}
		return result
	}
	return rewrite
}

// Each returns f of each term, in a new slice.
func Each(terms []*Term, f func(*Term) *Term) []*Term {
	mapped := make([]*Term, len(terms))
	for i, t := range terms {
		mapped[i] = f(t)
	}
	return mapped
}
