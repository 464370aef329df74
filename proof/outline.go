package proof

import (
	"fmt"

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
	p, err := load(path, true)
	if err != nil {
		return nil, err
	}
	return &Outline{Proof: p, path: path}, nil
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
