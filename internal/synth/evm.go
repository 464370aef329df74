// Package synth generates proofs: the demo, and large ones for benchmarks.
package synth

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// evm builds a proof in the shape of Kontrol's function summaries.
type evm struct {
	*kcfg.Graph
	init, target kcfg.NodeID
	random       *rand.Rand
}

var opcodes = []string{"push", "dup", "swap", "pop", "sload", "mstore", "lt", "iszero", "jumpi", "jumpdest"}

// newEVM starts a proof from a configuration. The target has a variable in each of the open cells.
func newEVM(config *term.Term, constraints []*term.Term, open string) *evm {
	e := &evm{Graph: kcfg.New(), random: rand.New(rand.NewPCG(1, 1))}
	e.init = e.Add(term.CTerm{Config: config, Constraints: constraints})
	e.target = e.Add(term.CTerm{Config: sketch.WithCells(config, cells("k: seq(halt, CONTINUATION.K), "+open)...)})
	e.Mark(e.target, kcfg.Attrs{Terminal: true})
	return e
}

func cells(text string) []*term.Term { return sketch.Term("changed{" + text + "}").Args() }

func (e *evm) bytes(n int) *term.Term {
	var text strings.Builder
	for range n {
		fmt.Fprintf(&text, `\x%02x`, e.random.IntN(256))
	}
	return term.Token(`b"`+text.String()+`"`, "Bytes")
}

// step adds an edge that changes some cells.
func (e *evm) step(from kcfg.NodeID, depth int, changed ...*term.Term) kcfg.NodeID {
	state := e.Node(from).CTerm
	state.Config = sketch.WithCells(state.Config, changed...)
	rules := make([]string, depth)
	for i := range rules {
		rules[i] = "EVM." + opcodes[e.random.IntN(len(opcodes))]
	}
	to := e.Add(state)
	e.Link(from, kcfg.NewEdge(to, depth, rules...))
	return to
}

// branch splits a node on two conditions.
func (e *evm) branch(from kcfg.NodeID, yes, no string) (kcfg.NodeID, kcfg.NodeID) {
	split := &kcfg.Split{}
	for _, condition := range []string{yes, no} {
		csubst := term.CSubst{Constraints: sketch.Predicates(condition)}
		split.Branches = append(split.Branches, kcfg.Branch{Target: e.Add(csubst.Apply(e.Node(from).CTerm)), CSubst: csubst})
	}
	e.Link(from, split)
	return split.Branches[0].Target, split.Branches[1].Target
}

// halt ends a path with a status code, covered by the target.
func (e *evm) halt(from kcfg.NodeID, depth int, status string, changed ...*term.Term) {
	end := e.step(from, depth, append(changed, term.Apply("<statusCode>", term.Apply(status+"_NETWORK_EndStatusCode")),
		cells("k: seq(halt, CONTINUATION.K)")[0])...)
	subst, ok := term.Match(e.Node(e.target).Config, e.Node(end).Config)
	if !ok {
		panic("a path changes a cell that the target fixes")
	}
	e.Mark(end, kcfg.Attrs{Terminal: true})
	e.Link(end, &kcfg.Cover{Target: e.target, CSubst: term.CSubst{Subst: subst.Trim()}})
}

func (e *evm) proof(id string) *proof.Proof {
	return &proof.Proof{ID: id, Graph: e.Graph, Init: e.init, Target: e.target}
}
