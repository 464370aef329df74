package summary

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/kcfgtool/kcfgtool/term"
)

// WriteK writes the module as K source.
func (m *Module) WriteK(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	printer := term.Printer{Syntax: m.definition, Source: true}
	fmt.Fprintf(out, "module %s\n", m.Name)
	for _, name := range m.Imports {
		fmt.Fprintf(out, "  imports %s\n", name)
	}
	for _, rule := range m.Rules {
		fmt.Fprintf(out, "\n  rule [%s]:\n", rule.Label())
		// The compiler adds the outermost cell itself.
		cells := []*term.Term{rule.Body}
		if rule.Body.IsCell() && rule.Body.Name() == "<generatedTop>" {
			cells = rule.Body.Args()
		}
		for _, cell := range cells {
			for line := range printer.Lines(cell) {
				for _, text := range []string{"    ", line, "\n"} {
					_, _ = out.WriteString(text) // Flush reports the error
				}
			}
		}
		writeClause(out, &printer, "requires", rule.Requires)
		writeClause(out, &printer, "ensures", rule.Ensures)
		fmt.Fprintf(out, "    [priority(%d)]\n", m.Priority)
	}
	fmt.Fprintln(out, "endmodule")
	return out.Flush()
}

func writeClause(out io.Writer, printer *term.Printer, keyword string, conjuncts []*term.Term) {
	for _, conjunct := range conjuncts {
		fmt.Fprintf(out, "    %8s %s\n", keyword, printer.Conjunct(conjunct))
		keyword = "andBool"
	}
}

// WriteJSON writes the module as pyk's KFlatModule.from_dict reads it.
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
