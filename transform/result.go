package transform

import (
	"maps"
	"slices"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/verify"
)

// Result is a proof that verify has proved to mean the same as the one it came from.
type Result struct {
	Proof        *proof.Proof   `json:"-"`
	Before       kcfg.Size      `json:"before"`
	After        kcfg.Size      `json:"after"`
	Verification *verify.Result `json:"verification"`
	// Apart says what was left as it is, and why.
	Apart []Apart `json:"apart,omitempty"`
	// AssumedTotal lists the labels under merged nodes' guards that were taken as
	// total for lack of a definition.
	AssumedTotal []string `json:"assumed_total,omitempty"`
	// Warnings say what the result cannot be used for.
	Warnings []string `json:"warnings,omitempty"`
	// SolverFailed is set if Z3 hung or died, so that steps may have been left out.
	SolverFailed bool `json:"solver_failed,omitempty"`
}

// Apart gives the reason why some nodes of the result were not lifted or merged.
type Apart struct {
	Nodes  []kcfg.NodeID `json:"nodes"`
	Reason string        `json:"reason"`
}

func (d *Draft) result(before, after *proof.Proof, verification *verify.Result) *Result {
	r := &Result{
		Proof: after, Before: before.Graph.Size(), After: after.Graph.Size(), Verification: verification,
		AssumedTotal: slices.Sorted(maps.Keys(d.assumedTotal)), SolverFailed: verification.SolverFailed,
	}
	if slices.ContainsFunc(after.Graph.IDs(), d.hasFreshVariables) {
		r.Warnings = []string{"pyk cannot use this proof as a summary: the rules of its merged edges have fresh variables, which it does not quantify"}
	}
	for id := range d.open.history {
		if !d.pinned[id] && d.Graph.Successor(id) != nil {
			d.Explain(id, "loops are bounded, and pyk looks for earlier loop heads on the path to a pending leaf")
		}
	}
	place := map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(d.apart)) {
		reason := d.apart[id]
		if reason == "" || d.Graph.Node(id) == nil {
			continue
		}
		if _, ok := place[reason]; !ok {
			place[reason], r.Apart = len(r.Apart), append(r.Apart, Apart{Reason: reason})
		}
		r.Apart[place[reason]].Nodes = append(r.Apart[place[reason]].Nodes, id)
	}
	return r
}

// hasFreshVariables reports whether a node has a merged edge whose variables no #if defines.
func (d *Draft) hasFreshVariables(id kcfg.NodeID) bool {
	edge, ok := d.Graph.Successor(id).(*kcfg.Edge)
	if !ok || !edge.IsMerged() || slices.ContainsFunc(d.Graph.Node(edge.Target).Constraints, kcfg.IsNumbering) {
		return false
	}
	m := d.Graph.Merge(id)
	return m != nil && m.Form != kcfg.Conditional && len(m.Variables) > 0
}
