package view

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

const mostArrowLines = 12

var dotFills = []struct{ mark, color string }{
	{"failing", "#fbdcdc"}, {"pending", "#fdf0c8"}, {"target", "#d9f2e0"}, {"vacuous", "#e8e8e8"}, {"init", "#dde9fb"},
}

var dotArrowStyles = map[string]string{
	mergedArrow:   `, color="#7a3fd1", penwidth=2.5`,
	splitArrow:    `, color="#1f6fd0"`,
	coverArrow:    `, color="#2b8a4b", style=dashed`,
	ndbranchArrow: `, color="#b4610e"`,
}

// DOT writes a proof for Graphviz. A node's name is its id, and an arrow's class
// is edge, merged, split, cover or ndbranch.
func DOT(w io.Writer, p *proof.Proof, options Options) error {
	d, err := newDescriber(p, options)
	if err != nil {
		return err
	}
	out := newLineWriter(w)
	out.line("digraph kcfg {")
	out.line("  graph [labelloc=t, label=", d.dotLabel([]string{term.Printable(p.ID)}), "]")
	out.line(`  node [shape=box, style="rounded,filled", fillcolor=white, fontname=monospace, fontsize=10]`)
	out.line("  edge [fontname=monospace, fontsize=9]")
	for _, id := range d.graph.IDs() {
		if state := readOr(out, d.State, id); out.err == nil {
			d.writeDOTNode(out, id, state)
		}
	}
	out.line("}")
	return out.finish()
}

func (d *describer) writeDOTNode(out *lineWriter, id kcfg.NodeID, state term.CTerm) {
	fill, marks := "", d.marks(id)
	for _, f := range dotFills {
		if fill == "" && slices.Contains(marks, f.mark) {
			fill = `, fillcolor="` + f.color + `"`
		}
	}
	var parent *term.CTerm
	if sources := d.sources[id]; len(sources) == 1 && d.isIdle(state) {
		state := readOr(out, d.State, sources[0])
		if parent = &state; out.err != nil {
			return
		}
	}
	lines := append([]string{d.heading(id)}, d.stateLines(state, parent)...)
	out.line(fmt.Sprintf("  %d [label=%s%s]", id, d.dotLabel(lines), fill))
	for _, a := range d.arrows(id) {
		lines := a.label()
		if a.Kind == mergedArrow {
			for _, c := range a.Cases {
				lines = append(lines, c.String())
			}
		}
		label := d.dotLabel(d.firstOf(lines, mostArrowLines))
		out.line(fmt.Sprintf("  %d -> %d [class=%q, label=%s%s]", id, a.Target, a.Kind, label, dotArrowStyles[a.Kind]))
	}
}

// Graphviz reads backslash sequences and HTML entities in a label.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// dotLabel wraps long lines: Graphviz refuses a long string, and a wide node.
func (d *describer) dotLabel(lines []string) string {
	var pieces []string
	for _, line := range lines {
		if !d.Full {
			line = cut(line, 2*briefValue)
		}
		for piece := range slices.Chunk([]rune(line), briefValue+20) {
			pieces = append(pieces, dotEscaper.Replace(string(piece))+`\l`)
		}
	}
	return `"` + strings.Join(pieces, `" + "`) + `"`
}
