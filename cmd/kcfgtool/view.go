package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/verify"
	"github.com/kcfgtool/kcfgtool/view"
)

func newViewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view PROOF [AFTER] -o PAGE.html",
		Short: "Draw a proof, or two side by side, in one HTML page",
		Long: `View writes one HTML page that needs no network.

With two proofs it verifies them, and shows the verdict. The page is written
whatever the verdict, and the exit code is the one that verify gives.`,
		Example: `  kcfgtool view out/proofs --match test_transfer -o proof.html
  kcfgtool view graph.json merged.json -o both.html`,
		Args: arguments(1, 2),
	}
	flags, options, out := addProverFlags(cmd), addViewFlags(cmd), addOutputFlags(cmd, "write the page to `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if out.path == "" {
			return usageError(cmd, errors.New("name the page with -o"))
		}
		page := &drawnPage{options: *options}
		var err error
		if len(args) == 1 {
			err = page.drawOne(flags.inputFlags, args[0])
		} else {
			err = page.drawPair(flags, args[0], args[1])
		}
		if err == nil {
			err = out.writeFile(page.html.Bytes(), page.inputs)
		}
		if err != nil {
			return err
		}
		return pageReport{out.path, page.html.Len(), !out.dryRun, page.verification}.print(cmd, *flags.asJSON)
	}
	return cmd
}

type drawnPage struct {
	options      view.Options
	inputs       *proof.Inputs
	html         bytes.Buffer
	verification *verify.Result
}

func (page *drawnPage) drawOne(in *inputFlags, arg string) error {
	found, err := in.resolveOne(arg)
	if err != nil {
		return err
	}
	if page.options.Definition, err = in.loadDefinition(arg); err != nil {
		return err
	}
	p, err := found.Load(found.Paths[0])
	if err != nil {
		return err
	}
	page.inputs = found.Inputs
	return view.Page(&page.html, p, page.options)
}

// drawPair finds a proof in a folder by its partner's name, as verify does.
func (page *drawnPage) drawPair(flags *proverFlags, beforePath, afterPath string) error {
	var later *proof.Selection
	pr, err := flags.start(beforePath, func(before string) (earlier *proof.Selection, err error) {
		if earlier, later, err = flags.resolvePairs(before, afterPath); err == nil {
			_, err = flags.resolveOne(earlier.Path)
		}
		return earlier, err
	})
	if err != nil {
		return err
	}
	defer pr.solver.Close()
	page.inputs = pr.Inputs
	before, after, err := loadPair(pr.Selection, later, pr.Paths[0])
	if err != nil {
		return err
	}
	verifying, err := pr.options(pr.Paths[0])
	if err != nil {
		return err
	}
	result, err := verify.Equivalent(pr.cmd.Context(), before, after, verifying)
	if errors.Is(err, smt.ErrNotFound) { // the proofs can still be seen
		result, err = &verify.Result{Findings: []verify.Finding{{Message: err.Error()}}}, nil
	}
	if err != nil {
		return err
	}
	page.verification, page.options.Definition = result, verifying.Definition
	verdict := view.Verdict{Word: result.Verdict.String(), Report: strings.Split(result.String(), "\n")}
	if len(result.Lemmas) > 0 {
		verdict.Report = append(verdict.Report, "lemmas assumed: "+strings.Join(result.Lemmas, ", "))
	}
	return view.ComparisonPage(&page.html, before, after, verdict, page.options)
}

type pageReport struct {
	Output       string         `json:"output"`
	Bytes        int            `json:"bytes"`
	Written      bool           `json:"written"`
	Verification *verify.Result `json:"verification,omitempty"`
}

func (r pageReport) print(cmd *cobra.Command, asJSON bool) (err error) {
	code, text := exitOK, "wrote"
	if !r.Written {
		text = "would write"
	}
	if r.Verification != nil {
		code = map[smt.Verdict]exitCode{smt.Refuted: exitFault, smt.Undecided: exitUndecided}[r.Verification.Verdict]
		text = r.Verification.String() + "\n" + text
	}
	if asJSON {
		err = printJSON(cmd, r)
	} else {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s %s (%d bytes)\n", text, term.Printable(r.Output), r.Bytes)
	}
	return cmp.Or(err, code.asError())
}
