package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

// Picks names nodes as a user does: each by its id, or as @alias.
type Picks struct {
	Nodes []string
	// Deltas are pairs, such as "1,@end".
	Deltas []string
	// Pending and Failing pick each such leaf.
	Pending, Failing bool
}

// Details finds the nodes in a proof.
func (picks Picks) Details(p *proof.Proof) (Details, error) {
	var details Details
	named, err := nodesNamed(p, picks.Nodes)
	if err != nil {
		return details, err
	}
	standings := p.Standings()
	for _, id := range slices.Sorted(maps.Keys(standings)) {
		if picks.Pending && standings[id] == proof.LeafPending || picks.Failing && standings[id] == proof.LeafFailing {
			named = append(named, id)
		}
	}
	seen := map[kcfg.NodeID]bool{}
	for _, id := range named {
		if !seen[id] {
			seen[id], details.Nodes = true, append(details.Nodes, id)
		}
	}
	for _, delta := range picks.Deltas {
		pair, err := nodesNamed(p, strings.Split(delta, ","))
		if err != nil {
			return details, err
		}
		if len(pair) != 2 {
			return details, fmt.Errorf("a delta takes two nodes, as in 1,3, not %q", delta)
		}
		details.Deltas = append(details.Deltas, [2]kcfg.NodeID(pair))
	}
	return details, nil
}

func nodesNamed(p *proof.Proof, names []string) ([]kcfg.NodeID, error) {
	var ids []kcfg.NodeID
	for _, name := range names {
		id, err := p.NodeNamed(name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}
