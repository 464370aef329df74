package view

import (
	"cmp"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// origins says which nodes of an earlier proof each node of a later one stands for.
// It replays each edge of the later proof in the earlier: the same rules, under
// the same conditions. This guides the eye, and proves nothing.
type origins struct {
	before, after *kcfg.Graph
	ofNode        map[kcfg.NodeID][]kcfg.NodeID
	// ofCase has, for the source of an edge, the nodes at which each case ends.
	ofCase map[kcfg.NodeID][][]kcfg.NodeID
	// effort is what is left to spend. Proofs that have little in common could take quadratic time.
	effort int
}

// place is a node of the earlier proof, with the conditions that the later one has
// assumed since it was there.
type place struct {
	node  kcfg.NodeID
	given []*term.Term
}

func findOrigins(before, after *proof.Proof) *origins {
	const effortPerNode = 2000
	o := &origins{
		before: before.Graph, after: after.Graph, effort: effortPerNode * (before.Graph.Len() + after.Graph.Len()),
		ofNode: map[kcfg.NodeID][]kcfg.NodeID{}, ofCase: map[kcfg.NodeID][][]kcfg.NodeID{},
	}
	places, queue := map[kcfg.NodeID][]place{}, []kcfg.NodeID{}
	reach := func(id kcfg.NodeID, at []place) {
		if o.isKept(id) {
			at = []place{{node: id}}
		}
		if _, seen := places[id]; !seen && o.after.Node(id) != nil {
			places[id], queue = at, append(queue, id)
		}
		for _, p := range at {
			o.ofNode[id] = append(o.ofNode[id], p.node)
		}
	}
	for _, id := range o.after.IDs() {
		if o.isKept(id) {
			reach(id, nil)
		}
	}
	for _, pair := range [][2]kcfg.NodeID{{before.Init, after.Init}, {before.Target, after.Target}} {
		if o.before.Node(pair[0]) != nil {
			reach(pair[1], []place{{node: pair[0]}})
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		o.follow(queue[0], places[queue[0]], reach)
	}
	for id, nodes := range o.ofNode {
		slices.Sort(nodes)
		o.ofNode[id] = slices.Compact(nodes)
	}
	return o
}

func (o *origins) isKept(id kcfg.NodeID) bool {
	return o.before.Node(id) != nil && o.after.Node(id) != nil && o.before.Node(id).CTerm.Equal(o.after.Node(id).CTerm)
}

func (o *origins) follow(id kcfg.NodeID, from []place, reach func(kcfg.NodeID, []place)) {
	switch s := o.after.Successor(id).(type) {
	case *kcfg.Split:
		for i, branch := range s.Branches {
			narrowed := slices.Clone(from)
			if len(from) == len(s.Branches) { // the split below a merged node has a branch for each case
				narrowed = narrowed[i : i+1]
			}
			for j, p := range narrowed {
				narrowed[j].given = slices.Concat(p.given, branch.CSubst.Condition(nil))
			}
			reach(branch.Target, narrowed)
		}
	case *kcfg.NDBranch:
		for i, choice := range s.Choices {
			var chosen []place
			for _, p := range from {
				if b, ok := o.before.Successor(p.node).(*kcfg.NDBranch); ok && len(b.Choices) == len(s.Choices) {
					chosen = append(chosen, place{node: b.Choices[i]})
				}
			}
			reach(choice, chosen)
		}
	case *kcfg.Edge:
		o.followEdge(id, s, from, reach)
	}
}

func (o *origins) followEdge(id kcfg.NodeID, edge *kcfg.Edge, from []place, reach func(kcfg.NodeID, []place)) {
	var ends []place
	var heads []kcfg.NodeID
	o.ofCase[id] = make([][]kcfg.NodeID, len(edge.Cases))
	for i, c := range edge.Cases {
		for _, p := range from {
			r := replay{origins: o, given: term.SetOf(p.given), rules: c.Rules, depth: c.Depth}
			if c.Condition != nil {
				r.given = term.SetOf(p.given, term.Conjuncts(c.Condition))
			}
			r.from(p.node, p.node, 0)
			for _, end := range r.ends {
				ends, o.ofCase[id][i] = append(ends, place{node: end}), append(o.ofCase[id][i], end)
			}
			heads = append(heads, r.heads...)
		}
	}
	if !o.isKept(id) && heads != nil && from[0].given != nil {
		o.ofNode[id] = heads // a lifted branch stands for the branches whose conditions it has
	}
	reach(edge.Target, ends)
}

// replay looks in the earlier proof for the paths that take one case's steps.
type replay struct {
	*origins
	given term.Set
	rules []string
	depth int
	// ends are where those paths end, and heads the last branch that each of them took.
	ends, heads []kcfg.NodeID
}

func (r *replay) from(id, head kcfg.NodeID, taken int) {
	if r.effort--; r.effort < 0 {
		return
	}
	if taken == r.depth {
		r.ends, r.heads = append(r.ends, id), append(r.heads, head)
		return
	}
	switch s := r.before.Successor(id).(type) {
	case *kcfg.Split:
		for _, b := range likely(r, s.Branches, func(b kcfg.Branch) []*term.Term { return b.CSubst.Condition(nil) }) {
			r.from(b.Target, b.Target, taken)
		}
	case *kcfg.Edge:
		for _, c := range likely(r, s.Cases, func(c kcfg.Case) []*term.Term { return term.Conjuncts(cmp.Or(c.Condition, term.Top)) }) {
			if c.Depth > 0 && taken+c.Depth <= r.depth && r.agrees(c, taken) {
				r.from(s.Target, head, taken+c.Depth)
			}
		}
	}
}

func (r *replay) agrees(c kcfg.Case, taken int) bool {
	return len(r.rules) != r.depth || len(c.Rules) != c.Depth || slices.Equal(c.Rules, r.rules[taken:taken+c.Depth])
}

// likely returns the ways whose conditions are given or, if they are written
// otherwise now, all of them.
func likely[W any](r *replay, ways []W, condition func(W) []*term.Term) []W {
	r.effort -= len(ways) / 16
	given := slices.DeleteFunc(slices.Clone(ways), func(w W) bool { return len(r.given.Outside(condition(w))) > 0 })
	if len(given) == 0 {
		return ways
	}
	return given
}
