package synth

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// Ladder returns a line of splits that each have one short branch. Its nodes keep the
// conditions above them, as K's do, so its size is quadratic in its rungs.
func Ladder(rungs int) *proof.Proof {
	e := newEVM(sketch.WithCells(sketch.Term(smallConfig), cells("callData: X")...), nil, openCells)
	at := e.init
	for i := range rungs {
		short, long := e.branch(e.step(at, 1, pc(i+1)), fmt.Sprint("X == ", i), fmt.Sprint("X != ", i))
		e.halt(short, 1, "EVMC_SUCCESS", cells(fmt.Sprint("output: X + ", i))...)
		at = long
	}
	e.halt(at, 1, "EVMC_SUCCESS")
	return e.proof(fmt.Sprint("ladder-", rungs))
}

// LadderOfNewVariables returns a ladder in which each rung forgets the last, and splits on a
// variable of its own. The two ends of a rung differ only in numbers, so they merge.
func LadderOfNewVariables(rungs int) *proof.Proof {
	e := newEVM(sketch.WithCells(sketch.Term(smallConfig), cells("callData: V0")...), nil, openCells)
	at := e.init
	for i := range rungs {
		short, long := e.branch(at, fmt.Sprintf("V%d < 0", i), fmt.Sprintf("0 <= V%d", i))
		e.Mark(e.step(short, 1, cells("output: -1")...), kcfg.Attrs{Stuck: true})
		at = e.step(long, 1, cells(fmt.Sprintf("output: %d, callData: V%[1]d", i+1))...)
		e.Put(kcfg.Node{ID: at, CTerm: term.CTerm{Config: e.Node(at).Config}})
	}
	return e.proof(fmt.Sprint("new-variables-", rungs))
}

// Independent returns the 2^n paths through n conditions, each of which decides one cell.
func Independent(n int) *proof.Proof {
	config := sketch.Term(smallConfig)
	for i := range n {
		config = sketch.WithCells(config, cells(fmt.Sprintf("in%d: X%[1]d, out%[1]d: 0", i))...)
	}
	open := openCells
	for i := range n {
		open += fmt.Sprintf(", out%d: OUT%[1]d", i)
	}
	e := newEVM(config, nil, open)
	var decide func(at kcfg.NodeID, i int)
	decide = func(at kcfg.NodeID, i int) {
		if i == n {
			e.halt(at, 1, "EVMC_SUCCESS")
			return
		}
		negative, other := e.branch(at, fmt.Sprintf("X%d < 0", i), fmt.Sprintf("0 <= X%d", i))
		decide(e.step(negative, 1, cells(fmt.Sprintf("out%d: 0 - X%[1]d", i))...), i+1)
		decide(e.step(other, 1, cells(fmt.Sprintf("out%d: X%[1]d", i))...), i+1)
	}
	decide(e.init, 0)
	return e.proof(fmt.Sprint("independent-", n))
}
