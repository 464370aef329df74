package kdef

import (
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// builtinSorts are the sorts of K's own values. Nothing is a subsort of them.
var builtinSorts = []term.Sort{term.SortInt, term.SortBool, "Bytes", "String", "Float", "Map", "Set", "List"}

// SortOf returns the sort of a term, or "" if it is not known.
func (d *Definition) SortOf(t *term.Term) term.Sort {
	switch {
	case t.Kind() == term.KSequence:
		return term.SortK
	case t.Kind() != term.KApply:
		return t.Sort()
	case t.Is("ite", 3):
		return d.Join(d.SortOf(t.Args()[1]), d.SortOf(t.Args()[2]))
	}
	if p := d.Production(t.Name()); p != nil {
		return p.instantiate(p.Sort, t.Params())
	}
	if label, ok := d.LabelOf(t); ok {
		return label.Sort
	}
	if sort, ok := strings.CutPrefix(t.Name(), "project:"); ok && len(t.Args()) == 1 && slices.Contains(builtinSorts, term.Sort(sort)) {
		return term.Sort(sort)
	}
	if c, ok := term.StandardCollection(t.Name()); ok {
		return c.Sort
	}
	return spelledSort(t.Name(), len(t.Args()))
}

// instantiate replaces the production's parameters in one of its sorts.
func (p *Production) instantiate(sort term.Sort, actual []term.Sort) term.Sort {
	if len(p.Params) == 0 {
		return sort
	}
	if i := slices.Index(p.Params, sort); i >= 0 && len(actual) == len(p.Params) {
		return actual[i]
	} else if i >= 0 || strings.Contains(sort.Name(), "{") {
		return ""
	}
	params := sort.Params()
	for i := range params {
		if params[i] = p.instantiate(params[i], actual); params[i] == "" {
			return ""
		}
	}
	return term.Sort(sort.Name()).Of(params...)
}

// spelledSort reads a label that K generated: syntax_MODULE_Sort_ArgSort_….
func spelledSort(label string, arity int) term.Sort {
	parts := strings.Split(label, "_")
	at := len(parts) - arity - 1
	if at < 2 {
		return ""
	}
	module, sorts := parts[at-1], parts[at:]
	isSort := func(name string) bool {
		return name != "" && 'A' <= name[0] && name[0] <= 'Z' && name != strings.ToUpper(name) || name == "K"
	}
	if module == strings.ToLower(module) || module != strings.ToUpper(module) ||
		slices.ContainsFunc(sorts, func(name string) bool { return !isSort(name) }) {
		return ""
	}
	return term.Sort(sorts[0])
}

// ArgSort returns the declared sort of a label's argument, or "".
func (d *Definition) ArgSort(name string, i int) term.Sort {
	if label, _ := d.Label(name); i < len(label.Args) {
		return label.Args[i]
	}
	return ""
}

func (d *Definition) directlyAbove(sort term.Sort) []term.Sort {
	switch {
	case d.IsLoaded():
		return d.supersorts[sort]
	case d == nil || !d.otherLanguage:
		return kevmSupersorts[sort]
	}
	return nil
}

// above returns a sort and its known supersorts, nearest first.
func (d *Definition) above(sort term.Sort) []term.Sort {
	sorts := []term.Sort{sort}
	for i := 0; i < len(sorts); i++ {
		for _, super := range d.directlyAbove(sorts[i]) {
			if super != term.SortKItem && super != term.SortK && !slices.Contains(sorts, super) {
				sorts = append(sorts, super)
			}
		}
	}
	if sort != term.SortK {
		sorts = append(sorts, term.SortKItem, term.SortK)
	}
	return sorts
}

// Join returns a least known sort that includes both, or "" if either is "".
func (d *Definition) Join(a, b term.Sort) term.Sort {
	if a == b {
		return a
	}
	if a == "" || b == "" {
		return ""
	}
	aboveB, least := d.above(b), term.SortK
	for _, sort := range d.above(a) {
		if slices.Contains(aboveB, sort) && slices.Contains(d.above(sort), least) {
			least = sort
		}
	}
	return least
}

// Excludes reports whether a value is known not to be of a sort.
func (d *Definition) Excludes(sort term.Sort, value *term.Term) bool {
	if items := value.Items(); len(items) == 1 {
		value = items[0]
	}
	own := d.SortOf(value)
	if sort == "" || own == "" || value.IsCell() || d.Join(own, sort) == sort {
		return false
	}
	if own == term.SortKItem && !d.IsLoaded() && value.Kind() == term.KApply && !d.IsConstructor(value.Name()) {
		return false // a lookup, which may find a value of any sort
	}
	return d != nil && d.supersorts[own] != nil || slices.Contains(builtinSorts, sort) || own == term.SortK
}

// HasPlainTokens reports whether two tokens of a sort are equal only if their
// texts are. That is not so for floats and machine integers, for example.
func (d *Definition) HasPlainTokens(sort term.Sort) bool {
	name := sort.Name()
	return !slices.Contains(builtinSorts, sort) && name != "Rat" && !strings.HasPrefix(name, "MInt") &&
		(d == nil || !d.hookedSorts[sort])
}
