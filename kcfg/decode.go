package kcfg

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/term"
)

// MaxID is the highest node id that is read.
const MaxID = 1 << 50

// Parse reads a graph from one JSON text that holds its nodes too.
func Parse(data []byte) (*Graph, error) {
	var d term.Decoder
	var index *Index
	if err := d.Read(data, func(c *jsoncursor.Cursor) { index = DecodeIndex(&d, c) }); err != nil {
		return nil, err
	}
	return index.Graph(nil)
}

// Index is a graph as a file lists it, before it is checked. In a proof directory
// it names the nodes, which have files of their own.
type Index struct {
	// Stored lists the nodes that the file only names.
	Stored []NodeID

	inline         []Node
	links          []link
	aliases        map[string]NodeID
	vacuous, stuck []NodeID
	next           NodeID
	keys           map[string]bool
	extra          []field
}

// link is one entry of "edges", "merged_edges", "covers", "splits" or "ndbranches".
type link struct {
	source    NodeID
	successor Successor
	// The ends of a merged edge's inner edges.
	innerSources, innerTargets []NodeID
}

// DecodeIndex reads a graph's JSON object.
func DecodeIndex(d *term.Decoder, c *jsoncursor.Cursor) *Index {
	r := reader{d, c}
	x := &Index{aliases: map[string]NodeID{}, keys: map[string]bool{}}
	links := map[string]func() link{
		"edges": r.edge, "merged_edges": r.mergedEdge, "covers": r.cover, "splits": r.split, "ndbranches": r.ndbranch,
	}
	for rawKey := range c.Fields {
		key := string(rawKey)
		if x.keys[key] {
			c.Failf("the key %.40q appears twice", key)
		}
		x.keys[key] = true
		switch read := links[key]; {
		case (read != nil || key == "nodes") && c.Null():
		case read != nil:
			for range c.Items {
				x.links = append(x.links, read())
			}
		case key == "nodes":
			for range c.Items {
				if c.Peek() == '{' {
					x.inline = append(x.inline, DecodeNode(d, c))
				} else {
					x.Stored = append(x.Stored, r.id())
				}
			}
		case key == "next":
			x.next = r.id()
		case key == "vacuous":
			x.vacuous = r.ids()
		case key == "stuck":
			x.stuck = r.ids()
		case key == "aliases":
			for alias := range c.Fields {
				x.aliases[string(alias)] = r.id()
			}
		default:
			x.extra = append(x.extra, field{key, bytes.Clone(c.Raw())})
		}
	}
	return x
}

// DecodeNode reads a node's JSON object.
func DecodeNode(d *term.Decoder, c *jsoncursor.Cursor) Node {
	r := reader{d, c}
	var node Node
	r.object("a node", []string{"id", "cterm"}, func(key []byte) {
		switch string(key) {
		case "id":
			node.ID = r.id()
		case "cterm":
			node.CTerm = d.CTerm(c)
		case "attrs":
			node.Attrs = attrsNamed(r.names())
		default:
			node.extra = append(node.extra, field{string(key), bytes.Clone(c.Raw())})
		}
	})
	return node
}

// Graph joins the index with the nodes that it names, given in the order of
// Stored, and checks the result. As in pyk, only the index marks stored nodes.
func (x *Index) Graph(stored []Node) (*Graph, error) {
	if err := x.checkKeys(stored); err != nil {
		return nil, err
	}
	g := New()
	g.Aliases, g.extra, g.next = x.aliases, x.extra, max(x.next, 1)
	for i, node := range slices.Concat(stored, x.inline) {
		if g.nodes[node.ID] != nil {
			return nil, fmt.Errorf("node %d is listed twice", node.ID)
		}
		if i < len(stored) {
			node.Attrs = Attrs{}
		}
		g.Put(node)
	}
	for _, id := range x.vacuous {
		if node := g.nodes[id]; node != nil {
			node.Vacuous = true
		}
	}
	for _, id := range x.stuck {
		if node := g.nodes[id]; node != nil {
			node.Stuck = true
		}
	}
	for _, l := range x.links {
		if first := g.successors[l.source]; first != nil {
			return nil, fmt.Errorf("node %d has two successors: %s and %s", l.source, kindName(first), kindName(l.successor))
		}
		g.successors[l.source] = l.successor
	}
	if err := g.Validate(); err != nil {
		return nil, err
	}
	for _, l := range x.links {
		for _, id := range slices.Concat(l.innerSources, l.innerTargets) {
			if g.nodes[id] == nil {
				return nil, fmt.Errorf("the merged edge from node %d names node %d, which does not exist", l.source, id)
			}
		}
		if edge := l.lackingConditions(); edge != nil {
			g.recoverConditions(l.source, edge, l.innerSources)
		}
	}
	return g, nil
}

// Needed lists the nodes whose states Graph reads, to recover the conditions of
// merged edges. Any other node may be given as its id alone.
func (x *Index) Needed() []NodeID {
	var ids []NodeID
	for _, l := range x.links {
		if edge := l.lackingConditions(); edge != nil {
			ids = append(append(ids, l.source, edge.Target), l.innerSources...)
		}
	}
	return ids
}

func (l link) lackingConditions() *Edge {
	if edge, ok := l.successor.(*Edge); ok && l.innerSources != nil && edge.Conditions() == nil {
		return edge
	}
	return nil
}

