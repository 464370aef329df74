package main

import (
	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/verify"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PROOF",
		Short: "Look for faults in one proof",
		Long: `Check decides whether a proof is well formed, its splits are exhaustive and
disjoint, its covers fit and its merged nodes agree with their edges, and whether
any node is orphaned, has unsatisfiable constraints, or is refuted and has states.

It does not say whether the proof has passed: gate does.`,
		Example: `  kcfgtool check out/proofs`,
		Args:    arguments(1, 1),
	}
	flags := addProverFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		pr, err := flags.start(args[0], flags.resolve)
		if err != nil {
			return err
		}
		return pr.run(pr.check)
	}
	return cmd
}

func (pr *prover) check(path string, r *report) error {
	p, err := pr.Load(path)
	if err != nil {
		return err
	}
	r.ID, r.Status = p.ID, pr.Status(p)
	options, err := pr.options(path)
	if err == nil {
		r.Verification, err = verify.Check(pr.cmd.Context(), p.Without(pr.isSettled), options)
	}
	return err
}
