package pushdown_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
)

// Load, transform, verify and save.
func Example() {
	out, _ := os.MkdirTemp("", "proofs")
	defer os.RemoveAll(out)

	p, err := proof.Load("../testdata/kcfg/demo")
	if err != nil {
		log.Fatal(err)
	}
	result, err := pushdown.Run(context.Background(), p, pushdown.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := result.Proof.Save(out, proof.SaveOptions{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Before.Rules, "rules become", result.After.Rules, "-", result.Verification.Verdict)
	// Output: 30 rules become 6 - proved
}

// A heuristic is a plain function. This one merges branches that end at the same <pc>.
func ExampleOptions() {
	p, err := proof.Load("../testdata/kcfg/demo")
	if err != nil {
		log.Fatal(err)
	}
	result, err := pushdown.Run(context.Background(), p, pushdown.Options{
		Mergeable: func(a, b term.CTerm) bool { return a.Cells("<pc>")[0] == b.Cells("<pc>")[0] },
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.After.Rules, "rules")
	// Output: 6 rules
}
