package verify

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// The name of a variable that init does not have means nothing, as long as no arrow
// confuses it with another. So the earlier proof may take the later one's names.
// Which name goes with which is a guess. That the renaming is harmless is checked.

// occurrence is a name in one node. Those that arrows connect are one variable.
type occurrence struct {
	node kcfg.NodeID
	name string
}

type renamer struct {
	*proof.Proof
	// parent is a union-find forest of occurrences, and names has the new name of a root.
	parent map[occurrence]occurrence
	names  map[occurrence]string
}

// renamedLike returns before with the names that after seems to give its variables, or nil.
func renamedLike(before, after *proof.Proof) *proof.Proof {
	r := &renamer{before, map[occurrence]occurrence{}, map[occurrence]string{}}
	g := before.Graph
	for _, id := range g.IDs() {
		for _, target := range g.Targets(id) {
			for _, v := range g.Node(id).Vars().Common(g.Node(target).Vars()) {
				if a, b := r.root(id, v.Name()), r.root(target, v.Name()); a != b {
					r.parent[b] = a
				}
			}
		}
	}
	for _, v := range g.Node(before.Init).Vars() {
		r.names[r.root(before.Init, v.Name())] = v.Name()
	}
	if !r.guess(after.Graph) {
		return nil
	}
	return r.renamed()
}

func (r *renamer) root(node kcfg.NodeID, name string) occurrence {
	at := occurrence{node, name}
	parent, ok := r.parent[at]
	if !ok {
		return at
	}
	r.parent[at] = r.root(parent.node, parent.name)
	return r.parent[at]
}

// guess pairs states that look alike but for names, and reports whether any name differs.
func (r *renamer) guess(after *kcfg.Graph) (differs bool) {
	nameless := term.BottomUp(func(t *term.Term) *term.Term {
		if t.Kind() == term.KVariable {
			return term.Var("", t.Sort())
		}
		return t
	})
	byConfig := map[*term.Term][]*kcfg.Node{}
	for _, id := range r.Graph.IDs() {
		node := r.Graph.Node(id)
		byConfig[nameless(node.Config)] = append(byConfig[nameless(node.Config)], node)
	}
	adopt := func(id kcfg.NodeID, state term.CTerm) {
		alike := byConfig[nameless(state.Config)]
		if alike == nil {
			return
		}
		at := slices.IndexFunc(alike, func(n *kcfg.Node) bool { return n.ID == id })
		if at < 0 {
			at = slices.IndexFunc(alike, func(n *kcfg.Node) bool { return n.Map(nameless).Equal(state.Map(nameless)) })
		}
		twin := alike[max(at, 0)]
		differs = r.pairNames(twin.ID, twin.Config, state.Config) || differs
		for _, c := range twin.Constraints {
			if at := slices.IndexFunc(state.Constraints, func(own *term.Term) bool { return nameless(own) == nameless(c) }); at >= 0 {
				differs = r.pairNames(twin.ID, c, state.Constraints[at]) || differs
			}
		}
	}
	for _, id := range after.IDs() {
		adopt(id, after.Node(id).CTerm)
		if m := after.Merge(id); m != nil {
			for i := range m.Cases {
				adopt(0, m.State(i))
			}
		}
	}
	return differs
}

func (r *renamer) pairNames(node kcfg.NodeID, earlier, later *term.Term) (differs bool) {
	subst, _ := term.Match(earlier, later)
	for name, v := range subst {
		if root := r.root(node, name); r.names[root] == "" && v.Kind() == term.KVariable {
			r.names[root], differs = v.Name(), differs || v.Name() != name
		}
	}
	return differs
}

// renamed applies the names, unless two variables of one node or arrow would get the same.
func (r *renamer) renamed() *proof.Proof {
	g, isHarmless := r.Graph.Clone(), true
	scope := func(more []*term.Term, ids ...kcfg.NodeID) renaming {
		names, oldNames := renaming{}, map[string]string{}
		for _, v := range term.FreeVars(more...) {
			names[v.Name()] = v.Name()
		}
		for _, id := range ids {
			for _, v := range r.Graph.Node(id).Vars() {
				if names[v.Name()] = r.names[r.root(id, v.Name())]; names[v.Name()] == "" {
					names[v.Name()] = v.Name()
				}
			}
		}
		for old, name := range names {
			isHarmless, oldNames[name] = isHarmless && oldNames[name] == "", old
		}
		return names
	}
	narrowing := func(source, target kcfg.NodeID, s term.CSubst) term.CSubst {
		mentioned := slices.Clone(s.Constraints)
		for key, value := range s.Subst {
			mentioned = append(mentioned, term.Var(key, ""), value)
		}
		names, subst := scope(mentioned, source, target), term.Subst{}
		for key, value := range s.Subst {
			subst[names[key]] = names.apply(value)
		}
		return term.CSubst{Subst: subst, Constraints: term.Each(s.Constraints, names.apply)}
	}
	for _, id := range g.IDs() {
		node := *g.Node(id)
		node.CTerm = node.Map(scope(nil, id).apply)
		g.Put(node)
		switch s := g.Successor(id).(type) {
		case *kcfg.Edge:
			names, edge := scope(s.Conditions(), id, s.Target), &kcfg.Edge{Target: s.Target, Cases: slices.Clone(s.Cases)}
			for i, c := range edge.Cases {
				if c.Condition != nil {
					edge.Cases[i].Condition = names.apply(c.Condition)
				}
			}
			g.Link(id, edge)
		case *kcfg.Cover:
			g.Link(id, &kcfg.Cover{Target: s.Target, CSubst: narrowing(id, s.Target, s.CSubst)})
		case *kcfg.Split:
			split := &kcfg.Split{}
			for _, b := range s.Branches {
				split.Branches = append(split.Branches, kcfg.Branch{Target: b.Target, CSubst: narrowing(id, b.Target, b.CSubst)})
			}
			g.Link(id, split)
		case *kcfg.NDBranch:
			for _, choice := range s.Choices {
				scope(nil, id, choice)
			}
		}
	}
	if !isHarmless {
		return nil
	}
	return r.WithGraph(g)
}

// renaming maps old names to new ones.
type renaming map[string]string

// apply keeps the sort of each occurrence, which a substitution would not.
func (names renaming) apply(t *term.Term) *term.Term {
	free := term.FreeVars(t)
	switch {
	case !slices.ContainsFunc(free, func(v *term.Term) bool { return names[v.Name()] != "" && names[v.Name()] != v.Name() }):
		return t
	case t.Kind() == term.KVariable:
		return term.Var(names[t.Name()], t.Sort())
	case t.IsQuantifier():
		subst := term.Subst{}
		for _, v := range free {
			subst[v.Name()] = names.apply(v)
		}
		return subst.Apply(t)
	}
	return t.Map(names.apply)
}
