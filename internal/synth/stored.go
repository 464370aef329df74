package synth

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// Subproofs returns the top of a chain of n small proofs, each resting on the next.
func Subproofs(n int) *proof.Proof {
	var below []*proof.Proof
	for i := 1; i <= n; i++ {
		p := Tree(2)
		p.ID, p.Subproofs = fmt.Sprint("subproofs-", i), below
		below = []*proof.Proof{p}
	}
	return below[0]
}

// Map returns two branches that each write one entry of a map. The map nests a
// level for each of its entries, as K writes it.
func Map(entries int) *proof.Proof {
	storage := func(last int) *term.Term {
		parts := make([]*term.Term, entries)
		for i := range parts {
			parts[i] = term.Apply("_|->_", term.Int(i), term.Int(0))
		}
		parts[entries-1] = term.Apply("_|->_", term.Int(entries-1), term.Int(last))
		kMap, _ := term.StandardCollection("_Map_")
		return term.Apply("<storage>", kMap.Join(parts))
	}
	e := newEVM(withArguments(sketch.WithCells(sketch.Term(smallConfig), storage(0))), nil, openCells+", storage: STORAGE_FINAL.Map")
	below, above := e.branch(e.init, "ARG_0 < 0", "0 <= ARG_0")
	e.halt(below, 1, "EVMC_SUCCESS", storage(1))
	e.halt(above, 1, "EVMC_SUCCESS", storage(2))
	return e.proof(fmt.Sprint("map-", entries))
}
