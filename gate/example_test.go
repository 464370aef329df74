package gate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/proof"
)

func Example() {
	proofs, err := proof.Select("../testdata/kcfg/demo", "")
	if err != nil {
		log.Fatal(err)
	}
	result, err := gate.Run(context.Background(), proofs, gate.Options{Allow: []string{"bounded=test_loop"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Passed, result.Unused)
	// Output: true [bounded=test_loop]
}
