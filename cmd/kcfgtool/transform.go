package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/batch"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

type transformation func(context.Context, *proof.Proof, verify.Options) (*transform.Result, error)

// transforming makes cmd apply a transformation to each proof, and save the results.
func transforming(cmd *cobra.Command, apply transformation) *cobra.Command {
	flags := addProverFlags(cmd)
	out := addOutputFlags(cmd, "write to `OUT`: a folder of proofs, or a file if PROOF is one")
	var saving batch.Options
	cmd.Flags().BoolVar(&saving.InPlace, "in-place", false, "replace PROOF with the result")
	cmd.Flags().BoolVar(&saving.DropLogs, "drop-logs", false, "leave out the prover's logs of the nodes that are removed")
	cmd.Args = arguments(1, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		saving.Output, saving.Force, saving.DryRun = out.path, out.force, out.dryRun
		switch {
		case saving.InPlace && out.path != "":
			return usageError(cmd, errors.New("-o and --in-place exclude each other"))
		case !saving.InPlace && out.path == "" && !out.dryRun:
			return usageError(cmd, errors.New("say where the result goes: -o OUT or --in-place"))
		}
		pr, err := flags.start(args[0], flags.resolve)
		if err != nil {
			return err
		}
		prove := func(ctx context.Context, p *proof.Proof) (*transform.Result, error) {
			options, err := pr.options(cmp.Or(pr.PathOf(p.ID), pr.Path))
			if err != nil {
				return nil, err
			}
			return apply(ctx, p, options)
		}
		return pr.report(func(add func(*report)) error {
			return batch.Transform(cmd.Context(), pr.Selection, prove, saving, func(done batch.Report) { add(transformReport(done)) })
		})
	}
	return cmd
}

func transformReport(done batch.Report) *report {
	r := &report{Path: done.Path, ID: done.ID, Status: done.Status, Output: done.Output, Written: done.Written}
	if result := done.Result; result != nil {
		r.Before, r.After, r.Verification = &result.Before, &result.After, result.Verification
		r.Warnings = result.Warnings
		r.Apart, r.AssumedTotal, r.SolverFailed = result.Apart, result.AssumedTotal, result.SolverFailed
	}
	r.finish(done.Err)
	return r
}
