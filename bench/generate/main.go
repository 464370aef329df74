// Generate writes a synthetic proof into a folder.
//
//	generate FOLDER demo
//	generate FOLDER (chain | tree | real-sized-tree | subproofs | map | constraints | ladder | new-variables) SIZE
package main

import (
	"log"
	"os"
	"strconv"

	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/proof"
)

func main() {
	generators := map[string]func(int) *proof.Proof{
		"demo":  func(int) *proof.Proof { return synth.Demo() },
		"chain": synth.Chain, "tree": synth.Tree, "real-sized-tree": synth.RealSizedTree,
		"subproofs": synth.Subproofs, "map": synth.Map, "constraints": synth.Constraints,
		"ladder": synth.Ladder, "new-variables": synth.LadderOfNewVariables,
	}
	args := append(os.Args[1:], "", "", "")
	generate := generators[args[1]]
	size, _ := strconv.Atoi(args[2])
	if generate == nil || size < 1 && args[1] != "demo" {
		log.Fatal("usage: generate FOLDER (demo | chain NODES | tree LEAVES | real-sized-tree LEAVES | subproofs PROOFS | map ENTRIES | constraints VARIABLES | ladder RUNGS | new-variables RUNGS)")
	}
	if err := generate(size).Save(args[0], proof.SaveOptions{Force: true}); err != nil {
		log.Fatal(err)
	}
}
