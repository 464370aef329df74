package main

import (
	"cmp"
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
		var later *proof.Selection
		pr, err := flags.start(args[0], func(before string) (earlier *proof.Selection, err error) {
			earlier, later, err = flags.resolvePairs(before, args[1])
			return earlier, err
		})
		if err != nil {
			return err
		}
		return pr.run(func(path string, r *report) error { return pr.verify(path, later, r) })
	}
	return cmd
}

// resolvePairs selects the earlier proof of each pair. Its partner is in later.
func (in *inputFlags) resolvePairs(before, after string) (earlier, later *proof.Selection, err error) {
	if later, err = proof.Select(after, ""); err != nil {
		return nil, nil, err
	}
	if proof.IsFolder(before) && !later.IsFolder {
		before = namesake(after, before)
	}
	if earlier, err = in.resolve(before); err != nil {
		return nil, nil, err
	}
	earlier.Inputs.Add(after)
	earlier.Inputs.Add(later.Paths...)
	later.Inputs = earlier.Inputs
	if earlier.IsFolder && !in.cmd.Flags().Changed("match") {
		for _, other := range later.Paths { // so that no proof of AFTER passes unseen
			earlier.Paths = append(earlier.Paths, namesake(other, before))
		}
		slices.Sort(earlier.Paths)
		earlier.Paths = slices.Compact(earlier.Paths)
	}
	return earlier, later, nil
}

// loadPair loads the proof at a path, and its partner.
func loadPair(earlier, later *proof.Selection, path string) (before, after *proof.Proof, err error) {
	partner := later.Path
	if later.IsFolder {
		partner = namesake(path, later.Path)
	}
	before, beforeErr := earlier.Load(path)
	after, afterErr := later.Load(partner)
	return before, after, cmp.Or(beforeErr, afterErr)
}

// namesake returns the path in a folder that has the name of a proof.
func namesake(path, folder string) string { return filepath.Join(folder, proof.NameOf(path)) }

func (pr *prover) verify(path string, later *proof.Selection, r *report) error {
	before, after, err := loadPair(pr.Selection, later, path)
	if err != nil {
		return err
	}
	r.ID, r.Status, r.Before, r.After = before.ID, pr.Status(before), sizeOf(before), sizeOf(after)
	if slices.EqualFunc(before.Subproofs, after.Subproofs, func(a, b *proof.Proof) bool { return a.ID == b.ID }) {
		before, after = before.Without(pr.isSettled), after.Without(pr.isSettled)
	}
	options, err := pr.options(path)
	if err == nil {
		r.Verification, err = verify.Equivalent(pr.cmd.Context(), before, after, options)
	}
	return err
}
