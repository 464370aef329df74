package explore

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/kcfgtool/kcfgtool/explore/internal/english"
	"github.com/kcfgtool/kcfgtool/term"
)

// How much of a result the report shows.
const (
	shownOutcomes = 6
	shownFindings = 5 // of each problem
	shownFields   = 30
	shownGrowth   = 6 // steps of a system that grows for ever
	shownRunes    = 100
)

// String returns the report: the verdict, the findings, the outcomes with their
// schedules and differences, and the assumptions.
func (r *Result) String() string {
	var p printer
	p.line(0, "%s, %s; %s", english.Count(len(r.Outcomes), "outcome"), english.Count(len(r.Findings), "finding"), r.extent())
	for _, why := range r.Sampled {
		p.line(1, "not searched in full: %s", why)
	}
	for _, cut := range r.Cuts {
		p.line(1, "cut short: %s", cut)
	}
	p.findings(r.Findings)
	if len(r.Outcomes) > 1 {
		p.outcomes(r)
	}
	if len(r.Idempotent) > 0 {
		p.heading("idempotent in the runs sampled: %s", strings.Join(r.Idempotent, ", "))
	}
	p.heading("assumptions:")
	for _, a := range r.Assumptions {
		p.line(1, "%s", a)
	}
	return p.String()
}

func (r *Result) extent() string {
	states, runs := english.Count(r.Stats.States, "state"), english.Count(r.Stats.Runs, "run")
	switch {
	case r.Complete:
		return "the search is complete (" + states + ")"
	case len(r.Sampled) == 0:
		return "the search is INCOMPLETE (" + states + ")"
	case len(r.Cuts) > 0:
		return "the sample is INCOMPLETE (" + runs + ")"
	}
	return "the schedules are SAMPLED (" + runs + ")"
}

// String returns one step to a line, each with its changes below it.
func (s Schedule) String() string {
	var p printer
	p.steps(0, 1, s)
	return p.String()
}

// String returns the fields that the write changed.
func (c Change) String() string {
	switch {
	case c.Old == nil:
		return c.Key.String() + ": created"
	case c.New == nil:
		return c.Key.String() + ": deleted"
	}
	var fields []string
	for _, d := range differ(c.Key, []*term.Term{c.Old, c.New}) {
		fields = append(fields, strings.TrimSpace(fmt.Sprintf("%s %s -> %s", d.Field, show(d.Values[0]), show(d.Values[1]))))
	}
	return c.Key.String() + ": " + strings.Join(fields, ", ")
}

type printer struct{ strings.Builder }

// line escapes control characters, which would otherwise reach the terminal.
func (p *printer) line(indent int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", indent))
	for _, r := range fmt.Sprintf(format, args...) {
		if unicode.IsPrint(r) {
			p.WriteRune(r)
		} else {
			p.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	p.WriteByte('\n')
}

func (p *printer) heading(format string, args ...any) {
	p.WriteByte('\n')
	p.line(0, format, args...)
}

func (p *printer) findings(findings []Finding) {
	shown, hidden, seen := map[Problem]int{}, map[Problem]int{}, map[string]bool{}
	for i, f := range findings {
		// One invariant or reconcile often fails in many ways, of which the first is the shortest.
		if source := string(f.Problem) + english.List(f.Tasks); !seen[source] && shown[f.Problem] < shownFindings {
			seen[source] = true
			shown[f.Problem]++
			p.finding(f)
		} else {
			hidden[f.Problem]++
		}
		if n := hidden[f.Problem]; n > 0 && (i+1 == len(findings) || findings[i+1].Problem != f.Problem) {
			p.heading("%s: %d more in Result.Findings", f.Problem, n)
		}
	}
}

func (p *printer) finding(f Finding) {
	p.heading("%s: %s", f.Problem, f.Message)
	skipped := 0
	if f.Problem == Divergence && len(f.Cycle) == 0 && len(f.Schedule) > shownGrowth {
		skipped = len(f.Schedule) - shownGrowth
		p.line(1, "after %s:", english.Count(skipped, "step"))
	}
	p.steps(1, skipped+1, f.Schedule[skipped:])
	if len(f.Cycle) > 0 {
		p.line(1, "and then, again and again:")
		p.steps(1, len(f.Schedule)+1, f.Cycle)
	}
	p.replay(append(f.Schedule.Names(), f.Cycle.Names()...))
	for line := range strings.Lines(f.Stack) {
		p.line(2, "%s", strings.ReplaceAll(strings.TrimRight(line, "\n"), "\t", "  "))
	}
}

func (p *printer) outcomes(r *Result) {
	outcomes := r.Outcomes[:min(len(r.Outcomes), shownOutcomes)]
	if len(r.Differences) > 0 {
		p.heading("fields that depend on the order:")
	}
	for _, d := range r.Differences[:min(len(r.Differences), shownFields)] {
		p.line(1, "%s", d.place())
		for i := range outcomes {
			p.line(2, "outcome %d: %s", i+1, show(d.Values[i]))
		}
	}
	if more := len(r.Differences) - shownFields; more > 0 {
		p.line(1, "and %d more", more)
	}
	for i, o := range outcomes {
		p.heading("outcome %d:", i+1)
		p.steps(1, 1, o.Schedule)
		for _, step := range o.Stuck {
			p.line(1, "stuck: %s: %s", step.Name, step.Error)
		}
		p.replay(o.Schedule.Names())
	}
	if more := len(r.Outcomes) - len(outcomes); more > 0 {
		p.heading("and %d more outcomes", more)
	}
}

func (p *printer) steps(indent, first int, steps Schedule) {
	for i, step := range steps {
		note := ""
		if step.Decisive {
			note = "  <- decides the outcome"
		}
		p.line(indent, "%d. %s%s", first+i, step.Name, note)
		for _, c := range step.Changes {
			p.line(indent+2, "%s", c)
		}
		if step.Failed {
			p.line(indent+2, "fails: %s", step.Error)
		}
	}
}

func (p *printer) replay(names []string) {
	if len(names) > 0 {
		p.line(1, "replay: %#v", names)
	}
}

func show(value *term.Term) string {
	if value == nil {
		return "(absent)"
	}
	var data strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(plain(value)) // plain returns only what JSON can hold
	runes := []rune(strings.TrimSpace(data.String()))
	if len(runes) > shownRunes {
		return string(runes[:shownRunes]) + "..."
	}
	return string(runes)
}
