package proof

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// Outline is a proof whose node files have not been read. It has the graph's
// shape, marks and status, but a node's Config may be nil: ask State.
type Outline struct {
	*Proof
	path   string
	reader fileReader
	reads  int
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

// State reads the state of one node. It is not safe for concurrent use.
func (o *Outline) State(id kcfg.NodeID) (term.CTerm, error) {
	if o.Graph == nil || o.Graph.Node(id) == nil {
		return term.CTerm{}, inFile(o.path, fmt.Errorf("there is no node %d", id))
	}
	if node := o.Graph.Node(id); node.Config != nil {
		return node.CTerm, nil
	}
	if o.reads++; o.reads%256 == 0 {
		o.reader = fileReader{} // so that memory does not grow with the nodes read
	}
	node, err := o.reader.node(o.path, id)
	return node.CTerm, err
}
