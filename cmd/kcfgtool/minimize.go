package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/minimize"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/transform"
	"github.com/kcfgtool/kcfgtool/verify"
)

func newMinimizeCommand() *cobra.Command {
	return transforming(&cobra.Command{
		Use:   "minimize PROOF (-o OUT | --in-place)",
		Short: "Fuse edges, and lift splits above them",
		Long: `Minimize fuses consecutive edges, lifts splits above edges and flattens nested
splits. It writes the result only after it has proved that it means the same.`,
		Example: `  kcfgtool minimize out/proofs -o small
  kcfgtool minimize out/proofs --match test_transfer --in-place`,
	}, func(ctx context.Context, p *proof.Proof, options verify.Options) (*transform.Result, error) {
		return minimize.Run(ctx, p, minimize.Options{Options: options})
	})
}
