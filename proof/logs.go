package proof

import (
	"maps"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/kcfg"
)

// WithoutStaleLogs returns a copy of the proof that lacks the logs of the nodes
// that its graph no longer has. A node's log lists the rules tried on the way to it.
func (p *Proof) WithoutStaleLogs() *Proof {
	var kept jx.Encoder
	kept.ObjStart()
	c := jsoncursor.New(p.carried["logs"])
	for key := range c.Fields {
		id, err := strconv.Atoi(string(key))
		if log := c.Raw(); err != nil || p.Graph == nil || p.Graph.Node(kcfg.NodeID(id)) != nil {
			kept.FieldStart(string(key))
			kept.Raw(log)
		}
	}
	if c.End() != nil { // there are no logs, or none that pyk wrote
		return p
	}
	kept.ObjEnd()
	changed := *p
	changed.carried = maps.Clone(p.carried)
	changed.carried["logs"] = kept.Bytes()
	return &changed
}

// ExecutionTime returns the seconds that the prover has spent, or 0 if it did not say.
func (p *Proof) ExecutionTime() float64 {
	seconds, err := jx.DecodeBytes(p.carried["execution_time"]).Float64()
	if err != nil {
		return 0
	}
	return seconds
}
