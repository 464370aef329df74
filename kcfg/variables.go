package kcfg

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// freshPrefix starts the name of every variable that a merge introduces.
const freshPrefix = "MERGED_"

// IsFresh reports whether a variable is named as those of merged nodes are.
func IsFresh(v *term.Term) bool { return strings.HasPrefix(v.Name(), freshPrefix) }

// VariableNames returns the name of every variable in the graph, bound ones too.
func (g *Graph) VariableNames() map[string]bool {
	names := map[string]bool{}
	var roots []*term.Term
	addCSubst := func(s term.CSubst) {
		for name, value := range s.Subst {
			names[name], roots = true, append(roots, value)
		}
		roots = append(roots, s.Constraints...)
	}
	for id, node := range g.nodes {
		roots = append(append(roots, node.Config), node.Constraints...)
		switch s := g.successors[id].(type) {
		case *Cover:
			addCSubst(s.CSubst)
		case *Split:
			for _, branch := range s.Branches {
				addCSubst(branch.CSubst)
			}
		case *Edge:
			roots = append(roots, s.Conditions()...)
		}
	}
	term.Walk(func(t *term.Term) bool {
		if t.Kind() == term.KVariable {
			names[t.Name()] = true
		}
		return !t.IsGround()
	}, roots...)
	return names
}

// FreshVariables returns a source of variables for merged nodes, each new to the graph.
func (g *Graph) FreshVariables() func(term.Sort) *term.Term {
	taken, count := g.VariableNames(), 0
	return func(sort term.Sort) *term.Term {
		for {
			count++
			if name := freshPrefix + strconv.Itoa(count); !taken[name] {
				return term.Var(name, sort)
			}
		}
	}
}

// IsPlaceholder reports whether a variable of start that a path lost, and that a
// later state has again, is the same variable and not a new one of the same name.
//
// K's backends never reuse a name. Frontends do: Kontrol starts a test from the
// template that setUp started from. So a variable is the same if it fills one
// whole cell in both states, and no constraint of start mentions it.
func IsPlaceholder(name string, start, later term.CTerm) bool {
	if term.FreeVars(start.Constraints...).Has(name) {
		return false
	}
	isFilled := func(cell *term.Term) bool {
		return len(cell.Args()) == 1 && cell.Args()[0].Kind() == term.KVariable && cell.Args()[0].Name() == name
	}
	found := false
	term.Walk(func(t *term.Term) bool {
		found = found || t.IsCell() && isFilled(t) && slices.ContainsFunc(later.Cells(t.Name()), isFilled)
		return t.IsCell() && !found
	}, start.Config)
	return found
}
