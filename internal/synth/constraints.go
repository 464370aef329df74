package synth

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// Constraints returns two branches below a node that bounds each of n variables.
func Constraints(n int) *proof.Proof {
	var constraints []*term.Term
	for i := range n {
		constraints = append(constraints, sketch.Predicates(fmt.Sprintf("%d < V_%[1]d", i))...)
	}
	e := newEVM(withArguments(sketch.Term(smallConfig)), constraints, openCells)
	below, above := e.branch(e.step(e.init, 1, pc(1)), "ARG_0 < 0", "0 <= ARG_0")
	e.halt(below, 1, "EVMC_SUCCESS", cells("output: 1")...)
	e.halt(above, 1, "EVMC_SUCCESS", cells("output: 2")...)
	return e.proof(fmt.Sprint("constraints-", n))
}
