package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/proof"
)

func newGateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate PROOF",
		Short: "Exit 0 only if every proof has really passed",
		Long: `Gate exits 0 only if the latest version of every proof has really passed, and
otherwise 1, with the reasons. It rejects proofs that are failed, pending,
admitted, bounded, vacuous, unsaved or unreadable, and those that rest on one.`,
		Example: `  kcfgtool gate out/proofs --junit report.xml
  kcfgtool gate out/proofs --allow bounded=test_transfer`,
		Args: arguments(1, 1),
	}
	in, asJSON := addInputFlags(cmd), addJSONFlag(cmd)
	var options gate.Options
	cmd.Flags().StringArrayVar(&options.Allow, "allow", nil, "let an `EXCEPTION` pass: a state, a test's name, or STATE=NAME (repeatable)")
	junit := cmd.Flags().String("junit", "", "also write a JUnit XML report to `FILE`, in place of an earlier one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		found, err := in.resolve(args[0])
		if err != nil {
			return err
		}
		result, err := gate.Run(cmd.Context(), found, options)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd, result)
		} else {
			err = printLines(cmd, result.Lines())
		}
		if *junit != "" {
			err = cmp.Or(err, writeJUnit(*junit, result, found.Inputs))
		}
		if err == nil && !result.Passed {
			return exitFault
		}
		return err
	}
	return cmd
}

// writeJUnit needs no --force, since CI writes the report on every run. So it
// replaces nothing but a report.
func writeJUnit(path string, result *gate.Result, inputs *proof.Inputs) error {
	var report bytes.Buffer
	if err := cmp.Or(result.WriteJUnit(&report), inputs.CheckReplace(path)); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if old, _ := os.ReadFile(path); !bytes.Contains(old, []byte("<testsuite")) {
			return fmt.Errorf("%s: a file that is no JUnit report is in the way", path)
		}
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return (&outputFlags{path: path, force: true}).writeFile(report.Bytes(), inputs)
}
