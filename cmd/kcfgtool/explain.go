package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/explain"
	"github.com/kcfgtool/kcfgtool/smt"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain PROOF",
		Short: "Say why a proof has not passed",
		Long: `Explain gives a few lines for each failing or pending leaf: the branch conditions
that lead there, the status, the output decoded, what of the target it misses, and
values for the test's arguments that reach it. It checks the values by evaluation.

In a folder it takes the latest version of each test. It exits 0 whether the proofs
have passed or not: gate judges that.`,
		Example: `  kcfgtool explain out/proofs
  kcfgtool explain graph.json --node 3 --json`,
		Args: arguments(1, 1),
	}
	in, asJSON := addInputFlags(cmd), addJSONFlag(cmd)
	var solver smt.Options
	options := explain.Options{DefinitionOf: in.loadDefinition}
	addSolverFlags(cmd, &solver)
	cmd.Flags().StringArrayVar(&options.Nodes, "node", nil, "explain only node `N`, an id or an @alias, leaf or not (repeatable)")
	cmd.Flags().BoolVar(&options.Full, "full", false, "cut no long term, and leave out no condition")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if solver.Timeout <= 0 {
			return usageError(cmd, errors.New("--timeout must be positive"))
		}
		found, err := in.resolve(args[0])
		if err != nil {
			return err
		}
		options.Solver = smt.NewSolver(solver)
		defer options.Solver.Close()
		result, err := explain.Run(cmd.Context(), found, options)
		if err != nil {
			return err
		}
		code := exitOK
		for _, p := range result.Proofs {
			if p.Error != "" {
				code = exitBadInput
				printError(cmd.ErrOrStderr(), errors.New(p.Error))
			}
		}
		if *asJSON {
			return cmp.Or(printJSON(cmd, result), code.asError())
		}
		return cmp.Or(printLines(cmd, result.Lines()), code.asError())
	}
	return cmd
}
