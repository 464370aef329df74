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
		after := args[1]
		pr, err := flags.start(args[0], func(before string) (selection, error) { return flags.resolveBefore(before, after) })
		if err != nil {
			return err
		}
		return pr.run(func(path string, r *report) error {
			if isFolder(after) {
				return pr.verify(path, namesake(path, after), r)
			}
			return pr.verify(path, after, r)
		})
	}
	return cmd
}

// resolveBefore returns the earlier proof of each pair.
func (in *inputFlags) resolveBefore(before, after string) (selection, error) {
	if _, err := os.Stat(after); err != nil {
		return selection{}, err
	}
	if isFolder(before) && !isFolder(after) {
		before = namesake(after, before)
	}
	selected, err := in.resolve(before)
	if err != nil || !selected.isFolder || in.cmd.Flags().Changed("match") {
		return selected, err
	}
	others, err := proof.List(after) // so that no proof of AFTER passes unseen
	for _, other := range others {
		selected.paths = append(selected.paths, namesake(other, before))
	}
	slices.Sort(selected.paths)
	selected.paths = slices.Compact(selected.paths)
	return selected, err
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
