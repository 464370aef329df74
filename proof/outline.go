package proof

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// Outline is a proof whose node files have not been read. It has the graph's
// shape, marks and status, but a node's Config may be nil: ask State.
type Outline struct {
	*Proof
	path  string
	reads atomic.Int64
}

// Open is Load without the node files, which are most of a proof.
func Open(path string) (*Outline, error) {
	p, err := newLoader(filepath.Join(path, ".."), true).top(path)
	if err != nil {
		return nil, err
	}
	return p.Outline(), nil
}

// Outline gives a proof the method State, such as a subproof of an outline.
func (p *Proof) Outline() *Outline {
	o := &Outline{Proof: p, path: p.ID}
	if p.origin != nil {
		o.path = p.origin.named
	}
	return o
}

// CheckFiles fails if the file of any node is missing or empty.
func (o *Outline) CheckFiles() error {
	if o.origin == nil {
		return nil
	}
	for _, id := range o.origin.stored {
		if info := o.origin.files[nodeFile(id)]; info == nil || info.Size() == 0 {
			return inFile(filepath.Join(o.path, nodeFile(id)), errors.New("the file is missing or empty"))
		}
	}
	return nil
}

// State reads the state of one node.
func (o *Outline) State(id kcfg.NodeID) (term.CTerm, error) {
	r, ok := readers.Get().(*fileReader)
	if !ok {
		r = new(fileReader)
	}
	if o.reads.Add(1)%256 != 0 { // so that memory does not grow with the nodes read
		defer readers.Put(r)
	}
	return o.state(r, id)
}

func (o *Outline) state(r *fileReader, id kcfg.NodeID) (term.CTerm, error) {
	if o.Graph == nil || o.Graph.Node(id) == nil {
		return term.CTerm{}, inFile(o.path, fmt.Errorf("there is no node %d", id))
	}
	if node := o.Graph.Node(id); node.Config != nil {
		return node.CTerm, nil
	}
	node, err := r.node(o.path, id)
	return node.CTerm, err
}

// States reads the states of many nodes, on all cores.
func (o *Outline) States(ids []kcfg.NodeID) ([]term.CTerm, error) {
	states := make([]term.CTerm, len(ids))
	return states, inParallel(&readers, len(ids), func(r *fileReader, i int) (err error) {
		states[i], err = o.state(r, ids[i])
		return err
	})
}

// Whole returns the proof with the state of every node, as Load would. Its
// subproofs stay outlines.
func (o *Outline) Whole() (*Proof, error) {
	if o.Graph == nil {
		return o.Proof, nil
	}
	g, ids := o.Graph.Clone(), o.Graph.IDs()
	states, err := o.States(ids)
	for i, id := range ids {
		node := *g.Node(id)
		node.CTerm = states[i]
		g.Put(node)
	}
	return o.WithGraph(g), err
}
