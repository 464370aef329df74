package synth

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

const (
	smallConfig = "generatedTop{k: seq(execute, CONTINUATION.K), statusCode: none, pc: 0, output: 0}"
	openCells   = "statusCode: STATUSCODE_FINAL.StatusCode, pc: PC_FINAL, output: OUTPUT_FINAL.KItem"
)

func pc(n int) *term.Term { return term.Apply("<pc>", term.Int(n)) }

// Chain returns a straight line of n small nodes.
func Chain(n int) *proof.Proof {
	e := newEVM(sketch.Term(smallConfig), nil, openCells)
	at := e.init
	for i := 3; i < n; i++ {
		at = e.step(at, 1, pc(i))
	}
	e.halt(at, 1, "EVMC_SUCCESS")
	return e.proof(fmt.Sprint("chain-", n))
}

// Tree returns a balanced tree of small nodes, four for each leaf. No two splits
// have the same condition, and every fifth leaf reverts.
func Tree(leaves int) *proof.Proof {
	e := newEVM(withArguments(sketch.Term(smallConfig)), nil, openCells)
	e.tree(e.init, 0, leaves, 0, 1, func(int) []*term.Term { return nil })
	return e.proof(fmt.Sprint("tree-", leaves))
}

// RealSizedTree is Tree with nodes of about 400 kB, as Kontrol's are: long code,
// a hundred cells, thirty constraints, and a memory that grows along each path.
func RealSizedTree(leaves int) *proof.Proof {
	seed := newEVM(sketch.Term(smallConfig), nil, openCells)
	var more, constraints []*term.Term
	for i := range 100 {
		more = append(more, cells(fmt.Sprintf("cell%d: CELL_%[1]d", i))...)
	}
	for i := range 15 {
		constraints = append(constraints, sketch.Predicates(fmt.Sprintf("0 <= ARG_%d, ARG_%[1]d < (2^256)", i))...)
	}
	code := seed.bytes(24_000)
	more = append(more, term.Apply("<program>", code), term.Apply("<jumpDests>", seed.bytes(24_000)),
		term.Apply("<code>", code), term.Apply("<localMem>", seed.bytes(600)))
	e := newEVM(withArguments(sketch.WithCells(sketch.Term(smallConfig), more...)), constraints, openCells+", localMem: LOCALMEM_FINAL.Bytes")
	e.tree(e.init, 0, leaves, 0, 200, func(level int) []*term.Term {
		memory := e.bytes(64)
		for i := range level {
			word := sketch.Term(fmt.Sprintf("buf(32, ARG_%d + %d)", i, e.random.IntN(3)))
			memory = term.Apply("_+Bytes__BYTES-HOOKED_Bytes_Bytes_Bytes", word, memory)
		}
		return []*term.Term{term.Apply("<localMem>", memory)}
	})
	return e.proof(fmt.Sprint("real-sized-tree-", leaves))
}

func withArguments(config *term.Term) *term.Term {
	const mostLevels = 20
	arguments := make([]*term.Term, mostLevels)
	for i := range arguments {
		arguments[i] = term.Var(fmt.Sprint("ARG_", i), term.SortInt)
	}
	return sketch.WithCells(config, term.Apply("<callData>", term.Apply("encode", arguments...)))
}

// tree adds the leaves numbered from first up to, not including, last.
func (e *evm) tree(from kcfg.NodeID, first, last, level, depth int, changes func(level int) []*term.Term) {
	if last-first == 1 {
		status := "EVMC_SUCCESS"
		if first%5 == 4 {
			status = "EVMC_REVERT"
		}
		e.halt(from, depth, status, append(changes(level), cells(fmt.Sprintf("pc: %d, output: ARG_0 + %[1]d", first))...)...)
		return
	}
	middle := (first + last) / 2
	below, above := e.branch(e.step(from, depth, append(changes(level), pc(middle))...),
		fmt.Sprintf("ARG_%d < %d", level, middle), fmt.Sprintf("%d <= ARG_%d", middle, level))
	e.tree(below, first, middle, level+1, depth, changes)
	e.tree(above, middle, last, level+1, depth, changes)
}
