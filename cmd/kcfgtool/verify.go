package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/verify"
)

func init() { register(newVerifyCommand) }

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify BEFORE AFTER",
		Short: "Decide whether two proofs mean the same",
		Long: `Verify proves that each outcome of one proof is an outcome of the other: under the
same condition, at the same depth, by the same rules. It trusts BEFORE's edges and
covers, and nothing about the tool that made AFTER.

In a folder, proofs are paired by name, and one without a partner is an error.`,
		Example: `  kcfgtool verify out/proofs small
  kcfgtool verify graph.json merged.json --emit-smt obligations`,
		Args: arguments(2, 2),
	}
	flags := addProverFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		selected, partner, err := flags.resolvePairs(args[0], args[1])
		if err != nil {
			return err
		}
		pr, err := flags.start(args[0], selected)
		if err != nil {
			return err
		}
		return pr.run(func(path string, r *report) error { return pr.verify(path, partner(path), r) })
	}
	return cmd
}

// resolvePairs returns the proofs of BEFORE, and the way to each one's partner.
func (in *inputFlags) resolvePairs(before, after string) (selection, func(string) string, error) {
	if _, err := os.Stat(after); err != nil {
		return selection{}, nil, err
	}
	if !isFolder(after) {
		partner := func(string) string { return after }
		if !isFolder(before) {
			selected, err := in.resolve(before)
			return selected, partner, err
		}
		return selection{paths: []string{namesake(after, before)}}, partner, nil
	}
	selected, err := in.resolve(before)
	if err == nil && selected.isFolder && !in.cmd.Flags().Changed("match") {
		var others []string // so that no proof of AFTER passes unseen
		others, err = proof.List(after)
		for _, other := range others {
			selected.paths = append(selected.paths, namesake(other, before))
		}
		slices.Sort(selected.paths)
		selected.paths = slices.Compact(selected.paths)
	}
	return selected, func(path string) string { return namesake(path, after) }, err
}

// namesake returns the path in a folder that has the name of a proof.
func namesake(path, folder string) string {
	absolute, _ := filepath.Abs(path)
	return filepath.Join(folder, filepath.Base(absolute))
}

func (pr *prover) verify(beforePath, afterPath string, r *report) error {
	before, beforeErr := proof.Load(beforePath)
	after, afterErr := proof.Load(afterPath)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return err
	}
	r.describe(before)
	r.Before, r.After = sizeOf(before), sizeOf(after)
	options, err := pr.options(beforePath, afterPath)
	if err == nil {
		r.Verification, err = verify.Equivalent(pr.cmd.Context(), before, after, options)
	}
	return err
}
