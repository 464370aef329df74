package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

func newPushdownCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pushdown PROOF (-o OUT | --in-place)",
		Short: "Minimize, merge branches and push splits down",
		Long: `Pushdown minimizes a proof, merges the branches that end alike, and pushes their
splits down, as far as the target. It writes the result only after it has proved
that it means the same, and says which branches stayed apart and why.`,
		Example: `  kcfgtool pushdown out/proofs -o small
  kcfgtool pushdown out/proofs --match test_transfer --dry-run
  kcfgtool pushdown graph.json --merge-on pc -o merged.json`,
	}
	var chosen pushdown.Options
	cmd.Flags().StringSliceVar(&chosen.MergeOn, "merge-on", nil, "merge branches that agree on these comma-separated `CELLS`, even if that may hurt a caller")
	cmd.Flags().BoolVar(&chosen.MergeOpen, "merge-open", false, "also merge branches with a pending or failing leaf")
	cmd.Flags().BoolVar(&chosen.Implications, "implications", false, "write merged nodes as implications, which pyk cannot use as a summary")
	cmd.Flags().BoolVar(&chosen.KeepSplits, "keep-splits", false, "keep the splits above covers")
	cmd.Flags().BoolVar(&chosen.NoMinimize, "no-minimize", false, "do not minimize first")
	return transforming(cmd, func(ctx context.Context, p *proof.Proof, verifying verify.Options) (*transform.Result, error) {
		options := chosen
		options.Options = verifying
		return pushdown.Run(ctx, p, options)
	})
}
