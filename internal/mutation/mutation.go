// Package mutation breaks the transformations in one place at a time, to show that verify
// refuses their results by itself.
//
// The product has no hooks. `make test-mutation` compiles a copy of its packages, through
// go's -overlay flag, in which each condition, statement and sum calls a function here.
package mutation

// Mutants says where each mutant is and what it does. Only the overlay fills it.
var Mutants []string

// None is the value of Active that breaks nothing.
const None = -1

// The state of the run in progress. There is one at a time.
var (
	// Active is the mutant that is in effect.
	Active = None
	// Reached holds the mutants that would have made a difference.
	Reached = map[int]bool{}
	// Budget counts down the calls here, and ends a loop that a mutant has made endless.
	Budget int
)

func is(mutant int) bool {
	if Budget--; Budget < 0 {
		panic("the mutant does not end")
	}
	Reached[mutant] = true
	return Active == mutant
}

// Test stands around a condition. One mutant makes it always true, and the next always false.
func Test(mutant int, holds bool) bool {
	if holds {
		return !is(mutant + 1)
	}
	return is(mutant)
}

// Keep stands before a statement, which its mutant skips.
func Keep(mutant int) bool { return !is(mutant) }

// Part stands around an operand of a sum or a concatenation, which its mutant leaves out.
func Part[T any](mutant int, part T) (kept T) {
	if is(mutant) {
		return kept
	}
	return part
}
