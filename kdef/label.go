package kdef

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// Kind says what a label is.
type Kind uint8

// The kinds of label, each of which promises more than the one before.
const (
	// Partial is a function that may have no value.
	Partial Kind = iota
	// Total has a value wherever its arguments have.
	Total
	// Constructor is total, injective and distinct from every other constructor.
	Constructor
)

// Label is what is known of a label. A sort that depends on its parameters is "".
type Label struct {
	Kind Kind
	Sort term.Sort
	Args []term.Sort
}

// Label returns what the definition declares of a label, or else what K, KEVM or Kontrol does.
func (d *Definition) Label(name string) (Label, bool) {
	if p := d.Production(name); p != nil {
		return p.facts, true
	}
	return d.fromTables(name)
}

// LabelOf is Label for the head of an application. A label with another number of
// arguments is not known.
func (d *Definition) LabelOf(t *term.Term) (Label, bool) {
	if t.Kind() == term.KApply {
		if label, ok := d.Label(t.Name()); ok && len(label.Args) == len(t.Args()) {
			return label, true
		}
	}
	return Label{}, false
}

func (d *Definition) factsOf(p *Production) Label {
	label := Label{Kind: Constructor, Sort: p.instantiate(p.Sort, nil)}
	for _, arg := range p.Args {
		label.Args = append(label.Args, p.instantiate(arg, nil))
	}
	switch {
	case p.Has("function") && !p.Has("total", "functional"), p.Has("mlOp"):
		label.Kind = Partial
	case d.rewritten[p.Label],
		p.Has("klabel") && !p.Has("symbol"), // how K wrote an overload before version 7
		p.Has("function", "anywhere", "macro", "macro-rec", "alias", "alias-rec", "overload", "assoc", "comm", "idem"):
		label.Kind = Total
	}
	return label
}

// IsConstructor reports whether a label is known to be injective and distinct
// from every other constructor.
func (d *Definition) IsConstructor(name string) bool {
	label, _ := d.Label(name)
	return label.Kind == Constructor
}

// IsTotal reports whether a label is known, or assumed, to be defined on all
// arguments. Of a collection's labels only the concatenation of maps or sets is not.
func (d *Definition) IsTotal(name string) bool {
	if c, ok := d.Collection(name); ok {
		return name != c.Concat || c.Kind == term.ListKind
	}
	label, _ := d.Label(name)
	return label.Kind >= Total || d.IsAssumedTotal(name)
}

// AssumeTotal returns a definition that takes the labels as total too, on the caller's
// word. K's own partial labels, such as _/Int_ and _Map_, stay partial.
func (d *Definition) AssumeTotal(labels ...string) *Definition {
	if len(labels) == 0 {
		return d
	}
	other := d.clone()
	other.assumed = slices.Concat(other.assumed, labels)
	return other
}

// IsAssumedTotal reports whether only AssumeTotal makes a label total.
func (d *Definition) IsAssumedTotal(name string) bool {
	if d == nil || !slices.Contains(d.assumed, name) {
		return false
	}
	_, isOwn := kLabels()[name]
	_, isCollection := d.Collection(name)
	label, _ := d.Label(name)
	return !isOwn && !isCollection && label.Kind == Partial
}
