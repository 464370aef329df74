package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/internal/staging"
	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/verify"
)

// proverFlags are the flags of every command that proves something.
type proverFlags struct {
	*inputFlags
	solver  smt.Options
	emitSMT string
	asJSON  *bool
}

func addProverFlags(cmd *cobra.Command) *proverFlags {
	flags := &proverFlags{inputFlags: addInputFlags(cmd), asJSON: addJSONFlag(cmd)}
	addSolverFlags(cmd, &flags.solver)
	cmd.Flags().StringVar(&flags.emitSMT, "emit-smt", "", "write each obligation as an SMT-LIB file in `DIR`")
	return flags
}

func addSolverFlags(cmd *cobra.Command, options *smt.Options) {
	cmd.Flags().StringVar(&options.Path, "z3", "z3", "the Z3 `PROGRAM`")
	cmd.Flags().DurationVar(&options.Timeout, "timeout", smt.DefaultTimeout, "how long one query to Z3 may take")
}

// prover is what the proofs of one run share.
type prover struct {
	*proverFlags
	selection
	solver         *smt.Solver
	definitionFile string
	definition     func() (*kdef.Definition, error)
}

// start selects proofs, and gets the definition and Z3 ready while they are read.
func (f *proverFlags) start(path string, resolve func(path string) (selection, error)) (*prover, error) {
	if f.solver.Timeout <= 0 {
		return nil, usageError(f.cmd, errors.New("--timeout must be positive"))
	}
	selected, err := resolve(path)
	if err != nil {
		return nil, err
	}
	pr := &prover{proverFlags: f, selection: selected, solver: smt.NewSolver(f.solver), definitionFile: f.definitionPath(path)}
	pr.definition = sync.OnceValues(func() (*kdef.Definition, error) { return f.loadDefinition(path) })
	go pr.definition() //nolint:errcheck // options returns the error
	go pr.solver.Warm()
	return pr, nil
}

// options returns the options for one proof, or for one pair.
func (pr *prover) options(paths ...string) (verify.Options, error) {
	definition, err := pr.definition()
	if err != nil {
		return verify.Options{}, setupError{err}
	}
	options := verify.Options{Solver: pr.solver, Definition: definition, EmitSMT: pr.emitSMT}
	if pr.emitSMT == "" {
		return options, nil
	}
	if pr.isFolder {
		options.EmitSMT = filepath.Join(pr.emitSMT, filepath.Base(paths[0]))
	}
	for _, path := range paths {
		if staging.Within(options.EmitSMT, path) {
			return options, fmt.Errorf("%s: %w", options.EmitSMT, proof.ErrIsInput)
		}
	}
	return options, nil
}

// setupError is the fault of no proof, and would be the same for all.
type setupError struct{ error }

func (e setupError) Unwrap() error { return e.error }

func isSetupError(err error) bool {
	return errors.As(err, new(setupError)) || errors.Is(err, smt.ErrNotFound)
}

// run does a job for each selected proof, reports, and returns how the command ends.
func (pr *prover) run(job func(path string, r *report) error) error {
	defer pr.solver.Close()
	out := &reporter{cmd: pr.cmd, asJSON: *pr.asJSON, isFolder: pr.isFolder, Definition: pr.definitionFile}
	interrupt := forEach(pr.cmd, pr.paths, func(path string) *report {
		r := &report{Path: path}
		r.finish(job(path, r))
		return r
	}, out.add)
	return cmp.Or(out.finish(), interrupt, out.code.asError())
}
