package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// listRow is one proof of a folder, or the reason that it could not be read.
type listRow struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	*listCounts
	Error string `json:"error,omitempty"`

	err error
}

type listCounts struct {
	Status   proof.Status `json:"status"`
	Admitted bool         `json:"admitted"`
	kcfg.Size
	Pending   int `json:"pending"`
	Failing   int `json:"failing"`
	Vacuous   int `json:"vacuous"`
	Refuted   int `json:"refuted"`
	Bounded   int `json:"bounded"`
	Subproofs int `json:"subproofs"`
}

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
		var rows []listRow
		code := exitOK
		err = forEach(cmd, found.Paths, func(path string) listRow { return readListRow(found, path) }, func(row listRow) {
			rows, code = append(rows, row), code.worse(exitCodeOf(row.err))
			printError(cmd.ErrOrStderr(), row.err)
		})
		switch {
		case err != nil:
		case *asJSON:
			err = printJSON(cmd, rows)
		default:
			err = writeListTable(cmd.OutOrStdout(), rows)
		}
		if err != nil {
			return err
		}
		return code.asError()
	}
	return cmd
}

func readListRow(found *proof.Selection, path string) listRow {
	p, err := found.Open(path)
	if err != nil {
		return listRow{ID: filepath.Base(path), Path: path, Error: err.Error(), err: err}
	}
	leaves := map[proof.Standing]int{}
	for _, standing := range p.Standings() {
		leaves[standing]++
	}
	counts := &listCounts{
		Status: found.Status(p.Proof), Admitted: p.Admitted, Subproofs: len(p.Subproofs),
		Pending: leaves[proof.LeafPending], Failing: leaves[proof.LeafFailing], Vacuous: leaves[proof.LeafVacuous],
		Refuted: leaves[proof.LeafRefuted], Bounded: leaves[proof.LeafBounded],
	}
	if p.Graph != nil {
		counts.Size = p.Graph.Size()
	}
	return listRow{ID: p.ID, Path: path, listCounts: counts}
}

// The id comes last: Kontrol's are often wider than the terminal.
func writeListTable(w io.Writer, rows []listRow) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STATUS\tNODES\tBRANCHES\tPENDING\tFAILING\tPROOF")
	for _, row := range rows {
		id := term.Printable(row.ID)
		if row.err != nil {
			fmt.Fprintf(table, "ERROR\t-\t-\t-\t-\t%s\n", id)
			continue
		}
		status, failing := string(row.Status), strconv.Itoa(row.Failing)
		switch {
		case row.Admitted:
			status += " (admitted)"
		case status == "":
			status, failing = "-", "-"
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\t%s\n", status, row.Nodes, row.Branches, row.Pending, failing, id)
	}
	return table.Flush()
}
