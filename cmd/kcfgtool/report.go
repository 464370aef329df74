package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

// report is what a command did with one proof.
type report struct {
	Path         string            `json:"path"`
	ID           string            `json:"id,omitempty"`
	Status       proof.Status      `json:"status,omitempty"`
	Before       *kcfg.Size        `json:"before,omitempty"`
	After        *kcfg.Size        `json:"after,omitempty"`
	Verification *verify.Result    `json:"verification,omitempty"`
	Apart        []transform.Apart `json:"apart,omitempty"`
	Warnings     []string          `json:"warnings,omitempty"`
	AssumedTotal []string          `json:"assumed_total,omitempty"`
	SolverFailed bool              `json:"solver_failed,omitempty"`
	Output       string            `json:"output,omitempty"`
	Written      bool              `json:"written,omitempty"`
	Error        string            `json:"error,omitempty"`
	Code         exitCode          `json:"exit_code"`

	err error
}

func sizeOf(p *proof.Proof) *kcfg.Size {
	if p.Graph == nil {
		return nil
	}
	size := p.Graph.Size()
	return &size
}

// finish settles the report's exit code, given how its job ended.
func (r *report) finish(err error) {
	if err != nil && !errors.As(err, new(*proof.FileError)) && !isSetupError(err) {
		err = fmt.Errorf("%s: %w", r.Path, err)
	}
	if r.err, r.Code = err, exitCodeOf(err); err != nil {
		r.Error = withAdvice(err)
	}
	var unproved *transform.UnprovedError
	if errors.As(err, &unproved) {
		r.Verification, r.Error = unproved.Result, r.Path+": the result could not be proved, so nothing was written"
		r.err, r.Code = errors.New(r.Error), exitUndecided
	}
	if r.Verification == nil {
		return
	}
	r.SolverFailed = r.SolverFailed || r.Verification.SolverFailed
	switch {
	case r.Verification.Verdict == smt.Refuted:
		r.Code = r.Code.worse(exitFault)
	case r.Verification.Verdict != smt.Proved || r.SolverFailed:
		r.Code = r.Code.worse(exitUndecided)
	}
}

func (r *report) hasNotPassed() bool { return r.Status != "" && r.Status != proof.Passed }

// total sums the reports of a folder.
type total struct {
	Proofs      int        `json:"proofs"`
	Proved      int        `json:"proved"`
	Refuted     int        `json:"refuted"`
	Undecided   int        `json:"undecided"`
	Errors      int        `json:"errors"`
	Obligations int        `json:"obligations"`
	Before      *kcfg.Size `json:"before,omitempty"`
	After       *kcfg.Size `json:"after,omitempty"`
}

func (t *total) add(r *report) {
	t.Proofs++
	switch r.Code {
	case exitOK:
		t.Proved++
	case exitFault:
		t.Refuted++
	case exitUndecided:
		t.Undecided++
	default:
		t.Errors++
	}
	if r.Verification != nil {
		t.Obligations += r.Verification.Obligations
	}
	if r.err == nil && r.Before != nil && r.After != nil {
		t.Before, t.After = plus(t.Before, r.Before), plus(t.After, r.After)
	}
}

func plus(a, b *kcfg.Size) *kcfg.Size {
	if a == nil {
		return b
	}
	return &kcfg.Size{
		Nodes: a.Nodes + b.Nodes, Rules: a.Rules + b.Rules, MergedEdges: a.MergedEdges + b.MergedEdges,
		Splits: a.Splits + b.Splits, Covers: a.Covers + b.Covers, Branches: a.Branches + b.Branches,
	}
}

// reporter prints reports as they come, or keeps them for one JSON value.
type reporter struct {
	Definition string    `json:"definition,omitempty"`
	Proofs     []*report `json:"proofs"`
	Total      total     `json:"total"`

	cmd              *cobra.Command
	asJSON, isFolder bool
	code             exitCode
	writeErr         error
}

func (out *reporter) add(r *report) {
	if errors.Is(r.err, context.Canceled) {
		return
	}
	repeated := isSetupError(r.err) && slices.ContainsFunc(out.Proofs, func(earlier *report) bool { return earlier.Error == r.Error })
	if len(out.Proofs) == 0 && out.Definition != "" && !out.cmd.Flags().Changed("definition") {
		out.print("definition: " + out.Definition)
	}
	out.Proofs, out.code = append(out.Proofs, r), out.code.worse(r.Code)
	out.Total.add(r)
	if r.Verification != nil {
		out.print(r.lines()...)
	}
	if !repeated {
		printError(out.cmd.ErrOrStderr(), r.err)
	}
}

func (out *reporter) print(lines ...string) {
	if !out.asJSON && out.writeErr == nil {
		_, out.writeErr = fmt.Fprintln(out.cmd.OutOrStdout(), strings.Join(printable(lines), "\n"))
	}
}

func (out *reporter) finish() error {
	if out.asJSON {
		return printJSON(out.cmd, out)
	}
	if out.isFolder {
		out.print(out.Total.lines(out.cmd.Name() == "check")...)
	}
	if out.cmd.Name() == "check" && out.code == exitOK && slices.ContainsFunc(out.Proofs, (*report).hasNotPassed) {
		out.print("a proof without faults may still be FAILED or PENDING, as here: `kcfgtool gate` judges that")
	}
	return out.writeErr
}
