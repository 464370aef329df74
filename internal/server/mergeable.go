package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/creachadair/jrpc2"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// remoteHeuristic asks the client which nodes are worth merging.
//
// It goes by states, not ids: when a step is held back, the run makes its nodes
// again, and may give an id to another state.
type remoteHeuristic struct {
	*call
	// known has the state that the client holds under each id.
	known   map[kcfg.NodeID]*term.Term
	answers map[[2]*term.Term]bool
}

func newRemoteHeuristic(c *call, in input) *remoteHeuristic {
	h := &remoteHeuristic{call: c, known: map[kcfg.NodeID]*term.Term{}, answers: map[[2]*term.Term]bool{}}
	if in.path == "" && in.Graph != nil {
		for _, id := range in.Graph.IDs() {
			h.known[id] = stateOf(in.Graph.Node(id))
		}
	}
	return h
}

// stateOf packs a node's state into one term, which can be compared with ==.
func stateOf(node *kcfg.Node) *term.Term {
	return term.Apply("state", node.Config, term.Apply("constraints", node.Constraints...))
}

type question struct {
	Request json.RawMessage   `json:"request,omitempty"`
	Terms   json.RawMessage   `json:"terms,omitempty"`
	Nodes   []json.RawMessage `json:"nodes,omitempty"`
	A       kcfg.NodeID       `json:"a"`
	B       kcfg.NodeID       `json:"b"`
}

func (h *remoteHeuristic) mergeable(ctx context.Context, a, b *kcfg.Node) (bool, error) {
	states := [2]*term.Term{stateOf(a), stateOf(b)}
	if answer, asked := h.answers[states]; asked {
		return answer, nil
	}
	q := question{Request: json.RawMessage(h.request.ID()), A: a.ID, B: b.ID}
	for i, node := range []*kcfg.Node{a, b} {
		if h.known[node.ID] != states[i] {
			text, err := h.terms.write(node.Encode)
			if err != nil {
				return false, err
			}
			q.Nodes, h.known[node.ID] = append(q.Nodes, text), states[i]
		}
	}
	q.Terms = h.terms.flush()
	answer, err := h.ask(ctx, q)
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		return false, jrpc2.Errorf(codeHeuristic, "no answer to whether nodes %d and %d are mergeable: %v", a.ID, b.ID, err)
	}
	h.answers[states], h.answers[[2]*term.Term{states[1], states[0]}] = answer, answer
	return answer, nil
}

// ask leaves the question open when the request is cancelled. The library would
// take a late answer for a bad request, and reply under an id that is the client's.
func (h *remoteHeuristic) ask(ctx context.Context, q question) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	var response *jrpc2.Response
	answered, rpc, open := make(chan error, 1), h.rpc, h.lines.open
	go func() {
		var err error
		response, err = rpc.Callback(open, "mergeable", q)
		answered <- err
	}()
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case err := <-answered:
		if err != nil && open.Err() != nil {
			err = errors.New("the input has ended")
		}
		if err != nil {
			return false, err
		}
	}
	if text := response.ResultString(); text != "true" && text != "false" {
		return false, fmt.Errorf("the result is %.40s, not true or false", text)
	}
	return response.ResultString() == "true", nil
}
