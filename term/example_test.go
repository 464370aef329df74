package term_test

import (
	"fmt"

	"github.com/kcfgtool/kcfgtool/term"
)

func Example() {
	x := term.Var("X", term.SortInt)
	positive := term.Holds(term.Apply("_>Int_", x, term.Int(0)))
	fmt.Println(positive)
	fmt.Println(term.Subst{"X": term.Int(5)}.Apply(positive))
	fmt.Println(x == term.Var("X", term.SortInt))
	// Output:
	// X >Int 0
	// 5 >Int 0
	// true
}
