package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// State is a way in which a proof has not really passed.
type State string

// The states.
const (
	Failed     State = "failed"
	Pending    State = "pending"
	Admitted   State = "admitted"
	Bounded    State = "bounded"
	Vacuous    State = "vacuous" // no path reaches the target
	Unsaved    State = "unsaved"
	Unreadable State = "unreadable"
	Untargeted State = "untargeted" // a graph that claims nothing, such as an exploration
)

var states = []State{Failed, Pending, Admitted, Bounded, Vacuous, Unsaved, Unreadable, Untargeted}

// Reason is one state of a proof, or of a subproof that it rests on.
type Reason struct {
	State State `json:"state"`
	// Subproof is the id of the subproof that is in this state, if it is not the proof itself.
	Subproof string        `json:"subproof,omitempty"`
	Nodes    []kcfg.NodeID `json:"nodes,omitempty"`
	Message  string        `json:"message"`
	// Allowed is set if an exception covers the reason.
	Allowed bool `json:"allowed,omitempty"`
}

func (r Reason) String() string {
	text := string(r.State) + ": " + r.Message
	if r.Subproof != "" {
		text = "rests on " + r.Subproof + ", which is " + text
	}
	if r.Allowed {
		text += " (allowed)"
	}
	return text
}

func reasonFor(err error) Reason {
	if errors.Is(err, proof.ErrUnsaved) {
		return Reason{State: Unsaved, Message: "it was begun, and has no proof.json"}
	}
	return Reason{State: Unreadable, Message: err.Error()}
}

// ownReasons leaves subproofs aside.
func ownReasons(p *proof.Outline) []Reason {
	switch err := p.CheckFiles(); {
	case err != nil:
		return []Reason{reasonFor(err)}
	case p.Admitted:
		return []Reason{{State: Admitted, Message: "it is taken as true without proof"}}
	case p.Graph == nil:
		return implicationReasons(p.OwnStatus())
	case p.Target == 0:
		return []Reason{{State: Untargeted, Message: "the graph has no target, so it claims nothing"}}
	}
	leaves := map[proof.Standing][]kcfg.NodeID{}
	for id, standing := range p.Standings() {
		leaves[standing] = append(leaves[standing], id)
	}
	var reasons []Reason
	note := func(state State, standing proof.Standing, message string) {
		if nodes := leaves[standing]; nodes != nil {
			slices.Sort(nodes)
			reasons = append(reasons, Reason{State: state, Nodes: nodes, Message: message + " " + nodeList(nodes)})
		}
	}
	note(Failed, proof.LeafFailing, "the target is missed at")
	note(Pending, proof.LeafPending, "the prover has yet to go on from")
	isOpen := reasons != nil
	note(Bounded, proof.LeafBounded, "a loop bound cut it short at")
	if reached, err := reachesTarget(p); err != nil {
		reasons = append(reasons, reasonFor(err))
	} else if !reached && !isOpen {
		reasons = append(reasons, Reason{State: Vacuous, Message: "no path reaches the target"})
	}
	return reasons
}

func implicationReasons(status proof.Status) []Reason {
	switch status {
	case proof.Failed:
		return []Reason{{State: Failed, Message: "the prover could not show the implication"}}
	case proof.Pending:
		return []Reason{{State: Pending, Message: "the prover has yet to try the implication"}}
	}
	return nil
}

// reachesTarget looks for a path from init that is not known to be empty. The
// target covers an empty state too, so that last node is read.
func reachesTarget(p *proof.Outline) (bool, error) {
	seen := map[kcfg.NodeID]bool{p.Init: true}
	for queue := []kcfg.NodeID{p.Init}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		cover, isCovered := p.Graph.Successor(id).(*kcfg.Cover)
		if p.Graph.Node(id).Vacuous || isCovered && slices.ContainsFunc(cover.CSubst.Constraints, isFalse) {
			continue
		}
		if id == p.Target || isCovered && cover.Target == p.Target {
			state, err := p.State(id)
			if err != nil || !state.IsBottom() && !slices.ContainsFunc(state.Constraints, isFalse) {
				return err == nil, err
			}
			continue
		}
		for _, next := range p.Graph.Targets(id) {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return false, nil
}

func isFalse(constraint *term.Term) bool {
	args := constraint.Args()
	return constraint.IsBottom() || constraint.Is("#Equals", 2) && slices.Contains(args, term.True) && slices.Contains(args, term.False)
}

func nodeList(nodes []kcfg.NodeID) string {
	const mostListed = 8
	var names []string
	for _, id := range nodes[:min(len(nodes), mostListed)] {
		names = append(names, fmt.Sprint(id))
	}
	switch list := strings.Join(names, ", "); {
	case len(nodes) == 1:
		return "node " + list
	case len(nodes) > mostListed:
		return fmt.Sprintf("nodes %s and %d more", list, len(nodes)-mostListed)
	default:
		return "nodes " + list
	}
}
