package sketch

import (
	"fmt"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// Shape returns a graph's arrows on one line, such as "1 splits 3 4; 3 -5-> 5; 4 =5,7=> 6; 5 covered by 2".
func Shape(g *kcfg.Graph) string {
	var arrows []string
	for _, id := range g.IDs() {
		var arrow string
		switch s := g.Successor(id).(type) {
		case nil:
			continue
		case *kcfg.Split:
			arrow = "splits"
		case *kcfg.NDBranch:
			arrow = "chooses"
		case *kcfg.Cover:
			arrow = "covered by"
		case *kcfg.Edge:
			var depths []string
			for _, c := range s.Cases {
				depths = append(depths, fmt.Sprint(c.Depth))
			}
			if arrow = "-" + depths[0] + "->"; s.IsMerged() {
				arrow = "=" + strings.Join(depths, ",") + "=>"
			}
		}
		arrows = append(arrows, fmt.Sprintf("%d %s %s", id, arrow, strings.Trim(fmt.Sprint(g.Targets(id)), "[]")))
	}
	return strings.Join(arrows, "; ")
}

// Texts returns the terms in K syntax.
func Texts(terms []*term.Term) []string {
	var texts []string
	for _, t := range terms {
		texts = append(texts, t.String())
	}
	return texts
}

// Cell returns what a node's first cell of that name holds, in K syntax.
func Cell(node *kcfg.Node, name string) string {
	return node.Cells("<" + name + ">")[0].Args()[0].String()
}
