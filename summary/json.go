package summary

import (
	"io"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/kcfgtool/kcfgtool/term"
)

// WriteJSON writes the module as pyk's KFlatModule.from_dict reads it. Each rule has
// its whole configuration, which pyk needs to make Kore of it.
func (m *Module) WriteJSON(w io.Writer) error {
	var out jx.Writer
	var terms term.Encoder
	out.RawStr(`{"node":"KFlatModule","name":`)
	out.Str(m.Name)
	out.RawStr(`,"att":{"node":"KAtt","att":{}},"imports":[`)
	for i, name := range m.Imports {
		if i > 0 {
			out.Comma()
		}
		out.RawStr(`{"node":"KImport","isPublic":true,"name":`)
		out.Str(name)
		out.ObjEnd()
	}
	out.RawStr(`],"localSentences":[`)
	for i, rule := range m.Rules {
		if i > 0 {
			out.Comma()
		}
		out.RawStr(`{"node":"KRule","body":`)
		terms.Term(&out, rule.Body)
		out.RawStr(`,"requires":`)
		terms.Term(&out, conjunction(rule.Requires))
		out.RawStr(`,"ensures":`)
		terms.Term(&out, conjunction(rule.Ensures))
		out.RawStr(`,"att":{"node":"KAtt","att":{"priority":"` + strconv.Itoa(m.Priority) + `","label":"` + rule.Label() + `"}}}`)
		if _, err := w.Write(out.Buf); err != nil {
			return err
		}
		out.Reset()
	}
	out.RawStr("]}\n")
	_, err := w.Write(out.Buf)
	return err
}

// conjunction is balanced, so that Python's JSON reader can take a long one.
func conjunction(conjuncts []*term.Term) *term.Term {
	switch len(conjuncts) {
	case 0:
		return term.True
	case 1:
		return conjuncts[0]
	}
	half := len(conjuncts) / 2
	return term.Apply("_andBool_", conjunction(conjuncts[:half]), conjunction(conjuncts[half:]))
}
