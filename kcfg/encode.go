package kcfg

import (
	"maps"
	"slices"

	"github.com/go-faster/jx"

	"github.com/kcfgtool/kcfgtool/term"
)

// MarshalJSON returns the graph as one JSON text that holds its nodes too.
func (g *Graph) MarshalJSON() ([]byte, error) {
	var w jx.Writer
	g.Encode(new(term.Encoder), &w)
	return w.Buf, nil
}

// Encode writes the graph with its nodes.
func (g *Graph) Encode(e *term.Encoder, w *jx.Writer) {
	out, ids := writer{w, e}, g.IDs()
	out.open(g)
	list(out, "nodes", ids, func(id NodeID) { g.nodes[id].Encode(e, w) })
	out.close(g, ids)
}

// EncodeIndex writes the graph with only the ids of its nodes, as kcfg.json has it.
func (g *Graph) EncodeIndex(e *term.Encoder, w *jx.Writer) {
	out, ids := writer{w, e}, g.IDs()
	out.open(g)
	list(out, "nodes", ids, out.id)
	list(out, "vacuous", slices.DeleteFunc(slices.Clone(ids), func(id NodeID) bool { return !g.nodes[id].Vacuous }), out.id)
	list(out, "stuck", slices.DeleteFunc(slices.Clone(ids), func(id NodeID) bool { return !g.nodes[id].Stuck }), out.id)
	out.close(g, ids)
}

// Encode writes the node.
func (n *Node) Encode(e *term.Encoder, w *jx.Writer) {
	out := writer{w, e}
	w.RawStr(`{"id":`)
	out.id(n.ID)
	w.RawStr(`,"cterm":`)
	e.CTerm(w, n.CTerm)
	list(out, "attrs", n.names(), out.text)
	out.extra(n.extra)
	w.ObjEnd()
}

func (a Attrs) names() []string {
	var names []string
	if a.Stuck {
		names = append(names, "stuck")
	}
	if a.Terminal {
		names = append(names, "terminal")
	}
	if a.Vacuous {
		names = append(names, "vacuous")
	}
	return append(names, a.Other...)
}

type writer struct {
	*jx.Writer
	terms *term.Encoder
}

func (w writer) id(id NodeID)     { w.Int(int(id)) }
func (w writer) text(text string) { w.Str(text) }

// list writes a key that is not the object's first, with an array.
func list[T any](w writer, key string, items []T, write func(T)) {
	w.Comma()
	w.FieldStart(key)
	w.ArrStart()
	for i, item := range items {
		if i > 0 {
			w.Comma()
		}
		write(item)
	}
	w.ArrEnd()
}

func (w writer) extra(fields []field) {
	for _, f := range fields {
		w.Comma()
		w.FieldStart(f.key)
		w.Raw(f.value)
	}
}

func (w writer) open(g *Graph) {
	w.RawStr(`{"next":`)
	w.id(g.next)
}

func (w writer) close(g *Graph, ids []NodeID) {
	sources := map[string][]NodeID{}
	for _, id := range ids {
		if successor := g.successors[id]; successor != nil {
			key := listKey(successor)
			sources[key] = append(sources[key], id)
		}
	}
	for _, key := range []string{"edges", "merged_edges", "covers", "splits", "ndbranches"} {
		list(w, key, sources[key], func(id NodeID) { w.successor(id, g.successors[id]) })
	}
	w.RawStr(`,"aliases":{`)
	for i, alias := range slices.Sorted(maps.Keys(g.Aliases)) {
		if i > 0 {
			w.Comma()
		}
		w.FieldStart(alias)
		w.id(g.Aliases[alias])
	}
	w.ObjEnd()
	w.extra(g.extra)
	w.ObjEnd()
}

func listKey(successor Successor) string {
	switch s := successor.(type) {
	case *Edge:
		if s.IsMerged() {
			return "merged_edges"
		}
		return "edges"
	case *Cover:
		return "covers"
	case *Split:
		return "splits"
	}
	return "ndbranches"
}

func (w writer) successor(source NodeID, successor Successor) {
	w.source(source)
	switch s := successor.(type) {
	case *Edge:
		w.edge(source, s)
	case *Cover:
		w.Comma()
		w.narrowing(s.Target, s.CSubst)
	case *Split:
		list(w, "targets", s.Branches, func(b Branch) {
			w.ObjStart()
			w.narrowing(b.Target, b.CSubst)
			w.ObjEnd()
		})
	case *NDBranch:
		list(w, "targets", s.Choices, w.id)
		list(w, "rules", s.Rules, w.text)
	}
	w.ObjEnd()
}

func (w writer) source(id NodeID) {
	w.RawStr(`{"source":`)
	w.id(id)
}

func (w writer) narrowing(target NodeID, csubst term.CSubst) {
	w.RawStr(`"target":`)
	w.id(target)
	w.RawStr(`,"csubst":`)
	w.terms.CSubst(w.Writer, csubst)
}

func (w writer) edge(source NodeID, edge *Edge) {
	target := func() {
		w.RawStr(`,"target":`)
		w.id(edge.Target)
	}
	steps := func(c Case) {
		w.RawStr(`,"depth":`)
		w.Int(c.Depth)
		list(w, "rules", c.Rules, w.text)
	}
	target()
	if !edge.IsMerged() {
		steps(edge.Cases[0])
		return
	}
	list(w, "edges", edge.Cases, func(c Case) {
		w.source(source)
		target()
		steps(c)
		if c.Condition != nil {
			w.RawStr(`,"condition":`)
			w.terms.Term(w.Writer, c.Condition)
		}
		w.ObjEnd()
	})
}