func (x *Index) checkKeys(stored []Node) error {
	if !x.keys["nodes"] && (len(x.extra) > 0 || len(x.links) > 0) {
		return fmt.Errorf(`the key "nodes" is missing: this is not a KCFG`)
	}
	if len(stored) != len(x.Stored) {
		return fmt.Errorf("its nodes are in files of their own: name the proof's directory instead")
	}
	for _, key := range []string{"vacuous", "stuck"} {
		if len(stored) > 0 && !x.keys[key] {
			return fmt.Errorf("the key %q is missing: %w", key, ErrOlderFormat)
		}
	}
	return nil
}

// ErrOlderFormat is the cause given for a missing key that pyk once did not write.
var ErrOlderFormat = errors.New("an older pyk saved this proof, and today's pyk does not load it either; run the prover again")

type reader struct {
	*term.Decoder
	c *jsoncursor.Cursor
}

// object hands each key to read, and checks that the required ones came, once each.
func (r reader) object(what string, required []string, read func(key []byte)) {
	var found uint
	for key := range r.c.Fields {
		if i := slices.IndexFunc(required, func(name string) bool { return name == string(key) }); i >= 0 {
			if found&(1<<i) != 0 {
				r.c.Failf("%s has the key %q twice", what, key)
			}
			found |= 1 << i
		}
		read(key)
	}
	for i, key := range required {
		if found&(1<<i) == 0 && key == "rules" {
			r.c.Failf("%s lacks the key %q: %w", what, key, ErrOlderFormat)
		} else if found&(1<<i) == 0 {
			r.c.Failf("%s lacks the key %q", what, key)
		}
	}
}

func (r reader) id() NodeID {
	id := r.c.Int()
	if id < 1 || id > MaxID {
		r.c.Failf("node id %d is outside 1 to %d", id, MaxID)
	}
	return NodeID(id)
}

func (r reader) ids() []NodeID {
	var ids []NodeID
	for range r.c.Items {
		ids = append(ids, r.id())
	}
	return ids
}

func (r reader) names() []string {
	var names []string
	for range r.c.Items {
		names = append(names, r.Name(r.c))
	}
	return names
}

// arrow holds the keys that the entries of all five lists draw on.
type arrow struct {
	source, target NodeID
	csubst         term.CSubst
	Case
}

// arrow reads an entry, and leaves the value of one key, if any, to readNested.
func (r reader) arrow(what string, required []string, nested string, readNested func()) arrow {
	var a arrow
	r.object(what, required, func(key []byte) {
		switch string(key) {
		case "source":
			a.source = r.id()
		case "target":
			a.target = r.id()
		case "depth":
			a.Depth = r.c.Int()
		case "rules":
			a.Rules = r.names()
		case "condition":
			a.Condition = r.Term(r.c)
		case "csubst":
			a.csubst = r.CSubst(r.c)
		default:
			if readNested != nil && string(key) == nested {
				readNested()
			} else {
				r.c.Raw()
			}
		}
	})
	return a
}

var edgeKeys = []string{"source", "target", "depth", "rules"}

func (r reader) edge() link {
	a := r.arrow("an edge", edgeKeys, "", nil)
	return link{source: a.source, successor: NewEdge(a.target, a.Depth, a.Rules...)}
}

func (r reader) mergedEdge() link {
	var l link
	var cases []Case
	a := r.arrow("a merged edge", []string{"source", "target", "edges"}, "edges", func() {
		for range r.c.Items {
			inner := r.arrow("an edge", edgeKeys, "", nil)
			cases = append(cases, inner.Case)
			l.innerSources, l.innerTargets = append(l.innerSources, inner.source), append(l.innerTargets, inner.target)
		}
	})
	l.source, l.successor = a.source, &Edge{a.target, cases}
	return l
}

func (r reader) cover() link {
	a := r.arrow("a cover", []string{"source", "target", "csubst"}, "", nil)
	return link{source: a.source, successor: &Cover{a.target, a.csubst}}
}

func (r reader) split() link {
	split := &Split{}
	a := r.arrow("a split", []string{"source", "targets"}, "targets", func() {
		if r.c.Peek() == '{' {
			r.c.Failf(`a split's "targets" is an object, not a list: %w`, ErrOlderFormat)
		}
		for range r.c.Items {
			branch := r.arrow("a branch", []string{"target", "csubst"}, "", nil)
			split.Branches = append(split.Branches, Branch{branch.target, branch.csubst})
		}
	})
	return link{source: a.source, successor: split}
}

func (r reader) ndbranch() link {
	var choices []NodeID
	a := r.arrow("an ndbranch", []string{"source", "targets", "rules"}, "targets", func() { choices = r.ids() })
	return link{source: a.source, successor: &NDBranch{choices, a.Rules}}
}

func attrsNamed(names []string) Attrs {
	var attrs Attrs
	for _, name := range names {
		switch name {
		case "terminal":
			attrs.Terminal = true
		case "stuck":
			attrs.Stuck = true
		case "vacuous":
			attrs.Vacuous = true
		default:
			attrs.Other = append(attrs.Other, name)
		}
	}
	slices.Sort(attrs.Other)
	return attrs
}
