package gate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/parallel"
	"github.com/kcfgtool/kcfgtool/proof"
)

// Options configure Run. The zero value allows nothing.
type Options struct {
	// Allow lists exceptions: a state ("bounded"), the name of a test ("test_loop"),
	// or both ("bounded=test_loop"). A name is a proof.Pattern that must match whole
	// words. What is allowed in a subproof is allowed in the proofs that rest on it.
	Allow []string
}

// Result says whether the proofs may ship.
type Result struct {
	Passed bool      `json:"passed"`
	Proofs []Verdict `json:"proofs"`
	// Unused lists the exceptions that no proof needed.
	Unused []string `json:"unused,omitempty"`
}

// Verdict is the judgement on one proof. It has passed if all its reasons are allowed.
type Verdict struct {
	ID      string   `json:"id"`
	Path    string   `json:"path"`
	Passed  bool     `json:"passed"`
	Reasons []Reason `json:"reasons,omitempty"`
	// ExecutionTime is the prover's, in seconds.
	ExecutionTime float64 `json:"execution_time"`
}

// Run judges the latest version of each selected proof. A proof that cannot be
// read has not passed, and is no error.
func Run(ctx context.Context, proofs *proof.Selection, options Options) (*Result, error) {
	exceptions := make([]*exception, len(options.Allow))
	for i, text := range options.Allow {
		var err error
		if exceptions[i], err = parseException(text); err != nil {
			return nil, err
		}
	}
	j := newJudge(exceptions)
	verdicts, err := parallel.Map(ctx, proofs.Current(), func(path string) Verdict {
		v := Verdict{ID: filepath.Base(path), Path: path}
		if p, err := proofs.Open(path); err != nil {
			v.Reasons = j.allow(v.ID, []Reason{reasonFor(err)})
		} else {
			v.ID, v.Reasons, v.ExecutionTime = p.ID, j.reasons(p), p.ExecutionTime()
		}
		v.Passed = !slices.ContainsFunc(v.Reasons, func(r Reason) bool { return !r.Allowed })
		return v
	})
	if err != nil {
		return nil, err
	}
	result := &Result{Proofs: verdicts, Passed: len(verdicts) > 0 && !slices.ContainsFunc(verdicts, func(v Verdict) bool { return !v.Passed })}
	for _, e := range exceptions {
		if !e.used.Load() {
			result.Unused = append(result.Unused, e.text)
		}
	}
	return result, nil
}

// Lines puts the result into words. It names only the proofs that have reasons against them.
func (r *Result) Lines() []string {
	var lines []string
	var rejected, allowed int
	for _, v := range r.Proofs {
		heading := "rejected: "
		switch {
		case !v.Passed:
			rejected++
		case v.Reasons != nil:
			heading, allowed = "allowed: ", allowed+1
		default:
			continue
		}
		lines = append(lines, heading+v.ID)
		for _, reason := range v.Reasons {
			lines = append(lines, "  "+reason.String())
		}
	}
	for _, exception := range r.Unused {
		lines = append(lines, "an exception that is not needed: "+exception)
	}
	total := fmt.Sprintf("passed: %d of %d", len(r.Proofs)-rejected, len(r.Proofs))
	if allowed > 0 {
		total += fmt.Sprintf(", %d of them by an exception", allowed)
	}
	return append(lines, total)
}
