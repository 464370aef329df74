package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/summary"
)

func newRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules PROOF",
		Short: "Print a proof's summary: one K rule for each edge",
		Long: `Print a proof's summary: one K rule for each plain or merged edge.

The text is a module for K's compiler. A vacuous branch gets no rule.`,
		Example: `  kcfgtool rules small --match test_transfer --import VERIFICATION
  kcfgtool rules graph.json --json`,
		Args: arguments(1, 1),
	}
	in := addInputFlags(cmd)
	in.addAssumeTotalFlag()
	asJSON := cmd.Flags().Bool("json", false, "print the module as pyk's KFlatModule.from_dict reads it")
	var options summary.Options
	cmd.Flags().StringVar(&options.Name, "module", "", "the module's `NAME` (default: SUMMARY- and the proof's id)")
	cmd.Flags().StringSliceVar(&options.Imports, "import", nil, "import `MODULE` (repeatable)")
	cmd.Flags().IntVar(&options.Priority, "priority", summary.DefaultPriority, "the rules' priority")
	cmd.Flags().BoolVar(&options.CutLiterals, "cut-literals", false, "shorten long literals, for a reader; K refuses such a text")
	cmd.MarkFlagsMutuallyExclusive("json", "cut-literals")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Priority < 1 {
			return usageError(cmd, fmt.Errorf("--priority is %d, but must be positive", options.Priority))
		}
		found, err := in.resolve(args[0])
		if err == nil && options.Name != "" {
			_, err = in.resolveOne(args[0])
		}
		if err != nil {
			return err
		}
		write := (*summary.Module).WriteK
		if *asJSON {
			write = (*summary.Module).WriteJSON
		}
		type result struct {
			module *summary.Module
			err    error
		}
		code := exitOK
		err = forEach(cmd, found.Paths, func(path string) (r result) {
			p, err := found.Load(path)
			if err != nil || p.Graph == nil && found.IsFolder {
				return result{err: err}
			}
			options := options
			if options.Definition, r.err = in.loadDefinition(path); r.err == nil {
				r.module, r.err = summary.Of(p, options)
			}
			return r
		}, func(r result) {
			if r.module != nil {
				r.err = write(r.module, cmd.OutOrStdout())
				for _, rule := range r.module.Rules {
					if reason := rule.Unwritable(); reason != "" && !*asJSON {
						fmt.Fprintf(cmd.ErrOrStderr(), "%s.%s is left out, and only --json has it: %s\n", r.module.Name, rule.Label(), reason)
					}
				}
			}
			printError(cmd.ErrOrStderr(), r.err)
			code = code.worse(exitCodeOf(r.err))
		})
		if err != nil {
			return err
		}
		return code.asError()
	}
	return cmd
}
