package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/internal/server"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer JSON-RPC requests on stdin and stdout",
		Long: `Serve answers JSON-RPC 2.0 requests, one to a line, on stdin and stdout. Its methods
are named for the commands. It opens no port, and ends when stdin has ended and
every request is answered. The Python package runs it for you.`,
		Example: `  kcfgtool serve --timeout 30s`,
		Args:    arguments(0, 0),
	}
	in := &inputFlags{cmd: cmd}
	cmd.Flags().StringVar(&in.definition, "definition", "", "K definition for all requests: a compiled.json `FILE` or its directory (default: Kontrol's or KMIR's, if there)")
	in.addAssumeTotalFlag()
	options := server.Options{FindDefinition: in.definitionPath}
	addSolverFlags(cmd, &options.Solver)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if options.Solver.Timeout <= 0 {
			return usageError(cmd, errors.New("--timeout must be positive"))
		}
		options.AssumeTotal = in.assumeTotal
		return server.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), options)
	}
	return cmd
}
