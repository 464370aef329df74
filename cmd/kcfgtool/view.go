package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/explain"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/verify"
	"github.com/kcfgtool/kcfgtool/view"
)

func newViewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view PROOF [AFTER] -o PAGE.html",
		Short: "Draw a proof, or two side by side, in one HTML page",
		Long: `View writes one HTML page that needs no network. For a folder of several proofs it
writes an index, and a page for each.

With two proofs it verifies them, and shows the verdict. The page is written
whatever the verdict, and the exit code is the one that verify gives.`,
		Example: `  kcfgtool view out/proofs --match test_transfer -o proof.html
  kcfgtool view graph.json merged.json -o both.html
  kcfgtool view out/proofs -o site`,
		Args: arguments(1, 2),
	}
	flags, options := addProverFlags(cmd), addViewFlags(cmd)
	out := addOutputFlags(cmd, "write the page to `FILE`; without .html, a folder's pages go into a directory of that name")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if out.path == "" {
			return usageError(cmd, errors.New("name the page with -o"))
		}
		v := &viewer{drawing: *options, out: out}
		var err error
		if len(args) == 1 {
			v.prover, err = flags.prepare(args[0], flags.resolve)
		} else {
			v.prover, err = flags.start(args[0], func(before string) (earlier *proof.Selection, err error) {
				earlier, v.later, err = flags.resolvePairs(before, args[1])
				return earlier, err
			})
		}
		if err != nil {
			return err
		}
		defer v.solver.Close()
		if v.IsFolder && (len(v.All()) > 1 || !isPageName(out.path)) {
			return v.writeSite()
		}
		page := v.write(v.Paths[0], out.path, "")
		if page.err != nil {
			return page.err
		}
		return cmp.Or(page.print(cmd, *flags.asJSON), page.code().asError())
	}
	return cmd
}

// viewer is one run of view.
type viewer struct {
	*prover
	// later holds the partners of the selected proofs, if there are two arguments.
	later   *proof.Selection
	drawing view.Options
	out     *outputFlags
}

// write draws the proof at a path into a file. The page links to an index, unless that is "".
func (v *viewer) write(path, file, index string) pageReport {
	var html bytes.Buffer
	r := pageReport{Output: file}
	if r.Verification, r.err = v.draw(&html, path, index); r.err == nil {
		r.err = (&outputFlags{file, v.out.force, v.out.dryRun}).writeFile(html.Bytes(), v.Inputs)
	}
	if r.err != nil {
		r.Error = withAdvice(r.err)
	} else {
		r.Bytes, r.Written = html.Len(), !v.out.dryRun
	}
	return r
}

func (v *viewer) draw(html *bytes.Buffer, path, index string) (*verify.Result, error) {
	var before, shown *proof.Proof
	var err error
	if v.later == nil {
		shown, err = v.Load(path)
	} else {
		before, shown, err = loadPair(v.Selection, v.later, path)
	}
	if err != nil {
		return nil, err
	}
	verifying, err := v.options(path)
	if err != nil {
		return nil, err
	}
	options := v.drawing
	options.Definition, options.Index = verifying.Definition, index
	if options.Notes, err = v.whyItFails(shown, verifying); err != nil {
		return nil, err
	}
	if before == nil {
		return nil, view.Page(html, shown, options)
	}
	result, err := verify.Equivalent(v.cmd.Context(), before, shown, verifying)
	if errors.Is(err, smt.ErrNotFound) { // the proofs can still be seen
		result, err = &verify.Result{Findings: []verify.Finding{{Message: err.Error()}}}, nil
	}
	if err != nil {
		return nil, err
	}
	verdict := view.Verdict{Word: result.Verdict.String(), Report: strings.Split(result.String(), "\n")}
	if len(result.Lemmas) > 0 {
		verdict.Report = append(verdict.Report, "lemmas assumed: "+strings.Join(result.Lemmas, ", "))
	}
	return result, view.ComparisonPage(html, before, shown, verdict, options)
}

// whyItFails returns what explain says of the first failing leaves.
func (v *viewer) whyItFails(p *proof.Proof, verifying verify.Options) (map[kcfg.NodeID][]string, error) {
	const mostExplained = 50
	notes, standings := map[kcfg.NodeID][]string{}, p.Standings()
	for _, sub := range p.Subproofs {
		if status := v.Status(sub); status != proof.Passed && !p.Admitted {
			notes[p.Init] = append(notes[p.Init], fmt.Sprintf("it rests on %s, which is %s", sub.ID, status))
		}
	}
	options := explain.Options{Solver: verifying.Solver, Definition: verifying.Definition, Full: v.drawing.Full}
	for _, id := range slices.Sorted(maps.Keys(standings)) {
		switch {
		case standings[id] != proof.LeafFailing || p.Target == 0:
		case len(options.Nodes) < mostExplained:
			options.Nodes, notes[id] = append(options.Nodes, fmt.Sprint(id)), []string{"Z3 is needed to say why, and was not found"}
		default:
			notes[id] = []string{fmt.Sprintf("run: kcfgtool explain --node %d", id)}
		}
	}
	if options.Nodes == nil {
		return notes, nil
	}
	explained, err := explain.Of(v.cmd.Context(), p.Without(func(*proof.Proof) bool { return true }).Outline(), options)
	if errors.Is(err, smt.ErrNotFound) { // the proof can still be seen
		return notes, nil
	} else if err != nil {
		return nil, err
	}
	for _, leaf := range explained.Leaves {
		notes[leaf.Node] = leaf.Lines()
	}
	return notes, nil
}

type pageReport struct {
	Output       string         `json:"output"`
	Bytes        int            `json:"bytes"`
	Written      bool           `json:"written"`
	Verification *verify.Result `json:"verification,omitempty"`
	Error        string         `json:"error,omitempty"`
	// Pages are those that an index links to.
	Pages []pageReport `json:"pages,omitempty"`

	err error
}

func (r pageReport) code() exitCode {
	code := exitCodeOf(r.err)
	if r.Verification != nil {
		code = code.worse(map[smt.Verdict]exitCode{smt.Refuted: exitFault, smt.Undecided: exitUndecided}[r.Verification.Verdict])
	}
	for _, page := range r.Pages {
		code = code.worse(page.code())
	}
	return code
}

func (r pageReport) print(cmd *cobra.Command, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, r)
	}
	var lines []string
	if r.Verification != nil {
		lines = strings.Split(r.Verification.String(), "\n")
	}
	pages := 0
	for _, page := range r.Pages {
		if page.err == nil {
			pages++
		}
		if page.Verification != nil && page.Verification.Verdict != smt.Proved {
			lines = append(lines, fmt.Sprintf("%s: see %s", page.Verification.Verdict, page.Output))
		}
	}
	verb, size := "wrote", fmt.Sprint(r.Bytes, " bytes")
	if !r.Written {
		verb = "would write"
	}
	if r.Pages != nil {
		size = "the index of " + counted(pages, "page", "pages")
	}
	return printLines(cmd, append(lines, fmt.Sprintf("%s %s (%s)", verb, r.Output, size)))
}
