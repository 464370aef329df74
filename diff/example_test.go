package diff_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/kcfgtool/kcfgtool/diff"
	"github.com/kcfgtool/kcfgtool/internal/sketch"
)

func Example() {
	old := sketch.Proof(`
		1 {x: X, y: 0}
		1 splits 2 if X < 0
		1 splits 3 if X >= 0
		2 -5-> 4 {y: 1} is terminal
		3 -7-> 5 {y: X} is terminal`)
	renewed := sketch.Proof(`
		1 {x: N, y: 0}
		1 splits 2 if N >= 0
		1 splits 3 if N < 0
		2 -7-> 4 {y: N} is terminal
		3 -6-> 5 {y: 9} is terminal`)
	old.ID, renewed.ID = "abs:0", "abs:1"

	changes, err := diff.Proofs(context.Background(), old, renewed, diff.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(changes.Lines(), "\n"))
	// Output:
	// abs:0 => abs:1
	//   changed: where N <Int 0
	//     node 4 => 5, terminal, depth 5 => 6
	//     y: 1 => 9
	//   unchanged branches: 1
}
