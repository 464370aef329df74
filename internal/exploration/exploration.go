// Package exploration reads and writes the verdict that a saved exploration
// keeps beside its graph, under the top-level key "exploration".
package exploration

import (
	"encoding/json"
	"fmt"

	"github.com/kcfgtool/kcfgtool/kcfg"
)

const key = "exploration"

// A Record says how much an exploration covered, and what it found.
type Record struct {
	// Coverage is "complete", "sampled" or "incomplete".
	Coverage string `json:"coverage"`
	// Reasons say why it is not complete.
	Reasons     []string  `json:"reasons,omitempty"`
	States      int       `json:"states,omitempty"`
	Runs        int       `json:"runs,omitempty"`
	Outcomes    []Outcome `json:"outcomes,omitempty"`
	Findings    []Finding `json:"findings,omitempty"`
	Assumptions []string  `json:"assumptions,omitempty"`
}

// An Outcome names its node by an alias of the graph, which minimizing keeps.
type Outcome struct {
	Alias    string   `json:"alias"`
	Schedule []string `json:"schedule,omitempty"`
}

// A Finding is at the node that its Schedule leads to.
type Finding struct {
	Alias    string   `json:"alias"`
	Problem  string   `json:"problem"`
	Message  string   `json:"message"`
	Schedule []string `json:"schedule,omitempty"`
	Cycle    []string `json:"cycle,omitempty"`
}

// Of returns the record of a graph. It is nil for a proof, and for an exploration saved without one.
func Of(g *kcfg.Graph) (*Record, error) {
	data := g.Extra(key)
	if data == nil {
		return nil, nil
	}
	var record Record
	if err := json.Unmarshal(data, &record); err != nil {
		return nil, fmt.Errorf("the key %q: %w", key, err)
	}
	return &record, nil
}

// Attach stores the record in a graph.
func (r *Record) Attach(g *kcfg.Graph) error {
	data, err := json.Marshal(r)
	if err == nil {
		g.SetExtra(key, data)
	}
	return err
}
