package view

import (
	"fmt"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/exploration"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// explored is what a saved exploration says of itself, in words.
type explored struct {
	// Coverage is "complete", "sampled", "cut short" or, in an early file, "coverage not recorded".
	Coverage    string   `json:"coverage"`
	Reasons     []string `json:"reasons,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
	States      int      `json:"states,omitempty"`
	Runs        int      `json:"runs,omitempty"`
	Results     []result `json:"results"`
}

// result is an outcome or a finding.
type result struct {
	Kind     string      `json:"kind"`
	Number   int         `json:"number"`
	Node     kcfg.NodeID `json:"node"`
	Problem  string      `json:"problem,omitempty"`
	Message  string      `json:"message,omitempty"`
	Schedule []string    `json:"schedule,omitempty"`
	Cycle    []string    `json:"cycle,omitempty"`
}

// explorationOf returns nil for a proof.
func explorationOf(g *kcfg.Graph) (*explored, error) {
	record, err := exploration.Of(g)
	if record == nil && err == nil {
		record = recordFromAliases(g)
	}
	if record == nil {
		return nil, err
	}
	e := &explored{
		Coverage: strings.Replace(term.Printable(record.Coverage), "incomplete", "cut short", 1), States: record.States, Runs: record.Runs,
		Reasons: printable(record.Reasons), Assumptions: printable(record.Assumptions), Results: []result{},
	}
	for i, f := range record.Findings {
		message := strings.Join(printable(strings.Split(f.Message, "\n")), "\n")
		e.Results = append(e.Results, result{"finding", i + 1, g.Aliases[f.Alias], term.Printable(f.Problem), message, printable(f.Schedule), printable(f.Cycle)})
	}
	for i, o := range record.Outcomes {
		e.Results = append(e.Results, result{Kind: "outcome", Number: i + 1, Node: g.Aliases[o.Alias], Schedule: printable(o.Schedule)})
	}
	return e, nil
}

// recordFromAliases reads version 1 of the format, which has no more than the names of nodes.
func recordFromAliases(g *kcfg.Graph) *exploration.Record {
	record := &exploration.Record{Coverage: "coverage not recorded"}
	for alias := range g.Aliases {
		var number int
		if _, err := fmt.Sscanf(alias, "outcome-%d", &number); err == nil {
			record.Outcomes = append(record.Outcomes, exploration.Outcome{Alias: fmt.Sprint("outcome-", len(record.Outcomes)+1)})
		} else if _, err := fmt.Sscanf(alias, "finding-%d", &number); err == nil && number <= len(g.Aliases) {
			for len(record.Findings) < number { // a stuck outcome has a number among the findings, and no alias
				record.Findings = append(record.Findings, exploration.Finding{Alias: fmt.Sprint("finding-", len(record.Findings)+1)})
			}
		}
	}
	if g.Aliases["init"] == 0 || record.Outcomes == nil && record.Findings == nil {
		return nil
	}
	return record
}

func (e *explored) lines() []string {
	lines := append([]string{"exploration: " + e.Coverage}, titled("  because ", e.Reasons)...)
	for _, r := range e.Results {
		if r.Message != "" {
			lines = append(lines, titled(fmt.Sprintf("  finding %d, at node %d: ", r.Number, r.Node), strings.Split(r.Message, "\n"))...)
		}
	}
	return lines
}

func printable(texts []string) []string {
	var shown []string
	for _, text := range texts {
		shown = append(shown, term.Printable(text))
	}
	return shown
}
