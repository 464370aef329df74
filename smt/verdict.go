package smt

import (
	"fmt"
	"slices"
)

// Verdict is the answer to a claim. The zero value is Undecided.
type Verdict uint8

// The three answers.
const (
	Undecided Verdict = iota
	Proved
	Refuted
)

var verdictNames = []string{Undecided: "undecided", Proved: "proved", Refuted: "refuted"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText writes the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not a verdict", text)
	}
	*v = Verdict(i)
	return nil
}

// And returns the verdict on two claims together.
func (v Verdict) And(other Verdict) Verdict {
	if v == Proved || other == Refuted {
		return other
	}
	return v
}
