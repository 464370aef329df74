package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/internal/staging"
	"github.com/kcfgtool/kcfgtool/proof"
)

// outputFlags are the flags of every command that writes.
type outputFlags struct {
	path          string
	force, dryRun bool
}

func addOutputFlags(cmd *cobra.Command, usage string) *outputFlags {
	out := new(outputFlags)
	cmd.Flags().StringVarP(&out.path, "output", "o", "", usage)
	cmd.Flags().BoolVar(&out.force, "force", false, "replace an existing result")
	cmd.Flags().BoolVar(&out.dryRun, "dry-run", false, "report, but write nothing")
	return out
}

// writeFile writes the -o file atomically, and never into one of the input proofs.
func (out *outputFlags) writeFile(data []byte, inputs *proof.Inputs) error {
	if err := inputs.CheckReplace(out.path); err != nil {
		return err
	}
	err := staging.CheckFile(out.path, out.force)
	if err == nil && !out.dryRun {
		err = staging.WriteFile(out.path, data, out.force)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", out.path, err)
	}
	return nil
}

func addJSONFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "report as JSON")
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printLines shows control characters escaped.
func printLines(cmd *cobra.Command, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(printable(lines), "\n"))
	return err
}
