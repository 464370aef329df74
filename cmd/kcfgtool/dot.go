package main

import (
	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/view"
)

func init() { register(newDotCommand) }

func newDotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dot PROOF",
		Short:   "Print a proof for Graphviz",
		Example: `  kcfgtool dot out/proofs --match test_transfer | dot -Tsvg -o proof.svg`,
		Args:    arguments(1, 1),
	}
	in, options := addInputFlags(cmd), addViewFlags(cmd)
	addFullFlag(cmd, options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return forEachOutline(in, args[0], options, func(p *proof.Proof, _ bool) error {
			return view.DOT(cmd.OutOrStdout(), p, *options)
		})
	}
	return cmd
}
