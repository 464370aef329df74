package main

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

type transformation func(context.Context, *proof.Proof, verify.Options) (*transform.Result, error)

// transforming makes cmd apply a transformation to each proof, and save the results.
func transforming(cmd *cobra.Command, apply transformation) *cobra.Command {
	flags := addProverFlags(cmd)
	out := addOutputFlags(cmd, "write to `OUT`: a folder of proofs, or a file if PROOF is one")
	inPlace := cmd.Flags().Bool("in-place", false, "replace PROOF with the result")
	cmd.Args = arguments(1, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *inPlace && out.path != "":
			return usageError(cmd, errors.New("-o and --in-place exclude each other"))
		case !*inPlace && out.path == "" && !out.dryRun:
			return usageError(cmd, errors.New("say where the result goes: -o OUT or --in-place"))
		}
		pr, err := flags.start(args[0], flags.resolve)
		if err != nil {
			return err
		}
		t := &transformer{prover: pr, apply: apply, out: out, inPlace: *inPlace}
		return pr.run(t.plan())
	}
	return cmd
}

// transformer is one run of a command that transforms.
type transformer struct {
	*prover
	apply   transformation
	out     *outputFlags
	inPlace bool
	// jobs has, by directory name, a job that runs once for each selected proof.
	jobs map[string]func() (report, error)
	// sharedSave keeps two proofs from saving the same subproof at once.
	sharedSave sync.Mutex
}

func (t *transformer) plan() func(path string, r *report) error {
	t.jobs = map[string]func() (report, error){}
	for _, path := range t.paths {
		t.jobs[filepath.Base(path)] = sync.OnceValues(func() (report, error) {
			r := report{Path: path}
			err := t.transform(path, &r)
			return r, err
		})
	}
	return func(path string, r *report) (err error) {
		*r, err = t.jobs[filepath.Base(path)]()
		return err
	}
}

func (t *transformer) transform(path string, r *report) error {
	p, err := proof.Load(path)
	if err != nil {
		return err
	}
	r.describe(p)
	saveOptions := proof.SaveOptions{Force: t.out.force, DryRun: true, Saved: t.saveSelected(p)}
	if _, err := t.save(path, p, saveOptions); err != nil {
		return err // before the work is done in vain
	}
	if p, err = t.prove(path, p, r); err != nil {
		return err
	}
	if err := t.cmd.Context().Err(); err != nil {
		return err
	}
	saveOptions.DryRun = t.out.dryRun
	output, err := t.save(path, p, saveOptions)
	if err == nil {
		r.Output, r.Written = output, !t.out.dryRun
	}
	return err
}

func (t *transformer) prove(path string, p *proof.Proof, r *report) (*proof.Proof, error) {
	options, err := t.options(path)
	if err != nil {
		return nil, err
	}
	result, err := t.apply(t.cmd.Context(), p, options)
	if err != nil {
		return nil, err
	}
	r.Before, r.After, r.Verification = &result.Before, &result.After, result.Verification
	r.Apart, r.AssumedTotal, r.SolverFailed = result.Apart, result.AssumedTotal, result.SolverFailed
	return result.Proof, nil
}

// saveSelected runs the jobs of those subproofs that are selected themselves, so
// that no result is ever there without them, and tells which of them succeeded.
func (t *transformer) saveSelected(p *proof.Proof) func(id string) bool {
	saved := map[string]bool{}
	for _, sub := range p.Dependencies() {
		if job := t.jobs[sub.ID]; job != nil && t.isFolder {
			_, err := job()
			saved[sub.ID] = err == nil
		}
	}
	return func(id string) bool { return saved[id] }
}

// save returns the path that it saves the proof at.
func (t *transformer) save(path string, p *proof.Proof, options proof.SaveOptions) (string, error) {
	switch {
	case t.inPlace && options.DryRun:
		return path, nil
	case t.inPlace:
		return path, p.SaveInPlace()
	case t.out.path == "":
		return "", nil
	case t.isFile:
		return t.out.path, p.SaveFile(t.out.path, options)
	}
	if len(p.Subproofs) > 0 {
		t.sharedSave.Lock()
		defer t.sharedSave.Unlock()
	}
	return filepath.Join(t.out.path, p.ID), p.Save(t.out.path, options)
}
