package verifytest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/verify/verifytest"
)

// printer stands in for a *testing.T.
type printer struct{}

func (printer) Helper()                           {}
func (printer) Context() context.Context          { return context.Background() }
func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func load(name string) *proof.Proof {
	p, err := proof.Load("../../testdata/kcfg/cases/" + name + ".json")
	if err != nil {
		log.Fatal(err)
	}
	return p
}

func ExampleEquivalent() {
	t, before := printer{}, load("lift_basic")
	result, err := minimize.Run(t.Context(), before, minimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verifytest.Equivalent(t, before, result.Proof))

	result.Proof.Circularity = true
	fmt.Println(verifytest.Equivalent(t, before, result.Proof))
	// Output:
	// true
	// the proofs are not proved equivalent:
	// refuted: 13 obligations proved, with 0 solver queries
	// refuted: "circularity" was false and is now true
	// false
}

func ExampleCheck() {
	verifytest.Check(printer{}, load("merge_not_exhaustive"))
	// Output:
	// the proof does not pass the check:
	// faults found: 3 obligations proved, with 6 solver queries
	// refuted: node 1: its split is not exhaustive
	//   obligation: (#Top) #Implies (X <Int 0 #Or X >Int 0)
	//   counterexample: X = 0
}
