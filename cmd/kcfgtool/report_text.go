package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/transform"
)

// A report is a few lines. --json has whatever these limits leave out.
const (
	mostEntries = 5
	mostNames   = 8
)

func (r *report) lines() []string {
	var lines []string
	if r.Before != nil && r.After != nil {
		lines = append(lines, sizeLine(r.Before, r.After))
	}
	if v := r.Verification; v != nil {
		lines = append(lines, fmt.Sprintf("%s: %s met, %s to Z3", v.Headline(), counted(v.Obligations, "obligation", "obligations"), counted(v.SolverQueries, "query", "queries")))
		for _, finding := range v.Findings[:min(len(v.Findings), mostEntries)] {
			lines = append(lines, strings.Split(finding.String(), "\n")...)
		}
		lines = append(lines, moreLine(len(v.Findings), "findings")...)
		lines = append(lines, namesLine("assumed lemmas", v.Lemmas)...)
		lines = append(lines, namesLine("taken on trust", v.Trusted)...)
	}
	lines = append(lines, apartLines(r.Apart)...)
	lines = append(lines, namesLine("assumed total", r.AssumedTotal)...)
	for _, warning := range r.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	if r.SolverFailed {
		lines = append(lines, "undecided: Z3 hung or died, and what it was asked is left unproved and undone (see --timeout)")
	}
	if r.Written {
		lines = append(lines, "wrote "+r.Output)
	} else if r.Output != "" {
		lines = append(lines, "would write "+r.Output)
	}
	heading := cmp.Or(r.ID, r.Path)
	if r.Status != "" {
		heading += " (" + string(r.Status) + ")"
	}
	return headed(heading, lines)
}

func (t total) lines(isCheck bool) []string {
	proved, refuted := "proved", "refuted"
	if isCheck {
		proved, refuted = "without faults", "with faults"
	}
	heading := fmt.Sprintf("total: %s, %d %s", counted(t.Proofs, "proof", "proofs"), t.Proved, proved)
	for _, part := range []struct {
		n    int
		name string
	}{{t.Refuted, refuted}, {t.Undecided, "undecided"}, {t.Errors, "with errors"}} {
		if part.n > 0 {
			heading += fmt.Sprintf(", %d %s", part.n, part.name)
		}
	}
	if t.Before == nil {
		return []string{heading}
	}
	return headed(heading, []string{sizeLine(t.Before, t.After)})
}

func sizeLine(before, after *kcfg.Size) string {
	return fmt.Sprintf("nodes %d → %d, rules %d → %d, branches %d → %d, splits %d → %d",
		before.Nodes, after.Nodes, before.Rules, after.Rules, before.Branches, after.Branches, before.Splits, after.Splits)
}

func apartLines(apart []transform.Apart) []string {
	var lines []string
	for _, group := range apart[:min(len(apart), mostEntries)] {
		noun, ids := "nodes", make([]string, len(group.Nodes))
		for i, id := range group.Nodes {
			ids[i] = fmt.Sprint(id)
		}
		if len(ids) == 1 {
			noun = "node"
		}
		lines = append(lines, fmt.Sprintf("apart: %s %s: %s", noun, someOf(ids), group.Reason))
	}
	return append(lines, moreLine(len(apart), "reasons to stay apart")...)
}

func moreLine(n int, what string) []string {
	if n <= mostEntries {
		return nil
	}
	return []string{fmt.Sprintf("--json lists all %d %s", n, what)}
}

func namesLine(label string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{label + ": " + someOf(names)}
}

func someOf(names []string) string {
	if len(names) <= mostNames {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames], ", "), len(names)-mostNames)
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

func headed(heading string, body []string) []string {
	lines := []string{heading}
	for _, line := range body {
		lines = append(lines, "  "+line)
	}
	return lines
}

func printable(lines []string) []string {
	shown := make([]string, len(lines))
	for i, line := range lines {
		shown[i] = term.Printable(line)
	}
	return shown
}
