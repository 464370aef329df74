package view

import (
	"cmp"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

const (
	// deepestIndent keeps the output of a deeply branching graph linear in its size.
	deepestIndent = 32
	// mostBindings is the largest substitution of a cover that is listed.
	mostBindings = 6
)

// tree draws a graph in the shape that pyk does:
//
//	┌─ 1 (root, split, init)
//	┃
//	┣━━┓ constraint: X <=Int 5
//	┃  │
//	┃  └─ 2 (leaf, pending)
//	┃
//	┗━━┓ constraint: X >Int 5
type tree struct {
	*describer
	out *lineWriter
	// onPath has an entry for each node drawn, which is true above the current one.
	onPath    map[kcfg.NodeID]bool
	postponed []kcfg.NodeID
}

func (d *describer) writeTree(out *lineWriter) {
	t := tree{describer: d, out: out, onPath: map[kcfg.NodeID]bool{}}
	for _, id := range d.startingPoints() {
		for t.postponed = []kcfg.NodeID{id}; len(t.postponed) > 0; t.postponed = t.postponed[1:] {
			if _, drawn := t.onPath[t.postponed[0]]; !drawn {
				out.line("")
				t.chain("", 0, t.postponed[0], nil)
			}
		}
	}
}

// chain draws a node and what follows it. The parent's state is nil at the top.
func (t *tree) chain(indent string, level int, id kcfg.NodeID, parent *term.CTerm) {
	var path []kcfg.NodeID
	defer func() {
		for _, id := range path {
			t.onPath[id] = false
		}
	}()
	for t.out.err == nil {
		state, continues := t.node(indent, level, id, parent)
		if !continues {
			return
		}
		t.onPath[id], path = true, append(path, id)
		arrows := t.arrows(id)
		if len(arrows) > 1 {
			t.branches(indent, level, arrows, state)
			return
		}
		t.step(indent, id, arrows[0])
		id, parent = arrows[0].Target, &state
	}
}

// node draws one node, and reports whether its successor is to be drawn below it.
func (t *tree) node(indent string, level int, id kcfg.NodeID, parent *term.CTerm) (term.CTerm, bool) {
	state, err := t.State(id)
	if err != nil {
		t.out.err = err
		return state, false
	}
	above, drawn := t.onPath[id]
	isLeaf, ending := t.graph.Successor(id) == nil, ""
	switch {
	case isLeaf:
		t.onPath[id] = false
	case above:
		ending = "(looped back)"
	case drawn:
		ending = "(continues as previously)"
	case level > deepestIndent:
		ending, t.postponed = "(continues below)", append(t.postponed, id)
	}
	continues := !isLeaf && ending == ""
	elbow, margin := "├─ ", "│   "
	switch {
	case parent == nil:
		elbow = "┌─ "
	case !continues:
		elbow, margin = "└─ ", "    "
	}
	t.out.line(indent, elbow, t.heading(id))
	for _, line := range t.stateLines(state, parent) {
		t.out.line(indent, margin, line)
	}
	if ending != "" {
		t.out.line(indent, "   ", ending)
	}
	return state, continues
}

func (t *tree) step(indent string, source kcfg.NodeID, a arrow) {
	t.out.line(indent, "│")
	if a.Kind == coverArrow {
		for _, line := range t.narrowingLines(a) {
			t.out.line(indent, "┊  ", line)
		}
		return
	}
	if a.Kind == edgeArrow {
		t.out.line(indent, "│  (", a.steps(), ") ", a.Cases[0].Rule)
		return
	}
	t.out.line(indent, "│  (", a.steps(), ")")
	if err := t.tabulate(&a, source); err != nil {
		t.out.err = cmp.Or(t.out.err, err)
		return
	}
	for _, line := range a.caseLines() {
		t.out.line(indent, "│    ", line)
	}
}

func (t *tree) branches(indent string, level int, arrows []arrow, state term.CTerm) {
	t.out.line(indent, "┃")
	if arrows[0].Kind == splitArrow {
		t.out.line(indent, "┃ (branch)")
	} else {
		t.out.line(indent, "┃ (1 step)")
	}
	for i, a := range arrows {
		fork, inner := "┣━━┓ ", indent+"┃  "
		if i == len(arrows)-1 {
			fork, inner = "┗━━┓ ", indent+"   "
		}
		var lines []string
		if a.Kind == splitArrow {
			lines = t.narrowingLines(a)
		} else {
			lines = []string{a.Cases[0].Rule}
		}
		t.out.line(indent, fork, lines[0])
		for _, line := range lines[1:] {
			t.out.line(inner, "┃ ", line)
		}
		t.out.line(inner, "│")
		t.chain(inner, level+1, a.Target, &state)
		if i < len(arrows)-1 {
			t.out.line(inner)
		}
	}
}

func (t *tree) narrowingLines(a arrow) []string {
	lines := titled("constraint: ", a.Constraints)
	if lines == nil {
		lines = []string{"constraint: true"}
	}
	if a.Kind == coverArrow && len(a.Subst) > mostBindings && !t.Full {
		return append(lines, "subst: "+plural(len(a.Subst), "variable"))
	}
	return append(lines, titled("subst: ", a.assignments())...)
}

func titled(title string, items []string) []string {
	var lines []string
	for _, item := range items {
		lines, title = append(lines, title+item), strings.Repeat(" ", len(title))
	}
	return lines
}
