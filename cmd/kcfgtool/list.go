package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/term"
)

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list PROOF",
		Short: "List proofs with their status and size",
		Example: `  kcfgtool list out/proofs
  kcfgtool list out/proofs --match test_transfer --json`,
		Args: arguments(1, 1),
	}
	in, asJSON := addInputFlags(cmd), addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		found, err := in.resolve(args[0])
		if err != nil {
			return err
		}
		rows, err := gate.List(cmd.Context(), found)
		if err != nil {
			return err
		}
		code := exitOK
		for _, row := range rows {
			if row.Error != "" {
				code = exitBadInput
				printError(cmd.ErrOrStderr(), errors.New(row.Error))
			}
		}
		if *asJSON {
			return cmp.Or(printJSON(cmd, rows), code.asError())
		}
		return cmp.Or(writeListTable(cmd.OutOrStdout(), rows), code.asError())
	}
	return cmd
}

// The id comes last: Kontrol's are often wider than the terminal.
func writeListTable(w io.Writer, rows []gate.Row) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STATUS\tNODES\tBRANCHES\tPENDING\tFAILING\tTIME\tPROOF")
	for _, row := range rows {
		status, id := row.Summary(), term.Printable(row.ID)
		if row.Counts == nil {
			fmt.Fprintf(table, "%s\t-\t-\t-\t-\t-\t%s\n", status, id)
			continue
		}
		failing := strconv.Itoa(row.Failing)
		if row.Status == "" {
			failing = "-"
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\t%s\t%s\n", status, row.Nodes, row.Branches, row.Pending, failing, row.Elapsed(), id)
	}
	return table.Flush()
}
