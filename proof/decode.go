package proof

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// The values of "type".
const (
	reachabilityKind = "APRProof"
	refutationKind   = "RefutationProof"
	equalityKind     = "EqualityProof"
)

// The keys without which pyk does not load a proof.
var (
	directoryKeys   = []string{"type", "init", "target", "bounded", "circularity", "admitted", "terminal", "logs", "subproof_ids", "node_refutations"}
	singleFileKeys  = []string{"kcfg", "id", "init", "target", "terminal", "bounded"}
	implicationKeys = []string{"id", "antecedent", "consequent", "subproof_ids"}
)

// Parse reads a proof from one JSON text. See Decode.
func Parse(data []byte) (*Proof, error) {
	var d term.Decoder
	var p *Proof
	if err := d.Read(data, func(c *jsoncursor.Cursor) { p = Decode(&d, c) }); err != nil {
		return nil, err
	}
	return p, nil
}

// Decode reads a proof that is one JSON value: a bare KCFG, or pyk's
// APRProof.dict, with all that it depends on under "subproofs". After an error
// it returns nil.
func Decode(d *term.Decoder, c *jsoncursor.Cursor) *Proof {
	r := decodeValue(d, c)
	if c.Err() != nil {
		return nil
	}
	p, err := r.assemble(func(id string) (*Proof, error) {
		return nil, fmt.Errorf(`subproof %q is not among "subproofs"`, id)
	})
	if err != nil {
		c.Failf("%w", err)
	}
	return p
}

// record is a proof as its JSON object has it, with nodes and subproofs only named.
type record struct {
	Proof
	keys        map[string]bool
	terminal    []kcfg.NodeID
	subproofIDs []string
	index       *kcfg.Index
	embedded    []*record
}

func decodeValue(d *term.Decoder, c *jsoncursor.Cursor) *record {
	if isBareGraph(c.Rest()) {
		return &record{Proof: Proof{bare: true}, index: kcfg.DecodeIndex(d, c)}
	}
	r := decodeRecord(d, c, true)
	for _, each := range append(r.embedded, r) {
		for key, value := range each.carried {
			each.carried[key] = bytes.Clone(value)
		}
	}
	return r
}

// isBareGraph reads up to the first key that only a graph or only a proof has.
func isBareGraph(data []byte) bool {
	c := jsoncursor.New(data)
	for key := range c.Fields {
		switch string(key) {
		case "nodes", "edges", "covers", "splits":
			return true
		case "kcfg", "subproof_ids", "node_refutations":
			return false
		}
		c.Raw()
	}
	return c.Err() == nil
}

// decodeRecord leaves the carried values in the input.
func decodeRecord(d *term.Decoder, c *jsoncursor.Cursor, outermost bool) *record {
	r := &record{Proof: Proof{kind: reachabilityKind, carried: map[string][]byte{}}, keys: map[string]bool{}}
	for rawKey := range c.Fields {
		key := string(rawKey)
		if r.keys[key] {
			c.Failf("the key %.40q appears twice", key)
		}
		r.keys[key] = true
		if key == "subproofs" && outermost {
			for range c.Items {
				r.embedded = append(r.embedded, decodeRecord(d, c, false))
			}
		} else {
			r.decodeField(d, c, key)
		}
	}
	return r
}

func (r *record) decodeField(d *term.Decoder, c *jsoncursor.Cursor, key string) {
	switch key {
	case "id":
		r.ID = c.Text()
	case "type":
		if r.kind = c.Text(); r.kind != reachabilityKind && r.kind != refutationKind && r.kind != equalityKind {
			c.Failf("%.40q is not a type of proof that pyk loads", r.kind)
		}
	case "kcfg":
		r.index = kcfg.DecodeIndex(d, c)
	case "init":
		r.Init = kcfg.NodeID(c.Int())
	case "target":
		r.Target = kcfg.NodeID(c.Int())
	case "terminal":
		r.terminal = decodeIDs(c)
	case "bounded":
		r.Bounded = decodeIDs(c)
	case "circularity":
		r.Circularity = c.Bool()
	case "admitted":
		r.Admitted = c.Bool()
	case "bmc_depth":
		if !c.Null() {
			depth := c.Int()
			r.BMCDepth = &depth
		}
	case "subproof_ids":
		for range c.Items {
			r.subproofIDs = append(r.subproofIDs, c.Text())
		}
	case "node_refutations":
		r.Refutations = map[kcfg.NodeID]string{}
		for node := range c.Fields {
			id, err := strconv.Atoi(string(node))
			if err != nil {
				c.Failf("%.40q is not a node id", node)
			}
			r.Refutations[kcfg.NodeID(id)] = c.Text()
		}
	default:
		r.carried[key] = c.Raw()
	}
}

func decodeIDs(c *jsoncursor.Cursor) []kcfg.NodeID {
	var ids []kcfg.NodeID
	for range c.Items {
		ids = append(ids, kcfg.NodeID(c.Int()))
	}
	return ids
}

// require checks for the keys of a reachability proof, or for an implication's.
func (r *record) require(keys []string) error {
	if r.kind != reachabilityKind {
		keys = implicationKeys
	}
	for _, key := range keys {
		if !r.keys[key] {
			return fmt.Errorf("the key %q is missing: %w", key, kcfg.ErrOlderFormat)
		}
	}
	return nil
}

type subproofFinder func(id string) (*Proof, error)

// assemble makes the proof of a single JSON value. Its embedded subproofs come
// after those that they depend on, and any other is sought elsewhere.
func (r *record) assemble(elsewhere subproofFinder) (*Proof, error) {
	done := map[string]*Proof{}
	find := func(id string) (*Proof, error) {
		if p := done[id]; p != nil {
			return p, nil
		}
		return elsewhere(id)
	}
	for _, sub := range r.embedded {
		p, err := sub.assemble(find)
		if err != nil {
			return nil, fmt.Errorf("subproof %q: %w", sub.ID, err)
		}
		if done[p.ID] != nil || p.ID == r.ID {
			return nil, fmt.Errorf("two proofs have the id %q", p.ID)
		}
		done[p.ID] = p
	}
	if !r.bare {
		if err := r.require(singleFileKeys); err != nil {
			return nil, err
		}
	}
	var g *kcfg.Graph
	if r.bare || r.kind == reachabilityKind {
		var err error
		if g, err = r.index.Graph(nil); err != nil {
			return nil, err
		}
	}
	if r.bare {
		r.Proof = *FromGraph(g)
	}
	return r.join(g, find)
}

// join gives the record its graph and subproofs, and checks what it names.
func (r *record) join(g *kcfg.Graph, find subproofFinder) (*Proof, error) {
	p := r.WithGraph(g)
	listed := map[string]bool{}
	for _, id := range r.subproofIDs {
		if listed[id] {
			continue
		}
		listed[id] = true
		sub, err := find(id)
		if err != nil {
			return nil, err
		}
		p.Subproofs = append(p.Subproofs, sub)
	}
	if g == nil {
		return p, nil
	}
	for _, id := range r.terminal {
		if g.Node(id) == nil {
			return nil, danglingError("terminal", id)
		}
		attrs := g.Node(id).Attrs
		attrs.Terminal = true
		g.Mark(id, attrs)
	}
	// pyk leaves the ids of nodes that it removes in "bounded", and ignores them.
	p.Bounded = slices.DeleteFunc(p.Bounded, func(id kcfg.NodeID) bool { return g.Node(id) == nil })
	if err := p.validateNames(); err != nil {
		return nil, err
	}
	return p, nil
}
