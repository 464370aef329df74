package main

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/internal/parallel"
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
	flags.addAssumeTotalFlag()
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
	*proof.Selection
	solver         *smt.Solver
	definitionFile string
	reportOn       func(path string) *report
}

// start selects proofs, and gets the definition and Z3 ready while they are read.
func (f *proverFlags) start(path string, resolve func(path string) (*proof.Selection, error)) (*prover, error) {
	pr, err := f.prepare(path, resolve)
	if err == nil {
		go pr.solver.Warm()
	}
	return pr, err
}

// prepare is start for a run that seldom needs Z3.
func (f *proverFlags) prepare(path string, resolve func(path string) (*proof.Selection, error)) (*prover, error) {
	if f.solver.Timeout <= 0 {
		return nil, usageError(f.cmd, errors.New("--timeout must be positive"))
	}
	selected, err := resolve(path)
	if err != nil {
		return nil, err
	}
	pr := &prover{proverFlags: f, Selection: selected, solver: smt.NewSolver(f.solver), definitionFile: f.definitionPath(path)}
	if err := pr.checkEmitDirs(); err != nil {
		return nil, err
	}
	go f.loadDefinition(path) //nolint:errcheck // options returns the error
	return pr, nil
}

// options returns the options for the proof at a path, once it is loaded.
func (pr *prover) options(path string) (verify.Options, error) {
	definition, err := pr.loadDefinition(path)
	if err != nil && pr.definitionPath(path) == pr.definitionFile {
		err = setupError{err}
	}
	if err != nil {
		return verify.Options{}, err
	}
	options := verify.Options{Solver: pr.solver, Definition: definition, EmitSMT: pr.emitDir(path)}
	if pr.emitSMT != "" && !pr.IsFolder {
		err = pr.Inputs.CheckWriteIn(options.EmitSMT)
	}
	return options, err
}

func (pr *prover) emitDir(path string) string {
	if pr.emitSMT != "" && pr.IsFolder {
		return filepath.Join(pr.emitSMT, filepath.Base(path))
	}
	return pr.emitSMT
}

// checkEmitDirs looks at all of a folder's before --in-place replaces any input.
func (pr *prover) checkEmitDirs() (err error) {
	for i := 0; i < len(pr.Paths) && pr.emitSMT != "" && err == nil; i++ {
		err = pr.Inputs.CheckWriteIn(pr.emitDir(pr.Paths[i]))
	}
	return err
}

// setupError is the fault of no proof, and would be the same for all.
type setupError struct{ error }

func (e setupError) Unwrap() error { return e.error }

func isSetupError(err error) bool {
	return errors.As(err, new(setupError)) || errors.Is(err, smt.ErrNotFound)
}

// run does a job for each selected proof, reports, and returns how the command ends.
func (pr *prover) run(job func(path string, r *report) error) error {
	pr.reportOn = parallel.Once(func(path string) *report {
		r := &report{Path: path}
		r.finish(job(path, r))
		return r
	})
	return pr.report(func(add func(*report)) error { return parallel.Each(pr.cmd.Context(), pr.Paths, pr.reportOn, add) })
}

// report prints the reports that work adds, and returns how the command ends.
func (pr *prover) report(work func(add func(*report)) error) error {
	defer pr.solver.Close()
	out := &reporter{cmd: pr.cmd, asJSON: *pr.asJSON, isFolder: pr.IsFolder, Definition: pr.definitionFile, Proofs: []*report{}}
	err := withProgress(pr.cmd, len(pr.Paths), out.add, work)
	if err != nil && pr.cmd.Context().Err() == nil {
		return err
	}
	return cmp.Or(out.finish(), err, out.code.asError())
}

// isSettled reports whether a subproof is selected itself, and its own job went
// well. Then the proofs above it need not go over it again.
func (pr *prover) isSettled(subproof *proof.Proof) bool {
	path := pr.PathOf(subproof.ID)
	return path != "" && pr.reportOn(path).Code == exitOK
}
