package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/view"
)

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show PROOF",
		Short: "Print a proof as a tree",
		Example: `  kcfgtool show out/proofs --match test_transfer --failing
  kcfgtool show graph.json --cells k,pc --node 3 --node-delta 1,3`,
		Args: arguments(1, 1),
	}
	in, asJSON, options := addInputFlags(cmd), addJSONFlag(cmd), addViewFlags(cmd)
	var picks view.Picks
	cmd.Flags().StringSliceVar(&picks.Nodes, "node", nil, "also print the whole state of `NODE`, an id or @alias (repeatable)")
	cmd.Flags().StringArrayVar(&picks.Deltas, "node-delta", nil, "also print what differs between two nodes, `FROM,TO` (repeatable)")
	cmd.Flags().BoolVar(&picks.Pending, "pending", false, "also print the state of each pending leaf")
	cmd.Flags().BoolVar(&picks.Failing, "failing", false, "also print the state of each failing leaf")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		write := view.Text
		if *asJSON {
			write = view.JSON
		}
		return forEachOutline(in, args[0], options, func(p *proof.Proof, found *proof.Selection) error {
			details, err := picks.Details(p)
			if err != nil {
				return err
			}
			if found.IsFolder && !*asJSON {
				fmt.Fprintf(cmd.OutOrStdout(), "\n%s: %s\n", term.Printable(p.ID), cmp.Or(found.Status(p), "no target"))
			}
			return write(cmd.OutOrStdout(), p, details, *options)
		})
	}
	return cmd
}

func addViewFlags(cmd *cobra.Command) *view.Options {
	options := new(view.Options)
	cmd.Flags().StringSliceVar(&options.Cells, "cells", nil, "show these `CELLS` on each node (default k,pc,callDepth,statusCode)")
	cmd.Flags().BoolVar(&options.Full, "full", false, "cut no long token, line or list")
	return options
}

// forEachOutline opens each proof in turn, and points options at its node files.
// In a folder it goes on after a bad proof, and passes over those with no graph.
func forEachOutline(in *inputFlags, path string, options *view.Options, show func(p *proof.Proof, found *proof.Selection) error) error {
	found, err := in.resolve(path)
	if err != nil {
		return err
	}
	if _, err = in.loadDefinition(path); err != nil {
		return err
	}
	ctx, code := in.cmd.Context(), exitOK
	for _, path := range found.Paths {
		outline, err := found.Open(path)
		if err == nil {
			options.Definition, err = in.loadDefinition(path)
		}
		if err == nil && (outline.Graph != nil || !found.IsFolder) {
			options.State = func(id kcfg.NodeID) (term.CTerm, error) {
				if err := ctx.Err(); err != nil {
					return term.CTerm{}, err
				}
				return outline.State(id)
			}
			err = show(outline.Proof, found)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		printError(in.cmd.ErrOrStderr(), err)
		code = code.worse(exitCodeOf(err))
	}
	return code.asError()
}
