package proof

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// MarshalJSON returns the proof as one JSON text. See Encode.
func (p *Proof) MarshalJSON() ([]byte, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	var w jx.Writer
	p.Encode(new(term.Encoder), &w)
	return w.Buf, nil
}

// Encode writes a valid proof as one JSON value: pyk's APRProof.dict, with all
// that it depends on under "subproofs".
func (p *Proof) Encode(e *term.Encoder, w *jx.Writer) {
	p.openWithGraph(e, w)
	if dependencies := p.Dependencies(); len(dependencies) > 0 {
		writeList(w, "subproofs", dependencies, func(sub *Proof) bool {
			sub.openWithGraph(e, w)
			return w.ObjEnd()
		})
	}
	w.ObjEnd()
}

func (p *Proof) openWithGraph(e *term.Encoder, w *jx.Writer) {
	p.openRecord(w, p.ID)
	if p.Graph != nil {
		writeKey(w, "kcfg")
		p.Graph.Encode(e, w)
	}
}

// openRecord writes proof.json, but for its closing brace.
func (p *Proof) openRecord(w *jx.Writer, id string) {
	w.RawStr(`{"id":`)
	w.Str(id)
	writeList(w, "subproof_ids", p.Subproofs, func(sub *Proof) bool { return w.Str(sub.ID) })
	writeKey(w, "admitted").Bool(p.Admitted)
	switch {
	case p.Graph != nil:
		p.writeReachability(w)
	case p.kind == equalityKind:
		writeKey(w, "type").Str(equalityKind)
	default:
		writeKey(w, "type").Str(refutationKind)
	}
	for _, key := range slices.Sorted(maps.Keys(p.carried)) {
		writeKey(w, key).Raw(p.carried[key])
	}
}

func (p *Proof) writeReachability(w *jx.Writer) {
	writeID := func(id kcfg.NodeID) bool { return w.Int(int(id)) }
	writeKey(w, "type").Str(reachabilityKind)
	writeKey(w, "init").Int(int(p.Init))
	writeKey(w, "target").Int(int(p.Target))
	writeList(w, "terminal", slices.DeleteFunc(p.Graph.IDs(), func(id kcfg.NodeID) bool { return !p.Graph.Node(id).Terminal }), writeID)
	writeList(w, "bounded", slices.Sorted(slices.Values(p.Bounded)), writeID)
	writeKey(w, "circularity").Bool(p.Circularity)
	if p.BMCDepth != nil {
		writeKey(w, "bmc_depth").Int(*p.BMCDepth)
	}
	writeKey(w, "node_refutations").ObjStart()
	for i, id := range slices.Sorted(maps.Keys(p.Refutations)) {
		if i > 0 {
			w.Comma()
		}
		w.FieldStart(strconv.Itoa(int(id)))
		w.Str(p.Refutations[id])
	}
	w.ObjEnd()
	if p.carried["logs"] == nil {
		writeKey(w, "logs").RawStr("{}")
	}
}

// writeKey writes a key that is not its object's first.
func writeKey(w *jx.Writer, key string) *jx.Writer {
	w.Comma()
	w.FieldStart(key)
	return w
}

func writeList[T any](w *jx.Writer, key string, items []T, write func(T) bool) {
	writeKey(w, key).ArrStart()
	for i, item := range items {
		if i > 0 {
			w.Comma()
		}
		write(item)
	}
	w.ArrEnd()
}
