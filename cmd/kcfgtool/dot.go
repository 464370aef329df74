package main

import (
	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/view"
)

func newDotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dot PROOF",
		Long:    "Dot prints a proof in Graphviz's language. Pipe it to `dot -Tsvg` for a picture.",
		Short:   "Print a proof for Graphviz",
		Example: `  kcfgtool dot out/proofs --match test_transfer`,
		Args:    arguments(1, 1),
	}
	in, options := addInputFlags(cmd), addViewFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return forEachOutline(in, args[0], options, func(p *proof.Proof, _ *proof.Selection) error {
			return view.DOT(cmd.OutOrStdout(), p, *options)
		})
	}
	return cmd
}
