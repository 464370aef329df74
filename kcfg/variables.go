package kcfg

import (
	"strconv"

	"github.com/kcfgtool/kcfgtool/term"
)

// VariableSorts returns, for the name of every variable in the graph, bound ones too,
// the sorts that are written on it.
func (g *Graph) VariableSorts() map[string][]term.Sort {
	names := map[string][]term.Sort{}
	var roots []*term.Term
	addCSubst := func(s term.CSubst) {
		for name, value := range s.Subst {
			names[name], roots = nil, append(roots, value)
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
			sorts := names[t.Name()]
			if t.Sort() != "" {
				sorts = append(sorts, t.Sort())
			}
			names[t.Name()] = sorts
		}
		return !t.IsGround()
	}, roots...)
	return names
}

// FreshVariables returns a source of variables for merged nodes, each new to the graph.
// Their names are for people to read: nothing depends on them.
func (g *Graph) FreshVariables() func(term.Sort) *term.Term {
	taken, count := g.VariableSorts(), 0
	return func(sort term.Sort) *term.Term {
		for {
			count++
			name := "MERGED_" + strconv.Itoa(count)
			if _, isTaken := taken[name]; !isTaken {
				return term.Var(name, sort)
			}
		}
	}
}
