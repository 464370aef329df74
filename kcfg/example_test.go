package kcfg_test

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// A frontend builds a graph in memory.
func Example() {
	state := func(pc int) term.CTerm {
		return term.CTerm{Config: term.Apply("<generatedTop>", term.Apply("<pc>", term.Int(pc)))}
	}
	g := kcfg.New()
	start, end := g.Add(state(0)), g.Add(state(7))
	g.Link(start, kcfg.NewEdge(end, 2, "push", "jump"))
	g.Mark(end, kcfg.Attrs{Terminal: true})
	fmt.Println(g.Validate(), g.Size().Rules)
	// Output: <nil> 1
}
