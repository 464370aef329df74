package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/kcfg"
)

// Proof is what changed in one proof. Terms are K text, in the new proof's names.
type Proof struct {
	// Old is nil for a proof that was gained, and New for one that was lost.
	Old     *Version `json:"old"`
	New     *Version `json:"new"`
	Changed bool     `json:"changed"`
	// Claim is set if a proof without a graph, such as a refutation, states something else.
	Claim  bool   `json:"claim,omitempty"`
	Init   *State `json:"init,omitempty"`
	Target *State `json:"target,omitempty"`
	// Branches are those lost, and then those gained or changed. Unchanged counts the others.
	Branches  []Branch `json:"branches,omitempty"`
	Unchanged int      `json:"unchanged"`
	// Error says why the two could not be compared.
	Error string `json:"error,omitempty"`
}

// Version is one side of a comparison.
type Version struct {
	ID string `json:"id"`
	// Status is pyk's, "PASSED (admitted)", "UNSAVED", or "" for a graph with no target.
	Status string `json:"status"`
}

// Branch is a path from init whose end changed.
type Branch struct {
	// Condition lists the branch conditions on the way.
	Condition []string `json:"condition"`
	// Old is nil for a branch that was gained, and New for one that was lost.
	Old   *End   `json:"old"`
	New   *End   `json:"new"`
	State *State `json:"state,omitempty"`
}

// End is where a path stops.
type End struct {
	// Node is the end's id. In a proof with merged edges, it is the id that expand gives.
	Node kcfg.NodeID `json:"node"`
	// Status is "passed", "failing", "pending", "vacuous", "refuted", "bounded", "covered"
	// by a node other than the target, or "terminal" in a graph with no target.
	Status string `json:"status"`
	// Depth counts the steps from init.
	Depth int `json:"depth"`
}

// State is how a state changed. An end does not repeat the changes to init.
type State struct {
	Cells   []Change `json:"cells,omitempty"`
	Removed []string `json:"removed_constraints,omitempty"`
	Added   []string `json:"added_constraints,omitempty"`
}

// Change is a cell or map entry, its Path, with its value Before and After.
type Change = termdiff.Change

// Lines puts the changes into words.
func (r *Result) Lines() []string {
	var lines []string
	changed := 0
	for _, d := range r.Proofs {
		if lines = append(lines, d.Lines()...); d.Changed {
			changed++
		}
	}
	switch {
	case changed == 0:
		return []string{"no change"}
	case len(r.Proofs) > 1:
		return append(lines, fmt.Sprintf("%d of %d proofs changed", changed, len(r.Proofs)))
	}
	return lines
}

// Lines puts the changes into words. It returns nil if there are none.
func (d *Proof) Lines() []string {
	switch {
	case d.Error != "":
		return []string{"not compared: " + cmp.Or(d.New, d.Old).ID}
	case !d.Changed:
		return nil
	case d.Old == nil:
		return []string{"gained: " + d.New.String()}
	case d.New == nil:
		return []string{"lost: " + d.Old.String()}
	}
	lines := []string{changing(d.Old.ID, d.New.ID)}
	if d.Old.Status != d.New.Status {
		lines = append(lines, "  status: "+changing(d.Old.Status, d.New.Status))
	}
	if d.Claim {
		lines = append(lines, "  the claim is another")
	}
	if d.Init != nil {
		lines = append(append(lines, "  init:"), d.Init.lines()...)
	}
	if d.Target != nil {
		lines = append(append(lines, "  target:"), d.Target.lines()...)
	}
	for _, b := range d.Branches {
		lines = append(lines, b.lines()...)
	}
	if d.Unchanged > 0 {
		lines = append(lines, fmt.Sprintf("  unchanged branches: %d", d.Unchanged))
	}
	return lines
}

func (v *Version) String() string {
	if v.Status == "" {
		return v.ID
	}
	return v.ID + ", " + v.Status
}

func changing[T comparable](old, renewed T) string {
	if old == renewed {
		return fmt.Sprint(old)
	}
	return fmt.Sprint(old, " => ", renewed)
}

func (b Branch) lines() []string {
	const widest = 100
	heading := "changed"
	if b.Old == nil {
		heading = "gained"
	} else if b.New == nil {
		heading = "lost"
	}
	var lines []string
	switch condition := strings.Join(b.Condition, " and "); {
	case condition == "":
		lines = []string{"  " + heading + ": the path with no conditions"}
	case len(condition) <= widest:
		lines = []string{"  " + heading + ": where " + condition}
	default:
		lines = []string{"  " + heading + ": where " + b.Condition[0]}
		for _, conjunct := range b.Condition[1:] {
			lines = append(lines, "      and "+conjunct)
		}
	}
	old, renewed := b.Old, b.New
	if old == nil {
		old = renewed
	} else if renewed == nil {
		renewed = old
	}
	lines = append(lines, fmt.Sprintf("    node %s, %s, depth %s",
		changing(old.Node, renewed.Node), changing(old.Status, renewed.Status), changing(old.Depth, renewed.Depth)))
	if b.State != nil {
		lines = append(lines, b.State.lines()...)
	}
	return lines
}

func (s *State) lines() []string {
	var lines []string
	for _, change := range s.Cells {
		lines = append(lines, "    "+change.String())
	}
	for _, constraint := range s.Removed {
		lines = append(lines, "    constraint removed: "+constraint)
	}
	for _, constraint := range s.Added {
		lines = append(lines, "    constraint added: "+constraint)
	}
	return lines
}
