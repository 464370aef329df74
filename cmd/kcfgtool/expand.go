package main

import (
	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/pushdown"
)

func newExpandCommand() *cobra.Command {
	return transforming(&cobra.Command{
		Use:   "expand PROOF (-o OUT | --in-place)",
		Short: "Restore the branches that pushdown merged",
		Long: `Expand turns each merged edge back into a split with an edge for each branch. It
needs only the proof's files, and works after pyk has saved them again. It writes
the result only after it has proved that it means the same.`,
		Example: `  kcfgtool expand small -o restored`,
	}, pushdown.Expand)
}
