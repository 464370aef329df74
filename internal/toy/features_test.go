package toy_test

import (
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// site is a node, with the merged edge from it and that edge's target, if it has one.
type site struct {
	*proof.Proof
	node, merged *kcfg.Node
}

func successor[T kcfg.Successor](s site, node *kcfg.Node) (found T, ok bool) {
	if node != nil {
		found, ok = s.Graph.Successor(node.ID).(T)
	}
	return found, ok
}

func (s site) mergedHas(holds func(*term.Term) bool) (found bool) {
	if s.merged != nil {
		term.Walk(func(t *term.Term) bool {
			found = found || holds(t)
			return !found
		}, s.merged.Constraints...)
	}
	return found
}

func (s site) startsMergedEdge(id kcfg.NodeID) bool {
	edge, ok := s.Graph.Successor(id).(*kcfg.Edge)
	return ok && edge.IsMerged()
}

func (s site) mergedHasVariable(sort term.Sort) bool {
	return s.merged != nil && slices.ContainsFunc(s.merged.Vars().Minus(s.node.Vars()), func(v *term.Term) bool { return v.Sort() == sort })
}

func (s site) splitsBy(name string, holds func(*term.Term) bool) bool {
	split, ok := successor[*kcfg.Split](s, s.node)
	return ok && slices.ContainsFunc(split.Branches, func(b kcfg.Branch) bool { return b.CSubst.Subst[name] != nil && holds(b.CSubst.Subst[name]) })
}

func has(t *term.Term, label string) bool {
	return t.Name() == label || slices.ContainsFunc(t.Args(), func(arg *term.Term) bool { return has(arg, label) })
}

func isOwnCeil(c *term.Term) bool { return c.Is("#Ceil", 1) && !kcfg.IsNumbering(c) }

// features are what the random programs must exercise, lest the test pass vacuously.
var features = map[string]func(site) bool{
	"a merged edge":  func(s site) bool { return s.merged != nil },
	"a stuck node":   func(s site) bool { return s.node.Stuck },
	"a vacuous node": func(s site) bool { return s.node.Vacuous },
	"a bounded node": func(s site) bool { return slices.Contains(s.Bounded, s.node.ID) },
	"a choice": func(s site) bool {
		_, ok := successor[*kcfg.NDBranch](s, s.node)
		return ok
	},
	"a substitution in a split": func(s site) bool {
		split, ok := successor[*kcfg.Split](s, s.node)
		return ok && slices.ContainsFunc(split.Branches, func(b kcfg.Branch) bool { return b.CSubst.Subst["X"] != nil })
	},
	"a split on sorts": func(s site) bool {
		return s.splitsBy("ITEM", func(v *term.Term) bool { return v.Sort() == term.SortBool })
	},
	"a renaming split": func(s site) bool {
		return s.splitsBy("X", func(v *term.Term) bool { return term.FreeVars(v).Has("X") && v.Kind() == term.KApply })
	},
	"a partial function":        func(s site) bool { return has(s.node.Config, "half") },
	"a lookup that may fail":    func(s site) bool { return has(s.node.Config, "Map:lookup") },
	"a map with a symbolic key": func(s site) bool { return has(s.node.Config, "_Map_") && s.node.Vars().Has("MEMORY") },
	"a #Ceil":                   func(s site) bool { return slices.ContainsFunc(s.node.Constraints, isOwnCeil) },
	"a name that comes back": func(s site) bool {
		edge, ok := successor[*kcfg.Edge](s, s.node)
		return ok && len(s.Graph.Node(edge.Target).Vars().Minus(s.node.Vars()).Common(s.Graph.Node(s.Init).Vars())) > 0
	},
	"a cover that leaves out existentials": func(s site) bool {
		cover, ok := successor[*kcfg.Cover](s, s.node)
		return ok && s.Graph.Node(cover.Target).Vars().Has("?X_FINAL")
	},
	"a partial merge": func(s site) bool {
		split, ok := successor[*kcfg.Split](s, s.node)
		return ok && slices.ContainsFunc(split.Targets(), s.startsMergedEdge)
	},
	"two merges in a row": func(s site) bool { return s.merged != nil && s.startsMergedEdge(s.merged.ID) },
	"a merge into a join": func(s site) bool {
		return s.merged != nil && !s.mergedHas(func(t *term.Term) bool { return t.Is("#Or", 2) })
	},
	"a merge covered by a match": func(s site) bool {
		cover, ok := successor[*kcfg.Cover](s, s.merged)
		return ok && cover.Target == s.Target && cover.CSubst.Subst["X"] == nil
	},
	"a merge covered by a unifier": func(s site) bool {
		cover, ok := successor[*kcfg.Cover](s, s.merged)
		return ok && cover.Target == s.Target && cover.CSubst.Subst["X"] != nil
	},
	"a merge covered by an invariant": func(s site) bool {
		cover, ok := successor[*kcfg.Cover](s, s.merged)
		return ok && cover.Target != s.Target
	},
	"a merge of overlapping cases": func(s site) bool {
		return s.mergedHas(func(t *term.Term) bool { return t.Is("#And", 2) && t.Args()[1].IsTop() })
	},
	"a guarded divisor": func(s site) bool { return s.mergedHas(func(t *term.Term) bool { return t.Is("ite", 3) }) },
	"a merge over a havoc": func(s site) bool {
		return s.merged != nil && s.merged.Vars().Minus(s.node.Vars()).Has("?H1")
	},
	"a fresh map":      func(s site) bool { return s.mergedHasVariable("Map") },
	"a fresh sequence": func(s site) bool { return s.mergedHasVariable(term.SortK) },
}

// count notes each feature that a graph has.
func (t *trial) count(p *proof.Proof) {
	var sites []site
	for _, id := range p.Graph.IDs() {
		s := site{Proof: p, node: p.Graph.Node(id)}
		if s.startsMergedEdge(id) {
			s.merged = p.Graph.Node(p.Graph.Targets(id)[0])
		}
		sites = append(sites, s)
	}
	for name, has := range features {
		if slices.ContainsFunc(sites, has) {
			t.seen[name]++
		}
	}
}
