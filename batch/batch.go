package batch

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/kcfgtool/kcfgtool/internal/parallel"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/transform"
)

// Transformation is minimize.Run, pushdown.Run or pushdown.Expand, with its options.
type Transformation func(context.Context, *proof.Proof) (*transform.Result, error)

// Options say where results go. The zero value writes nothing.
type Options struct {
	// Output is a folder of proofs, or a file if the input is one.
	Output string
	// InPlace replaces each input with its result. Nothing else changes an input.
	InPlace bool
	// Force replaces earlier results in Output.
	Force bool
	// DryRun does all but write.
	DryRun bool
	// DropLogs leaves out the prover's logs of the nodes that a result no longer has.
	DropLogs bool
}

// Report is what became of one proof.
type Report struct {
	Path string
	// ID and Status are set once the proof is loaded.
	ID     string
	Status proof.Status
	// Result is set once the transformation is proved, even if it is then not saved.
	// Its Proof is nil if it was saved.
	Result *transform.Result
	// Output is where the result is, or with DryRun would be.
	Output  string
	Written bool
	Err     error
}

// Transform applies a transformation to each selected proof, and reports on them in
// order. A bad proof does not stop the others. Its own error is the context's, or
// one in the options.
func Transform(ctx context.Context, proofs *proof.Selection, apply Transformation, options Options, report func(Report)) error {
	if options.InPlace && options.Output != "" {
		return errors.New("a result goes either to an output or in place")
	}
	if options.Output != "" {
		// Before any result is written: that might be where another input's links lead.
		if err := proofs.Inputs.CheckWriteIn(options.Output); err != nil {
			return err
		}
	}
	r := &run{Options: options, proofs: proofs, apply: apply}
	r.job = parallel.Once(func(path string) Report {
		done := Report{Path: path}
		done.Err = r.transform(ctx, &done)
		return done
	})
	return parallel.Each(ctx, proofs.Paths, r.job, report)
}

type run struct {
	Options
	proofs *proof.Selection
	apply  Transformation
	job    func(path string) Report
	// copied has the ids of the subproofs that are in Output, with all of theirs.
	copied sync.Map
}

func (r *run) transform(ctx context.Context, done *Report) error {
	p, err := r.proofs.Load(done.Path)
	if err != nil {
		return err
	}
	done.ID, done.Status = p.ID, r.proofs.Status(p)
	if _, err := r.save(done.Path, p, true); err != nil {
		return err // before the work is done in vain
	}
	// A transformation leaves subproofs alone, and a long chain of them would slow it.
	result, err := r.apply(ctx, p.Without(func(*proof.Proof) bool { return true }))
	if err != nil {
		return err
	}
	done.Result, result.Proof = result, p.WithGraph(result.Proof.Graph)
	if r.DropLogs {
		result.Proof = result.Proof.WithoutStaleLogs()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	output, err := r.save(done.Path, result.Proof, r.DryRun)
	if err != nil || output == "" {
		return err
	}
	done.Output, done.Written, result.Proof = output, !r.DryRun, nil
	for _, sub := range p.DependenciesExcept(r.isSaved) {
		r.copied.Store(sub.ID, true)
	}
	return nil
}

// isSaved first runs the job of a subproof that is selected itself, so that no
// result is ever there without it.
func (r *run) isSaved(id string) bool {
	if path := r.proofs.PathOf(id); r.InPlace || path != "" && r.job(path).Err == nil {
		return true
	}
	_, copied := r.copied.Load(id)
	return copied
}

// save returns the path that it saves the proof at, or "".
func (r *run) save(path string, p *proof.Proof, dryRun bool) (string, error) {
	options := proof.SaveOptions{Force: r.Force, DryRun: dryRun, Saved: r.isSaved, Inputs: r.proofs.Inputs}
	switch {
	case r.InPlace && dryRun:
		return path, nil
	case r.InPlace:
		return path, p.SaveInPlace()
	case r.Output == "":
		return "", nil
	case r.proofs.IsFile:
		return r.Output, p.SaveFile(r.Output, options)
	}
	return filepath.Join(r.Output, p.ID), p.Save(r.Output, options)
}
