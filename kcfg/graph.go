package kcfg

import (
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/term"
)

// NodeID names a node. Ids are positive, and a graph never reuses one.
type NodeID int

// Node is a symbolic state in a graph.
type Node struct {
	ID NodeID
	term.CTerm
	Attrs

	extra []field
}

// Attrs are a prover's marks on a node.
type Attrs struct {
	Terminal, Stuck, Vacuous bool
	// Other holds marks that pyk does not define.
	Other []string
}

// Equal reports whether two nodes are the same, for go-cmp.
func (n Node) Equal(other Node) bool {
	return n.ID == other.ID && n.CTerm.Equal(other.CTerm) && slices.Equal(n.names(), other.names())
}

// field is a JSON key that this package does not know, kept to be written back.
type field struct {
	key   string
	value []byte
}

// Graph is a KCFG. It may be read concurrently.
type Graph struct {
	// Aliases gives names to nodes.
	Aliases map[string]NodeID

	nodes      map[NodeID]*Node
	successors map[NodeID]Successor
	next       NodeID
	extra      []field
}

// New returns an empty graph.
func New() *Graph {
	return &Graph{Aliases: map[string]NodeID{}, nodes: map[NodeID]*Node{}, successors: map[NodeID]Successor{}, next: 1}
}

// Clone returns a graph that can be changed without changing g.
func (g *Graph) Clone() *Graph {
	return &Graph{maps.Clone(g.Aliases), maps.Clone(g.nodes), maps.Clone(g.successors), g.next, g.extra}
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.nodes) }

// IDs returns the ids of all nodes, in increasing order.
func (g *Graph) IDs() []NodeID {
	ids := slices.AppendSeq(make([]NodeID, 0, len(g.nodes)), maps.Keys(g.nodes))
	slices.Sort(ids)
	return ids
}

// Next returns the id that the next new node gets.
func (g *Graph) Next() NodeID { return g.next }

// Node returns the node with an id, or nil. Do not change it: use Put.
func (g *Graph) Node(id NodeID) *Node { return g.nodes[id] }

// Add makes a node with a new id.
func (g *Graph) Add(state term.CTerm) NodeID {
	id := g.next
	g.Put(Node{ID: id, CTerm: state})
	return id
}

// Put adds a node under its own id, or replaces the one that has it.
func (g *Graph) Put(node Node) {
	g.nodes[node.ID] = &node
	g.next = max(g.next, node.ID+1)
}

// Mark replaces a node's marks.
func (g *Graph) Mark(id NodeID, attrs Attrs) {
	node := *g.nodes[id]
	node.Attrs = attrs
	g.Put(node)
}

// Remove deletes a node and its successor. What leads to it is the caller's to mend.
func (g *Graph) Remove(id NodeID) {
	delete(g.nodes, id)
	delete(g.successors, id)
}

// Successor returns what follows a node, or nil for a leaf.
func (g *Graph) Successor(id NodeID) Successor { return g.successors[id] }

// Targets returns the nodes that directly follow a node.
func (g *Graph) Targets(id NodeID) []NodeID {
	if successor := g.successors[id]; successor != nil {
		return successor.Targets()
	}
	return nil
}

// Link sets what follows a node. Nil makes it a leaf.
func (g *Graph) Link(source NodeID, successor Successor) {
	if successor == nil {
		delete(g.successors, source)
	} else {
		g.successors[source] = successor
	}
}

// Predecessors returns, for every node, the source of each arrow into it, in order.
func (g *Graph) Predecessors() map[NodeID][]NodeID {
	sources := make(map[NodeID][]NodeID, len(g.nodes))
	for _, id := range g.IDs() {
		for _, target := range g.Targets(id) {
			sources[target] = append(sources[target], id)
		}
	}
	return sources
}

// Size counts the parts of a graph.
type Size struct {
	Nodes int `json:"nodes"`
	// Rules counts plain and merged edges: a summary has one rule for each.
	Rules       int `json:"rules"`
	MergedEdges int `json:"merged_edges"`
	Splits      int `json:"splits"`
	Covers      int `json:"covers"`
	// Branches counts the ends of paths: covered nodes, and leaves that a step leads to.
	Branches int `json:"branches"`
}

// Size counts the parts of the graph.
func (g *Graph) Size() Size {
	size := Size{Nodes: len(g.nodes)}
	reachedLeaves := map[NodeID]bool{}
	for _, successor := range g.successors {
		switch s := successor.(type) {
		case *Cover:
			size.Covers++
			continue
		case *Split:
			size.Splits++
		case *Edge:
			size.Rules++
			if s.IsMerged() {
				size.MergedEdges++
			}
		}
		for _, target := range successor.Targets() {
			if g.successors[target] == nil {
				reachedLeaves[target] = true
			}
		}
	}
	size.Branches = size.Covers + len(reachedLeaves)
	return size
}
