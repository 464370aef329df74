package explain

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
)

// Limits that keep a leaf at about ten lines.
const (
	lineWidth   = 110
	mostLines   = 4
	longestData = 140
)

// Lines returns the explanations as the command prints them. It leaves out proofs with an Error.
func (r *Result) Lines() (lines []string) {
	counts := map[smt.Feasibility]int{}
	leaves := 0
	for _, p := range r.Proofs {
		if p.Error == "" {
			lines = append(lines, p.Lines()...)
		}
		for _, leaf := range p.Leaves {
			counts[leaf.Model]++
			leaves++
		}
	}
	if len(r.Proofs) > 1 && leaves > 0 {
		lines = append(lines, fmt.Sprintf("total: of %d open leaves, %d have checked values, %d unchecked ones, %d none, and %d are infeasible",
			leaves, counts[smt.Checked], counts[smt.Unchecked], counts[smt.NotFound], counts[smt.Infeasible]))
	}
	return lines
}

// Lines returns a heading, and each leaf below it.
func (p *Proof) Lines() []string {
	heading := p.ID
	if p.Status != "" {
		heading += " (" + string(p.Status) + ")"
	}
	if len(p.Leaves)+len(p.Subproofs) == 0 {
		return []string{heading + ": no failing or pending leaf"}
	}
	lines := []string{heading}
	for _, sub := range p.Subproofs {
		lines = append(lines, fmt.Sprintf("  its subproof %s is %s", sub.ID, sub.Status))
	}
	for _, leaf := range p.Leaves {
		for _, line := range leaf.Lines() {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

// Lines returns a heading for the node, and a few indented fields.
func (l *Leaf) Lines() []string {
	lines := []string{l.heading()}
	field := func(name string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				lines, name = append(lines, fmt.Sprintf("  %-8s%s", name, text)), ""
			}
		}
	}
	field("where", l.lastLines(packed(l.Conditions, ";"))...)
	for _, m := range l.Merges {
		text := fmt.Sprintf("%d cases from node %d", m.Cases, m.Source)
		if m.Taken > 0 {
			text += fmt.Sprintf("; the values take case %d: %s", m.Taken, m.Condition)
		}
		field("merged", text)
	}
	field("status", l.Status)
	if o := l.Output; o != nil {
		value := l.cut(cmp.Or(o.Decoded, o.Hex))
		if o.Term != "" && value != "" {
			value = "for the values: " + value
		}
		field("output", o.Term, value)
	}
	field("misses", l.lastLines(l.Misses)...)
	if l.FitsTarget {
		field("misses", "nothing: the target covers it")
	}
	if l.Model == smt.Infeasible {
		field("because", l.lastLines(packed(l.Conflict, ";"))...)
		return lines
	}
	var arguments []string
	for _, a := range l.Arguments {
		arguments = append(arguments, a.Name+" = "+l.cut(shortened(a.Value)))
	}
	field("values", append(l.lastLines(packed(arguments, ",")), l.trust())...)
	return lines
}

func (l *Leaf) heading() string {
	heading := fmt.Sprintf("node %d", l.Node)
	switch {
	case l.Stuck && l.Standing == proof.LeafFailing:
		heading += " is stuck"
	case l.Standing != proof.NotLeaf:
		heading += " is " + string(l.Standing)
	}
	if l.Model == smt.Infeasible {
		heading += ", but infeasible: no input reaches it"
	} else if l.At != "" {
		heading += " at " + l.At
		if l.PC != "" {
			heading += ", pc " + l.PC
		}
	}
	return heading
}

// trust says what is known of the values.
func (l *Leaf) trust() string {
	unknown := strings.Join(l.LeansOn, ", ")
	switch {
	case l.Model == smt.NotFound && unknown != "":
		return fmt.Sprintf("none found: %s, and %s cannot be evaluated", l.Reason, unknown)
	case l.Model == smt.NotFound:
		return "none found: " + l.Reason
	case l.Model == smt.Unchecked:
		return "(not checked: they lean on " + unknown + ", which cannot be evaluated)"
	case len(l.Arguments) == 0 && len(l.Conditions)+len(l.Merges) == 0:
		return "none needed: no input decides the way here"
	case l.Counterexample && l.Standing == proof.LeafFailing:
		return "(checked: they reach the node, and miss the target)"
	}
	return "(checked: they reach the node)"
}

func (l *Leaf) cut(text string) string {
	if runes := []rune(text); !l.full && len(runes) > longestData {
		return string(runes[:longestData-1]) + "…"
	}
	return text
}

// lastLines keeps the end of a long field, since the last branches tell a leaf from its neighbours.
func (l *Leaf) lastLines(lines []string) []string {
	if l.full || len(lines) <= mostLines+1 {
		return lines
	}
	return append([]string{fmt.Sprintf("… (%d more lines with --full)", len(lines)-mostLines)}, lines[len(lines)-mostLines:]...)
}

// packed puts as many items on each line as fit.
func packed(items []string, separator string) (lines []string) {
	for i, item := range items {
		if i < len(items)-1 {
			item += separator
		}
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+item) < lineWidth {
			lines[last] += " " + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}
