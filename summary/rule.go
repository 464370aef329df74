package summary

import (
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// builder shares work between the rules of one graph.
type builder struct {
	definition *kdef.Definition
	prover     *smt.Prover
	inline     func(*term.Term) *term.Term
	conditions map[*term.Term]*term.Term
}

func newBuilder(prover *smt.Prover) *builder {
	b := &builder{definition: prover.Definition(), prover: prover, conditions: map[*term.Term]*term.Term{}}
	b.inline = term.BottomUp(b.inlineCellMap)
	return b
}

func (b *builder) rule(source, target *kcfg.Node) (Rule, error) {
	from, to, err := b.oneSortEach(source.CTerm, kcfg.Resolve(source.CTerm, target.CTerm))
	if err != nil {
		return Rule{}, err
	}
	requires, err := b.sideCondition(source.ID, from)
	if err != nil {
		return Rule{}, err
	}
	ensures, err := b.sideCondition(target.ID, to)
	if err != nil {
		return Rule{}, err
	}
	ensures = term.SetOf(requires).Outside(ensures)
	if err := b.checkDefined(from, to, requires, ensures); err != nil {
		return Rule{}, err
	}
	body := b.rewrite(b.inline(from.Config), b.inline(to.Config))
	bound := term.CTerm{Config: from.Config, Constraints: requires}.Vars()
	return Rule{source.ID, target.ID, body, requires, ensures}.named(bound.Has, nil), nil
}

// inlineCellMap writes the entries of a cell map as rules do: as bare cells, under the
// map's concatenation even if there is only one.
func (b *builder) inlineCellMap(t *term.Term) *term.Term {
	args := t.Args()
	c, ok := term.StandardCollection(t.Name())
	switch {
	case t.IsCell() && len(args) == 1 && args[0].IsCell():
		if c, ok = term.StandardCollection("." + string(b.definition.ArgSort(t.Name(), 0))); ok && isCellCollection(c) {
			return t.WithArgs(join(c, args))
		}
	case !ok || !isCellCollection(c):
	case len(args) == 2 && strings.HasSuffix(t.Name(), "CellMapItem") && args[0].IsCell():
		return join(c, args[1:])
	case t.Is(c.Concat, 2):
		return join(c, c.Parts(t))
	}
	return t
}

func (r Rule) terms() []*term.Term { return slices.Concat([]*term.Term{r.Body}, r.Requires, r.Ensures) }

func (r Rule) mapTerms(f func(*term.Term) *term.Term) Rule {
	return Rule{r.Source, r.Target, f(r.Body), term.Each(r.Requires, f), term.Each(r.Ensures, f)}
}
