package kcfg

import (
	"strconv"

	"github.com/kcfgtool/kcfgtool/term"
)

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
// Their names are for people to read: nothing depends on them.
func (g *Graph) FreshVariables() func(term.Sort) *term.Term {
	taken, count := g.VariableNames(), 0
	return func(sort term.Sort) *term.Term {
		for {
			count++
			if name := "MERGED_" + strconv.Itoa(count); !taken[name] {
				return term.Var(name, sort)
			}
		}
	}
}
