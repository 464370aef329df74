package kcfg

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MaxDepth is the most steps that one edge may take. Sums of depths stay far
// from overflow under it.
const MaxDepth = 1 << 40

// Validate checks the invariants of a graph, which are pyk's: every id names a
// node, a split or ndbranch has two targets or more, an edge has a case, and no
// cycle is free of steps.
func (g *Graph) Validate() error {
	ids := g.IDs()
	if len(ids) > 0 && ids[0] < 1 {
		return fmt.Errorf("node id %d is not positive", ids[0])
	}
	for _, source := range slices.Sorted(maps.Keys(g.successors)) {
		if err := g.validateSuccessor(source); err != nil {
			return err
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(g.Aliases)) {
		if strings.Contains(alias, "@") {
			return fmt.Errorf("alias %q contains \"@\"", alias)
		}
		if id := g.Aliases[alias]; g.nodes[id] == nil {
			return fmt.Errorf("alias %q names node %d, which does not exist", alias, id)
		}
	}
	return g.validateCycles(ids)
}

func (g *Graph) validateSuccessor(source NodeID) error {
	successor := g.successors[source]
	kind := kindName(successor)
	if g.nodes[source] == nil {
		return fmt.Errorf("%s starts at node %d, which does not exist", kind, source)
	}
	targets := successor.Targets()
	for _, target := range targets {
		if g.nodes[target] == nil {
			return fmt.Errorf("%s from node %d leads to node %d, which does not exist", kind, source, target)
		}
	}
	switch s := successor.(type) {
	case *Split, *NDBranch:
		if len(targets) < 2 {
			return fmt.Errorf("%s from node %d has fewer than two targets", kind, source)
		}
	case *Edge:
		if len(s.Cases) == 0 {
			return fmt.Errorf("%s from node %d has no cases", kind, source)
		}
		for _, c := range s.Cases {
			if c.Depth < 0 || c.Depth > MaxDepth {
				return fmt.Errorf("%s from node %d has depth %d, outside 0 to %d", kind, source, c.Depth, MaxDepth)
			}
		}
	}
	return nil
}

func kindName(successor Successor) string {
	switch successor.(type) {
	case *Edge:
		return "an edge"
	case *Cover:
		return "a cover"
	case *Split:
		return "a split"
	}
	return "an ndbranch"
}

// validateCycles peels off nodes that no step-free arrow enters, until none is left.
func (g *Graph) validateCycles(ids []NodeID) error {
	entering := map[NodeID]int{}
	for _, id := range ids {
		for _, target := range g.stepFreeTargets(id) {
			entering[target]++
		}
	}
	free := slices.DeleteFunc(slices.Clone(ids), func(id NodeID) bool { return entering[id] > 0 })
	for i := 0; i < len(free); i++ {
		for _, target := range g.stepFreeTargets(free[i]) {
			if entering[target]--; entering[target] == 0 {
				free = append(free, target)
			}
		}
	}
	for _, id := range ids {
		if entering[id] > 0 && len(g.stepFreeTargets(id)) > 0 {
			return fmt.Errorf("node %d lies on or below a cycle that takes no step", id)
		}
	}
	return nil
}

func (g *Graph) stepFreeTargets(id NodeID) []NodeID {
	switch s := g.successors[id].(type) {
	case *NDBranch:
		return nil
	case *Edge:
		if !slices.ContainsFunc(s.Cases, func(c Case) bool { return c.Depth == 0 }) {
			return nil
		}
	}
	return g.Targets(id)
}
