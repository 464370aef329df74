package term

import (
	"strconv"

	"github.com/go-faster/jx"
)

// MarshalJSON returns the term as KAST JSON.
func (t *Term) MarshalJSON() ([]byte, error) {
	var w jx.Writer
	new(Encoder).Term(&w, t)
	return w.Buf, nil
}

// maxKeptText is above the distinct text of a real proof.
const maxKeptText = 8 << 20

// Encoder writes KAST JSON as pyk does, and spells out a shared subterm only
// once. The zero value is ready. It is not safe for concurrent use.
type Encoder struct {
	// Refer, if set, may return an index that is written in place of a term, as
	// {"node": "KRef", "index": i}. See Decoder.Shared.
	Refer func(*Term) (index int, ok bool)

	texts   map[*Term][]byte
	chunk   jx.Writer
	kept    int // the bytes of all chunks
	deepest int
}

// Err returns ErrTooDeep if a term was written that a Decoder would refuse.
func (e *Encoder) Err() error {
	if e.deepest > MaxDepth {
		return ErrTooDeep
	}
	return nil
}

// Restart readies the encoder for another text. It forgets its error, and the
// subterms that it has kept if there is no room for more.
func (e *Encoder) Restart() {
	if e.deepest = 0; e.kept > maxKeptText {
		*e = Encoder{Refer: e.Refer}
	}
}

// Term writes a term.
func (e *Encoder) Term(w *jx.Writer, t *Term) {
	e.deepest = max(e.deepest, t.height)
	if e.Refer != nil {
		if index, ok := e.Refer(t); ok {
			w.RawStr(`{"node":"KRef","index":` + strconv.Itoa(index) + `}`)
		} else {
			e.spell(w, t)
		}
		return
	}
	if t.weight > sharedTextLimit && len(t.args) > 0 {
		e.spell(w, t)
		return
	}
	text, known := e.texts[t]
	switch {
	case known:
		w.Raw(text)
	case w == &e.chunk:
		e.remember(t)
	case e.kept > maxKeptText:
		e.spell(w, t)
	default:
		if room := 2 * t.weight; cap(e.chunk.Buf)-len(e.chunk.Buf) < room {
			e.chunk.Buf = make([]byte, 0, max(room, min(2*cap(e.chunk.Buf), 1<<20)))
			e.kept += cap(e.chunk.Buf)
		}
		w.Raw(e.remember(t))
	}
}

// remember spells a term into the chunk, where its subterms' texts lie inside its own.
func (e *Encoder) remember(t *Term) []byte {
	if e.texts == nil {
		e.texts = map[*Term][]byte{}
	}
	start := len(e.chunk.Buf)
	e.spell(&e.chunk, t)
	e.texts[t] = e.chunk.Buf[start:]
	return e.chunk.Buf[start:]
}

func (e *Encoder) spell(w *jx.Writer, t *Term) {
	switch t.kind {
	case KToken:
		w.RawStr(`{"node":"KToken","token":`)
		w.Str(t.name)
	case KVariable:
		w.RawStr(`{"node":"KVariable","name":`)
		w.Str(t.name)
	case KApply:
		w.RawStr(`{"node":"KApply","label":`)
		writeNamed(w, "KLabel", t.name, t.params)
		w.RawStr(`,"args":`)
		e.terms(w, t.args)
		w.RawStr(`,"arity":`)
		w.Int(len(t.args))
		w.RawStr(`,"variable":false`)
	case KSequence:
		w.RawStr(`{"node":"KSequence","items":`)
		e.terms(w, t.args)
		w.RawStr(`,"arity":`)
		w.Int(len(t.args))
	case KRewrite:
		e.pair(w, `{"node":"KRewrite","lhs":`, `,"rhs":`, t)
	case KAs:
		e.pair(w, `{"node":"KAs","pattern":`, `,"alias":`, t)
	}
	if t.sort != "" {
		w.RawStr(`,"sort":`)
		writeNamed(w, "KSort", t.sort.Name(), t.sort.Params())
	}
	w.ObjEnd()
}

func (e *Encoder) pair(w *jx.Writer, first, second string, t *Term) {
	w.RawStr(first)
	e.Term(w, t.args[0])
	w.RawStr(second)
	e.Term(w, t.args[1])
}

func writeNamed(w *jx.Writer, node, name string, params []Sort) {
	w.RawStr(`{"node":"`)
	w.RawStr(node)
	w.RawStr(`","name":`)
	w.Str(name)
	w.RawStr(`,"params":[`)
	for i, param := range params {
		if i > 0 {
			w.Comma()
		}
		writeNamed(w, "KSort", param.Name(), param.Params())
	}
	w.RawStr(`]}`)
}

func (e *Encoder) terms(w *jx.Writer, terms []*Term) {
	w.ArrStart()
	for i, t := range terms {
		if i > 0 {
			w.Comma()
		}
		e.Term(w, t)
	}
	w.ArrEnd()
}

// CTerm writes a symbolic state.
func (e *Encoder) CTerm(w *jx.Writer, c CTerm) {
	w.RawStr(`{"config":`)
	e.Term(w, c.Config)
	w.RawStr(`,"constraints":`)
	e.terms(w, c.Constraints)
	w.ObjEnd()
}

// CSubst writes a substitution with constraints.
func (e *Encoder) CSubst(w *jx.Writer, s CSubst) {
	w.RawStr(`{"subst":{`)
	for i, name := range s.Subst.Names() {
		if i > 0 {
			w.Comma()
		}
		w.FieldStart(name)
		e.Term(w, s.Subst[name])
	}
	w.RawStr(`},"constraints":`)
	e.terms(w, s.Constraints)
	w.ObjEnd()
}
