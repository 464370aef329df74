// Package verifytest lets a Go test demand that a transformation of a proof is sound.
package verifytest

import (
	"context"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/verify"
)

// T is the part of [testing.TB] that this package uses.
type T interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
}

// Equivalent fails the test unless after is proved to mean the same as before, and
// reports whether it is. An undecided verdict fails too. At most one Options counts.
func Equivalent(t T, before, after *proof.Proof, options ...verify.Options) bool {
	t.Helper()
	result, err := verify.Equivalent(t.Context(), before, after, first(options))
	return passes(t, "the proofs are not proved equivalent", result, err)
}

// Check fails the test if verify.Check finds a fault or is undecided, and reports whether it passed.
func Check(t T, p *proof.Proof, options ...verify.Options) bool {
	t.Helper()
	result, err := verify.Check(t.Context(), p, first(options))
	return passes(t, "the proof does not pass the check", result, err)
}

func first(options []verify.Options) verify.Options {
	if len(options) == 0 {
		return verify.Options{}
	}
	return options[0]
}

func passes(t T, failure string, result *verify.Result, err error) bool {
	t.Helper()
	switch {
	case err != nil:
		t.Errorf("%s: %v", failure, err)
	case result.Verdict != smt.Proved:
		t.Errorf("%s:\n%v", failure, result)
	default:
		return true
	}
	return false
}
