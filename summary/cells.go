package summary

import (
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

// dots stands for the cells that a rule leaves out.
var dots = verbatim("...")

func isTop(t *term.Term) bool { return t.IsCell() && t.Name() == "<generatedTop>" }

func standsForCells(t *term.Term) bool {
	c, isCollection := term.StandardCollection(t.Name())
	return t.IsCell() || holdsCells(t.Sort()) || t.Kind() == term.KApply && isCollection && isCellCollection(c)
}

func hasRewrite(t *term.Term) (found bool) {
	term.Walk(func(t *term.Term) bool {
		found = found || t.Kind() == term.KRewrite
		return !found
	}, t)
	return found
}

// withoutCounter leaves out the cell that K keeps to itself. Only a step that takes a
// fresh constant reads it, and that changes it, so any other edge holds for all its values.
func withoutCounter(body *term.Term) *term.Term {
	if !isTop(body) {
		return body
	}
	return body.WithArgs(slices.DeleteFunc(slices.Clone(body.Args()), func(cell *term.Term) bool { return cell.Is("<generatedCounter>", 1) })...)
}

// withArrow rewrites the first cell to itself if nothing changes: K wants an arrow.
func withArrow(t *term.Term) *term.Term {
	if hasRewrite(t) {
		return t
	}
	if !t.IsCell() || len(t.Args()) == 0 {
		return term.Rewrite(t, t)
	}
	args := slices.Clone(t.Args())
	args[0] = withArrow(args[0])
	return t.WithArgs(args...)
}

// withDots leaves out the cells that a rule neither reads nor changes:
//
//	<T> <k> a => b </k> <env> _ENV:Map </env> </T>    becomes    <T> <k> a => b </k> ... </T>
//
// To hold `_:Int` where any Account may be is to read the cell, and so is to have an
// optional one. So a cell stays unless the definition shows that it says nothing.
func withDots(body *term.Term, uses map[string]int, definition *kdef.Definition) *term.Term {
	return elider{uses, definition}.cell(body, false)
}

type elider struct {
	uses       map[string]int
	definition *kdef.Definition
}

// cell returns a cell with dots in it. Of an entry in a cell map, it keeps the key.
func (e elider) cell(t *term.Term, isEntry bool) *term.Term {
	if !t.IsCell() || len(t.Args()) == 0 {
		return t
	}
	if c, ok := term.StandardCollection(t.Args()[0].Name()); ok && isCellCollection(c) && t.Args()[0].Is(c.Concat, 2) && len(t.Args()) == 1 {
		return t.WithArgs(e.entries(c, t.Args()[0])...)
	}
	var kept []*term.Term
	mayOmit := e.mayOmitFrom(t)
	for i, child := range t.Args() {
		if isEntry && i == 0 || !mayOmit || !e.isUntouched(child) {
			kept = append(kept, e.cell(child, false))
		}
	}
	if len(kept) < len(t.Args()) {
		kept = append(kept, dots)
	}
	return t.WithArgs(kept...)
}

func (e elider) entries(c term.Collection, t *term.Term) []*term.Term {
	parts := term.Each(c.Parts(t), func(part *term.Term) *term.Term { return e.cell(part, true) })
	if i := slices.IndexFunc(parts, e.isUnused); i >= 0 && c.Kind != term.ListKind {
		parts = append(slices.Delete(parts, i, i+1), dots)
	}
	return parts
}

// mayOmitFrom reports whether dots in a cell would stand for nothing but the cells left
// out: beside an absent cell, or a repeated one, they would allow more of it.
func (e elider) mayOmitFrom(parent *term.Term) bool {
	return !slices.ContainsFunc(parent.Args(), func(child *term.Term) bool {
		label, _ := e.definition.Label(child.Name())
		return !child.IsCell() && (child.Kind() != term.KVariable || !strings.HasSuffix(string(child.Sort()), "Cell")) ||
			e.hasUnit(label.Sort+"Map", label.Sort+"Set", label.Sort+"List") && child.IsCell()
	})
}

// hasUnit reports whether K generated a label for no cell at all, of any of the sorts.
func (e elider) hasUnit(sorts ...term.Sort) bool {
	return slices.ContainsFunc(sorts, func(sort term.Sort) bool {
		_, ok := e.definition.Label("." + string(sort))
		return ok
	})
}

func (e elider) isUntouched(t *term.Term) bool {
	label, isKnown := e.definition.Label(t.Name())
	switch {
	case t.Kind() == term.KVariable:
		return e.isUnused(t)
	case !t.IsCell() || !isKnown || e.hasUnit(label.Sort) || len(t.Args()) == 0 || len(label.Args) == 0:
		return false
	case e.mayOmitFrom(t):
		return !slices.ContainsFunc(t.Args(), func(child *term.Term) bool { return !e.isUntouched(child) })
	}
	items := t.Args()[0].Items()
	if len(t.Args()) != 1 || len(items) != 1 || !e.isUnused(items[0]) {
		return false
	}
	return items[0].Sort() == label.Args[0] || items[0].Sort() == "" && items[0] == t.Args()[0]
}

func (e elider) isUnused(t *term.Term) bool {
	return t.Kind() == term.KVariable && e.uses[t.Name()] == 1
}
