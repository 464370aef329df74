package pushdown

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// A caller's lemmas match on syntax, so an #if in place of buf(…) or M[k <- v] can
// make a true claim fail. Z3 sees through an #if of sort Int or Bool. So by default
// branches merge only if they have the same outline: their configuration with those
// Ints and Bools blanked out that are no map's key and no buffer's length.

type outliner struct {
	definition *kdef.Definition
	normalizer *term.Normalizer
	done       map[*term.Term]*term.Term
}

func newOutliner(definition *kdef.Definition, normalizer *term.Normalizer) *outliner {
	return &outliner{definition, normalizer, map[*term.Term]*term.Term{}}
}

var (
	// haltLabels are those of KEVM's #halt, today and before K had symbol attributes.
	haltLabels = []string{"halt", "#halt_EVM_KItem"}
	// endInSize lists the total functions whose last argument is a key or a length.
	endInSize = []string{"#range", "#asByteStack", "#precompiledAccountsSetAux", "_[_<-undef]"}
	discarded = term.Apply("<callState>")
)

func hasHalted(state term.CTerm) bool {
	k := state.Cells("<k>")
	if len(k) != 1 || len(k[0].Args()) != 1 {
		return false
	}
	items := k[0].Args()[0].Items()
	return len(items) == 0 || items[0].Kind() == term.KApply && slices.Contains(haltLabels, items[0].Name())
}

func (o *outliner) outline(state term.CTerm) *term.Term {
	config, exact := state.Config, []string{"<k>", "<statusCode>", "<program>", "<pc>"}
	if hasHalted(state) {
		config, exact = withoutCallState(config), exact[:3]
	}
	parts := []*term.Term{o.blank(config)}
	for _, label := range exact {
		parts = append(parts, state.Cells(label)...)
	}
	return term.Apply("outline", term.Each(parts, o.normalizer.Normal)...)
}

// withoutCallState drops the cells that KEVM discards when a call returns.
func withoutCallState(t *term.Term) *term.Term {
	switch {
	case !t.IsCell():
		return t
	case t.Name() == discarded.Name():
		return discarded
	}
	return t.Map(withoutCallState)
}

func (o *outliner) blank(t *term.Term) *term.Term {
	if o.done[t] == nil {
		o.done[t] = o.blankInside(t)
	}
	return o.done[t]
}

func (o *outliner) blankInside(t *term.Term) *term.Term {
	sort := o.definition.SortOf(t)
	if !t.IsCell() && (sort == term.SortInt || sort == term.SortBool) {
		return term.Var("", sort)
	}
	if c, ok := o.normalizer.CollectionOf(t); ok {
		return c.Join(term.Each(c.Parts(t), func(part *term.Term) *term.Term { return o.blankPart(c, part) }))
	}
	switch {
	case !o.normalizer.GoesInside(t) || len(t.Args()) == 0:
		return t
	case t.IsCell() || o.definition.IsConstructor(t.Name()):
		return t.Map(o.blank)
	}
	// A function's last argument is its value, as in buf(32, V) and M[K <- V].
	args := slices.Clone(t.Args())
	for i, arg := range args {
		if i == len(args)-1 && !slices.Contains(endInSize, t.Name()) || sort != "" && o.definition.SortOf(arg) == sort {
			args[i] = o.blank(arg)
		}
	}
	return t.WithArgs(args...)
}

// blankPart keeps what anti-unification pairs the parts of a collection by.
func (o *outliner) blankPart(c term.Collection, part *term.Term) *term.Term {
	if !c.IsElement(part) || c.Kind == term.SetKind {
		return part
	}
	args := term.Each(part.Args(), o.blank)
	if c.Kind == term.MapKind {
		args[0] = part.Args()[0]
	}
	return part.WithArgs(args...)
}
