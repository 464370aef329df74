package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/diff"
	"github.com/kcfgtool/kcfgtool/smt"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say what changed between two proofs, or two folders of them",
		Long: `Diff pairs the ends of two proofs by the conditions that lead there, and prints
the branches gained and lost, and the statuses, depths, cells and constraints that
changed. Renamed variables, node ids, minimizing and pushing down are no change.

In folders it compares the latest version of each test. It exits 0 if nothing
changed, and 1 if something did.`,
		Example: `  kcfgtool diff out/proofs small
  kcfgtool diff graph.json merged.json --json`,
		Args: arguments(2, 2),
	}
	in, asJSON := addInputFlags(cmd), addJSONFlag(cmd)
	in.addAssumeTotalFlag()
	var solver smt.Options
	var options diff.Options
	addSolverFlags(cmd, &solver)
	cmd.Flags().BoolVar(&options.Full, "full", false, "cut no long value")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if solver.Timeout <= 0 {
			return usageError(cmd, errors.New("--timeout must be positive"))
		}
		old, renewed, err := diff.Select(args[0], args[1], in.match)
		if err != nil {
			return err
		}
		if options.Definition, err = in.loadDefinition(args[1]); err != nil {
			return err
		}
		options.Solver = smt.NewSolver(solver)
		defer options.Solver.Close()
		result, err := diff.Run(cmd.Context(), old, renewed, options)
		if err != nil {
			return err
		}
		code := exitOK
		for _, d := range result.Proofs {
			if d.Error != "" {
				code = exitBadInput // as with diff(1), trouble outranks a change
				printError(cmd.ErrOrStderr(), errors.New(d.Error))
			} else if d.Changed {
				code = max(code, exitFault)
			}
		}
		if *asJSON {
			return cmp.Or(printJSON(cmd, result), code.asError())
		}
		return cmp.Or(printLines(cmd, result.Lines()), code.asError())
	}
	return cmd
}
