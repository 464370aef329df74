package kdef

import (
	"iter"
	"maps"

	"github.com/kcfgtool/kcfgtool/term"
)

// Definition is a compiled K definition. It may be read concurrently.
type Definition struct {
	productions map[string]*Production
	supersorts  map[term.Sort][]term.Sort // direct ones
	hookedSorts map[term.Sort]bool
	rewritten   map[string]bool // labels that head an anywhere or macro rule
	collections map[string]term.Collection
	lemmas      []Lemma
	assumed     []string // labels that the user says are total

	otherCells, otherLanguage bool // than KEVM's
}

// Production declares a label.
type Production struct {
	Label  string
	Sort   term.Sort
	Params []term.Sort
	Items  []Item
	Args   []term.Sort
	// Attrs holds the attributes whose values are text, but for those on where it came from.
	Attrs map[string]string
	facts Label
}

// Item is a piece of a production's syntax: an argument of a sort, or else text.
type Item struct {
	Sort     term.Sort
	Terminal string
}

// Lemma is a rule marked smt-lemma: where Requires holds, Left equals Right.
type Lemma struct {
	Name                  string
	Left, Right, Requires *term.Term
}

// Has reports whether the production has any of the attributes.
func (p *Production) Has(attrs ...string) bool {
	for _, attr := range attrs {
		if _, ok := p.Attrs[attr]; ok {
			return true
		}
	}
	return false
}

// Production returns the declaration of a label, or nil.
func (d *Definition) Production(label string) *Production {
	if d == nil {
		return nil
	}
	return d.productions[label]
}

// Productions returns the declarations of all labels, in no fixed order.
func (d *Definition) Productions() iter.Seq[*Production] { return maps.Values(d.clone().productions) }

// Lemmas returns the definition's smt-lemma rules.
func (d *Definition) Lemmas() []Lemma {
	if d == nil {
		return nil
	}
	return d.lemmas
}

// IsLoaded reports whether the definition was read from a compiled.json.
func (d *Definition) IsLoaded() bool { return d != nil && d.productions != nil }

func (d *Definition) clone() *Definition {
	if d == nil {
		return &Definition{}
	}
	other := *d
	return &other
}

// Collection returns the collection whose unit, element or concatenation has the label.
func (d *Definition) Collection(label string) (term.Collection, bool) {
	if d.Production(label) != nil {
		c, ok := d.collections[label]
		return c, ok
	}
	return term.StandardCollection(label)
}
