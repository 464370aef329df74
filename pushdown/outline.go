package pushdown

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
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
	// cellSorts has the sort of the variable that fills a cell in init or the target.
	cellSorts map[string]term.Sort
}

func newOutliner(p *proof.Proof, definition *kdef.Definition, normalizer *term.Normalizer) *outliner {
	o := &outliner{definition, normalizer, map[*term.Term]*term.Term{}, map[string]term.Sort{}}
	for _, id := range []kcfg.NodeID{p.Init, p.Target} {
		if p.Graph == nil || p.Graph.Node(id) == nil || p.Graph.Node(id).Config == nil {
			continue
		}
		term.Walk(func(t *term.Term) bool {
			if args := t.Args(); t.IsCell() && len(args) == 1 && args[0].Kind() == term.KVariable && args[0].Sort() != "" {
				o.cellSorts[t.Name()] = args[0].Sort()
			}
			return t.IsCell()
		}, p.Graph.Node(id).Config)
	}
	return o
}

func isNumber(sort term.Sort) bool { return sort == term.SortInt || sort == term.SortBool }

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
	return term.Apply("outline", o.place(state), o.normalizer.Normal(o.blank(kept(state))))
}

// place is equal for states at the same point of the same program.
func (o *outliner) place(state term.CTerm) *term.Term {
	cells := slices.Concat(state.Cells("<k>"), state.Cells("<statusCode>"), state.Cells("<program>"))
	if !hasHalted(state) {
		cells = append(cells, state.Cells("<pc>")...)
	}
	return term.Apply("place", term.Each(cells, o.normalizer.Normal)...)
}

// kept returns what a caller sees of a state.
func kept(state term.CTerm) *term.Term {
	if hasHalted(state) {
		return withoutCallState(state.Config)
	}
	return state.Config
}

// advice names a label that keeps two states apart only because nothing is known of it.
func (o *outliner) advice(a, b term.CTerm) (advice string) {
	o.normalizer.AntiUnify([]*term.Term{kept(a), kept(b)}, func(values []*term.Term, _ term.Sort) *term.Term {
		for _, value := range values {
			if _, isKnown := o.definition.LabelOf(value); !isKnown && advice == "" {
				advice = smt.Advice(o.definition, value)
			}
		}
		return values[0]
	})
	return advice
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
	if !t.IsCell() && isNumber(sort) {
		return term.Var("", sort)
	}
	if args := t.Args(); t.IsCell() && len(args) == 1 && isNumber(o.cellSorts[t.Name()]) && o.definition.SortOf(args[0]) == "" {
		return t.WithArgs(term.Var("", o.cellSorts[t.Name()]))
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
