package pushdown

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// When one node covers all branches below a merged node, it covers the merged node:
//
//	    M
//	   / \                   M
//	  B   C     becomes      :
//	   : :                   T
//	    T

// commonCover returns the members' covers, if they all have one, and by the same node.
func (m *merger) commonCover() (target *kcfg.Node, covers []term.CSubst) {
	for _, own := range m.members {
		cover, ok := m.Graph.Successor(own.end.ID).(*kcfg.Cover)
		if !ok || target != nil && target.ID != cover.Target {
			return nil, nil
		}
		target, covers = m.Graph.Node(cover.Target), append(covers, cover.CSubst)
	}
	return target, covers
}

// valuesOf returns what each cover makes of a variable.
func valuesOf(covers []term.CSubst, variable *term.Term) []*term.Term {
	values := make([]*term.Term, len(covers))
	for i, cover := range covers {
		if values[i] = cover.Subst[variable.Name()]; values[i] == nil {
			values[i] = variable
		}
	}
	return values
}

// sortsInCover returns the sorts of the tuples that the covers give to the target's
// variables. That tells a cell's sort where there is no definition.
func (m *merger) sortsInCover() map[*term.Term]term.Sort {
	sorts := map[*term.Term]term.Sort{}
	if target, covers := m.commonCover(); target != nil {
		for _, v := range target.Vars() {
			if values := valuesOf(covers, v); slices.ContainsFunc(values, func(t *term.Term) bool { return t != values[0] }) {
				sorts[m.tuple(values)] = v.Sort()
			}
		}
	}
	return sorts
}

// renaming returns what a cover does to its source's variables. Real covers are
// unifiers: they rename these, and their other values use the new names.
func renaming(cover term.CSubst, target term.Vars) func(*term.Term) *term.Term {
	subst := maps.Clone(cover.Subst)
	for _, v := range target {
		delete(subst, v.Name())
	}
	return subst.Applier()
}

// coverOfAll returns the one cover that can replace the members' ends, or why there is none.
func (m *merger) coverOfAll() (cover *kcfg.Cover, whyNot string) {
	target, covers := m.commonCover()
	if target == nil || m.KeepSplits {
		return nil, ""
	}
	if m.node.Form == kcfg.Overlapping {
		return nil, "its conditions may overlap"
	}
	constraints := make([][]*term.Term, len(covers))
	for i, own := range m.members {
		if m.IsPinned(own.end.ID) {
			return nil, fmt.Sprintf("something else names node %d", own.end.ID)
		}
		constraints[i] = covers[i].Constraints
	}
	subst, whyNot := m.coverSubst(target, covers)
	if whyNot != "" {
		return nil, whyNot
	}
	return &kcfg.Cover{Target: target.ID, CSubst: term.CSubst{Subst: subst, Constraints: m.node.Guard(constraints)}}, ""
}

// replaceEnds puts a cover of the merged node in the place of the members' ends.
func (m *merger) replaceEnds(merged kcfg.NodeID, cover *kcfg.Cover) {
	terminal := true
	for _, own := range m.members {
		terminal = terminal && own.end.Terminal
		m.Graph.Remove(own.end.ID)
	}
	m.Graph.Mark(merged, kcfg.Attrs{Terminal: terminal})
	m.Graph.Link(merged, cover)
}

// coverSubst anti-unifies the covers' values, key by key, with the merged node's variables.
func (m *merger) coverSubst(target *kcfg.Node, covers []term.CSubst) (subst term.Subst, whyNot string) {
	vars := target.Vars()
	names, renamings := map[string]bool{}, make([]func(*term.Term) *term.Term, len(covers))
	for i, cover := range covers {
		renamings[i] = renaming(cover, vars)
		for name := range cover.Subst {
			names[name] = true
		}
	}
	asWritten, asRenamed := map[*term.Term]*term.Term{}, map[*term.Term]*term.Term{}
	for _, v := range m.variables {
		renamed := make([]*term.Term, len(covers))
		for i, value := range v.values {
			renamed[i] = renamings[i](value)
		}
		asWritten[m.tuple(v.values)], asRenamed[m.tuple(renamed)] = v.variable, v.variable
	}
	subst, vars = term.Subst{}, vars.Union(m.members[0].end.Vars())
	for _, name := range slices.Sorted(maps.Keys(names)) {
		key := vars.Get(name)
		if key == nil {
			key = term.Var(name, "")
		}
		for _, variables := range []map[*term.Term]*term.Term{asRenamed, asWritten} {
			if subst[name] == nil {
				subst[name] = m.Prover.Normalizer().AntiUnify(valuesOf(covers, key), func(values []*term.Term, _ term.Sort) *term.Term {
					return variables[m.tuple(values)]
				})
			}
		}
		if subst[name] == nil {
			return nil, fmt.Sprintf("no term of its variables gives each cover's value for %s", name)
		}
	}
	return subst, ""
}
